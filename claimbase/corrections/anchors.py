"""From what a correction names to the abstract that stands for that text now.

A correction names a raw text by its id, and a span in it. While a record has that text, the record leads to the copy
that survived. Once none has, the text's fingerprint in `copy_keys` does.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from claimbase.corrections.numbers import find_written, numbers_of
from claimbase.dedup.fingerprint import fingerprint
from claimbase.schema import ids
from claimbase.schema.correction import Correction, Outcome, stale
from claimbase.text.places import Place, PlacedText, Span

GONE = "its abstract is not in the input, or has been revised"
_COPY_KEY = re.compile(r"(\w+)=([0-9a-f]{20})(?::([0-9]{1,9}):([0-9]{1,9}))?")


@dataclass(frozen=True, slots=True)
class CopyKey:
    fingerprint: str
    place: Place | None


@dataclass(frozen=True, slots=True)
class Located:
    """A correction with its place in the abstract that it applies to."""

    correction: Correction
    abstract_id: str
    place: Place
    raw_span: Span | None = None
    """Where the correction was made on this very copy."""


def copy_key(text: PlacedText, span: Span | None = None) -> str:
    """It starts with the id that it belongs to, so it cannot mislead a row that was copied and given another id."""
    text_id, key = ids.abstract_id(text.raw_text), fingerprint(text.whole.text)
    if not span:
        return f"{text_id}={key}"
    first, last = text.place_of(*span)
    return f"{ids.claim_id(text_id, *span)}={key}:{first}:{last}"


def copy_keys_of(corrections: Iterable[Correction]) -> dict[str, CopyKey]:
    """By the id of a claim or an abstract."""
    return {
        owner: CopyKey(key, (int(first), int(last)) if first else None)
        for correction in corrections
        for owner, key, first, last in _COPY_KEY.findall(correction.copy_keys or "")
    }


def span_of(correction: Correction) -> Span | None:
    """None if the row gives none, or gives that of another claim than its `claim_id`."""
    if correction.abstract_id and correction.raw_start is not None and correction.raw_end is not None:
        span = correction.raw_start, correction.raw_end
        if correction.claim_id in (None, ids.claim_id(correction.abstract_id, *span)):
            return span
    return None


def claim_id_of(correction: Correction) -> str | None:
    span = span_of(correction)
    return ids.claim_id(str(correction.abstract_id), *span) if span else correction.claim_id


def lacks_span(correction: Correction) -> bool:
    """As a row does that was typed with a claim's id alone."""
    return correction.action in ("set", "drop", "confirm") and not span_of(correction)


def claim_spans(raw_text: str) -> dict[str, tuple[str, Span]]:
    """The id that each number of the text would have as a claim, with the text's id and the span."""
    text_id = ids.abstract_id(raw_text)
    return {ids.claim_id(text_id, *span): (text_id, span) for span, _ in numbers_of(PlacedText(raw_text))}


@dataclass(frozen=True, slots=True)
class Copies:
    """What is known of the texts that some corrections name."""

    keys: Mapping[str, CopyKey]
    survivors: Mapping[str, str]
    """From a raw text's id, or a fingerprint, to the id of the copy that survived."""
    raw_texts: Mapping[str, str] = field(default_factory=dict)
    """By id."""
    spans: Mapping[str, tuple[str, Span]] = field(default_factory=dict)
    """For the claims that rows name by id alone."""

    def survivor(self, text_id: str | None, key_owner: str | None = None) -> str | None:
        key = self.keys.get(key_owner or text_id or "")
        return self.survivors.get(text_id or "") or (self.survivors.get(key.fingerprint) if key else None)

    def versions(self, correction: Correction) -> tuple[str | None, str | None]:
        return self.survivor(correction.abstract_id), self.survivor(correction.other_abstract_id)

    def locate(self, correction: Correction) -> Located | Outcome:
        claim_id, text_id, span = claim_id_of(correction), correction.abstract_id, span_of(correction)
        if lacks_span(correction):
            text_id, span = self.spans.get(str(claim_id), (None, None))
        if not (survivor := self.survivor(text_id, claim_id)):
            return stale(GONE if text_id else f"no text of the input has the claim {claim_id}")
        if not text_id or text_id not in self.raw_texts:
            keyed = self.keys[str(claim_id or text_id)].place
            return Located(correction, survivor, keyed) if keyed else stale(GONE)
        text = PlacedText(self.raw_texts[text_id])
        if not span:
            if len(spans := find_written(text, correction.raw_text or "")) != 1:
                return stale(f"the abstract has {correction.raw_text!r} {len(spans)} times, and not once")
            (span,) = spans
        if span[1] > len(text.raw_text) or not text.raw_span_at(place := text.place_of(*span)):
            return stale(f"the abstract has no number from {span[0]} to {span[1]}")
        return Located(correction, survivor, place, span if text_id == survivor else None)
