"""Records to plain text."""

import logging
from collections.abc import Iterator
from functools import partial

import polars as pl

from claimbase.cache.parts import Part, key_of
from claimbase.cache.provenance import code_digest
from claimbase.cache.shards import KEY, ShardCache
from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.tables import NORMALIZED_RECORDS, PARSED_RECORDS
from claimbase.stages.effort import Effort
from claimbase.stages.shard_functions import normalize_shard
from claimbase.stages.sharded import fill_cache
from claimbase.stages.store import Staging
from claimbase.workers.local import Workers

_CACHED = pl.Schema(list(NORMALIZED_RECORDS.schema.items())[1:])

logger = logging.getLogger(__name__)


def build_normalized_records(home: Home, workers: Workers) -> Effort:
    """Stages `normalized_records`. Input without a single abstract is refused."""
    logger.info("Normalizing records")
    staging = Staging.of(home)
    is_fresh = staging.is_done("normalized_records")
    records = staging.read(PARSED_RECORDS, ["record_id", KEY, "reason"])
    if is_fresh:
        effort = Effort("texts", reused=records[KEY].drop_nulls().n_unique(), is_rebuilt=False)
    else:
        cache = ShardCache(
            home.cache / "texts", code_digest("claimbase.stages.shard_functions.normalize_shard"), _CACHED
        )
        read = partial(staging.read, PARSED_RECORDS, [KEY, "raw_text"])
        effort = fill_cache(cache, records[KEY], read, workers, normalize_shard)
        staging.write_parts(NORMALIZED_RECORDS, _parts(staging, records, cache))
        cache.prune(records[KEY])
    _demand_an_abstract(staging)
    return effort


def _parts(staging: Staging, records: pl.DataFrame, cache: ShardCache) -> Iterator[Part]:
    for span in staging.spans(PARSED_RECORDS):
        yield Part(key_of(batch := records.slice(*span)), partial(_normalized, batch, cache))


def _normalized(records: pl.DataFrame, cache: ShardCache) -> pl.DataFrame:
    texts = cache.rows(records[KEY].unique(maintain_order=True))
    records = records.join(texts, on=KEY, how="left", maintain_order="left")
    return records.with_columns(reason=pl.coalesce("reason", "reason_right"))


def _demand_an_abstract(staging: Staging) -> None:
    reasons = staging.read(NORMALIZED_RECORDS, ["reason"])["reason"]
    if reasons.has_nulls():
        return
    counts = ", ".join(f"{n:,} {reason}" for reason, n in reasons.value_counts().sort("reason").rows())
    files = staging.read(PARSED_RECORDS, ["file"])["file"].unique()
    where = f"{files[0]} holds" if len(files) == 1 else "The input holds"
    raise ClaimbaseError(
        f"{where} no abstract{f' (skipped: {counts})' if counts else ''}. Export the papers again with their abstracts."
    )
