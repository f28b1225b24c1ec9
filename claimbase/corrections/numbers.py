"""The numbers of an abstract, whether or not they are claims."""

import re
from collections.abc import Iterator

from claimbase.extraction.extractor import raw_span_of
from claimbase.extraction.numbers.candidates import Candidate, find_candidates
from claimbase.text.normalize import normalize
from claimbase.text.places import PlacedText, Span


def numbers_of(text: PlacedText) -> Iterator[tuple[Span, Candidate]]:
    """Each with the raw span that it would have as a claim."""
    for start, end in text.sentences:
        for candidate in find_candidates(text.plain.text[start:end]):
            quantity = candidate.quantity
            yield raw_span_of(text.raw_text, text.plain, start + quantity.start, start + quantity.end), candidate


def find_written(text: PlacedText, written: str) -> list[Span]:
    """The raw span of each place where the abstract has these words, with markup or without."""
    words = re.escape(normalize(written).text).replace("×", "x").replace("x", "[x×]")
    found = re.finditer(rf"(?<![^\W_])(?<!\d[.,]){words}(?![.,]?\d)", text.plain.text, re.IGNORECASE)
    spans = (raw_span_of(text.raw_text, text.plain, *match.span()) for match in found if match[0])
    return [span for span in spans if text.raw_span_at(text.place_of(*span))]
