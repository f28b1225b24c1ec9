"""Row-by-row work in batches of bounded size, with progress."""

import logging
import time
from collections.abc import Callable

import polars as pl

BATCH_ROWS = 2_000
_SECONDS_BETWEEN_REPORTS = 4

logger = logging.getLogger(__name__)


def map_batches(work: Callable[[pl.DataFrame], pl.DataFrame], frame: pl.DataFrame) -> pl.DataFrame:
    results, reported_at = [], time.monotonic()
    for start in range(0, max(frame.height, 1), BATCH_ROWS):
        if time.monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
            logger.info("  %s of %s", f"{start:,}", f"{frame.height:,}")
            reported_at = time.monotonic()
        results.append(work(frame.slice(start, BATCH_ROWS)))
    return pl.concat(results)
