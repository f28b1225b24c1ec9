"""The one kind of error that users are meant to see."""

import re
from collections.abc import Iterable
from pathlib import Path

# Arrow, Polars, DuckDB and SQLite each have exceptions of their own for it.
_NO_SPACE = re.compile("No space left|disk is full|quota exceeded|File too large", re.IGNORECASE)


class ClaimbaseError(Exception):
    """A problem that the user can mend. Its message is shown without a traceback."""


def disk_trouble(error: BaseException, home: Path) -> str | None:
    """What to tell the user, if the disk is the cause."""
    if _NO_SPACE.search(str(error)):
        return f"There is no space left for {home}. Free some, as with `claimbase prune`, and run again."
    if isinstance(error, OSError) or "disk I/O error" in str(error):
        return f"Cannot write to {home}, whose disk may be full or faulty: {str(error).splitlines()[0]}"
    return None


def listed(problems: Iterable[str], most: int = 10) -> str:
    lines = list(problems)
    if len(lines) > most:
        lines[most:] = [f"... and {len(lines) - most:,} more."]
    return "\n".join(lines)
