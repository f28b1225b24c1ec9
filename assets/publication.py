"""Whether what the UI shows of a table is what the current release holds."""

from contextlib import suppress

import dagster as dg

from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.columns import Table
from claimbase.schema.tables import PUBLISHED
from claimbase.stages.store import Staging
from claimbase.warehouse.releases import current_release


def publication_metadata(home: Home, table: Table) -> dict[str, str]:
    if not table.is_published:
        return {}
    with suppress(ClaimbaseError):
        if release := current_release(home):
            if release.manifest.sha256.get(f"{table.name}.parquet") == Staging.of(home).sha256(table):
                return {"published": f"Yes, in {release.id}"}
            rows = release.manifest.counts.get(table.name, 0)
            return {"published": f"No. The current release, {release.id}, has {rows:,} rows"}
    return {"published": "No. There is no release yet"}


def publication_observations(home: Home) -> list[dg.AssetObservation]:
    """For when the current release may have changed."""
    return [
        dg.AssetObservation(table.asset.split("/"), metadata=publication_metadata(home, table)) for table in PUBLISHED
    ]
