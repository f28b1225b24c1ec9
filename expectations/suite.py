"""What a suite is, and the expectations that follow from a table's declaration.

Suites are plain data, so that Great Expectations, which takes seconds to import, loads only when one is run.
Conditions that span columns or tables are computed in Polars as extra columns, called probes, and judged by it there.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from claimbase.tables import TABLES, Table

Frames = Mapping[str, pl.DataFrame]


@dataclass(frozen=True, slots=True)
class Expect:
    description: str
    type: str
    """The name of a class in `great_expectations.expectations`."""
    arguments: dict[str, Any]
    probe: Callable[[Frames], pl.Expr] | None = None
    """Computes the column named in `arguments`."""


@dataclass(frozen=True, slots=True)
class Suite:
    table: Table
    own_expectations: list[Expect] = field(default_factory=list)
    also_reads: tuple[Table, ...] = ()

    @property
    def tables(self) -> list[Table]:
        referenced = [TABLES[column.references] for column in self.table.columns if column.references]
        return list(dict.fromkeys([self.table, *referenced, *self.also_reads]))

    @property
    def expectations(self) -> list[Expect]:
        return [*_declared(self.table), *self.own_expectations]


def holds(description: str, condition: pl.Expr | Callable[[Frames], pl.Expr]) -> Expect:
    """Every row meets the condition. Null counts as a failure."""

    def probe(frames: Frames) -> pl.Expr:
        return (condition if isinstance(condition, pl.Expr) else condition(frames)).fill_null(False)

    return Expect(description, "ExpectColumnValuesToBeInSet", {"column": description, "value_set": [True]}, probe)


def at_least(column: str, low: float, description: str) -> Expect:
    return Expect(description, "ExpectColumnValuesToBeBetween", {"column": column, "min_value": low})


def matches(column: str, regex: str, description: str) -> Expect:
    return Expect(description, "ExpectColumnValuesToMatchRegex", {"column": column, "regex": regex})


def row_count(description: str, count: Callable[[Frames], int]) -> Expect:
    return holds(description, lambda frames: pl.len() == count(frames))


def not_empty() -> Expect:
    return Expect("at least one row", "ExpectTableRowCountToBeBetween", {"min_value": 1})


def lookup(frames: Frames, table: Table, column: str, by: str | None = None) -> pl.Expr:
    """For each row, `column` of the row of another table that it refers to; null if there is none."""
    other = frames[table.name].drop_nulls(table.key).unique(table.key)
    return pl.col(by or table.key).replace_strict(other[table.key], other[column], default=None)


def _declared(table: Table) -> Iterator[Expect]:
    yield Expect(f"{table.key} is unique", "ExpectColumnValuesToBeUnique", {"column": table.key})
    if table.key.endswith("_id"):
        yield matches(table.key, rf"^{table.key[0]}[0-9a-f]{{20}}(?:-\d+)?$", f"{table.key} is a letter and a hash")
    for column in table.columns:
        name = column.name
        if not column.nullable:
            yield Expect(f"{name} is never null", "ExpectColumnValuesToNotBeNull", {"column": name})
        if column.allowed:
            arguments = {"column": name, "value_set": list(column.allowed)}
            yield Expect(f"{name} is one of {', '.join(column.allowed)}", "ExpectColumnValuesToBeInSet", arguments)
        if column.type == "DOUBLE":
            yield holds(f"{name} is finite", pl.col(name).is_null() | pl.col(name).is_finite())
        if column.references:
            yield _reference(name, TABLES[column.references])


def _reference(column: str, table: Table) -> Expect:
    return holds(
        f"{column} refers to a row of {table.name}",
        lambda frames: pl.col(column).is_null() | pl.col(column).is_in(frames[table.name][table.key].implode()),
    )
