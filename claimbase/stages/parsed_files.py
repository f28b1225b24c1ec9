"""Each input file's records, kept in the cache while the file, the readers and their settings stay the same."""

import hashlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel, ValidationError

from claimbase import readers
from claimbase.cache.batches import batch_spans, part_rows, write_parquet
from claimbase.cache.provenance import code_digest
from claimbase.home import Home
from claimbase.home.settings import load_settings
from claimbase.plumbing.disk import remove_all_but, replacing, sha256_of, sha256_once, write_text
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.plumbing.progress import Progress
from claimbase.readers.columns import Columns
from claimbase.readers.record import Record
from claimbase.readers.report import FileReport
from claimbase.schema import ids
from claimbase.schema.tables import METADATA, PARSED_RECORDS
from claimbase.sources.feeds.pages import time_fetched
from claimbase.workers import Cluster, Workers

_SHARD_BYTES = 2**22
_MOST_BYTES_SENT = 2**26

_Input = tuple[str, str | None]
"""A file's name and hash."""
_Columns = Mapping[Any, list[str]]


class _Note(BaseModel):
    seal: str
    """Shows damage to the reports, or to the Parquet file beside them."""
    reports: list[FileReport]


@dataclass(frozen=True, slots=True)
class CachedFile:
    file: str
    sha256: str | None
    reports: list[FileReport]
    """One, or one for each member of a zip."""
    path: Path
    is_reused: bool

    @property
    def height(self) -> int:
        return sum(report.count for report in self.reports)

    def scan(self) -> pl.LazyFrame:
        rows = pl.scan_parquet(self.path, glob=False)
        # A file may turn out to be unreadable after it has given records.
        unreadable = [report.file for report in self.reports if report.error]
        return rows.filter(~pl.col("file").is_in(unreadable)) if unreadable else rows

    def batches(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        return (self.scan().select(columns).slice(*span).collect() for span in batch_spans(self.height))


class FileCache:
    def __init__(self, home: Home) -> None:
        self._home, self._folder = home, home.cache / "files"
        self._folder.mkdir(parents=True, exist_ok=True)
        settings = load_settings(home)
        self._options = settings.columns, settings.encoding
        self.settings = repr(self._options)

    def get(self, file: str, sha256: str | None) -> CachedFile:
        return self._found(file, sha256) or self._read_here(file, sha256)

    def get_all(self, files: Sequence[_Input], workers: Workers | None = None) -> list[CachedFile]:
        """A cluster is sent the files to read, but for those that are too large to hold in memory."""
        progress, found = Progress("files", len(files)), {known: self._found(*known) for known in files}
        missing = [known for known in files if not found[known]]
        progress.advance(len(files) - len(missing))
        if missing and isinstance(workers, Cluster):
            for shard in workers.map_shards(_read_shard, self._shards(missing), *self._options):
                for (file, sha256), content, reports in shard:
                    with replacing(self._path(file, sha256)) as draft:
                        draft.write_bytes(content)
                    found[file, sha256] = self._noted(file, sha256, reports)
                progress.advance(len(shard))
        for known in missing:
            if not found[known]:
                found[known] = self._read_here(*known)
                progress.advance(1)
        return list(filter(None, found.values()))

    def prune(self, kept: list[CachedFile]) -> None:
        remove_all_but(self._folder, [path for file in kept for path in (file.path, file.path.with_suffix(".json"))])

    def _path(self, file: str, sha256: str | None) -> Path:
        key = file, sha256, code_digest(f"{__name__}._read"), self.settings
        return self._folder / f"{ids.digest(repr(key))}.parquet"

    def _found(self, file: str, sha256: str | None) -> CachedFile | None:
        note = _load(path := self._path(file, sha256))
        return CachedFile(file, sha256, note.reports, path, is_reused=True) if sha256 and note else None

    def _read_here(self, file: str, sha256: str | None) -> CachedFile:
        reports = _read(self._home.locate(file), file, self._path(file, sha256), *self._options)
        if sha256_of(self._home.locate(file)) != sha256:
            raise ClaimbaseError(f"{file} changed while it was being read. Run again once it is complete.")
        return self._noted(file, sha256, reports)

    def _noted(self, file: str, sha256: str | None, reports: list[FileReport]) -> CachedFile:
        path = self._path(file, sha256)
        if not any(report.error for report in reports if report.file == file):  # the cause may be a passing one
            write_text(path.with_suffix(".json"), _Note(seal=_seal(path, reports), reports=reports).model_dump_json())
        return CachedFile(file, sha256, reports, path, is_reused=False)

    def _shards(self, files: list[_Input]) -> Iterator[list[tuple[_Input, bytes]]]:
        shard = list[tuple[_Input, bytes]]()
        for file, sha256 in files:
            with suppress(OSError), self._home.locate(file).open("rb") as opened:  # reading it here will say why
                if hashlib.sha256(content := opened.read(_MOST_BYTES_SENT)).hexdigest() == sha256:
                    shard.append(((file, sha256), content))
            if sum(len(content) for _, content in shard) >= _SHARD_BYTES:
                yield shard
                shard = []
        if shard:
            yield shard


def _read_shard(
    files: list[tuple[_Input, bytes]], columns: _Columns, encoding: str
) -> list[tuple[_Input, bytes, list[FileReport]]]:
    """On a worker: each file's records as Parquet."""
    with tempfile.TemporaryDirectory() as folder:
        source, records, read = Path(folder, "source"), Path(folder, "records"), []
        for known, content in files:
            source.write_bytes(content)
            reports = _read(source, known[0], records, columns, encoding)
            read.append((known, records.read_bytes(), reports))
    return read


def _read(source: Path, file: str, target: Path, columns: _Columns, encoding: str) -> list[FileReport]:
    progress, reports = Progress(f"records of {file}"), list[FileReport]()

    def batches() -> Iterator[pl.DataFrame]:
        for report, records in readers.stream_path(source, file, Columns(columns), progress.advance, encoding):
            reports.append(report)
            fetched = time_fetched(report.file)
            rows = (_row(record, report.file, ordinal, fetched) for ordinal, record in enumerate(records, 1))
            while batch := list(islice(rows, part_rows())):
                yield pl.DataFrame(batch, PARSED_RECORDS.schema, orient="row")

    write_parquet(target, PARSED_RECORDS, batches())
    return reports


def _load(path: Path) -> _Note | None:
    try:
        note = _Note.model_validate_json(path.with_suffix(".json").read_bytes())
    except (OSError, ValidationError):
        return None
    return note if note.seal == _seal(path, note.reports) else None


def _seal(path: Path, reports: list[FileReport]) -> str:
    return ids.digest(repr((sha256_once(path), reports)))


def _row(record: Record, file: str, ordinal: int, fetched: datetime | None) -> list[object]:
    """A column that is not made here is the record's field of that name."""
    as_of = (fetched or record.modified) if record.source_id else None
    made = {
        "record_id": ids.record_id(record.raw_text, record.source_id, *(getattr(record, c.name) for c in METADATA)),
        "file": file,
        "ordinal": ordinal,
        "source_id": readers.source_id(record, file, ordinal),
        "text_id": ids.abstract_id(record.raw_text) if record.raw_text and not record.reason else None,
        "as_of": as_of and as_of.isoformat(timespec="milliseconds"),
    }
    return [made[c.name] if c.name in made else getattr(record, c.name) for c in PARSED_RECORDS.columns]
