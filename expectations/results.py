"""From a verdict of Great Expectations to a sentence, with the rows that fail."""

import re
from collections.abc import Iterable
from typing import Any

import polars as pl

from claimbase.schema.columns import Table
from claimbase.warehouse.validation import ExpectationResult
from expectations import engine

_LONGEST_VALUE = 80


def named_columns(table: Table, arguments: object) -> list[str]:
    """Those that an expectation's arguments name, in its row condition too. The key is always among them."""
    words = set(re.findall(r"\w+", repr(arguments).lower()))
    return [column.name for column in table.columns if column.name in words or column.name == table.key]


def described(result: Any, table: Table, rows: pl.LazyFrame, probed: Iterable[str] = ()) -> ExpectationResult:
    """`probed` are the columns that a probe was computed from."""
    configuration, found, error = result.expectation_config, result.result, engine.error_of(result)
    outcome = ExpectationResult(
        expectation=engine.clause_of(result),
        success=bool(result.success),
        failing_rows=found.get("unexpected_count"),
        severity="critical" if error else configuration.severity.value,
        error=error,
    )
    if not result.success:
        outcome.observed = _shown(found["observed_value"]) if "observed_value" in found else None
        columns = named_columns(table, list(probed) or list(configuration.kwargs.values()))
        positions = [at for at in found.get("partial_unexpected_index_list") or () if isinstance(at, int)]
        examples = (rows.select(columns).slice(at, 1).collect().row(0, named=True) for at in positions)
        outcome.examples = [{name: _shown(value) for name, value in row.items()} for row in examples]
    return outcome


def _shown(value: object) -> str:
    text = "NULL" if value is None else repr(value) if isinstance(value, str) else str(value)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"
