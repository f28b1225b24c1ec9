"""What a suite is, and the expectations that follow from a table's declaration.

Suites are plain data, so that Great Expectations, which takes seconds to import, loads only when one is run.
A rule for which it has no expectation, such as one across tables, is computed in Polars as a column called a probe.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from claimbase.cache.batches import batch_spans, height_of
from claimbase.schema.columns import Column, Table
from claimbase.schema.constraints import Rule, Test
from claimbase.schema.tables import TABLES

_NUMPY_TYPES = {"INTEGER": ["int32"], "BIGINT": ["int64"], "DOUBLE": ["float64"], "BOOLEAN": ["bool"]}
_WHERE_BOTH_ARE_GIVEN = {"ignore_row_if": "either_value_is_missing"}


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
    value: Callable[[Frames], object] | None = None
    """Computes the argument `value` from other tables."""
    is_by_row: bool = True
    """Whether a row's verdict rests on itself alone, the rows that it refers to, and those with its `unique` values."""

    @property
    def unique(self) -> list[str]:
        """The columns that it demands to be so."""
        return self.arguments.get("column_list") or [self.arguments["column"]] if self.type.endswith("Unique") else []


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
    def structure(self) -> list[Expect]:
        """The other expectations cannot be run unless these hold."""
        names = self.table.schema.names()
        order = Expect("it has the declared columns", "ExpectTableColumnsToMatchOrderedList", {"column_list": names})
        return [order, *map(_of_type, self.table.columns)]

    @property
    def expectations(self) -> list[Expect]:
        return [*_declared(self.table), *self.own_expectations]


def holds(description: str, condition: pl.Expr | Callable[[Frames], pl.Expr]) -> Expect:
    """Every row meets the condition. Null counts as a failure. One that reads prose must judge row by row."""

    def probe(frames: Frames) -> pl.Expr:
        return (condition if isinstance(condition, pl.Expr) else condition(frames)).fill_null(False)

    arguments = {"column": description, "value_set": [True]}
    return Expect(description, "ExpectColumnValuesToBeInSet", arguments, probe, is_by_row=False)


def each_row(description: str, condition: pl.Expr | Callable[[Frames], pl.Expr]) -> Expect:
    """As `holds`, for a condition that reads only its row and the rows which that has declared references to."""
    return replace(holds(description, condition), is_by_row=True)


def at_least(column: str, low: float, description: str) -> Expect:
    return Expect(description, "ExpectColumnValuesToBeBetween", {"column": column, "min_value": low})


def matches(column: str, regex: str, description: str) -> Expect:
    return Expect(description, "ExpectColumnValuesToMatchRegex", {"column": column, "regex": regex})


def has_text(column: str, description: str) -> Expect:
    return Expect(description, "ExpectColumnValueLengthsToBeBetween", {"column": column, "min_value": 1})


def unique(description: str, *columns: str) -> Expect:
    if len(columns) == 1:
        return Expect(description, "ExpectColumnValuesToBeUnique", {"column": columns[0]})
    return Expect(description, "ExpectCompoundColumnsToBeUnique", {"column_list": list(columns)})


def where(expect: Expect, *tests: Test) -> Expect:
    """For the rows that pass these tests."""
    conditions = [
        {"column": {"name": column}}
        | ({"type": "nullity", "is_null": value} if operator == "null" else _comparison(operator, value))
        for column, operator, value in tests
    ]
    condition = conditions[0] if len(conditions) == 1 else {"type": "and", "conditions": conditions}
    return replace(expect, arguments=expect.arguments | {"row_condition": condition}) if tests else expect


def _comparison(operator: str, value: object) -> dict[str, object]:
    return {"type": "comparison", "operator": operator, "parameter": value}


def obeys(description: str, rules: Iterable[Rule]) -> Iterator[Expect]:
    for (column, operator, value), *conditions in rules:
        options: dict[str, tuple[str, dict[str, Any]]] = {
            "null": ("ValuesToBeNull" if value else "ValuesToNotBeNull", {"column": column}),
            "==": ("ValuesToBeInSet", {"column": column, "value_set": [value]}),
            ">=": ("ValuesToBeBetween", {"column": column, "min_value": value}),
            "<=": ("ValuesToBeBetween", {"column": column, "max_value": value}),
            "above": ("PairValuesAToBeGreaterThanB", {"column_A": column, "column_B": value} | _WHERE_BOTH_ARE_GIVEN),
        }
        kind, arguments = options[operator]
        yield where(Expect(description, f"ExpectColumn{kind}", arguments), *conditions)


def row_count(description: str, count: Callable[[Frames], int]) -> Expect:
    return Expect(description, "ExpectTableRowCountToEqual", {}, value=count, is_by_row=False)


def not_empty() -> Expect:
    return Expect("it has at least one row", "ExpectTableRowCountToBeBetween", {"min_value": 1}, is_by_row=False)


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
    yield unique(f"{table.key} is unique", table.key)
    if table.key.endswith("_id"):
        yield matches(table.key, rf"^{table.key[0]}[0-9a-f]{{20}}(?:-\d+)?$", f"{table.key} is a letter and a hash")
    for column in table.columns:
        name = column.name
        if not column.nullable:
            yield Expect(f"{name} is never null", "ExpectColumnValuesToNotBeNull", {"column": name})
        if column.allowed:
            arguments: dict[str, Any] = {"column": name, "value_set": list(column.allowed)}
            yield Expect(f"{name} is one of {', '.join(column.allowed)}", "ExpectColumnValuesToBeInSet", arguments)
        if column.type == "DOUBLE":
            arguments = {"column": name, "min_value": -sys.float_info.max, "max_value": sys.float_info.max}
            yield Expect(f"{name} is finite", "ExpectColumnValuesToBeBetween", arguments)
        if column.references:
            yield _reference(name, TABLES[column.references])


def _of_type(column: Column) -> Expect:
    """As `pandas.read_parquet` gives it, which turns whole numbers into floats where one is null."""
    description, arguments = f"{column.name} is of the type {column.type}", {"column": column.name}
    if names := _NUMPY_TYPES.get(column.type):
        names = [*names, "float64"] if column.nullable and column.type == "INTEGER" else names
        return Expect(description, "ExpectColumnValuesToBeInTypeList", {**arguments, "type_list": names})
    name = "str" if column.type == "VARCHAR" else "object"
    return Expect(description, "ExpectColumnValuesToBeOfType", {**arguments, "type_": name})


def _reference(column: str, table: Table) -> Expect:
    return each_row(
        f"{column} refers to a row of {table.asset}",
        lambda frames: pl.col(column).is_null() | pl.col(column).is_in(frames.column(table, table.key).implode()),
    )
