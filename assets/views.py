"""What the UI shows about a view."""

import re

import dagster as dg
import duckdb
import polars as pl

from assets.metadata import PREVIEW_ROWS, column_lineage, column_schema, preview
from claimbase.cache.batches import height_of
from claimbase.schema import ids
from claimbase.schema.columns import Table
from claimbase.warehouse.releases import Release
from claimbase.warehouse.views import View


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
    try:
        rows = pl.scan_parquet(release.file_of(view.name), glob=False).select(table.preview)
        first, count = rows.head(PREVIEW_ROWS).collect(), height_of(rows)
    except (OSError, pl.exceptions.PolarsError):  # an older release lacks the file, or one of these columns
        found = connection.table(view.name).select(*table.preview)
        first, count = pl.DataFrame(found.limit(PREVIEW_ROWS).to_arrow_table()), len(found)
    return dg.MaterializeResult(
        asset_key=view.name,
        data_version=dg.DataVersion(ids.digest(view.query + release.manifest.tables_digest)),
        metadata={
            **view_spec(view).metadata,
            "dagster/row_count": count,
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
