"""Unlabelled abstracts, for the teacher to label."""

from collections.abc import Iterator, Sequence
from itertools import chain

from claimbase import readers
from claimbase.extraction.model.passages import Passage, find_passages
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.sources.discovery import demand_existing, find_files
from claimbase.text.normalize import normalize
from claimbase.text.sentences import sentence_spans
from claimbase.training.labels import LabelledAbstract

_TELLING_LENGTH = 100
"""A shorter sentence, such as "Code is available.", does not mark two abstracts as versions of one."""


def unlabelled_texts(paths: Sequence[str], labelled: Sequence[LabelledAbstract]) -> Iterator[str]:
    """Plain abstracts. One that shares a sentence with a labelled or earlier one is left out, so tests stay unseen."""
    known = {sentence for abstract in labelled for sentence in _sentences(normalize(abstract.abstract).text)}
    for parsed in chain.from_iterable(map(readers.read_path, find_files(demand_existing(paths)))):
        if parsed.error:
            raise ClaimbaseError(f"Cannot read {parsed.file}: {parsed.error}")
        for text in (normalize(r.raw_text).text for r in parsed.records if r.raw_text and not r.reason):
            if known.isdisjoint(sentences := _sentences(text)):
                known |= sentences
                yield text


def telling_passages(texts: Sequence[str]) -> list[Passage]:
    return [passage for text in texts for passage in find_passages(text)]


def _sentences(text: str) -> set[str]:
    return {text, *(text[start:end] for start, end in sentence_spans(text) if end - start >= _TELLING_LENGTH)}
