"""Plain text: one abstract per paragraph, under headings such as "ICLR 2026 papers"."""

import re
from collections.abc import Iterator
from itertools import groupby

from claimbase.readers.record import Record

_LONGEST_HEADING = 120
_LIST_WORDS = (
    r"(?:(?:accepted|submitted|rejected|main|conference|workshop|track|oral|poster|spotlight|paper|abstract|submission"
    r"|proceeding|list|of|from|at|the|and|all)s?\b|[^\x00-\x7f]|[ :,()\[\]-])"
)
_OPENS_SENTENCE = r"(?:In|Since|By|Until|Before|After|During|Between|Around|For|On|We|This)\b"
_HEADING = re.compile(
    rf"(?i:{_LIST_WORDS})*+(?!{_OPENS_SENTENCE})"
    r"(?P<venue>[A-Z][\w&+/-]*?(?: (?:[A-Z(][\w&+/()-]*?|on|of|for|and|in|&)){0,9}?)"
    rf"[ '_-]?(?P<year>(?:19|20)\d\d)(?!\d)(?i:{_LIST_WORDS})*+",
    re.ASCII,
)
_BARE_HEADING = re.compile(
    r"(?:(?:accepted|oral|poster|spotlight) )?(?:papers?|abstracts|orals|posters)(?: list)?|论文列表", re.I
)


def read(text: str) -> Iterator[Record]:
    venue = year = None
    for is_blank, numbered_lines in groupby(enumerate(text.split("\n"), 1), key=lambda line: not line[1].strip()):
        if is_blank:
            continue
        numbers, lines = zip(*numbered_lines, strict=True)
        headings = 0
        if _is_heading(lines[0], lines[1:]):
            headings = 1
            if named := _HEADING.fullmatch(_undecorated(lines[0])):
                venue, year = named["venue"], int(named["year"])
            yield Record(f"line {numbers[0]}", lines[0].strip(), venue=venue, year=year, reason="heading")
            if len(lines) > 1 and not lines[1].strip("=- "):  # its underline
                headings = 2
        if lines[headings:]:
            yield Record(f"line {numbers[headings]}", "\n".join(lines[headings:]).strip(), venue=venue, year=year)


def _undecorated(line: str) -> str:
    return line.strip().strip("#*=:： ")


def _is_heading(line: str, rest: tuple[str, ...]) -> bool:
    continues_below = bool(rest) and rest[0].lstrip()[:1].islower()
    if len(line.strip()) > _LONGEST_HEADING or continues_below:
        return False
    words = _undecorated(line)
    return bool(re.match(r"#{1,6} ", line) or _HEADING.fullmatch(words) or _BARE_HEADING.fullmatch(words))
