"""Merges copies into one abstract, and accounts for every record."""

import polars as pl

from claimbase.dedup.recency import is_overtaken, with_recency
from claimbase.plumbing.hashes import are_repeated
from claimbase.schema.tables import ABSTRACTS, METADATA

# Copies and versions are both ranked by these.
YEAR = pl.coalesce(pl.col("date").dt.year(), "year")
METADATA_COUNT = pl.sum_horizontal(pl.col(column.name).is_not_null() for column in METADATA)


def merge_copies(parsed: pl.DataFrame, normalized: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `records` table, and `abstracts` without papers, in the order of the input. Neither needs or gets a text.

    `normalized` has been joined to `parsed`, and so has its rows in the same order.
    """
    records = with_recency(parsed.with_columns(normalized["fingerprint"], normalized["reason"]))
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
    return records.drop("fingerprint", "text_id", "has_later_copy"), abstracts.filter(outcome="kept").drop("outcome")


def _survivors(records: pl.DataFrame) -> pl.DataFrame:
    """The newest copy, then the one with the most metadata. Ids break ties, so file order plays no part."""
    criteria = {
        "is_last": ~pl.col("has_later_copy"),
        "year": YEAR,
        "date": pl.col("date"),
        "is_furthest": ~is_overtaken(),
        "metadata": METADATA_COUNT,
    }
    names, has_text = ["fingerprint", "text_id", "record_id"], pl.col("fingerprint").is_not_null()
    has_copies = pl.lit(are_repeated(records["fingerprint"].hash()))
    ranked = records.filter(has_text, has_copies).select(*names, **criteria)
    ranked = ranked.sort(*criteria, "record_id", descending=[*[True] * len(criteria), False], nulls_last=True)
    alone = records.select(names).filter(has_text, ~has_copies)
    return pl.concat([alone, ranked.unique("fingerprint", keep="first").select(names)])
