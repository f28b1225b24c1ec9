"""The files of a release, written under a name that no reader looks for."""

import json
import logging
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import polars as pl

from claimbase import __version__
from claimbase.cache.batches import BATCH_ROWS, height_of
from claimbase.cache.provenance import code_versions, source_digest
from claimbase.extraction.names.aliases import load_aliases
from claimbase.home import Home
from claimbase.home.settings import extractor_paths, load_settings
from claimbase.plumbing.disk import sha256_of, sha256_once, sync
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.plumbing.hashes import are_shared
from claimbase.report.digest import DIGEST_NAME, digest
from claimbase.report.page import write_report
from claimbase.schema import ids
from claimbase.schema.tables import ABSTRACTS, FILES, HISTORY_FILE, PUBLISHED, RECORDS
from claimbase.sources.feeds.state import feed_problems
from claimbase.stages.store import Staging
from claimbase.stages.view_files import write_views
from claimbase.warehouse.changes import Changes, Side
from claimbase.warehouse.database import build_database, update_database
from claimbase.warehouse.datapackage import DATAPACKAGE_NAME, describe
from claimbase.warehouse.diff import Diff, compare_releases
from claimbase.warehouse.drift import drift_warnings
from claimbase.warehouse.history import write_history
from claimbase.warehouse.manifest import FORMAT_VERSION, MANIFEST_NAME, Code, InputFile, Manifest, RunSettings
from claimbase.warehouse.query import connect
from claimbase.warehouse.releases import DATABASE_NAME, Release, line_of
from claimbase.warehouse.validation import UserValidation, Validation

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Draft:
    folder: Path
    previous: Release | None
    others: Sequence[Release] = ()
    """All that the home has."""

    def fill(
        self,
        staging: Staging,
        tables: dict[str, str | None],
        validations: list[Validation],
        settings: RunSettings,
        *,
        is_sample: bool,
        form: str | None = None,
    ) -> Manifest:
        """`tables` has the hash of each Parquet file. When this returns, all files are read-only and on the disk."""
        self.folder.mkdir(parents=True)
        # The history starts anew when the sample gives way to real input.
        is_alike = self.previous and (self.previous.manifest.form, self.previous.manifest.is_sample) == (
            form,
            is_sample,
        )
        base = self.previous if form and is_alike else None
        changes = self._changes_since(base, staging, tables) if base else None
        home = Home(self.folder.parent.parent)
        with ThreadPoolExecutor(1) as background:
            copying = background.submit(self._copy_database, base) if base and changes else None
            for name, sha256 in tables.items():
                self._place(staging.folder / name, sha256)
            wishes, manifest = load_settings(home), self._manifest(tables, settings, is_sample=is_sample)
            manifest.form, manifest.follows_feeds = form, bool(wishes.feeds)
            release = Release(self.folder, manifest)
            self._write_history(release, ZoneInfo(wishes.timezone), changes)
            has_copy = copying is not None and copying.result()
            if not (changes and has_copy and update_database(release.database, changes)):
                release.database.unlink(missing_ok=True)
                build_database(release.database, self.folder)
            database_sha256 = background.submit(_settled, release.database)
            self._write_descriptions(home, release, validations, self._diff(changes))
        known = tables | {DATABASE_NAME: database_sha256.result()}
        names = sorted(path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*") if path.is_file())
        manifest.sha256 = {name: known.get(name) or sha256_once(self.folder / name) for name in names}
        self._write_json(MANIFEST_NAME, manifest.model_dump(mode="json"))
        for path in [*self.folder.rglob("*"), self.folder]:
            sync(path)
            if path.is_file():
                path.chmod(path.stat().st_mode & 0o444)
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

    def _write_descriptions(
        self, home: Home, release: Release, validations: list[Validation], diff: Diff | None
    ) -> None:
        manifest = release.manifest
        if diff and self.previous and not self.previous.manifest.is_sample:
            manifest.warnings = drift_warnings(diff.before, diff.after)
        self._write_json("validation.json", list(map(_summary, validations)))
        for name, document in (item for validation in validations for item in validation.documents.items()):
            self._write_json(name, document)
        self._write_json(DATAPACKAGE_NAME, describe(manifest.id, manifest.created, manifest.sha256))
        with ThreadPoolExecutor(1) as background:
            views = background.submit(write_views, release, Staging.of(home), self.previous)
            write_report(release, validations, diff, load_aliases(extractor_paths(home).get("aliases")))
        views.result()
        with connect(home, release) as connection:
            text = digest(connection, manifest, load_settings(home).watches, feed_problems(home))
        (self.folder / DIGEST_NAME).write_text(text, "utf-8")

    def _changes_since(self, base: Release, staging: Staging, tables: dict[str, str | None]) -> Changes | None:
        """If they are few and its tables are intact."""
        old, new, wanted = Side(base.folder, {}), Side(self.folder, {}), base.manifest.sha256
        for table in PUBLISHED:
            before, now = (staging.ledger.earlier_hashes(of[f"{table.name}.parquet"]) for of in (wanted, tables))
            if before is None or now is None:
                return None
            for side, own, others in [(old, before, now), (new, now, before)]:
                side.own[table.name] = (~are_shared(own, others)).arg_true()
                if len(side.own[table.name]) > BATCH_ROWS:
                    return None
        if any(sha256_once(base.folder / name) != wanted[name] for name in [*tables, HISTORY_FILE]):
            return None
        # A deleted row can still be found in the file's bytes, and what the user has removed must not be.
        staged = staging.rows_at(RECORDS, new.own[RECORDS.name].to_numpy(), [RECORDS.key])
        is_any_gone = old.rows(RECORDS, RECORDS.key).join(staged, on=RECORDS.key, how="anti").height
        return None if is_any_gone else Changes(old, new)

    def _copy_database(self, base: Release) -> bool:
        """Whether it is intact. That is asked afterwards, so a change during the copying shows too."""
        with suppress(FileNotFoundError):
            sync(shutil.copyfile(base.database, self.folder / DATABASE_NAME))  # or DuckDB would wait for that
        return sha256_once(base.database) == base.manifest.sha256[DATABASE_NAME]

    def _write_history(self, release: Release, zone: ZoneInfo, changes: Changes | None) -> None:
        older = line_of(self.previous, self.others) if self.previous else []
        line = [*(one for one in reversed(older) if one.manifest.is_sample == release.manifest.is_sample), release]
        write_history([(one.folder, one.id, one.manifest.created.astimezone(zone).date()) for one in line], changes)

    def _diff(self, changes: Changes | None) -> Diff | None:
        try:
            return compare_releases(self.previous.folder, self.folder, changes) if self.previous else None
        except ClaimbaseError as error:  # a damaged release must not stop the run that replaces it
            logger.warning("The new release cannot be compared with the one before: %s", error)
            return None

    def _manifest(self, tables: dict[str, str | None], settings: RunSettings, *, is_sample: bool) -> Manifest:
        rows = {table: pl.scan_parquet(self.folder / f"{table.name}.parquet", glob=False) for table in PUBLISHED}
        created = datetime.now(UTC)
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
            number=1 + max((other.manifest.number for other in self.others), default=0),
            ancestors=[other.id for other in line_of(self.previous, self.others)] if self.previous else [],
        )

    def _write_json(self, name: str, content: object) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")


def _settled(path: Path) -> str | None:
    """Its hash, once it is on the disk."""
    sync(path)
    return sha256_of(path)


def _summary(validation: Validation) -> dict[str, object]:
    outcome = {"success": validation.success, "is_users": isinstance(validation, UserValidation)}
    return validation.model_dump(exclude={"documents"}) | outcome
