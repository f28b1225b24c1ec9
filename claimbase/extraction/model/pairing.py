"""Lists pair in order: in "3 and 5% on A and B", the 3 is on A alone."""

import re
from collections.abc import Iterator, Mapping

from claimbase.extraction.model.passages import Passage
from claimbase.extraction.model.phrases import Phrases, Span
from claimbase.extraction.names.enumerations import item_spans

_PAIRED = ("metric", "baseline", "benchmark")
_LISTED = re.compile(r"(?:,? (?:and|&) |, ?| ?/ ?)[-+~]?")
_NAME = r"[a-z]{0,8}[A-Z\d][\w.+'@-]*(?<!\.)"
_NAMES = re.compile(rf"(?<![\w.-]){_NAME}(?: {_NAME}){{0,3}}(?:(?:,? and |, |/){_NAME}(?: {_NAME}){{0,3}}){{1,20}}")
_SLASHED_ITEM = re.compile(r"[^/ ][^/]*(?<! )")
_LONGEST_ITEM = 50


def pair_lists(passage: Passage, phrases: Mapping[int, Phrases]) -> None:
    """Mends `phrases`, which are by the candidate's row, where a list of numbers has a list of equal length."""
    for rows in _number_lists(passage, list(phrases)):
        found = {field: _items(passage, [phrases[row][field] for row in rows], field) for field in _PAIRED}
        paired = {field: items for field, items in found.items() if items}
        for field, items in paired.items():
            # Of two lists that would fit, the model must say which is meant.
            if len(paired) == 1 or len({phrases[row][field] for row in rows}) > 1:
                for row, item in zip(rows, items, strict=True):
                    phrases[row][field] = item


def _number_lists(passage: Passage, rows: list[int]) -> Iterator[list[int]]:
    """Not "from 40% to 55%" or "58% vs. 44%": those are about one thing."""
    run: list[int] = []
    for row in rows:
        candidate = passage.candidates[row]
        joins = run and _LISTED.fullmatch(
            passage.sentence, passage.candidates[run[-1]].quantity.end, candidate.quantity.start
        )
        run = [*run, row] if joins and candidate.place else [row]
        if 1 < len(run) == candidate.list_length:
            yield run


def _items(passage: Passage, spans: list[Span | None], field: str) -> list[Span]:
    """The items of the enumeration that the spans lie in, if it has one for each of them."""
    found = [span for span in spans if span and 0 <= span[0] < len(passage.sentence)]
    if not found:
        return []
    start, end = min(start for start, _ in found), max(end for _, end in found)
    enumerations = [(start, end)]
    if field != "metric":
        nearby = _NAMES.finditer(passage.sentence, passage.words[0][0], passage.words[-1][1])
        enumerations += [names.span() for names in nearby if names.start() <= start and end <= names.end()]
    for start, end in enumerations:
        holds_number = any(start <= c.quantity.start < end for c in passage.candidates if c.is_accepted)
        for items in (item_spans(passage.sentence, start, end), _between_slashes(passage.sentence, start, end)):
            if len(items) == len(spans) and not holds_number and all(b - a <= _LONGEST_ITEM for a, b in items):
                return items
    return []


def _between_slashes(sentence: str, start: int, end: int) -> list[Span]:
    return [item.span() for item in _SLASHED_ITEM.finditer(sentence, start, end)]
