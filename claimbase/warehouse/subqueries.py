"""The tables in which a release holds the slow parts of its views."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl
from duckdb import DuckDBPyConnection

from claimbase.warehouse.views import VIEWS, View

_SCHEMA = "for_views"
_COMMENT = "It makes a view quick, and may change in any release. Query the view instead."
_TABLES = {sql: f"{_SCHEMA}.{view.name}_{n}" for view in VIEWS for n, sql in enumerate(view.stored, 1)}


def store_subqueries(connection: DuckDBPyConnection) -> None:
    connection.execute(f"CREATE SCHEMA {_SCHEMA}")
    for subquery, table in _TABLES.items():
        connection.execute(f"CREATE TABLE {table} AS {subquery}")
        parts = [f"TABLE {table}", *(f'COLUMN {table}."{name}"' for name in connection.table(table).columns)]
        connection.execute("; ".join(["BEGIN", *(f"COMMENT ON {part} IS '{_COMMENT}'" for part in parts), "COMMIT"]))


def quick_query(view: View) -> str:
    query = view.query
    for subquery in view.stored:
        query = query.replace(subquery, f"FROM {_TABLES[subquery]}")
    return query


@contextmanager
def subqueries_mended(connection: DuckDBPyConnection, abstract_ids: pl.Series) -> Iterator[None]:
    """Around a change to these abstracts or their claims."""
    connection.register("touched", abstract_ids.to_frame().to_arrow())
    connection.execute(
        "CREATE TEMP TABLE ids AS FROM touched UNION SELECT claim_id FROM claims WHERE abstract_id IN (FROM touched)"
    )
    for table in _TABLES.values():
        connection.execute(f"DELETE FROM {table} WHERE {connection.table(table).columns[0]} IN (FROM ids)")
    yield
    # Temporary ones take the place of the whole tables.
    for name in ("abstracts", "claims"):
        connection.execute(f"CREATE TEMP TABLE {name} AS FROM {name} WHERE abstract_id IN (FROM touched)")
    for view in {other.name: other for one in VIEWS for other in one.builds_on}.values():
        connection.execute(f"CREATE TEMP VIEW {view.name} AS {view.query}")
    for subquery, table in _TABLES.items():
        connection.execute(f"INSERT INTO {table} {subquery}")
    connection.execute("DROP TABLE temp.abstracts; DROP TABLE temp.claims")
