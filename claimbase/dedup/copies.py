"""Merges copies into one abstract, and accounts for every record."""

import polars as pl

from claimbase import ids
from claimbase.tables import ABSTRACTS, METADATA, RECORDS


def merge_copies(parsed: pl.DataFrame, normalized: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `records` and `abstracts` tables. Until versions are linked, each abstract is a paper of its own."""
    records = parsed.drop("reason").join(normalized.drop("offset_map"), on="record_id", maintain_order="left")
    survivors = _survivors(records.filter(pl.col("reason").is_null()))
    abstracts = survivors.with_columns(
        abstract_id=pl.Series(map(ids.abstract_id, survivors["raw_text"]), dtype=pl.String), is_primary=True
    ).with_columns(paper_id="p" + pl.col("abstract_id").str.slice(1))
    records = records.join(
        abstracts.select("fingerprint", "abstract_id", survivor="record_id"),
        on="fingerprint",
        how="left",
        maintain_order="left",
    ).with_columns(
        outcome=pl.when(pl.col("abstract_id").is_null())
        .then(pl.lit("skipped"))
        .when(pl.col("record_id") == pl.col("survivor"))
        .then(pl.lit("kept"))
        .otherwise(pl.lit("copy"))
    )
    return RECORDS.conform(records), ABSTRACTS.conform(abstracts.sort("abstract_id"))


def _survivors(records: pl.DataFrame) -> pl.DataFrame:
    """The latest copy, then the one with the most metadata. Ids break ties, so file order plays no part."""
    latest_year = pl.coalesce(pl.col("date").dt.year(), "year")
    metadata = pl.sum_horizontal(pl.col(column.name).is_not_null() for column in METADATA)
    return records.sort(
        latest_year, "date", metadata, "record_id", descending=[True, True, True, False], nulls_last=True
    ).unique("fingerprint", keep="first")
