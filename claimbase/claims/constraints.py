"""What the columns of one claim must satisfy together. The suite holds all rows to it, and corrections their own."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from claimbase.tables import CLAIMS

_is_change = pl.col("role") == "change"


def _is_key(key: pl.Expr) -> pl.Expr:
    return (key != "") & (key == key.str.to_lowercase().str.strip_chars())


CONSTRAINTS = {
    "a range runs from low to high": pl.col("value_high").is_null() | (pl.col("value_high") > pl.col("value")),
    "uncertainty is not negative": pl.col("uncertainty").is_null() | (pl.col("uncertainty") >= 0),
    "just the measures have a unit": (pl.col("kind") == "measure") == pl.col("unit").is_not_null(),
    "a level has no direction": _is_change | pl.col("direction").is_null(),
    "a multiplier is a relative change": (pl.col("kind") != "multiplier")
    | (_is_change & (pl.col("basis") == "relative")),
    "points are an absolute change": (pl.col("kind") != "points") | (_is_change & (pl.col("basis") == "absolute")),
    "a change is unsigned unless it crosses zero": ~_is_change | (pl.col("value") >= 0) | (pl.col("value_high") >= 0),
    "just the results have an owner": (pl.col("stance") == "result") == pl.col("owner").is_not_null(),
    "favourable needs a direction": pl.col("favourable").is_null() | pl.col("direction").is_not_null(),
    "metric_key needs a metric": pl.col("metric_key").is_null() | pl.col("metric").is_not_null(),
    "metric_key is in lower case": pl.col("metric_key").is_null() | _is_key(pl.col("metric_key")),
} | {
    description: condition
    for phrase, keys in [("baseline", pl.col("baseline_keys").list), ("benchmark", pl.col("benchmark_keys").list)]
    for description, condition in {
        f"{phrase}_keys need a {phrase}": (keys.len() == 0) | pl.col(phrase).is_not_null(),
        f"{phrase}_keys are distinct and in lower case": keys.eval(_is_key(pl.element()).fill_null(False)).list.all()
        & (keys.n_unique() == keys.len()),
    }.items()
}


def broken_constraints(claim: Mapping[str, Any]) -> list[str]:
    verdicts = pl.from_dicts([dict(claim)], CLAIMS.schema).select(**CONSTRAINTS).row(0, named=True)
    return [description for description, holds in verdicts.items() if not holds]
