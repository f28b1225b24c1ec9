"""The one kind of error that users are meant to see."""

from collections.abc import Iterable


class ClaimbaseError(Exception):
    """A problem that the user can mend. Its message is shown without a traceback."""


def listed(problems: Iterable[str], most: int = 10) -> str:
    lines = list(problems)
    if len(lines) > most:
        lines[most:] = [f"... and {len(lines) - most:,} more."]
    return "\n".join(lines)
