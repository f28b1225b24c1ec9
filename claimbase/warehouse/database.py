"""The DuckDB file of a release."""

from collections.abc import Container, Iterable
from pathlib import Path

import duckdb
import polars as pl
import pyarrow.parquet

from claimbase.cache.batches import BATCH_ROWS, height_of
from claimbase.schema.columns import Column, Table
from claimbase.schema.tables import ABSTRACTS, CLAIMS, CORRECTIONS, HISTORY, HISTORY_FILE, PUBLISHED
from claimbase.warehouse import OFFLINE
from claimbase.warehouse.changes import Changes
from claimbase.warehouse.subqueries import quick_query, store_subqueries, subqueries_mended
from claimbase.warehouse.upgrade import todays_columns
from claimbase.warehouse.views import VIEWS, View

_MOST_DEAD_ROWS = 0.1
"""As a share of all. Deleted rows keep their space in the file."""
_TABLES = (*PUBLISHED, HISTORY)


def build_database(path: Path, parquet_folder: Path) -> None:
    with open_bounded(path) as connection:
        load_tables(connection, parquet_folder)
        store_subqueries(connection)
        for view in (view for view in VIEWS if view.stored):
            _create_view(connection, view, quick_query(view))
        connection.execute("CHECKPOINT")  # closing would do it too, but keeps quiet about a full disk


def update_database(path: Path, changes: Changes) -> bool:
    """Turns a copy of the old release's database into the new one's. False if it should be built afresh instead."""
    with open_bounded(path) as connection:

        def execute(statement: str, rows: pl.DataFrame) -> None:
            if rows.height:
                connection.register("given", rows.to_arrow()).execute(statement)

        touched = [side.rows(t, ABSTRACTS.key) for side in (changes.old, changes.new) for t in (ABSTRACTS, CLAIMS)]
        with subqueries_mended(connection, pl.concat(touched).to_series()):
            for table in PUBLISHED:
                keys = changes.old.rows(table, table.key)
                execute(f'DELETE FROM {table.name} WHERE "{table.key}" IN (FROM given)', keys)
                execute(f"INSERT INTO {table.name} FROM given", changes.new.rows(table))
        ((known,),) = connection.execute(f"SELECT count(*) FROM {HISTORY.name}").fetchall()  # it only ever grows
        history = pl.scan_parquet(changes.new.folder / HISTORY_FILE, glob=False)
        execute(f"INSERT INTO {HISTORY.name} FROM given", history.slice(known).collect())
        connection.execute("CHECKPOINT")
        sizes = "SELECT table_name, estimated_size FROM duckdb_tables() WHERE schema_name = 'main' AND NOT temporary"
        stored = dict(connection.execute(sizes).fetchall())
        counts = {name: connection.execute(f"SELECT count(*) FROM {name}").fetchall()[0][0] for name in stored}
    is_whole = all(
        counts[t.name] == height_of(pl.scan_parquet(_file(changes.new.folder, t), glob=False)) for t in _TABLES
    )
    return is_whole and sum(stored.values()) <= (1 + _MOST_DEAD_ROWS) * sum(counts.values())


def open_bounded(path: Path, *, read_only: bool = False) -> duckdb.DuckDBPyConnection:
    # 1.x clients cannot open the default format, and 1.0 cannot open a file with keys or indexes.
    config = OFFLINE | {"storage_compatibility_version": "v1.0.0"}
    config |= {"memory_limit": "1GB", "threads": 2}  # each thread holds a row group of text
    return duckdb.connect(path, read_only=read_only, config=config)


def load_tables(
    connection: duckdb.DuckDBPyConnection, parquet_folder: Path, may_lack: Container[str] = (CORRECTIONS.name,)
) -> None:
    """A table in `may_lack` is empty if it has no file. Format 1 allows that for the corrections and the history."""
    for table in _TABLES:
        file = _file(parquet_folder, table)
        columns = ", ".join(f'"{c.name}" {c.type}{"" if c.nullable else " NOT NULL"}' for c in table.columns)
        connection.execute(f"CREATE TABLE {table.name} ({columns})")
        connection.execute(f"COMMENT ON TABLE {table.name} IS {_literal(table.description)}")
        _describe(connection, table.name, table.columns)
        if file.exists() or not (table.name in may_lack or table is HISTORY):
            _insert(connection, table, file)
    for view in VIEWS:
        _create_view(connection, view, view.query)


def _create_view(connection: duckdb.DuckDBPyConnection, view: View, query: str) -> None:
    connection.execute(f"CREATE OR REPLACE VIEW {view.name} AS {query}")
    connection.execute(f"COMMENT ON VIEW {view.name} IS {_literal(view.description)}")
    _describe(connection, view.name, (column for column, _ in view.columns))


def _file(folder: Path, table: Table) -> Path:
    return folder / (HISTORY_FILE if table is HISTORY else f"{table.name}.parquet")


def _insert(connection: duckdb.DuckDBPyConnection, table: Table, file: Path) -> None:
    """Streamed through Arrow: DuckDB's own reader takes brackets and stars in a folder's name for a pattern."""
    with pyarrow.parquet.ParquetFile(file) as parquet:
        batches = pyarrow.RecordBatchReader.from_batches(parquet.schema_arrow, parquet.iter_batches(BATCH_ROWS))
        connection.from_arrow(batches).project(todays_columns(table, parquet.schema_arrow.names)).insert_into(
            table.name
        )


def _describe(connection: duckdb.DuckDBPyConnection, relation: str, columns: Iterable[Column]) -> None:
    comments = (f'COMMENT ON COLUMN {relation}."{c.name}" IS {_literal(c.description)}' for c in columns)
    connection.execute("; ".join(["BEGIN", *comments, "COMMIT"]))


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
