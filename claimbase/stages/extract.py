"""Abstracts to claims."""

import logging
from collections.abc import Iterator
from functools import cache as remembered
from functools import partial

import polars as pl

from claimbase.cache.batches import batch_spans
from claimbase.cache.provenance import code_digest
from claimbase.cache.shards import KEY, ShardCache
from claimbase.dedup.versions.matches import match_claims
from claimbase.extraction.model.runtime import ModelFiles
from claimbase.extraction.names.aliases import Aliases, load_aliases
from claimbase.extraction.names.keys import KEY_COLUMNS
from claimbase.home import Home
from claimbase.home.settings import extractor_paths
from claimbase.plumbing.errors import ClaimbaseError, listed
from claimbase.schema import ids
from claimbase.schema.claim import AT_THE_LIMIT, MAX_CLAIMS_PER_SENTENCE
from claimbase.schema.tables import ABSTRACTS, CLAIM_MATCHES, CLAIMS, CORRECTIONS, NORMALIZED_RECORDS, RECORDS
from claimbase.stages.apply_corrections import ClaimCorrections
from claimbase.stages.effort import Effort
from claimbase.stages.inputs import load_plan
from claimbase.stages.read_corrections import stale_corrections
from claimbase.stages.shard_functions import CLAIM_FIELDS, extract_shard
from claimbase.stages.sharded import fill_cache
from claimbase.stages.store import Staging, damage_reported
from claimbase.workers.local import Workers

_CACHED = pl.Schema({name: CLAIMS.schema[name] for name in CLAIM_FIELDS})

logger = logging.getLogger(__name__)


def build_claims(home: Home, workers: Workers) -> Effort:
    """Stages `claims`, in the order of `abstracts` and then of the text, `claim_matches` and `corrections`."""
    logger.info("Extracting claims")
    staging, paths = Staging.of(home), extractor_paths(home)
    model = ModelFiles.read(paths["model"]) if "model" in paths else None
    aliases = load_aliases(paths.get("aliases"))
    code = code_digest("claimbase.stages.shard_functions.extract_raw_shard")  # the cached claims rest on both steps
    recipe = ids.digest(f"{code}{model and model.digest}")
    settings = ids.digest(f"{recipe}{aliases}")
    if staging.is_done("claims", settings):
        effort = Effort("texts", reused=staging.height(ABSTRACTS), is_rebuilt=False)
    else:
        cache = ShardCache(home.cache / "claims", recipe, _CACHED)
        effort = _extract(staging, cache, workers, model)
        _write(staging, cache, aliases, settings)
    problems = stale_corrections(staging.read(CORRECTIONS))
    if problems and load_plan(staging).strict:
        raise ClaimbaseError(listed(problems))
    for problem in [*listed(problems).splitlines(), *listed(full_sentences(staging)).splitlines()]:
        logger.warning("%s", problem)
    return effort


def full_sentences(staging: Staging) -> list[str]:
    """A message for each abstract with a sentence at the limit on claims."""
    is_full = pl.col("len") >= MAX_CLAIMS_PER_SENTENCE
    with damage_reported(CLAIMS):
        rich = staging.scan(CLAIMS).group_by("record_id").len().filter(is_full).collect()["record_id"]
        if rich.is_empty():
            return []
        claims = staging.scan(CLAIMS).filter(pl.col("record_id").is_in(rich.implode()))
        full = claims.group_by("record_id", "sentence").len().filter(is_full)
        records = staging.scan(RECORDS).join(full, on="record_id", how="semi").select("file", "ordinal").collect()
    return [f"{file}, record {ordinal}: {AT_THE_LIMIT}." for file, ordinal in sorted(records.rows())]


def _extract(staging: Staging, cache: ShardCache, workers: Workers, model: ModelFiles | None) -> Effort:
    with_plain_text = staging.joiner(NORMALIZED_RECORDS, ["text", "offset_map"])

    def read(*span: int) -> pl.DataFrame:
        return with_plain_text(staging.read(RECORDS, ["record_id", "abstract_id", "raw_text"], *span)).drop("record_id")

    outcomes = staging.read(RECORDS, ["abstract_id", "outcome"])
    text_ids = outcomes.select(pl.when(outcome="kept").then("abstract_id")).to_series()
    return fill_cache(cache, text_ids, read, workers, extract_shard, model)


def _write(staging: Staging, cache: ShardCache, aliases: Aliases, settings: str) -> None:
    abstracts = staging.read(ABSTRACTS, ["abstract_id", "paper_id", "is_primary", "record_id"])
    batches = [abstracts.slice(*span) for span in batch_spans(abstracts.height)]

    def extracted() -> Iterator[pl.DataFrame]:
        claims = _claims(batches, cache)
        return claims if aliases == load_aliases() else _rekeyed(claims, aliases)

    corrections = ClaimCorrections.of(staging, abstracts, aliases, extracted)
    staging.write(CLAIMS, map(corrections.apply, batches, extracted()), settings=settings)
    staging.write(CORRECTIONS, [corrections.table()], settings=settings)
    revised = abstracts.filter(~pl.col("is_primary"))["paper_id"].unique().sort()
    staging.write(CLAIM_MATCHES, _matches(staging, revised), settings=settings)
    cache.prune(abstracts["abstract_id"])


def _claims(batches: list[pl.DataFrame], cache: ShardCache) -> Iterator[pl.DataFrame]:
    for batch in batches:
        claims = cache.rows(batch["abstract_id"]).drop_nulls("claim_id").rename({KEY: "abstract_id"})
        yield claims.join(batch, on="abstract_id", maintain_order="left").with_columns(corrected=False)


def _rekeyed(batches: Iterator[pl.DataFrame], aliases: Aliases) -> Iterator[pl.DataFrame]:
    makers = {
        column: (phrase, remembered(partial(make, aliases=aliases))) for column, (phrase, make) in KEY_COLUMNS.items()
    }
    for claims in batches:
        yield claims.with_columns(
            pl.Series(column, list(map(make, claims[phrase])), CLAIMS.schema[column])
            for column, (phrase, make) in makers.items()
        )


def _matches(staging: Staging, papers: pl.Series) -> Iterator[pl.DataFrame]:
    for span in batch_spans(len(papers)):
        yield match_claims(
            staging.scan(CLAIMS).filter(pl.col("paper_id").is_in(papers.slice(*span).implode())).collect()
        )
