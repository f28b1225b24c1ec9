"""The items of "A, B and C"."""

import re

# Brackets are matched first, so that their commas part nothing.
_SEPARATOR = re.compile(r"\([^()]*\)|(?P<separator>,? (?:and/or|and|or|as well as|&) |[,;] |(?<=[a-z]),(?=[A-Z])| / )")


def item_spans(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    end = len(text) if end is None else end
    spans = []
    for match in _SEPARATOR.finditer(text, start, end):
        if match["separator"]:
            spans.append((start, match.start()))
            start = match.end()
    return [(first, last) for first, last in [*spans, (start, end)] if first < last]
