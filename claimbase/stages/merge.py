"""Records to abstracts and papers. Only ids and metadata are in memory all at once."""

import logging
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from claimbase.cache.batches import batch_spans
from claimbase.cache.memos import Memos
from claimbase.cache.parts import Part, key_of
from claimbase.dedup.copies import merge_copies
from claimbase.dedup.pooling import pooled
from claimbase.dedup.versions import link_versions
from claimbase.dedup.versions.identifiers import find_identifiers
from claimbase.home import Home
from claimbase.home.settings import load_settings
from claimbase.plumbing.shelf import Shelf, TextsOnDemand, open_shelf
from claimbase.schema import ids
from claimbase.schema.correction import VERSION_ACTIONS
from claimbase.schema.tables import (
    ABSTRACTS,
    LINKS,
    METADATA,
    NORMALIZED_RECORDS,
    PARSED_CORRECTIONS,
    PARSED_RECORDS,
    RECORDS,
)
from claimbase.stages.apply_corrections import version_pairs
from claimbase.stages.effort import Effort
from claimbase.stages.graph import STAGES
from claimbase.stages.read_corrections import staged_corrections
from claimbase.stages.store import Staging

_STAGE = STAGES["abstracts"]
_UNUSED = ("raw_text", "authors", "detail", "ordinal")
# The columns that are worked out here. The others are copied.
_OF_RECORD = ("outcome", "reason", "abstract_id")
_OF_ABSTRACT = ("abstract_id", "paper_id", "is_primary", "record_id", "retracted")
_Spans = list[tuple[int, int]]

logger = logging.getLogger(__name__)


def build_abstracts(home: Home) -> Effort:
    """Stages `abstracts`, `records` and `links`."""
    logger.info("Merging copies and linking versions")
    staging, prefer = Staging.of(home), load_settings(home).prefer
    corrections = [row for row in staged_corrections(staging) if row.action in VERSION_ACTIONS]
    # Not the whole table, so that correcting a claim costs no linking.
    pairs = sorted((c.action, str(c.abstract_id), str(c.other_abstract_id), str(c.copy_keys)) for c in corrections)
    settings, sources = ids.digest(repr((prefer, pairs))), [t for t in _STAGE.reads if t is not PARSED_CORRECTIONS]
    if staging.is_fresh(_STAGE.writes, sources, settings):
        return Effort("records", reused=staging.height(RECORDS), is_rebuilt=False)
    code = [STAGES[name].code_version for name in ("normalized_records", "abstracts")]
    memos, spans = Memos(home.cache / "versions", repr(code)), staging.spans(PARSED_RECORDS)
    records, abstracts = _merged(staging, memos)
    joins, splits = version_pairs(staging, corrections, records["abstract_id"])
    places = records.select("parsed", "normalized").filter(records["outcome"] == "kept")
    with open_shelf(home.cache) as shelf:
        texts = _texts(staging, places["normalized"].to_numpy(), shelf)
        abstracts, links = link_versions(
            records, abstracts, prefer, texts=texts, folder=home.cache, joins=joins, splits=splits, memos=memos
        )
    abstracts = pooled(abstracts, records).select(*_OF_ABSTRACT, "authors_record").hstack(places)
    staging.write_parts(ABSTRACTS, _abstract_parts(staging, abstracts, records["record_id"], spans), sources, settings)
    staging.write_parts(RECORDS, _record_parts(staging, records.select(_OF_RECORD), spans), sources, settings)
    staging.write(LINKS, [links], sources, settings)
    return Effort("records", reused=0, computed=records.height)


def _merged(staging: Staging, memos: Memos) -> tuple[pl.DataFrame, pl.DataFrame]:
    """As `merge_copies`. `parsed` and `normalized` are a record's positions in those tables."""
    parsed = staging.read(PARSED_RECORDS, [name for name in PARSED_RECORDS.schema if name not in _UNUSED])

    def traits(new: pl.Series) -> pl.DataFrame:
        authors = (
            staging.rows_at(PARSED_RECORDS, new.slice(*span).to_numpy(), ["authors"])["authors"].is_not_null()
            for span in batch_spans(len(new) or 1)
        )
        return find_identifiers(parsed.select("source_id", "doi", "url")[new]).with_columns(
            has_authors=pl.concat(authors)
        )

    parsed = parsed.with_row_index("parsed").hstack(memos.recall("records", staging.row_hashes(PARSED_RECORDS), traits))
    parsed = parsed.with_columns(normalized=staging.positions(NORMALIZED_RECORDS, parsed["record_id"]))
    return merge_copies(parsed, staging.read(NORMALIZED_RECORDS, ["fingerprint", "reason"])[parsed["normalized"]])


def _texts(staging: Staging, positions: np.ndarray, shelf: Shelf) -> TextsOnDemand:
    blocks = np.searchsorted([start for start, _ in staging.spans(NORMALIZED_RECORDS)], positions, side="right")
    return TextsOnDemand(shelf, blocks, lambda at: staging.rows_at(NORMALIZED_RECORDS, positions[at], ["text"])["text"])


def _record_parts(staging: Staging, found: pl.DataFrame, spans: _Spans) -> Iterator[Part]:
    def rows(*span: int) -> pl.DataFrame:
        return staging.read(PARSED_RECORDS, None, *span).with_columns(found.slice(*span))

    hashes = staging.row_hashes(PARSED_RECORDS)
    return (Part(key_of(hashes.slice(*span), found.slice(*span)), partial(rows, *span)) for span in spans)


def _abstract_parts(staging: Staging, found: pl.DataFrame, record_ids: pl.Series, spans: _Spans) -> Iterator[Part]:
    """One for the survivors of each part of the records."""
    others = found.filter(pl.col("authors_record") != pl.col("record_id"))["authors_record"]
    lenders = record_ids.is_in(others.implode()).arg_true()
    lender = pl.col("authors_record").replace_strict(record_ids.gather(lenders), lenders, default=pl.col("parsed"))
    found = found.with_columns(lender=lender)
    parsed, normalized = map(staging.row_hashes, (PARSED_RECORDS, NORMALIZED_RECORDS))

    def rows(batch: pl.DataFrame) -> pl.DataFrame:
        own = staging.rows_at(PARSED_RECORDS, batch["parsed"].to_numpy(), [column.name for column in METADATA])
        authors = staging.rows_at(PARSED_RECORDS, batch["lender"].to_numpy(), ["authors"])
        text = staging.rows_at(NORMALIZED_RECORDS, batch["normalized"].to_numpy(), ["text"])
        return batch.hstack(own).hstack(authors).hstack(text)

    for start, length in spans:
        first, last = found["parsed"].search_sorted(pl.Series([start, start + length], dtype=pl.UInt32))
        batch = found[first:last]
        hashes = parsed.gather(batch["parsed"]), parsed.gather(batch["lender"]), normalized.gather(batch["normalized"])
        yield Part(key_of(batch.select(_OF_ABSTRACT), *hashes), partial(rows, batch))
