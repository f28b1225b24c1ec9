"""Files to records."""

import logging

import polars as pl

from claimbase import ids, readers
from claimbase.disk import sha256_of
from claimbase.errors import ClaimbaseError, listed
from claimbase.home import Home
from claimbase.readers.columns import Columns
from claimbase.readers.record import Record
from claimbase.settings import load_settings
from claimbase.stages.inputs import InputPlan, ProtectedFile, removal_error
from claimbase.tables import FILES, METADATA, PARSED_RECORDS

logger = logging.getLogger(__name__)


def parse_files(home: Home, raw_files: pl.DataFrame, plan: InputPlan) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `files` and `parsed_records` tables."""
    columns = Columns(load_settings(home).columns)
    protected = {known.file: known for known in plan.protected}
    files: list[tuple[object, ...]] = []
    frames = [pl.DataFrame(schema=PARSED_RECORDS.schema)]
    losses: list[str] = []
    for file, sha256 in raw_files.select("file", "sha256").iter_rows():
        for parsed in readers.read_path(home.locate(file), file, columns):
            for warning in parsed.warnings():
                logger.warning("%s: %s", parsed.file, warning)
            if (known := protected.pop(parsed.file, None)) and (loss := _loss(known, parsed)):
                losses.append(loss)
            archive = None if parsed.file == file else file
            files.append(
                (parsed.file, sha256, parsed.format, parsed.encoding, len(parsed.records), parsed.error, archive)
            )
            rows = [_row(record, parsed.file, ordinal) for ordinal, record in enumerate(parsed.records, 1)]
            frames.append(pl.DataFrame(rows, PARSED_RECORDS.schema, orient="row"))
        if sha256_of(home.locate(file)) != sha256:
            raise ClaimbaseError(f"{file} changed while it was being read. Run again once it is complete.")
    table, records = pl.DataFrame(files, FILES.schema, orient="row"), pl.concat(frames)
    errors = unreadable_files(table)
    if losses := losses + [f"no longer to be found in its zip: {file}" for file in protected]:
        for error in errors if protected else []:  # the zip itself may be the cause
            logger.warning("%s", error)
        raise removal_error(f"A file of the current release is {loss}" for loss in losses)
    if errors and (plan.strict or records["reason"].is_not_null().all()):
        raise ClaimbaseError(listed(errors))
    for error in errors:
        logger.warning("%s", error)
    return table, _with_repeats_numbered(records)


def unreadable_files(files: pl.DataFrame) -> list[str]:
    """A message for each."""
    return [f"Cannot read {file}: {error}" for file, error in files.select("file", "error").rows() if error]


def _loss(known: ProtectedFile, parsed: readers.ParsedFile) -> str | None:
    """A sound file may lose records: that is an edit."""
    if parsed.error:
        return f"now unreadable: {parsed.file}: {parsed.error}"
    if not parsed.records:
        return f"now empty: {parsed.file}"
    if known.has_abstracts and not parsed.has_abstracts:
        return f"now without abstracts: {parsed.file}"
    if parsed.is_damaged and len(parsed.records) < known.records:
        return f"now damaged: {parsed.file} has {len(parsed.records):,} records, and had {known.records:,}"
    return None


def _row(record: Record, file: str, ordinal: int) -> tuple[object, ...]:
    metadata = [getattr(record, column.name) for column in METADATA]
    record_id = ids.record_id(record.raw_text, record.source_id, *metadata)
    source_id = readers.source_id(record, file, ordinal)
    return record_id, file, ordinal, source_id, *metadata, record.raw_text, record.reason, record.detail


def _with_repeats_numbered(records: pl.DataFrame) -> pl.DataFrame:
    """Records that are alike in every field still need an id each."""
    repeat = pl.int_range(1, pl.len() + 1).over("record_id")
    return records.with_columns(
        record_id=pl.when(repeat > 1).then(pl.format("{}-{}", "record_id", repeat)).otherwise("record_id")
    )
