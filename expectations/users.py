"""Runs a suite from the home's expectations/ folder on a staged table."""

import hashlib
import json
from pathlib import Path
from typing import Any

from claimbase.plumbing.disk import sha256_once
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.columns import Table
from claimbase.stages.store import Staging, damage_reported
from claimbase.warehouse.validation import UserValidation
from expectations import engine
from expectations.results import described


def validate_user_suite(staging: Staging, table: Table, file: Path) -> UserValidation:
    """As `validate_staged`. The suite sees the table as `pandas.read_parquet` gives it."""
    try:
        content = file.read_bytes()
        suite = json.loads(content)
    except OSError as error:
        raise ClaimbaseError(f"Cannot read {file}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise ClaimbaseError(f"{file} is not valid JSON: {error}.") from error
    sha256, code = {table.name: str(sha256_once(staging.path(table)))}, hashlib.sha256(content).hexdigest()
    earlier = staging.load(table, UserValidation)
    if earlier and earlier.success and (earlier.sha256, earlier.code) == (sha256, code):
        return earlier

    expectations = _expectations(file, suite)
    with damage_reported(table):
        frame = staging.read(table).to_arrow().to_pandas()
    try:
        results = engine.validate(expectations, [frame], suite.get("suite_parameters"))
        outcomes = [described(result, table, staging.scan(table)) for result in results]
    except Exception as error:  # its errors have no common base
        raise ClaimbaseError(f"{file} cannot be run: {_one_line(error)}") from error
    documents = dict(engine.documents(f"{table.name}.user", results, suite))
    validation = UserValidation(table=table.name, sha256=sha256, code=code, results=outcomes, documents=documents)
    staging.save(table, validation)
    return validation


def _expectations(file: Path, suite: object) -> list[Any]:
    if not (isinstance(suite, dict) and isinstance(entries := suite.get("expectations"), list)):
        raise ClaimbaseError(f'{file} is no suite: it has no list of "expectations". Write it with `to_json_dict()`.')
    expectations = []
    for number, entry in enumerate(entries, 1):
        if not (isinstance(entry, dict) and {"type", "kwargs"} <= entry.keys()):
            raise ClaimbaseError(
                f'{file}, expectation {number}: it needs a "type" and "kwargs", as version 1 writes them.'
            )
        try:
            expectations.append(engine.load(entry))
        except Exception as error:
            raise ClaimbaseError(f"{file}, expectation {number} ({entry['type']}): {_one_line(error)}") from error
    return expectations


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".") + "."
