"""Files to records."""

import hashlib
import logging

import polars as pl

from claimbase import ids, readers
from claimbase.errors import ClaimbaseError, listed
from claimbase.home import Home
from claimbase.readers.record import Record, UnreadableError
from claimbase.stages.inputs import InputPlan, removal_error
from claimbase.tables import FILES, METADATA, PARSED_RECORDS

logger = logging.getLogger(__name__)


def parse_files(home: Home, raw_files: pl.DataFrame, plan: InputPlan) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `files` and `parsed_records` tables."""
    files: list[tuple[object, ...]] = []
    frames = [pl.DataFrame(schema=PARSED_RECORDS.schema)]
    for file, sha256 in raw_files.select("file", "sha256").iter_rows():
        try:
            content = readers.load(home.locate(file))
            if hashlib.sha256(content).hexdigest() != sha256:
                raise ClaimbaseError(f"{file} changed while it was being read. Run again once it is complete.")
            parsed = readers.parse(content, file)
        except UnreadableError as error:
            files.append((file, sha256, None, None, 0, str(error)))
            continue
        for warning in parsed.warnings():
            logger.warning("%s: %s", file, warning)
        files.append((file, sha256, parsed.format, parsed.encoding, len(parsed.records), None))
        rows = [_row(record, file, ordinal) for ordinal, record in enumerate(parsed.records, 1)]
        frames.append(pl.DataFrame(rows, PARSED_RECORDS.schema, orient="row"))
    table = pl.DataFrame(files, FILES.schema, orient="row")
    _demand_no_loss(table, plan)
    return table, _with_repeats_numbered(pl.concat(frames))


def _demand_no_loss(files: pl.DataFrame, plan: InputPlan) -> None:
    errors = {file: f"Cannot read {file}: {error}" for file, error in files.select("file", "error").rows() if error}
    if refused := [errors[file] for file in sorted(errors.keys() - plan.may_be_unreadable)]:
        cure = "To leave a file out, move it away, or name the other files instead of their folder."
        raise ClaimbaseError(f"{listed(refused)}\n{cure}")
    if emptied := sorted(set(files.filter(records=0)["file"]).intersection(plan.must_hold_records)):
        raise removal_error("A file of the current release is now empty", emptied)
    for message in errors.values():
        logger.warning("%s", message)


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
