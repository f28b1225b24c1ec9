"""The DuckDB file of a release."""

from pathlib import Path

import duckdb
import pyarrow.parquet

from claimbase.tables import PUBLISHED
from claimbase.warehouse import OFFLINE


def build_database(path: Path, parquet_folder: Path) -> None:
    # 1.x clients cannot open the default format, and 1.0 cannot open a file with keys or indexes.
    with duckdb.connect(path, config=OFFLINE | {"storage_compatibility_version": "v1.0.0"}) as connection:
        load_tables(connection, parquet_folder)


def load_tables(connection: duckdb.DuckDBPyConnection, parquet_folder: Path) -> None:
    for table in PUBLISHED:
        columns = ", ".join(f'"{c.name}" {c.type}{"" if c.nullable else " NOT NULL"}' for c in table.columns)
        connection.execute(f"CREATE TABLE {table.name} ({columns})")
        connection.execute(f"COMMENT ON TABLE {table.name} IS {_literal(table.description)}")
        for column in table.columns:
            connection.execute(f'COMMENT ON COLUMN {table.name}."{column.name}" IS {_literal(column.description)}')
        # Streamed through Arrow: DuckDB's own reader takes brackets and stars in a folder's name for a pattern.
        with pyarrow.parquet.ParquetFile(parquet_folder / f"{table.name}.parquet") as parquet:
            batches = pyarrow.RecordBatchReader.from_batches(parquet.schema_arrow, parquet.iter_batches())
            connection.from_arrow(batches).insert_into(table.name)


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
