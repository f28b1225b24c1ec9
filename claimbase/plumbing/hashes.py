"""Tests on long columns of 64-bit hashes. Polars would build a hash table for each, which takes longer than sorting."""

import numpy as np
import polars as pl


def are_shared(hashes: pl.Series, others: pl.Series) -> pl.Series:
    """As `is_in`. It is quick where nearly all are among the others, or nearly none."""
    ours, theirs = (np.sort(column.drop_nulls().to_numpy()) for column in (hashes, others))
    is_shared = (
        theirs.take(theirs.searchsorted(ours), mode="clip") == ours if len(theirs) else np.full(len(ours), False)
    )
    if 2 * is_shared.sum() > len(ours):
        return ~hashes.is_in(pl.Series(ours[~is_shared]).implode())
    return hashes.is_in(pl.Series(ours[is_shared]).implode())


def are_repeated(hashes: pl.Series) -> pl.Series:
    """As `is_duplicated`, for hashes without nulls. It is quick where few are."""
    ordered = np.sort(hashes.to_numpy())
    return hashes.is_in(pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).implode())


def are_first(values: pl.Series) -> pl.Series:
    """As `is_first_distinct`, for values of any type. It is quick where few are repeated."""
    is_repeated = are_repeated(values.hash())
    return (~is_repeated).scatter(is_repeated.arg_true(), values.filter(is_repeated).is_first_distinct())
