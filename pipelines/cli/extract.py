"""`claimbase extract`."""

import io
import json
import logging
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import click

from claimbase import readers
from claimbase.claims.extraction import Extractor
from claimbase.discovery import demand_existing, find_files
from claimbase.errors import ClaimbaseError, listed
from claimbase.readers.columns import Columns
from claimbase.readers.fields import FIELDS
from pipelines.cli.terminal import printable

logger = logging.getLogger("claimbase.extract")


def named_columns(options: Sequence[str]) -> Columns:
    mapping: dict[str, list[str]] = {}
    for field, _, name in (option.partition("=") for option in options):
        if field not in FIELDS or not name:
            raise click.BadParameter(f"write FIELD=NAME, with one of {', '.join(FIELDS)}.", param_hint="--column")
        mapping.setdefault(field, []).append(name)
    return Columns(mapping)


def print_claims(paths: Sequence[str], extractor: Extractor, columns: Columns | None = None) -> None:
    """An unreadable file is reported at the end, so that it costs none of the others."""
    demand_existing([path for path in paths if path != "-"])
    problems = []
    for parsed in _files(paths, columns):
        if parsed.error:
            problems.append(f"Cannot read {parsed.file}: {parsed.error}")
        for warning in parsed.warnings():
            logger.warning("%s: %s", parsed.file, warning)
        for ordinal, record in enumerate(parsed.records, 1):
            for claim in extractor.extract(record.raw_text) if record.raw_text and not record.reason else []:
                row = {"source_id": readers.source_id(record, parsed.file, ordinal), **asdict(claim)}
                print(printable(json.dumps(row, ensure_ascii=False)))
    if problems:
        raise ClaimbaseError(listed(problems))


def _files(paths: Sequence[str], columns: Columns | None) -> Iterator[readers.ParsedFile]:
    for name in paths:
        if name == "-":
            yield from readers.read_stream(io.BytesIO(sys.stdin.buffer.read()), "stdin", columns)
            continue
        path = Path(name).expanduser()
        for file in find_files([path]) if path.is_dir() else [path]:
            yield from readers.read_path(file, columns=columns)
