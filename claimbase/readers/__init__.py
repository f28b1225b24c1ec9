"""Bytes to records. The content decides the format; the file's name is only a hint."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import IO

from claimbase.readers import archives, limits, objects, parquet, spreadsheet, unsupported
from claimbase.readers.columns import Columns
from claimbase.readers.encoding import Encoding
from claimbase.readers.fields import without_surrogates
from claimbase.readers.formats import read_text
from claimbase.readers.record import MAY_BE_CUT_SHORT, Record, UnreadableError
from claimbase.readers.text import Text


@dataclass(frozen=True, slots=True)
class ParsedFile:
    format: str | None
    encoding: str | None
    records: list[Record]
    file: str = ""
    """Its name; for a member of a zip, the zip's name and the member's path."""
    error: str | None = None
    """Why the file as a whole cannot be read, and the cure."""
    notes: Sequence[str] = field(default_factory=tuple)

    @property
    def has_abstracts(self) -> bool:
        return any(not record.reason for record in self.records)

    @property
    def is_damaged(self) -> bool:
        return any(record.reason == "malformed" or record.problem == MAY_BE_CUT_SHORT for record in self.records)

    def warnings(self, most: int = 5) -> list[str]:
        """What the user should know although the file was read."""
        problems = [f"{r.detail}{'; skipped' if r.reason else ''}" for r in self.records if r.detail]
        if len(problems) > most:
            problems[most:] = [f"{len(problems) - most:,} more records have problems"]
        if not (self.error or self.has_abstracts):
            problems.append("it holds no abstract" + ("; export it again with abstracts" if self.records else ""))
        return [*problems, *self.notes]


def read_path(path: Path, file: str | None = None, columns: Columns | None = None) -> Iterator[ParsedFile]:
    """The file, or each file in it if it is a zip. One that cannot be read comes with its `error`."""
    try:
        with path.open("rb") as stream:
            yield from read_stream(
                stream if stream.seekable() else io.BytesIO(stream.read()), file or str(path), columns
            )
    except OSError as error:
        yield ParsedFile(None, None, [], file or str(path), f"{error.strerror}.")


def read_stream(stream: IO[bytes], file: str, columns: Columns | None = None) -> Iterator[ParsedFile]:
    """As `read_path`, for a stream that can seek."""
    return _unpack(stream, file, columns or Columns(), limits.Budget(stream.seek(0, io.SEEK_END)), depth=0)


def parse(content: bytes, file: str, columns: Columns | None = None) -> ParsedFile:
    """Raises `UnreadableError` if the file as a whole cannot be read. A broken record is only marked as skipped."""
    parsed = list(read_stream(io.BytesIO(content), file, columns))
    if unreadable := next((part for part in parsed if part.error), None):
        raise UnreadableError(unreadable.error)
    records = [record for part in parsed for record in part.records]
    return parsed[0] if parsed[0].file == file else ParsedFile("zip", None, records, file)


def load(path: Path) -> bytes:
    try:
        limits.check_whole(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"{error.strerror}.") from error


def load_text(path: Path) -> str:
    """A file's text, whatever its encoding and line ends, and whether or not it is gzipped."""
    stream: IO[bytes] = io.BytesIO(content := load(path))
    if content.startswith(archives.GZIP_SIGNATURE):
        stream = archives.gunzipped(stream, limits.Budget(len(content)))
    return Text(stream).whole()


def source_id(record: Record, file: str, ordinal: int) -> str:
    return record.source_id or f"{PurePath(file).name}#{ordinal}"


def _unpack(stream: IO[bytes], file: str, columns: Columns, budget: limits.Budget, depth: int) -> Iterator[ParsedFile]:
    try:
        head = archives.peek(stream, 2**12)
        if not head.startswith((archives.GZIP_SIGNATURE, *archives.ZIP_SIGNATURES)):
            yield _read(stream, head, file, columns, budget)
        elif depth > limits.MAX_NESTED_ARCHIVES:
            raise UnreadableError(f"its archives are nested over {limits.MAX_NESTED_ARCHIVES} deep. Unpack it first.")
        elif head.startswith(archives.GZIP_SIGNATURE):
            yield from _unpack(archives.gunzipped(stream, budget), file, columns, budget, depth + 1)
        elif (
            "xl/workbook.xml" in (archive := archives.open_zip(stream := archives.in_memory(stream), budget)).namelist()
        ):
            yield _parsed(file, "xlsx", spreadsheet.read(spreadsheet.xlsx_sheets(stream), columns))
        else:
            yield from _members(archive, file, columns, budget, depth + 1)
    except UnreadableError as error:
        yield ParsedFile(None, None, [], file, without_surrogates(str(error)))


def _members(
    archive: zipfile.ZipFile, file: str, columns: Columns, budget: limits.Budget, depth: int
) -> Iterator[ParsedFile]:
    unsupported.refuse_document(archive)
    if not (members := list(archives.members(archive))):
        raise UnreadableError("it is a zip with no file in it. Export it again.")
    for name, member in members:
        try:
            yield from _unpack(archives.open_member(archive, member), f"{file}/{name}", columns, budget, depth)
        except UnreadableError as error:
            yield ParsedFile(None, None, [], f"{file}/{name}", str(error))


def _read(stream: IO[bytes], head: bytes, file: str, columns: Columns, budget: limits.Budget) -> ParsedFile:
    unsupported.refuse_by_signature(head)
    if head.startswith(parquet.SIGNATURE) and not head[4:5].decode("latin-1").isprintable():
        return _parsed(file, "parquet", objects.read(parquet.rows(archives.in_memory(stream), budget), columns))
    if head.startswith(spreadsheet.XLS_SIGNATURE):
        return _parsed(file, "xls", spreadsheet.read(spreadsheet.xls_sheets(stream), columns))
    text = Text(stream)
    suffix = PurePath(PurePath(file).name.lower().removesuffix(".gz")).suffix
    return _parsed(file, *read_text(text, suffix, columns), text.encoding)


def _parsed(file: str, format_name: str, records: Iterable[Record], encoding: Encoding | None = None) -> ParsedFile:
    checked = list(map(_checked, records))
    if checked and all(record.reason == "malformed" for record in checked):
        raise UnreadableError(
            f"no record can be read as {format_name}; {checked[0].detail}. Mend it or export it again."
        )
    notes = [encoding.warning] if encoding and encoding.warning else []
    return ParsedFile(format_name, encoding.name if encoding else None, checked, file, notes=notes)


def _checked(record: Record) -> Record:
    if record.reason:
        return record
    if not (record.raw_text and record.raw_text.strip()):
        return replace(record, reason="no_abstract")
    if (length := len(record.raw_text)) > limits.MAX_ABSTRACT_LENGTH:
        problem = f"{length:,} characters, where an abstract may have {limits.MAX_ABSTRACT_LENGTH:,}"
        return replace(record, reason="too_long", problem=problem)
    return record
