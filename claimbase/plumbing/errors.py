"""The one kind of error that users are meant to see."""

import re
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

# Arrow, Polars, DuckDB and SQLite each have exceptions of their own for it.
_NO_SPACE = re.compile("No space left|disk is full|quota exceeded|File too large", re.IGNORECASE)
_NEXT_TO_NOTHING = 2**23
QUERY_INTERRUPTED = "Query interrupted"
"""What DuckDB makes of Ctrl-C."""


class ClaimbaseError(Exception):
    """A problem that the user can mend. Its message is shown without a traceback."""


def disk_trouble(error: BaseException, home: Path) -> str | None:
    """What to tell the user, if the disk is the cause."""
    is_io_error = isinstance(error, OSError) or "disk I/O error" in str(error)
    if _NO_SPACE.search(str(error)) or (is_io_error and _is_full(home)):
        prune = f"claimbase prune --keep 1 --home {shlex.quote(str(home))}"
        return f"There is no space left for {home}. Free some, and run again. `{prune}` removes all older releases."
    return f"Cannot write to {home}: {str(error).splitlines()[0]}" if is_io_error else None


def _is_full(folder: Path) -> bool:
    return folder.is_dir() and shutil.disk_usage(folder).free < _NEXT_TO_NOTHING


def listed(problems: Iterable[str], most: int = 10) -> str:
    lines = list(problems)
    if len(lines) > most:
        lines[most:] = [f"... and {len(lines) - most:,} more."]
    return "\n".join(lines)
