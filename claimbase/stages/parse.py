"""Files to records."""

import logging
from collections import defaultdict

import polars as pl

from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError, listed
from claimbase.schema.tables import FILES, PARSED_RECORDS, RAW_FILES
from claimbase.sources.feeds.pages import time_fetched
from claimbase.stages.effort import Effort
from claimbase.stages.inputs import InputPlan, load_plan, removal_error
from claimbase.stages.losses import find_losses
from claimbase.stages.parsed_files import CachedFile, FileCache
from claimbase.stages.record_parts import record_parts
from claimbase.stages.store import Staging
from claimbase.warehouse.releases import current_release
from claimbase.workers import Workers

_MOST_REPEATS = 4
"""Of one warning, such as that for each page of a harvest."""

logger = logging.getLogger(__name__)


def build_records(home: Home, workers: Workers | None = None) -> Effort:
    logger.info("Reading files")
    staging, cache = Staging.of(home), FileCache(home)
    is_fresh = staging.is_done("records", cache.settings)
    files = cache.get_all(staging.read(RAW_FILES).rows(), workers)
    table = _files_table(files)
    _check(home, files, table, load_plan(staging))
    is_rebuilt = not (is_fresh and table.equals(staging.read(FILES)))
    if is_rebuilt:
        staging.write_parts(PARSED_RECORDS, record_parts(files), settings=cache.settings)
        staging.write(FILES, [table], settings=cache.settings)
    cache.prune(files)
    reused = sum(file.is_reused for file in files)
    return Effort("files", reused, len(files) - reused, is_rebuilt)


def unreadable_files(files: pl.DataFrame) -> list[str]:
    """A message for each."""
    return [f"Cannot read {file}: {error}" for file, error in files.select("file", "error").rows() if error]


def input_problems(files: pl.DataFrame, plan: InputPlan) -> list[str]:
    """A message for each file or saved source that has not given all that it should."""
    partly = [
        f"{file} was read only in part: {damage}" for file, damage in files.select("file", "damage").rows() if damage
    ]
    return [*map(_missing, plan.missing_sources), *unreadable_files(files), *partly]


def _missing(source: str) -> str:
    return f"A saved source is gone: {source}. It is read again when it is back; `sources` in claimbase.toml lists it."


def _files_table(files: list[CachedFile]) -> pl.DataFrame:
    rows = [
        (part.file, file.sha256, part.format, part.encoding, part.count, part.error, archive, part.damage)
        for file in files
        for part in file.reports
        for archive in [None if part.file == file.file else file.file]
    ]
    return pl.DataFrame(rows, FILES.schema, orient="row")


def _check(home: Home, files: list[CachedFile], table: pl.DataFrame, plan: InputPlan) -> None:
    """Warns, and refuses what would shrink the dataset."""
    reports, errors = [report for file in files for report in file.reports], unreadable_files(table)
    warned = defaultdict(list)
    for report in reports:
        # That a page has no abstract, or that others follow, is no news of a feed.
        for warning in report.first_problems if time_fetched(report.file) else report.warnings():
            warned[warning].append(report.file)
    for warning, (first, *others) in warned.items():
        for subject in [f"{first} and {len(others):,} more files"] if others[_MOST_REPEATS:] else [first, *others]:
            logger.warning("%s: %s", subject, warning)
    for source in plan.missing_sources:
        logger.warning("%s", _missing(source))
    if (
        plan.protected
        and (release := current_release(home))
        and (losses := list(find_losses(release, plan.protected, files)))
    ):
        raise removal_error(losses, home, plan.arguments)
    if errors and not any(report.has_abstracts for report in reports):
        raise ClaimbaseError(listed(errors))
    broken = [f"{report.file} was read only in part: {report.damage}" for report in reports if report.broken_count]
    if plan.strict and (errors or broken):
        raise ClaimbaseError(listed([*errors, *broken]))
    for error in errors:
        logger.warning("%s", error)
