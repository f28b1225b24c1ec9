"""Judges the suites' expectations in Polars, for tests of other things: Great Expectations takes two seconds a run.

tests/expectations/test_suites.py holds the two to the same verdicts.
"""

from unittest.mock import patch

import polars as pl

from claimbase.staging import ExpectationResult


def quick_validation():
    return patch("expectations.runner._validate", _validate)


def _validate(frame, expectations):
    return [
        ExpectationResult(expectation=e.description, success=_holds(frame, e.type, **e.arguments)) for e in expectations
    ]


def _holds(
    frame, kind, column=None, column_list=None, value_set=None, regex=None, min_value=None, max_value=float("inf")
):
    if column_list:
        return frame.columns == column_list
    if not column:
        return frame.height >= min_value
    values = pl.col(column)
    condition = {
        "ExpectColumnValuesToBeUnique": lambda: values.is_unique(),
        "ExpectColumnValuesToNotBeNull": lambda: values.is_not_null(),
        "ExpectColumnValuesToBeInSet": lambda: values.is_in(value_set),
        "ExpectColumnValuesToMatchRegex": lambda: values.str.contains(regex),
        "ExpectColumnValuesToBeBetween": lambda: values.is_between(min_value, max_value),
    }[kind]()
    return frame.select(condition.all()).item()
