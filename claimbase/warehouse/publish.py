"""From validated tables to an immutable release."""

import json
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from claimbase import __version__, ids
from claimbase.batches import height_of
from claimbase.disk import sha256_of, sync, write_text
from claimbase.errors import ClaimbaseError
from claimbase.home import Home
from claimbase.settings import update_sources
from claimbase.stages.inputs import load_plan
from claimbase.staging import Staging, Validation
from claimbase.tables import FILES, PUBLISHED, TABLES
from claimbase.warehouse.database import build_database
from claimbase.warehouse.gate import demand_validations
from claimbase.warehouse.releases import (
    DATABASE_NAME,
    FORMAT_VERSION,
    MANIFEST_NAME,
    InputFile,
    Manifest,
    Release,
    current_release,
    make_current,
)


def publish(home: Home) -> tuple[Release, bool]:
    """The current release afterwards, and whether it is new. The caller holds the home's lock."""
    staging, previous = Staging.of(home), current_release(home)
    sha256 = {name: sha256_of(staging.path(table)) for name, table in TABLES.items()}
    validations = demand_validations(staging, sha256)
    plan = load_plan(staging)
    draft = home.releases / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    if previous and _holds_the_same(previous, sha256):
        release = previous
    else:
        draft.mkdir(parents=True)
        try:
            placed = {staging.path(table).name: sha256[table.name] for table in PUBLISHED}
            for name, expected in placed.items():
                _place(staging.folder / name, draft, expected, previous)
            release = _finish(draft, placed, validations, previous, is_sample=plan.is_sample)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    # Sources first: were the run to die between the two, the next one would only publish again.
    update_sources(home, plan.add_sources, plan.drop_sources)
    if release is not previous:
        make_current(home, release)
    write_text(home.published_signature, plan.signature)
    return release, release is not previous


def _holds_the_same(release: Release, sha256: dict[str, str | None]) -> bool:
    same_tables = all(release.manifest.sha256.get(f"{table.name}.parquet") == sha256[table.name] for table in PUBLISHED)
    return same_tables and release.manifest.claimbase_version == __version__ and release.is_intact()


def _place(staged: Path, draft: Path, sha256: str | None, previous: Release | None) -> None:
    """A table that has not changed shares its space on disk with the release before."""
    placed = draft / staged.name
    if previous and previous.manifest.sha256.get(staged.name) == sha256:
        with suppress(OSError):  # not every file system has hard links
            placed.hardlink_to(previous.folder / staged.name)
        if sha256_of(placed) == sha256:
            return
        placed.unlink(missing_ok=True)
    # The copy is what gets loaded, so nothing can change between the gate and the database.
    if sha256_of(Path(shutil.copy(staged, placed))) != sha256:
        raise ClaimbaseError(f"{staged} changed after it was validated. Run again.")


def _finish(
    draft: Path,
    placed: dict[str, str | None],
    validations: list[Validation],
    previous: Release | None,
    *,
    is_sample: bool,
) -> Release:
    """`placed` holds the hashes of the files that are in the draft already."""
    build_database(draft / DATABASE_NAME, draft)
    write_text(
        draft / "validation.json", json.dumps([v.model_dump() | {"success": v.success} for v in validations], indent=1)
    )
    sha256 = {file.name: placed.get(file.name) or sha256_of(file) for file in sorted(draft.iterdir())}
    created = datetime.now(UTC)
    tables = {table.name: pl.scan_parquet(draft / f"{table.name}.parquet", glob=False) for table in PUBLISHED}
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        id=f"r{created:%Y%m%d-%H%M%S}-{ids.digest(f'{created}{sha256}')[:6]}",
        created=created,
        previous=previous.manifest.id if previous else None,
        claimbase_version=__version__,
        is_sample=is_sample,
        inputs=[InputFile.model_validate(row) for row in tables[FILES.name].collect().iter_rows(named=True)],
        counts={name: height_of(table) for name, table in tables.items()},
        sha256=sha256,
    )
    write_text(draft / MANIFEST_NAME, manifest.model_dump_json(indent=1))
    for file in draft.iterdir():
        sync(file)
        file.chmod(file.stat().st_mode & 0o444)
    sync(draft)
    folder = draft.rename(draft.with_name(manifest.id))
    sync(folder.parent)
    return Release(folder, manifest)
