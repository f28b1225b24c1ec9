"""`claimbase extract`."""

import io
import json
import logging
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from claimbase import readers
from claimbase.extraction.model.runtime import ModelFiles
from claimbase.extraction.names.aliases import Aliases, load_aliases
from claimbase.extraction.names.keys import keys_of
from claimbase.plumbing.errors import ClaimbaseError, listed
from claimbase.plumbing.names import path_of
from claimbase.plumbing.progress import Progress
from claimbase.readers.columns import Columns
from claimbase.readers.fields import FIELDS
from claimbase.schema.claim import AT_THE_LIMIT, MAX_CLAIMS_PER_SENTENCE
from claimbase.sources.discovery import demand_existing, find_files
from claimbase.stages.shard_functions import CLAIM_FIELDS, extract_raw_shard
from claimbase.workers import Workers
from pipelines.cli.terminal import printable, standard_input

logger = logging.getLogger("claimbase.extract")
_COLUMNS = ("source_id", *CLAIM_FIELDS)


def named_columns(options: Sequence[str]) -> Columns:
    mapping: dict[str, list[str]] = {}
    for field, _, name in (option.partition("=") for option in options):
        if field not in FIELDS or not name:
            raise click.BadParameter(f"write FIELD=NAME, with one of {', '.join(FIELDS)}.", param_hint="--column")
        mapping.setdefault(field, []).append(name)
    return Columns(mapping)


def print_claims(
    paths: Sequence[str],
    columns: Columns,
    *,
    model: str | None,
    aliases: str | None,
    worker_count: int,
    encoding: str = "",
) -> None:
    """An unreadable file is reported at the end, so that it costs none of the others."""
    demand_existing([path for path in paths if path != "-"])
    files = ModelFiles.read(Path(model)) if model else None
    names = load_aliases(Path(aliases)) if aliases else None
    problems: list[str] = []
    with Workers(worker_count) as workers:
        for rows in workers.map(extract_raw_shard, _texts(_files(paths, columns, encoding), problems), files):
            claims = [dict(zip(_COLUMNS, row, strict=True)) for row in rows if row[1]]
            sys.stdout.write("".join(_line(claim, names) for claim in claims))
            for (source_id, _), count in Counter((c["source_id"], c["sentence"]) for c in claims).items():
                if count >= MAX_CLAIMS_PER_SENTENCE:
                    logger.warning("%s: %s", source_id, AT_THE_LIMIT)
    if problems:
        raise ClaimbaseError(listed(problems))


def _line(claim: dict[str, object], aliases: Aliases | None) -> str:
    if aliases:
        claim |= keys_of(claim, aliases)
    return printable(json.dumps(claim, ensure_ascii=False)) + "\n"


def _texts(files: Iterator[readers.Reading], problems: list[str]) -> Iterator[tuple[str, str]]:
    for report, records in files:
        for ordinal, record in enumerate(records, 1):
            if record.raw_text and not record.reason:
                yield readers.source_id(record, report.file, ordinal), record.raw_text
        if report.error:
            problems.append(f"Cannot read {report.file}: {report.error}")
        for warning in report.warnings():
            logger.warning("%s: %s", report.file, warning)


def _files(paths: Sequence[str], columns: Columns, encoding: str) -> Iterator[readers.Reading]:
    for name in paths:
        if name == "-":
            parts = readers.read_stream(io.BytesIO(standard_input()), "stdin", columns, encoding)
            yield from ((part, iter(part.records)) for part in parts)
            continue
        path = path_of(name)
        for file in find_files([path]) if path.is_dir() else [path]:
            yield from readers.stream_path(file, None, columns, Progress(f"records of {file}").advance, encoding)
