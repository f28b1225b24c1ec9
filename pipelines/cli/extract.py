"""`claimbase extract`."""

import json
import logging
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from claimbase import readers
from claimbase.claims.extraction import Extractor
from claimbase.discovery import demand_existing, find_files
from claimbase.errors import ClaimbaseError, listed
from claimbase.readers.record import UnreadableError
from pipelines.cli.terminal import printable

logger = logging.getLogger("claimbase.extract")


def print_claims(paths: Sequence[str], extractor: Extractor) -> None:
    """An unreadable file is reported at the end, so that it costs none of the others."""
    demand_existing([path for path in paths if path != "-"])
    problems = []
    for file in _files(paths):
        name = str(file or "stdin")
        try:
            parsed = readers.parse(readers.load(file) if file else sys.stdin.buffer.read(), name)
        except UnreadableError as error:
            problems.append(f"Cannot read {name}: {error}")
            continue
        for warning in parsed.warnings():
            logger.warning("%s: %s", name, warning)
        if all(record.reason for record in parsed.records):
            logger.warning("%s holds no abstract", name)
        for ordinal, record in enumerate(parsed.records, 1):
            for claim in extractor.extract(record.raw_text) if record.raw_text and not record.reason else []:
                row = {"source_id": readers.source_id(record, name, ordinal), **asdict(claim)}
                print(printable(json.dumps(row, ensure_ascii=False)))
    if problems:
        raise ClaimbaseError(listed(problems))


def _files(paths: Sequence[str]) -> Iterator[Path | None]:
    """None stands for standard input."""
    for path in paths:
        if path == "-":
            yield None
        elif Path(path).expanduser().is_dir():
            yield from find_files([Path(path).expanduser()])
        else:
            yield Path(path).expanduser()
