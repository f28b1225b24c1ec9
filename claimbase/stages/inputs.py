"""Which files a run reads."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from claimbase.cache.provenance import folder_digest
from claimbase.home import SAMPLE, Home
from claimbase.home.advice import command, in_the_ui
from claimbase.home.settings import load_settings
from claimbase.plumbing.disk import hash_ahead, sha256_of
from claimbase.plumbing.errors import ClaimbaseError, listed
from claimbase.plumbing.names import spelled
from claimbase.schema import ids
from claimbase.schema.tables import RAW_FILES, RECORDS
from claimbase.sources.discovery import demand_existing, find_files, signature_of
from claimbase.sources.relocation import follow_home
from claimbase.sources.suites import user_suites
from claimbase.sources.versions import input_versions, row_settings
from claimbase.stages.effort import Effort
from claimbase.stages.shard_functions import warm_up
from claimbase.stages.store import Staging
from claimbase.warehouse.manifest import RunSettings
from claimbase.warehouse.releases import Release, current_release
from claimbase.warehouse.rollback import Hold
from claimbase.warehouse.upgrade import scan_table
from claimbase.workers import Workers

_BYTES_PER_TEXT = 2000

logger = logging.getLogger(__name__)


class ProtectedFile(BaseModel):
    """A file of the current release, whose records the run must not lose unnoticed."""

    file: str
    records: int
    has_abstracts: bool


class InputPlan(BaseModel):
    """What the later stages need to know about the choice of files."""

    add_sources: list[str]
    drop_sources: list[str]
    protected: list[ProtectedFile]
    strict: bool
    force: bool
    settings: RunSettings
    signature: str
    is_sample: bool
    missing_sources: list[str] = []
    """Saved sources that are not there. They stay saved, since their disk may come back."""
    arguments: list[str] = []
    """Those of `claimbase run` that a second try needs again."""


def build_raw_files(
    home: Home,
    workers: Workers,
    paths: list[str],
    *,
    replace: bool = False,
    allow_removed: bool = False,
    strict: bool = False,
    force: bool = False,
) -> Effort:
    """Stages `raw_files`, and the plan beside it. Every run hashes every file: a time stamp proves nothing."""
    staging = Staging.of(home)
    hash_ahead(home.verified_files())
    follow_home(home)
    user_suites(home)  # one that is misnamed is better refused now than after the extraction
    files, plan = choose_inputs(home, paths, replace=replace, allow_removed=allow_removed, strict=strict, force=force)
    if plan.is_sample:
        logger.info("This home has had no input yet, so it gets the packaged sample of invented abstracts")
    staging.save(RAW_FILES, plan)
    before = staging.read(RAW_FILES).rows() if staging.is_done("raw_files") else []
    new = [home.locate(file) for file, sha256 in set(files.rows()).difference(before) if sha256]
    workers.prepare(sum(path.stat().st_size for path in new if path.exists()) // _BYTES_PER_TEXT, warm_up)
    if is_rebuilt := files.rows() != before:
        staging.write(RAW_FILES, [files])
    return Effort("files", files.height - len(new), len(new), is_rebuilt)


def choose_inputs(
    home: Home, paths: list[str], *, replace: bool, allow_removed: bool, strict: bool = False, force: bool = False
) -> tuple[pl.DataFrame, InputPlan]:
    """The `raw_files` table: the inbox, the feeds' replies, the saved sources and `paths`."""
    saved = [home.label(home.locate(source)) for source in load_settings(home).sources]
    given = [home.label(path) for path in demand_existing(paths)]
    dropped = [source for source in saved if replace and source not in given]
    sources = [source for source in [*saved, *given] if source not in dropped]
    kept = [home.inbox, home.fetched, *map(home.locate, sources)]
    found = find_files(kept)
    files = [home.label(path) for path in found]

    release = current_release(home)
    before = release.manifest.input_hashes if release and not release.manifest.is_sample else {}
    is_sample = not (files or saved or given or before)
    if is_sample:
        files = [SAMPLE]
    elif not files:
        raise ClaimbaseError(f"There is no file to read in {', '.join([str(home.inbox), *sources])}.")
    signature, settings = _sources_signature(home, found), _run_settings(home)
    rows = [(file, sha256_of(home.locate(file))) for file in sorted(files)]
    gone = [source for source in sources if not home.locate(source).exists()]
    offered = {file: sha256 for file, sha256 in rows if any(map(Path(file).is_relative_to, given))}
    renamed = [source for source in gone if _is_renamed(source, before, offered)]

    # Input that a rollback holds back is not published, and so shrinks nothing.
    is_guarded = not allow_removed and (force or not Hold.of(home).holding(rows, settings))
    protected = [
        known
        for known in (_protected(release) if release and before and is_guarded else [])
        if not replace or any(map(home.locate(known.file).is_relative_to, kept))
    ]
    plan = InputPlan(
        add_sources=[source for source in given if not any(map(home.locate(source).is_relative_to, kept[:2]))],
        drop_sources=[*dropped, *renamed],
        protected=protected,
        strict=strict,
        force=force,
        settings=settings,
        signature=signature,
        is_sample=is_sample,
        missing_sources=[source for source in gone if source not in renamed],
        arguments=[*["--replace"] * replace, *["--force"] * force, *(spelled(home.locate(path)) for path in given)],
    )
    return pl.DataFrame(rows, RAW_FILES.schema, orient="row"), plan


def _is_renamed(source: str, before: dict[str, str | None], offered: dict[str, str | None]) -> bool:
    """Whether all that the current release has from this source is among the run's own paths, under new names."""
    had = {sha256 for file, sha256 in before.items() if Path(file).is_relative_to(source)}
    return bool(had) and had <= {sha256 for file, sha256 in offered.items() if file not in before}


def _run_settings(home: Home) -> RunSettings:
    model = load_settings(home).model
    return RunSettings(
        **row_settings(home),
        model_digest=folder_digest(home.locate(model)) if model else None,
        aliases_sha256=sha256_of(home.aliases_file),
        corrections_sha256=sha256_of(home.corrections_file),
    )


def _protected(release: Release) -> list[ProtectedFile]:
    try:
        records = scan_table(release.folder, RECORDS)
        useful = set(records.filter(pl.col("outcome") != "skipped").select("file").unique().collect()["file"])
    except (OSError, pl.exceptions.PolarsError):  # a damaged release must not stop the run that replaces it
        useful = {known.file for known in release.manifest.inputs}
    return [
        ProtectedFile(file=known.file, records=known.records, has_abstracts=known.file in useful)
        for known in release.manifest.inputs
        if known.records
    ]


def run_signature(home: Home, files: list[Path]) -> str:
    """Changes with the input files, or with any file or setting of the home that a run reads."""
    return with_corrections(_sources_signature(home, files), sha256_of(home.corrections_file))


def with_corrections(sources_signature: str, sha256: str | None) -> str:
    """A run reads the two in different steps, and must remember each as it was then."""
    return ids.digest(f"{sources_signature}{sha256}")


def _sources_signature(home: Home, files: list[Path]) -> str:
    versions = input_versions(home, files) | {"corrections_csv": None}
    return ids.digest(repr((versions, signature_of(find_files([home.expectations])))))


def load_plan(staging: Staging) -> InputPlan:
    if not (plan := staging.load(RAW_FILES, InputPlan)):
        raise ClaimbaseError("The list of input files is missing or damaged. Materialize all assets.")
    return plan


def removal_error(
    losses: Iterable[str], home: Home | None = None, arguments: Sequence[str] = (), step: str = "raw_files"
) -> ClaimbaseError:
    again = command(home or Home.at(), "run", "--allow-removed", *arguments)
    cure = f"Put it back, or go on without it: {again}"
    return ClaimbaseError(f"{listed(losses)}\n{cure}\n{in_the_ui(step, 'allow_removed')}")
