"""What views are made of. They use only SQL that DuckDB 1.0 knows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from claimbase.schema.columns import Column, Table
from claimbase.schema.decisions import ACCEPTED, REJECTED, UNDECIDED
from claimbase.schema.tables import AUTHORS, CLAIMS, METADATA, PUBLISHED, RETRACTED


@dataclass(frozen=True, slots=True)
class View:
    name: str
    description: str
    source: str
    columns: Sequence[tuple[Column, str]]
    """Each with the expression that gives it."""
    preview: tuple[str, ...] = ("title", "raw_text", "metric", "baseline", "benchmark")
    """Those of these columns that it has say most about a row."""
    builds_on: tuple["View", ...] = ()
    """The other views that `source` names."""
    stored: tuple[str, ...] = ()
    """Slow subqueries of `source`, which a release holds as tables.

    A row must follow from one abstract and its claims, and start with the `abstract_id` or a `claim_id`.
    """

    @property
    def query(self) -> str:
        selected = ",\n    ".join(f'{expression} AS "{column.name}"' for column, expression in self.columns)
        return f"SELECT\n    {selected}\nFROM {self.source}"

    @property
    def reads(self) -> dict[str, "Table | View"]:
        """By the one-letter alias that `source` gives each table or view."""
        known: dict[str, Table | View] = {table.name: table for table in PUBLISHED}
        known |= {view.name: view for view in self.builds_on}
        return {alias: known[name] for name, alias in re.findall(r"\b(\w+) (\w)\b", self.source) if name in known}


def taken(alias: str, columns: Sequence[Column]) -> list[tuple[Column, str]]:
    return [(column, f'{alias}."{column.name}"') for column in columns]


def named(table: Table, names: str) -> list[Column]:
    by_name = {column.name: column for column in table.columns}
    return [by_name[name] for name in names.split()]


def of_claim(names: str) -> list[tuple[Column, str]]:
    return taken("c", named(CLAIMS, names))


def computed(name: str, sql_type: str, description: str, expression: str, *allowed: str) -> tuple[Column, str]:
    return Column(name, sql_type, description, allowed=allowed), expression


IS_ACCEPTED = (
    Column("accepted", "BOOLEAN", "False if rejected, withdrawn, retracted or sent to a workshop; null if unknown."),
    f"""CASE
        WHEN a.retracted OR regexp_matches(a.status, '{REJECTED}', 'i') THEN false
        WHEN regexp_matches(a.status, '{UNDECIDED}', 'i') THEN NULL
        WHEN regexp_matches(a.status, '{ACCEPTED}', 'i') THEN true
    END""",
)
RESOURCES = "('speed', 'memory', 'cost', 'size', 'data')"
FACTOR = (
    Column("factor", "DOUBLE", "How many times better in speed, memory, cost, size or data: 50% less is 2."),
    f"""CASE
        WHEN c.family NOT IN {RESOURCES} OR c.value <= 0 THEN NULL
        WHEN c.kind = 'multiplier' AND c.value >= 1 THEN c.value
        WHEN c.kind = 'multiplier' AND c.direction = 'down' AND coalesce(c.value_high, c.value) < 1
            THEN 1 / coalesce(c.value_high, c.value)
        WHEN c.kind <> 'percent' OR c.basis = 'absolute' THEN NULL
        WHEN c.direction = 'up' THEN (100 + c.value) / 100
        WHEN c.value < 100 THEN round(100 / (100 - c.value), 6)
    END""",
)
PAPER = [*taken("a", METADATA), IS_ACCEPTED]
LATER_PAPER = taken("a", [AUTHORS, RETRACTED])
"""They came after the first release, so a view has them after all of its released columns."""
CLAIM_AND_PAPER = [*taken("c", CLAIMS.columns), *PAPER]
PRIMARY_RESULTS = "claims c JOIN abstracts a USING (abstract_id) WHERE c.is_primary AND c.stance = 'result'"

TRACE = [*of_claim("sentence row_confidence claim_id abstract_id paper_id"), *PAPER, *LATER_PAPER, *of_claim("checked")]
"""The last columns of a view that lacks most of those of `claims`."""
WRITTEN_NUMBER = "replace(regexp_extract(c.raw_text, '[0-9.]*'), '.', '[.]')"
"""A pattern for the digits of the claim `c` in its sentence."""
