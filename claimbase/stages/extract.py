"""Abstracts to claims."""

from dataclasses import asdict
from functools import partial

import polars as pl

from claimbase.claims.extraction import Extractor
from claimbase.stages.batches import map_batches
from claimbase.tables import CLAIMS
from claimbase.text.mapped import MappedText

_IDENTITY = ("abstract_id", "paper_id", "is_primary", "record_id")


def extract_claims(
    abstracts: pl.DataFrame, records: pl.DataFrame, normalized: pl.DataFrame, extractor: Extractor | None = None
) -> pl.DataFrame:
    """The `claims` table, in the order of `abstracts` and then of the text."""
    texts = (
        abstracts.select(*_IDENTITY, "text")
        .join(records.select("record_id", "raw_text"), on="record_id", maintain_order="left")
        .join(normalized.select("record_id", "offset_map"), on="record_id", maintain_order="left")
    )
    return map_batches(partial(_extract_batch, extractor or Extractor.load()), texts)


def _extract_batch(extractor: Extractor, texts: pl.DataFrame) -> pl.DataFrame:
    rows = [
        {column: row[column] for column in _IDENTITY} | asdict(claim) | {"corrected": False}
        for row in texts.iter_rows(named=True)
        for claim in extractor.find_claims(row["raw_text"], MappedText(row["text"], row["offset_map"]))
    ]
    return pl.DataFrame(rows, CLAIMS.schema)
