"""The files of a release, written under a name that no reader looks for."""

import json
import logging
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl

from claimbase import __version__, ids
from claimbase.batches import height_of
from claimbase.disk import sha256_of, sync
from claimbase.errors import ClaimbaseError
from claimbase.provenance import code_versions, source_digest
from claimbase.report.page import write_report
from claimbase.staging import Staging, Validation
from claimbase.tables import ABSTRACTS, FILES, PUBLISHED
from claimbase.warehouse.database import build_database
from claimbase.warehouse.datapackage import DATAPACKAGE_NAME, describe
from claimbase.warehouse.diff import Diff, compare_releases
from claimbase.warehouse.drift import drift_warnings
from claimbase.warehouse.manifest import FORMAT_VERSION, MANIFEST_NAME, Code, InputFile, Manifest, RunSettings
from claimbase.warehouse.releases import DATABASE_NAME, Release

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Draft:
    folder: Path
    previous: Release | None

    def fill(
        self,
        staging: Staging,
        tables: dict[str, str | None],
        validations: list[Validation],
        settings: RunSettings,
        *,
        is_sample: bool,
    ) -> Manifest:
        """`tables` has the hash of each Parquet file. When this returns, all files are read-only and on the disk."""
        self.folder.mkdir(parents=True)
        for name, sha256 in tables.items():
            self._place(staging.folder / name, sha256)
        build_database(self.folder / DATABASE_NAME, self.folder)
        diff = self._diff()
        manifest = self._manifest(tables, settings, is_sample=is_sample)
        if diff and self.previous and not self.previous.manifest.is_sample:
            manifest.warnings = drift_warnings(diff.before, diff.after)
        self._write_json("validation.json", [v.model_dump() | {"success": v.success} for v in validations])
        self._write_json(DATAPACKAGE_NAME, describe(manifest.id, manifest.created, tables))
        write_report(Release(self.folder, manifest), validations, diff)
        manifest.sha256 = {f.name: tables.get(f.name) or sha256_of(f) for f in sorted(self.folder.iterdir())}
        self._write_json(MANIFEST_NAME, manifest.model_dump(mode="json"))
        for file in self.folder.iterdir():
            sync(file)
            file.chmod(file.stat().st_mode & 0o444)
        sync(self.folder)
        return manifest

    def _place(self, staged: Path, sha256: str | None) -> None:
        """A table that has not changed shares its space on disk with the release before."""
        placed = self.folder / staged.name
        if self.previous and self.previous.manifest.sha256.get(staged.name) == sha256:
            with suppress(OSError):  # not every file system has hard links
                placed.hardlink_to(self.previous.folder / staged.name)
            if sha256_of(placed) == sha256:
                return
            placed.unlink(missing_ok=True)
        # The copy is what gets loaded, so nothing can change between the gate and the database.
        if sha256_of(Path(shutil.copy(staged, placed))) != sha256:
            raise ClaimbaseError(f"{staged} changed after it was validated. Run again.")

    def _diff(self) -> Diff | None:
        try:
            return compare_releases(self.previous.folder, self.folder) if self.previous else None
        except ClaimbaseError as error:  # a damaged release must not stop the run that replaces it
            logger.warning("The new release cannot be compared with the one before: %s", error)
            return None

    def _manifest(self, tables: dict[str, str | None], settings: RunSettings, *, is_sample: bool) -> Manifest:
        rows = {table: pl.scan_parquet(self.folder / f"{table.name}.parquet", glob=False) for table in PUBLISHED}
        created = datetime.now(UTC)
        if self.previous:  # releases are ordered by this, and a clock may be set back
            created = max(created, self.previous.manifest.created + timedelta(microseconds=1))
        return Manifest(
            format_version=FORMAT_VERSION,
            id=f"r{created:%Y%m%d-%H%M%S}-{ids.digest(f'{created}{tables}')[:6]}",
            created=created,
            previous=self.previous.id if self.previous else None,
            claimbase_version=__version__,
            code=Code(digest=source_digest(), versions=code_versions()),
            settings=settings,
            is_sample=is_sample,
            inputs=[InputFile.model_validate(row) for row in rows[FILES].collect().iter_rows(named=True)],
            counts={table.name: height_of(rows[table]) for table in PUBLISHED},
            papers=height_of(rows[ABSTRACTS].filter("is_primary")),
            sha256=tables,
        )

    def _write_json(self, name: str, content: object) -> None:
        (self.folder / name).write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")
