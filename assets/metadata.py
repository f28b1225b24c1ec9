"""What the UI shows about a table."""

import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import dagster as dg
import polars as pl

from claimbase.schema.columns import Table
from claimbase.stages.effort import Effort
from claimbase.stages.store import Staging

PREVIEW_ROWS = 5
_PREVIEW_CHARACTERS = 240


def column_schema(table: Table, has_key: bool = True) -> dict[str, dg.TableSchema]:
    columns = [
        dg.TableColumn(
            column.name,
            column.type,
            escaped(column.description),
            dg.TableColumnConstraints(nullable=column.nullable, unique=has_key and column.name == table.key),
        )
        for column in table.columns
    ]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def column_lineage(sources: Mapping[str, Iterable[tuple[str, str]]]) -> dict[str, dg.TableColumnLineage]:
    """From each column to the assets and columns that it is made from."""
    columns = {
        column: [dg.TableColumnDep(dg.AssetKey.from_user_string(asset), name) for asset, name in found]
        for column, found in sources.items()
    }
    return {"dagster/column_lineage": dg.TableColumnLineage(columns)}


def materialize(
    staging: Staging, tables: Sequence[Table], build: Callable[[], Effort], more: Mapping[str, Any] | None = None
) -> dg.MaterializeResult[None]:
    """Builds the tables, and describes the first of them."""
    started, table = time.monotonic(), tables[0]
    effort = build()
    return dg.MaterializeResult(
        asset_key=dg.AssetKey.from_user_string(table.asset),
        data_version=dg.DataVersion(str(staging.sha256(table))[:20]),
        metadata={
            "dagster/row_count": staging.height(table),
            **effort_metadata(effort, started),
            "preview": preview(table, staging.read(table, table.preview, 0, PREVIEW_ROWS)),
            "path": dg.MetadataValue.path(staging.path(table)),
            **(more or {}),
        },
    )


def effort_metadata(effort: Effort, started: float) -> dict[str, Any]:
    return {
        "seconds": round(time.monotonic() - started, 2),
        "recomputed": effort.is_rebuilt,
        "cache hits": effort.reused,
        "cache misses": effort.computed,
        "cache unit": effort.unit,
    }


def preview(table: Table, frame: pl.DataFrame, length: int = PREVIEW_ROWS) -> dg.TableMetadataValue:
    """A table value rather than Markdown, so that users' text is never read as markup."""
    rows = [
        dg.TableRecord({name: _cell(value) for name, value in row.items()})
        for row in frame.select(table.preview).head(length).iter_rows(named=True)
    ]
    return dg.MetadataValue.table(rows, schema=dg.TableSchema([dg.TableColumn(name) for name in table.preview]))


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= _PREVIEW_CHARACTERS else text[:_PREVIEW_CHARACTERS] + "…"


def escaped(text: str) -> str:
    """For descriptions, which the UI renders as Markdown."""
    return re.sub(r"[\\<\[*`&~]|:(?=//)|(?<=www)\.", r"\\\g<0>", text)
