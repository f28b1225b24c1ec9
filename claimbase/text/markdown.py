"""Markdown emphasis, code spans and links.

A CommonMark parser is no help here: it gives no inline offsets, and reads the `_` and `*` of formulas as emphasis.
"""

import re
from collections.abc import Iterator

from claimbase.text.mapped import Edit

_STARS = re.compile(r"\*{2,}")
_INLINE = re.compile(
    r"""
      (?P<star>\*)(?<![\w*\\^{].)(?=[^\s*,)}])[^*]{1,600}(?<=[^\s^{])(?P<star_end>\*)(?![*\d])
    | (?P<bar>_(?<![\w\\}$)\]|/'*].)_?)(?=[^\s_{])(?:\\_|[^_]){1,600}+(?<=\S)(?P<bar_end>_{1,2})(?![\w{\\])
    | (?P<code>`)(?<![`\\].)[^`']{1,200}(?P<code_end>`)(?!`)
    | (?P<link>\[)[^\[\]]{1,300}(?P<link_end>\])(?=\((?:https?://|www\.))
    """,
    re.VERBOSE,
)


def bold_edits(text: str) -> Iterator[Edit]:
    """Stars go in twos, since authors nest them freely: `***C***onditional`. An odd one is left for italics."""
    runs = [run.span() for run in _STARS.finditer(text) if len(run[0]) <= 6] if "**" in text else []
    for start, end in runs if len(runs) > 1 else []:
        is_power = text[start - 1 : start].isdigit() and text[end : end + 1].isdigit()
        if not is_power:
            yield start, end - (end - start) % 2, ""


def inline_edits(text: str) -> list[Edit]:
    return sorted(_marks(text, 0, len(text), depth=2)) if any(mark in text for mark in ("*", "_", "`", "](")) else []


def _marks(text: str, start: int, end: int, depth: int) -> Iterator[Edit]:
    for match in _INLINE.finditer(text, start, end):
        closing = str(match.lastgroup)
        opening = closing.removesuffix("_end")
        yield *match.span(opening), ""
        yield *match.span(closing), " " if opening == "link" else ""
        if depth:
            yield from _marks(text, match.end(opening), match.start(closing), depth - 1)
