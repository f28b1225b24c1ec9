"""Text that remembers where each of its characters came from."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

Edit = tuple[int, int, str]
"""Start, end and the replacement. The edits of one pass come in order and do not overlap."""

OffsetMap = Sequence[Sequence[int]]
"""One flat list per pass, with four numbers per edit: new start, new end, old start, old end."""


@dataclass(frozen=True, slots=True)
class MappedText:
    text: str
    offset_map: OffsetMap = ()

    def edited(self, edits: Iterable[Edit]) -> "MappedText":
        pieces: list[str] = []
        moves: list[int] = []
        read = written = 0
        for start, end, replacement in edits:
            written += start - read
            pieces += (self.text[read:start], replacement)
            if not end - start == len(replacement) == 1:  # one character for another moves nothing
                moves += (written, written + len(replacement), start, end)
            written += len(replacement)
            read = end
        if not pieces:
            return self
        return MappedText("".join(pieces) + self.text[read:], (*self.offset_map, moves) if moves else self.offset_map)

    def raw_span(self, start: int, end: int) -> tuple[int, int]:
        """The shortest raw span that gave rise to the non-empty `text[start:end]`."""
        for moves in reversed(self.offset_map):
            start, end = _origin(moves, start)[0], _origin(moves, end - 1)[1]
        return start, end


def _origin(moves: Sequence[int], position: int) -> tuple[int, int]:
    """The span, before a pass, of the character that stands at `position` after it."""
    edits_before = bisect_right(range(0, len(moves), 4), position, key=moves.__getitem__)
    if not edits_before:
        return position, position + 1
    _, new_end, old_start, old_end = moves[4 * edits_before - 4 : 4 * edits_before]
    if position < new_end:
        return old_start, old_end
    old_position = position - new_end + old_end
    return old_position, old_position + 1


def substitutions(pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str], text: str) -> Iterator[Edit]:
    """Like `pattern.sub`, as edits."""
    for match in pattern.finditer(text):
        if (replacement := replace(match)) != match[0]:
            yield match.start(), match.end(), replacement
