"""What the UI shows about a table."""

import re
from collections.abc import Iterable

import dagster as dg
import polars as pl

from claimbase import ids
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


def materialize(
    staging: Staging, frames: dict[Table, pl.DataFrame], built_from: Iterable[Table] = ()
) -> dg.MaterializeResult[None]:
    """Stages an asset's tables. The first is the one that the asset is named for."""
    hashes = [staging.write(table, frame, built_from) for table, frame in frames.items()]
    (table, frame), *others = frames.items()
    return dg.MaterializeResult(
        data_version=dg.DataVersion(ids.digest("".join(hashes))),
        metadata={
            **column_schema(table),
            "dagster/row_count": frame.height,
            "preview": preview(table, frame),
            "path": dg.MetadataValue.path(staging.path(table)),
            **{f"{other.name} rows": rows.height for other, rows in others},
            **{f"{other.name} preview": preview(other, rows) for other, rows in others},
        },
    )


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
