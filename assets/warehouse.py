"""The asset that publishes."""

import logging
import time

import dagster as dg
import polars as pl

from assets.metadata import column_schema, effort_metadata, preview
from assets.resources import stage
from assets.tables import claims
from claimbase.home import Home
from claimbase.stages.effort import Effort
from claimbase.stages.publish import publish
from claimbase.tables import CLAIMS, PUBLISHED, Column, Table
from claimbase.warehouse.releases import REPORT_NAME

logger = logging.getLogger("claimbase.assets")
_CONTENTS = Table(
    "contents",
    "One row per published table.",
    (
        Column("table", "VARCHAR", "The table's name in DuckDB, and that of its Parquet file."),
        Column("rows", "BIGINT", "How many rows it has."),
        Column("description", "VARCHAR", "What one of its rows is."),
    ),
    preview=("table", "rows", "description"),
)


@dg.asset(deps=[claims], kinds={"duckdb", "parquet"}, metadata=column_schema(_CONTENTS))
def warehouse(home: dg.ResourceParam[Home]) -> dg.MaterializeResult[None]:
    """The current release: the published tables in DuckDB and Parquet, one row here for each.

    The database adds the views `papers`, `gains`, `leaderboard` and `revisions`.
    It takes only tables whose very bytes have passed their suites. Unchanged tables make no new release.
    """
    started = time.monotonic()
    with stage(home):
        logger.info("Publishing")
        release, is_new, held = publish(home)
    for warning in release.manifest.warnings if is_new else ():
        logger.warning("%s `claimbase diff` shows how, and `claimbase rollback` goes back.", warning)
    counts = release.manifest.counts
    contents = pl.DataFrame(
        [(t.name, counts.get(t.name, 0), t.description) for t in PUBLISHED], _CONTENTS.schema, orient="row"
    )
    return dg.MaterializeResult(
        data_version=dg.DataVersion(release.manifest.id),
        metadata={
            **column_schema(_CONTENTS),
            "dagster/row_count": contents.height,
            **effort_metadata(Effort("releases", int(not is_new), int(is_new), is_new), started),
            "preview": preview(_CONTENTS, contents),
            "release": release.manifest.id,
            "is_new": is_new,
            **({"held back": held} if held else {}),
            "claims": counts[CLAIMS.name],
            "database": dg.MetadataValue.path(release.database),
            "report": dg.MetadataValue.path(release.folder / REPORT_NAME),
        },
    )
