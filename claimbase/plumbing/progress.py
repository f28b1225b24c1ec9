"""How far a long step has come, how fast it goes, and how long it will take."""

import logging
import time
from collections.abc import Callable

_FIRST_REPORT_SECONDS = 4
_LONGEST_SILENCE_SECONDS = 30

logger = logging.getLogger(__name__)


class Progress:
    """Short steps pass in silence, and long ones report less and less often."""

    def __init__(self, what: str, total: int = 0, clock: Callable[[], float] = time.monotonic) -> None:
        self._what, self._total, self._clock = what, total, clock
        self._started, self._done, self._next_report = clock(), 0, float(_FIRST_REPORT_SECONDS)

    def advance(self, count: int, share: float = 0) -> None:
        """`share`, from 0 to 1, stands in for a total that is not known."""
        self._done += count
        elapsed = self._clock() - self._started
        if elapsed < self._next_report or self._done == self._total:
            return
        self._next_report = elapsed + min(max(elapsed / 4, _FIRST_REPORT_SECONDS), _LONGEST_SILENCE_SECONDS)
        share, of_total = (self._done / self._total, f" of {self._total:,}") if self._total else (share, "")
        left = f", {_duration(elapsed / share - elapsed)} left" if 0 < share < 1 else ""
        logger.info("  %s", f"{self._done:,}{of_total} {self._what}, {self._done / elapsed:,.0f} a second{left}")


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
