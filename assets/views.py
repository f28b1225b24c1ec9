"""What the UI shows about a view."""

import re
from contextlib import suppress

import dagster as dg
import duckdb
import polars as pl

from assets.metadata import PREVIEW_ROWS, column_lineage, column_schema, preview
from claimbase.cache.memos import Memos
from claimbase.home import Home
from claimbase.schema import ids
from claimbase.schema.columns import Table
from claimbase.warehouse.releases import Release
from claimbase.warehouse.views import View

_COUNT = "rows_in_all"


def view_spec(view: View) -> dg.AssetSpec:
    reads = {alias: _as_table(source) for alias, source in view.reads.items()}

    def columns_in(sql: str) -> list[tuple[str, str]]:
        return [(alias, name) for alias, name in re.findall(r'\b(\w)\."?(\w+)', sql) if alias in reads]

    lineage = {
        # A name that the table lacks is that of an aggregate over its rows.
        column.name: {
            (reads[alias].asset, name if name in reads[alias].schema else reads[alias].key)
            for alias, name in columns_in(expression) or columns_in(view.source)
        }
        for column, expression in view.columns
    }
    return dg.AssetSpec(
        view.name,
        deps={dg.AssetKey.from_user_string(table.asset) for table in reads.values()},
        description=view.description,
        group_name="views",
        code_version=ids.digest(view.query),
        kinds={"duckdb", "view"},
        metadata={
            **column_schema(_as_table(view), has_key=False),
            **column_lineage(lineage),
            "sql": dg.MetadataValue.md(f"```sql\n{view.query}\n```"),
        },
        skippable=True,
    )


def view_result(view: View, release: Release, connection: duckdb.DuckDBPyConnection) -> dg.MaterializeResult[None]:
    table = _as_table(view)
    query = f"SELECT {', '.join(table.preview)}, count(*) OVER () AS {_COUNT} FROM {view.name} LIMIT {PREVIEW_ROWS}"
    memos = Memos(Home(release.folder.parent.parent).cache / "views", query + release.id)
    if (first := memos.load(view.name)) is None:
        first = pl.DataFrame(connection.sql(query).to_arrow_table())
        with suppress(OSError):  # the release is published, even if the disk is full by now
            memos.save(view.name, first)
    return dg.MaterializeResult(
        asset_key=view.name,
        data_version=dg.DataVersion(ids.digest(view.query + release.manifest.tables_digest)),
        metadata={
            **view_spec(view).metadata,
            "dagster/row_count": first[_COUNT][0] if first.height else 0,
            "preview": preview(table, first),
            "release": release.id,
        },
    )


def _as_table(source: Table | View) -> Table:
    if isinstance(source, Table):
        return source
    columns = tuple(column for column, _ in source.columns)
    names = [column.name for column in columns]
    shown = tuple(name for name in source.preview if name in names) or tuple(names[:5])
    return Table(source.name, source.description, columns, shown)
