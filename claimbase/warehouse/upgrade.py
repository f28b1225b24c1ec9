"""Shows an older release in today's schema. The release itself is never changed.

A table that it lacks is empty, a column that it lacks has its declared default, and a view that it lacks is computed.
"""

from collections import defaultdict
from collections.abc import Container
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from claimbase.schema.columns import Column, Table
from claimbase.schema.tables import HISTORY, PUBLISHED
from claimbase.warehouse.manifest import Manifest
from claimbase.warehouse.views import VIEWS

if TYPE_CHECKING:
    import polars as pl

_FORERUNNERS = {"checked": "corrected"}
"""Columns that an older one stands in for."""
_STORED = (
    "SELECT table_name, list(column_name) FROM duckdb_columns() WHERE database_name = current_database() GROUP BY 1"
)


def later_tables(manifest: Manifest) -> list[str]:
    """Those that the release never had. Any other table that is missing from it is damage, and must not look empty."""
    return [table.name for table in PUBLISHED if table.name not in manifest.counts]


def stored_columns(folder: Path, table: Table) -> list[str]:
    import polars as pl

    return pl.scan_parquet(folder / f"{table.name}.parquet", glob=False).collect_schema().names()


def scan_table(folder: Path, table: Table) -> "pl.LazyFrame":
    """From the release's Parquet file, with today's columns."""
    import polars as pl

    stored = stored_columns(folder, table)
    return pl.scan_parquet(folder / f"{table.name}.parquet", glob=False).with_columns(
        (pl.col(_FORERUNNERS[c.name]) if c.name in _FORERUNNERS else pl.lit(_default(c), table.schema[c.name])).alias(
            c.name
        )
        for c in table.columns
        if c.name not in stored
    )


def todays_columns(table: Table, stored: Container[str]) -> str:
    """In SQL, what to select from the table as it was stored."""

    def filled(column: Column) -> str:
        return _FORERUNNERS.get(column.name) or f"({duckdb.ConstantExpression(_default(column))})::{column.type}"

    return ", ".join(f'"{c.name}"' if c.name in stored else f'{filled(c)} AS "{c.name}"' for c in table.columns)


def upgrade_connection(connection: duckdb.DuckDBPyConnection, manifest: Manifest) -> None:
    """Temporary views take the place of whatever is incomplete in a release's database."""
    stored: dict[str, list[str]] = defaultdict(list, connection.execute(_STORED).fetchall())
    for table in (*PUBLISHED, HISTORY):
        is_lost = not stored[table.name] and table.name in manifest.counts
        if not is_lost and any(column.name not in stored[table.name] for column in table.columns):
            source = f"FROM claimbase.main.{table.name}" if stored[table.name] else "WHERE false"
            connection.execute(
                f"CREATE TEMP VIEW {table.name} AS SELECT {todays_columns(table, stored[table.name])} {source}"
            )
    for view in VIEWS:
        if any(column.name not in stored[view.name] for column, _ in view.columns):
            connection.execute(f"CREATE TEMP VIEW {view.name} AS {view.query}")


def _default(column: Column) -> object:
    return list(column.default) if isinstance(column.default, tuple) else column.default
