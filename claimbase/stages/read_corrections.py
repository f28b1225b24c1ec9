"""corrections.csv to a table."""

from dataclasses import asdict

import polars as pl
from pydantic import BaseModel

from claimbase.corrections.file import CorrectionsFile
from claimbase.home import Home
from claimbase.home.settings import load_settings
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.correction import Correction
from claimbase.schema.tables import CORRECTIONS, PARSED_CORRECTIONS
from claimbase.stages.effort import Effort
from claimbase.stages.inputs import removal_error
from claimbase.stages.store import Staging
from claimbase.warehouse.releases import current_release


class CorrectionsSource(BaseModel):
    sha256: str | None
    """Of the file as it was read; None if there was none."""


def build_parsed_corrections(home: Home, *, allow_removed: bool = False) -> Effort:
    staging, release = Staging.of(home), current_release(home)
    file = CorrectionsFile.read(home.corrections_file, load_settings(home).encoding)
    if file.is_blank and not allow_removed and release and (count := release.manifest.counts.get(CORRECTIONS.name)):
        loss = f"{file.path} is gone or blank, but the current release has {count:,} of its rows."
        raise removal_error([loss], home, step="corrections")
    rows = pl.DataFrame(list(map(asdict, file.corrections)), PARSED_CORRECTIONS.schema)
    is_fresh = staging.is_done("corrections") and rows.equals(staging.read(PARSED_CORRECTIONS))
    if not is_fresh:
        staging.write(PARSED_CORRECTIONS, [rows])
    staging.save(PARSED_CORRECTIONS, CorrectionsSource(sha256=file.sha256))
    return Effort("corrections", rows.height * is_fresh, rows.height * (not is_fresh), not is_fresh)


def corrections_sha256(staging: Staging) -> str | None:
    if not (source := staging.load(PARSED_CORRECTIONS, CorrectionsSource)):
        raise ClaimbaseError("The corrections have not been read. Materialize all assets.")
    return source.sha256


def staged_corrections(staging: Staging) -> list[Correction]:
    staging.demand_sound(PARSED_CORRECTIONS)
    return [Correction(**row) for row in staging.read(PARSED_CORRECTIONS).iter_rows(named=True)]


def stale_corrections(corrections: pl.DataFrame) -> list[str]:
    """A message for each row of the table `corrections` that is stale."""
    rows = corrections.filter(status="stale").select("line", "detail").iter_rows()
    return [f"corrections.csv, line {line} is not applied: {detail}." for line, detail in rows]
