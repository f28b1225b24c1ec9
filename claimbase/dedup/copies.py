"""Merges copies into one abstract, and accounts for every record."""

import polars as pl

from claimbase.schema.tables import ABSTRACTS, METADATA

# Copies and versions are both ranked by these.
YEAR = pl.coalesce(pl.col("date").dt.year(), "year")
METADATA_COUNT = pl.sum_horizontal(pl.col(column.name).is_not_null() for column in METADATA)


def merge_copies(parsed: pl.DataFrame, normalized: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `records` table, and `abstracts` without papers, in the order of the input. Neither needs or gets a text.

    `normalized` has been joined to `parsed`, and so has its rows in the same order.
    """
    records = parsed.with_columns(normalized["fingerprint"], normalized["reason"])
    survivors = _survivors(records).select("fingerprint", abstract_id="text_id", survivor="record_id")
    found = records.select("fingerprint").join(survivors, on="fingerprint", how="left", maintain_order="left")
    records = records.with_columns(found["abstract_id"]).with_columns(
        outcome=pl.when(pl.col("abstract_id").is_null())
        .then(pl.lit("skipped"))
        .when(pl.col("record_id") == found["survivor"])
        .then(pl.lit("kept"))
        .otherwise(pl.lit("copy"))
    )
    abstracts = records.select("outcome", *(name for name in ABSTRACTS.schema if name in records.columns))
    return records.drop("fingerprint", "text_id"), abstracts.filter(outcome="kept").drop("outcome")


def _survivors(records: pl.DataFrame) -> pl.DataFrame:
    """The latest copy, then the one with the most metadata. Ids break ties, so file order plays no part."""
    ranked = records.select("fingerprint", "text_id", "record_id", "date", year=YEAR, metadata=METADATA_COUNT)
    ranked = ranked.drop_nulls("fingerprint")
    return ranked.sort(
        "year", "date", "metadata", "record_id", descending=[True, True, True, False], nulls_last=True
    ).unique("fingerprint", keep="first")
