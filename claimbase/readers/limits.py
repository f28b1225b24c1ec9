"""What a file may hold. docs/input.md states these limits."""

from dataclasses import dataclass

from claimbase.readers.record import UnreadableError

MAX_ABSTRACT_LENGTH = 50_000
MAX_DEPTH = 100
MAX_NESTED_ARCHIVES = 3
MAX_LINE_LENGTH = 2**26
MAX_WHOLE_BYTES = 2**30
"""For the formats that cannot be read piece by piece."""
MAX_UNPACKED_BYTES = 2**34
MAX_EXPANSION = 200
"""Real exports unpack to 3 to 20 times their size, and a run of one character to 1,000 times."""
ALWAYS_UNPACKED_BYTES = 2**25


def check_unpacked(unpacked: int, packed: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        raise UnreadableError(f"it holds more than {MAX_UNPACKED_BYTES / 2**30:g} GiB. Split it into smaller files.")
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed):
        raise UnreadableError(
            f"its unpacked size is over the limit of {MAX_EXPANSION} times its own. If you trust it, unpack it first."
        )


def check_whole(size: int) -> None:
    if size > MAX_WHOLE_BYTES:
        raise UnreadableError(
            f"it is too large: the limit for this format is {MAX_WHOLE_BYTES / 2**30:g} GiB. "
            "Split it, or save it as JSON Lines."
        )


@dataclass(slots=True)
class Budget:
    """Counts all that one file on disk unpacks to, so that archives within archives share its limits."""

    packed: int
    unpacked: int = 0

    def spend(self, size: int) -> None:
        self.unpacked += size
        check_unpacked(self.unpacked, self.packed)
