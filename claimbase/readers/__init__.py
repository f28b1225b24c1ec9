"""Bytes to records. The content decides the format; the file's name is only a hint."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from claimbase.readers import jsonl, prose, unsupported
from claimbase.readers.decoding import check_size, decode, unpack
from claimbase.readers.record import MAX_ABSTRACT_LENGTH, Record, UnreadableError


@dataclass(frozen=True, slots=True)
class ParsedFile:
    format: str
    encoding: str
    records: list[Record]

    def warnings(self, most: int = 5) -> list[str]:
        """What the user should know although the file was read."""
        problems = [f"{record.detail}; skipped" for record in self.records if record.detail]
        if len(problems) > most:
            problems[most:] = [f"{len(problems) - most:,} more records skipped"]
        if not self.encoding.startswith("utf"):
            problems.append(f"read as {self.encoding}, which is a guess; save it as UTF-8 to be sure")
        return problems


def load(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"{error.strerror}.") from error


def parse(content: bytes, file: str) -> ParsedFile:
    """Raises `UnreadableError` if the file as a whole cannot be read. A broken record is only marked as skipped."""
    name = PurePath(file).name
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    content = unpack(content)
    unsupported.refuse_binary(content)
    text, encoding = decode(content)
    if jsonl.recognizes(text, suffix):
        format_name, records = "jsonl", jsonl.read(text)
    else:
        unsupported.refuse_structured(text, suffix)
        format_name, records = "text", prose.read(text)
    return ParsedFile(format_name, encoding, [_checked(record) for record in records])


def source_id(record: Record, file: str, ordinal: int) -> str:
    return record.source_id or f"{PurePath(file).name}#{ordinal}"


def _checked(record: Record) -> Record:
    if record.reason:
        return record
    if not (record.raw_text and record.raw_text.strip()):
        return replace(record, reason="no_abstract")
    if (length := len(record.raw_text)) > MAX_ABSTRACT_LENGTH:
        problem = f"{length:,} characters, where an abstract may have {MAX_ABSTRACT_LENGTH:,}"
        return replace(record, reason="too_long", problem=problem)
    return record
