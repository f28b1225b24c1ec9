"""Files to records."""

import hashlib
import logging
from collections.abc import Collection

import polars as pl

from claimbase import ids, readers
from claimbase.errors import ClaimbaseError, listed
from claimbase.home import Home
from claimbase.readers.record import Record, UnreadableError
from claimbase.tables import FILES, METADATA, PARSED_RECORDS

logger = logging.getLogger(__name__)


def parse_files(home: Home, raw_files: pl.DataFrame, may_fail: Collection[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `files` and `parsed_records` tables. Only the files in `may_fail` may be unreadable."""
    files, frames = [], [pl.DataFrame(schema=PARSED_RECORDS.schema)]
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
    errors = {file: f"Cannot read {file}: {error}" for file, *_, error in files if error}
    if refused := [message for file, message in errors.items() if file not in may_fail]:
        raise ClaimbaseError(listed(refused))
    for message in errors.values():
        logger.warning("%s", message)
    return pl.DataFrame(files, FILES.schema, orient="row"), _with_repeats_numbered(pl.concat(frames))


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
