"""Abstracts to claims."""

from dataclasses import asdict

import polars as pl

from claimbase.claims.extraction import find_claims
from claimbase.stages.batches import map_batches
from claimbase.tables import CLAIMS
from claimbase.text.mapped import MappedText

_IDENTITY = ("abstract_id", "paper_id", "is_primary", "record_id")


def extract_claims(abstracts: pl.DataFrame, records: pl.DataFrame, normalized: pl.DataFrame) -> pl.DataFrame:
    """The `claims` table, in the order of `abstracts` and then of the text."""
    texts = (
        abstracts.select(*_IDENTITY, "text")
        .join(records.select("record_id", "raw_text"), on="record_id", maintain_order="left")
        .join(normalized.select("record_id", "offset_map"), on="record_id", maintain_order="left")
    )
    return map_batches(_extract_batch, texts)


def _extract_batch(texts: pl.DataFrame) -> pl.DataFrame:
    rows = [
        {column: row[column] for column in _IDENTITY} | asdict(claim)
        for row in texts.iter_rows(named=True)
        for claim in find_claims(row["raw_text"], MappedText(row["text"], row["offset_map"]))
    ]
    return pl.DataFrame(rows, CLAIMS.schema)
