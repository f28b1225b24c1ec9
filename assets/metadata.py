"""What the UI shows about a table."""

import re
import time
from collections.abc import Callable, Sequence
from typing import Any

import dagster as dg
import polars as pl

from claimbase import ids
from claimbase.stages.effort import Effort
from claimbase.staging import Staging
from claimbase.tables import Table

_PREVIEW_ROWS = 5
_PREVIEW_CHARACTERS = 240


def column_schema(table: Table) -> dict[str, dg.TableSchema]:
    columns = [
        dg.TableColumn(
            column.name,
            column.type,
            _escaped(column.description),
            dg.TableColumnConstraints(nullable=column.nullable, unique=column.name == table.key),
        )
        for column in table.columns
    ]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def materialize(staging: Staging, tables: Sequence[Table], build: Callable[[], Effort]) -> dg.MaterializeResult[None]:
    """Builds an asset's tables and describes them. The first is the one that the asset is named for."""
    started = time.monotonic()
    effort = build()
    previews = {table: preview(table, staging.read(table, table.preview, 0, _PREVIEW_ROWS)) for table in tables}
    table, *others = tables
    return dg.MaterializeResult(
        data_version=dg.DataVersion(ids.digest(repr(list(map(staging.sha256, tables))))),
        metadata={
            **column_schema(table),
            "dagster/row_count": staging.height(table),
            **effort_metadata(effort, started),
            "preview": previews[table],
            "path": dg.MetadataValue.path(staging.path(table)),
            **{f"{other.name} rows": staging.height(other) for other in others},
            **{f"{other.name} preview": previews[other] for other in others},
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


def preview(table: Table, frame: pl.DataFrame) -> dg.TableMetadataValue:
    """A table value rather than Markdown, so that users' text is never read as markup."""
    rows = [
        dg.TableRecord({name: _cell(value) for name, value in row.items()})
        for row in frame.select(table.preview).head(_PREVIEW_ROWS).iter_rows(named=True)
    ]
    return dg.MetadataValue.table(rows, schema=dg.TableSchema([dg.TableColumn(name) for name in table.preview]))


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= _PREVIEW_CHARACTERS else text[:_PREVIEW_CHARACTERS] + "…"


def _escaped(description: str) -> str:
    return re.sub(r"[<\[]", r"\\\g<0>", description)
