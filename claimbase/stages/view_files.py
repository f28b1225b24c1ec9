"""The views of a release as Parquet files, for those who do without DuckDB."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import polars as pl
from duckdb import DuckDBPyConnection

from claimbase.cache.parts import Part, key_of
from claimbase.schema.columns import Table
from claimbase.schema.tables import ABSTRACTS
from claimbase.stages.store import Staging
from claimbase.warehouse.database import open_bounded
from claimbase.warehouse.releases import Release
from claimbase.warehouse.views import VIEWS, View

_OPTIONS = "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE 20480, PRESERVE_ORDER false"


def write_views(release: Release, staging: Staging, previous: Release | None) -> None:
    """The release has its database, and the staged tables."""
    with open_bounded(release.database, read_only=True) as connection:
        for view in VIEWS:
            path = release.folder / f"{view.name}.parquet"
            if view.name != "papers":
                connection.execute(f"COPY {view.name} TO ? ({_OPTIONS})", [str(path)])
                continue
            if previous:
                with suppress(OSError):  # not every file system has hard links
                    path.hardlink_to(previous.folder / path.name)
            _rewrite_papers(path, view, connection, staging, release.manifest.form or release.id)


def _rewrite_papers(path: Path, view: View, connection: DuckDBPyConnection, staging: Staging, code: str) -> None:
    """It holds every abstract, so the parts that are the same as in the file at `path` are only copied."""
    table = Table(view.name, view.description, tuple(column for column, _ in view.columns), view.preview)
    added = [name for name in table.schema if name not in ABSTRACTS.schema]
    found = pl.DataFrame(connection.table(view.name).select(ABSTRACTS.key, *added).to_arrow_table())
    abstracts = pl.scan_parquet(path.with_name(f"{ABSTRACTS.name}.parquet"), glob=False)
    more = abstracts.select(ABSTRACTS.key).collect().join(found, ABSTRACTS.key, "left", maintain_order="left")
    more, hashes = more.select(added), staging.row_hashes(ABSTRACTS)

    def rows(*span: int) -> pl.DataFrame:
        return abstracts.slice(*span).collect().hstack(more.slice(*span)).filter("is_primary")

    parts = (Part(key_of(hashes.slice(*s), more.slice(*s)), partial(rows, *s)) for s in staging.spans(ABSTRACTS))
    staging.ledger.write(path, table, parts, code)
