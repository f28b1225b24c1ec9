"""The views of a release as Parquet files, for those who do without DuckDB."""

from functools import partial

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
            if view.name == "papers":
                _write_papers(release, view, connection, staging, previous)
            else:
                connection.execute(f"COPY {view.name} TO ? ({_OPTIONS})", [str(release.file_of(view.name))])


def _write_papers(
    release: Release, view: View, connection: DuckDBPyConnection, staging: Staging, previous: Release | None
) -> None:
    """It holds every abstract, so the parts that are the same as in the previous release are only copied."""
    table = Table(view.name, view.description, tuple(column for column, _ in view.columns), view.preview)
    added = [name for name in table.schema if name not in ABSTRACTS.schema]
    found = pl.DataFrame(connection.table(view.name).select(ABSTRACTS.key, *added).to_arrow_table())
    abstracts = pl.scan_parquet(release.file_of(ABSTRACTS.name), glob=False)
    more = abstracts.select(ABSTRACTS.key).collect().join(found, ABSTRACTS.key, "left", maintain_order="left")
    more, hashes = more.select(added), staging.row_hashes(ABSTRACTS)

    def rows(*span: int) -> pl.DataFrame:
        return abstracts.slice(*span).collect().hstack(more.slice(*span)).filter("is_primary")

    parts = (Part(key_of(hashes.slice(*s), more.slice(*s)), partial(rows, *s)) for s in staging.spans(ABSTRACTS))
    code, earlier = release.manifest.form or release.id, previous.file_of(view.name) if previous else None
    staging.ledger.write(release.file_of(view.name), table, parts, code, earlier)
