"""What a suite is, and the expectations that follow from a table's declaration.

Suites are plain data, so that Great Expectations, which takes seconds to import, loads only when one is run.
Conditions that span columns or tables are computed in Polars as extra columns, called probes, and judged by it there.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from claimbase.batches import batch_spans, height_of
from claimbase.tables import TABLES, Table


class Frames:
    """The tables that a suite reads. Only the columns that it asks for are loaded."""

    def __init__(self, tables: Mapping[str, pl.LazyFrame]) -> None:
        self._tables = tables
        self._columns: dict[tuple[str, str], pl.Series] = {}

    def scan(self, table: Table) -> pl.LazyFrame:
        return self._tables[table.name]

    def column(self, table: Table, name: str) -> pl.Series:
        if (table.name, name) not in self._columns:
            self._columns[table.name, name] = self.scan(table).select(name).collect().to_series()
        return self._columns[table.name, name]

    def height(self, table: Table) -> int:
        return height_of(self.scan(table))

    def batches(self, table: Table, *columns: str | pl.Expr) -> Iterator[pl.DataFrame]:
        """At least one. Prose is read this way, since all of it may not fit in memory."""
        rows = self.scan(table).select(*columns)
        return (rows.slice(*span).collect() for span in batch_spans(self.height(table) or 1))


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
    """Every row meets the condition. Null counts as a failure. One that reads prose must judge row by row."""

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
    keys = frames.column(table, table.key)
    is_first = keys.is_not_null() & keys.is_first_distinct()
    values = frames.column(table, column).filter(is_first)
    return pl.col(by or table.key).replace_strict(keys.filter(is_first), values, default=None)


def agrees_with_prose(frames: Frames, own: Table, other: Table, column: str, condition: pl.Expr) -> pl.Expr:
    """For each row of `own`, the condition, in which "prose" is `column` of the row of `other` that it refers to."""
    names = {other.key, *condition.meta.root_names()} - {"prose"}
    rows = pl.DataFrame([frames.column(own, name) for name in names]).with_row_index()
    agreeing = [
        rows.join(batch, on=other.key).filter(condition)["index"]
        for batch in frames.batches(other, other.key, pl.col(column).alias("prose"))
    ]
    return pl.lit(rows["index"].is_in(pl.concat(agreeing).implode()))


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
        lambda frames: pl.col(column).is_null() | pl.col(column).is_in(frames.column(table, table.key).implode()),
    )
