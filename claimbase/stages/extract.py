"""Abstracts to claims."""

import logging
from collections.abc import Callable
from functools import cache as remembered
from functools import partial

import polars as pl

from claimbase.cache.batches import batch_spans
from claimbase.cache.memos import Memos
from claimbase.cache.parts import Part, key_of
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
from claimbase.stages.graph import STAGES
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
        workers.dismiss()
        _write(staging, cache, aliases, settings, Memos(home.cache / "versions", STAGES["claims"].code_version))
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
    records = staging.read(RECORDS, ["record_id", "abstract_id", "outcome"])
    in_normalized = staging.positions(NORMALIZED_RECORDS, records["record_id"])

    def read(*span: int) -> pl.DataFrame:
        plain = staging.rows_at(NORMALIZED_RECORDS, in_normalized.slice(*span).to_numpy(), ["text", "offset_map"])
        return staging.read(RECORDS, ["abstract_id", "raw_text"], *span).hstack(plain)

    text_ids = records.select(pl.when(outcome="kept").then("abstract_id")).to_series()
    return fill_cache(cache, text_ids, read, workers, extract_shard, model)


def _write(staging: Staging, cache: ShardCache, aliases: Aliases, settings: str, memos: Memos) -> None:
    abstracts = staging.read(ABSTRACTS, ["abstract_id", "paper_id", "is_primary", "record_id"])
    batches = [abstracts.slice(*span) for span in staging.spans(ABSTRACTS)]
    rekeyed = _rekeyer(aliases)

    def extracted(batch: pl.DataFrame) -> pl.DataFrame:
        claims = cache.rows(batch["abstract_id"]).drop_nulls("claim_id").rename({KEY: "abstract_id"})
        return rekeyed(claims.join(batch, on="abstract_id", maintain_order="left").with_columns(corrected=False))

    def part(batch: pl.DataFrame) -> Part:
        key = None if corrections.touch(batch) else key_of(settings, batch)
        return Part(key, lambda: corrections.apply(batch, extracted(batch)))

    corrections = ClaimCorrections.of(staging, abstracts, aliases, lambda: map(extracted, batches))
    staging.write_parts(CLAIMS, map(part, batches), settings=settings)
    staging.write(CORRECTIONS, [corrections.table()], settings=settings)
    staging.write(CLAIM_MATCHES, [_matches(staging, abstracts, memos)], settings=settings)
    cache.prune(abstracts["abstract_id"])


def _rekeyer(aliases: Aliases) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Cached claims have the keys of the packaged aliases."""
    changed = {} if aliases == load_aliases() else KEY_COLUMNS
    makers = {name: (phrase, remembered(partial(make, aliases=aliases))) for name, (phrase, make) in changed.items()}
    return lambda claims: claims.with_columns(
        pl.Series(name, list(map(make, claims[phrase])), CLAIMS.schema[name]) for name, (phrase, make) in makers.items()
    )


def _matches(staging: Staging, abstracts: pl.DataFrame, memos: Memos) -> pl.DataFrame:
    """Those of a paper stand while its claims stay the same."""
    claims = staging.read(CLAIMS, ["paper_id"]).with_columns(staging.row_hashes(CLAIMS)).with_row_index()
    revised = claims.join(abstracts.filter(~pl.col("is_primary")), on="paper_id", how="semi")
    papers = revised.group_by("paper_id").agg("index", pl.col("hash").bitwise_xor()).sort("paper_id")

    def matched(batch: pl.DataFrame) -> pl.DataFrame:
        rows = staging.rows_at(CLAIMS, batch["index"].explode().drop_nulls().to_numpy())
        found = match_claims(rows).join(rows.select("claim_id", "paper_id"), on="claim_id", maintain_order="left")
        found = found.group_by("paper_id").agg(matches=pl.struct(CLAIM_MATCHES.schema.names()))
        return batch.join(found, on="paper_id", how="left", maintain_order="left").select("matches")

    def compute(wanted: pl.Series) -> pl.DataFrame:
        return pl.concat(matched(papers[wanted.slice(*span)]) for span in batch_spans(len(wanted) or 1))

    return memos.recall("matches", papers["hash"], compute).explode("matches").drop_nulls().unnest("matches")
