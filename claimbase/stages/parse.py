"""Files to records."""

import logging
from collections.abc import Iterator

import polars as pl

from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError, listed
from claimbase.plumbing.progress import Progress
from claimbase.readers.report import FileReport
from claimbase.schema.tables import FILES, PARSED_RECORDS, RAW_FILES
from claimbase.stages.effort import Effort
from claimbase.stages.inputs import InputPlan, ProtectedFile, load_plan, removal_error
from claimbase.stages.parsed_files import CachedFile, FileCache
from claimbase.stages.store import Staging

logger = logging.getLogger(__name__)


def build_records(home: Home) -> Effort:
    logger.info("Reading files")
    staging, cache = Staging.of(home), FileCache(home)
    is_fresh = staging.is_done("records", cache.settings)
    raw_files = staging.read(RAW_FILES)
    files, progress = [], Progress("files", raw_files.height)
    for file, sha256 in raw_files.iter_rows():
        files.append(cache.get(file, sha256))
        progress.advance(1)
    table = _files_table(files)
    _check([report for file in files for report in file.reports], unreadable_files(table), load_plan(staging))
    is_rebuilt = not (is_fresh and table.equals(staging.read(FILES)))
    if is_rebuilt:
        staging.write(PARSED_RECORDS, _records(files), settings=cache.settings)
        staging.write(FILES, [table], settings=cache.settings)
    cache.prune(files)
    reused = sum(file.is_reused for file in files)
    return Effort("files", reused, len(files) - reused, is_rebuilt)


def unreadable_files(files: pl.DataFrame) -> list[str]:
    """A message for each."""
    return [f"Cannot read {file}: {error}" for file, error in files.select("file", "error").rows() if error]


def _files_table(files: list[CachedFile]) -> pl.DataFrame:
    rows = [
        (part.file, file.sha256, part.format, part.encoding, part.count, part.error, archive)
        for file in files
        for part in file.reports
        for archive in [None if part.file == file.file else file.file]
    ]
    return pl.DataFrame(rows, FILES.schema, orient="row")


def _check(reports: list[FileReport], errors: list[str], plan: InputPlan) -> None:
    """Warns, and refuses what would shrink the dataset."""
    protected = {known.file: known for known in plan.protected}
    losses = []
    for report in reports:
        for warning in report.warnings():
            logger.warning("%s: %s", report.file, warning)
        if (known := protected.pop(report.file, None)) and (loss := _loss(known, report)):
            losses.append(loss)
    if losses := losses + [f"no longer to be found in its zip: {file}" for file in protected]:
        for error in errors if protected else []:  # the zip itself may be the cause
            logger.warning("%s", error)
        raise removal_error(f"A file of the current release is {loss}" for loss in losses)
    if errors and (plan.strict or not any(report.has_abstracts for report in reports)):
        raise ClaimbaseError(listed(errors))
    for error in errors:
        logger.warning("%s", error)


def _loss(known: ProtectedFile, report: FileReport) -> str | None:
    """A sound file may lose records: that is an edit."""
    if report.error:
        return f"now unreadable: {report.file}: {report.error}"
    if not report.count:
        return f"now empty: {report.file}"
    if known.has_abstracts and not report.has_abstracts:
        return f"now without abstracts: {report.file}"
    if report.is_damaged and report.count < known.records:
        return f"now damaged: {report.file} has {report.count:,} records, and had {known.records:,}"
    return None


def _records(files: list[CachedFile]) -> Iterator[pl.DataFrame]:
    """Records that are alike in every field still need an id each, so repeats are numbered."""
    ids = [batch for file in files for batch in file.batches(["record_id"])]
    repeat = pl.int_range(1, pl.len() + 1).over("record_id")
    numbered = pl.concat([pl.DataFrame(schema={"record_id": pl.String}), *ids]).select(
        record_id=pl.when(repeat > 1).then(pl.format("{}-{}", "record_id", repeat)).otherwise("record_id")
    )
    start = 0
    for batch in (batch for file in files for batch in file.batches(PARSED_RECORDS.schema.names()[1:])):
        yield batch.hstack(numbered.slice(start, batch.height))
        start += batch.height
