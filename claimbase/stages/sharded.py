"""What the stages that work text by text have in common."""

import logging
from collections.abc import Callable, Iterator

import polars as pl

from claimbase.cache.batches import batch_spans
from claimbase.cache.shards import ShardCache
from claimbase.plumbing.hashes import are_first
from claimbase.plumbing.progress import Progress
from claimbase.stages.effort import Effort
from claimbase.stages.shard_functions import Row
from claimbase.workers.local import Workers

logger = logging.getLogger(__name__)


def fill_cache(
    cache: ShardCache,
    text_ids: pl.Series,
    read: Callable[[int, int], pl.DataFrame],
    workers: Workers,
    function: Callable[..., list[Row]],
    *common: object,
) -> Effort:
    """Computes the texts that the cache lacks.

    `text_ids` has one id for each record, null where none is wanted. `read` gives the function's input for a span.
    """
    is_wanted = text_ids.is_not_null() & are_first(text_ids)
    is_missing = is_wanted & ~cache.holds(text_ids)
    effort = Effort("texts", reused=int((is_wanted & ~is_missing).sum()), computed=int(is_missing.sum()))
    if effort.reused:
        logger.info("  %s", f"{effort.reused:,} texts are in the cache, and {effort.computed:,} are new")

    def missing() -> Iterator[Row]:
        for span in batch_spans(len(text_ids)):
            if is_missing.slice(*span).any():
                yield from read(*span).filter(is_missing.slice(*span)).iter_rows()

    progress = Progress("texts", effort.computed)
    for rows in workers.map(function, missing(), *common) if effort.computed else ():
        cache.add(rows)
        progress.advance(len({row[0] for row in rows}))
    return effort
