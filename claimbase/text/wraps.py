"""Line wraps and other white space."""

import re
from collections.abc import Iterator

from claimbase.text.mapped import Edit, substitutions

_SPLIT_WORD = re.compile(r"-(?<=[A-Za-z]-)[ \t]?\r?\n[ \t]{0,8}(?=\w)")
_HEAD = re.compile(r"[A-Za-z-]+$")
_TAIL = re.compile(r"[\w-]{1,40}")
_COMPOUND = re.compile(
    r"(?:self|non|cross|high|low|large|small|long|short|real|fine|well|open|end|state|zero|few"
    r"|first|second|two|three)-.*"
    r"|.*-(?:based|aware|free|level|scale|specific|driven|wise|like|world|grained|time|shot|agnostic|guided|oriented"
    r"|efficient|dimensional|tuning|trained|training|and|or)"
    r"|.*-.*-.*"
)
_ODD_SPACE = re.compile(r"\s(?:\s+|(?<! ))")


def split_word_edits(text: str) -> Iterator[Edit]:
    """Rejoins `hy-/phen`, and keeps the hyphen of `high-/quality`."""
    if "\n" not in text:
        return
    for split in _SPLIT_WORD.finditer(text):
        head = _HEAD.findall(text[max(0, split.start() - 40) : split.start()])[-1]
        tail = _TAIL.findall(text[split.end() : split.end() + 40])[0]
        nearby = text[max(0, split.start() - 2000) : split.end() + 2000].lower()
        yield split.start() + _is_compound(head, tail, nearby), split.end(), ""


def _is_compound(head: str, tail: str, nearby: str) -> bool:
    if (head + tail).lower() in nearby:
        return False
    return (
        f"{head}-{tail}".lower() in nearby
        or not (head[-1].islower() and tail[0].islower())
        or bool(_COMPOUND.fullmatch(f"{head}-{tail}".lower()))
    )


def space_edits(text: str) -> Iterator[Edit]:
    """One space between words, none at the ends."""
    if text.isprintable() and "  " not in text and text == text.strip():
        return
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    if start:
        yield 0, start, ""
    yield from (edit for edit in substitutions(_ODD_SPACE, lambda _: " ", text) if start < edit[0] < end)
    if start < end < len(text):
        yield end, len(text), ""
