"""Runs one of our suites on a staged table."""

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import polars as pl
import pyarrow

from claimbase.cache.provenance import code_digest
from claimbase.plumbing.disk import sha256_once
from claimbase.schema.columns import Table
from claimbase.stages.store import Staging, damage_reported
from claimbase.warehouse.validation import ExpectationResult, Validation
from expectations import engine
from expectations.doubt import rows_in_doubt
from expectations.results import described, named_columns
from expectations.suite import Expect, Frames, Suite
from expectations.suites import SUITES

_ROWS_WORTH_COLLECTING = 200_000


def validate_staged(staging: Staging, table: Table) -> Validation:
    """Validates the staged file, and leaves the outcome beside it for the publisher.

    A pass by the same suite stands: for the same bytes, and else for the rows that are not in doubt.
    """
    suite, code = SUITES[table.name], code_digest(f"{__name__}.validate_staged")
    sha256 = {source.name: str(sha256_once(staging.path(source))) for source in suite.tables}
    earlier = staging.load(table, Validation)
    passed = earlier if earlier and earlier.success and earlier.code == code else None
    if passed and passed.sha256 == sha256:
        return passed
    validation = _validated(staging, suite, passed, sha256, code)
    staging.save(table, validation)
    if staging.height(table) >= _ROWS_WORTH_COLLECTING:
        _free_memory()
    return validation


def _validated(
    staging: Staging, suite: Suite, passed: Validation | None, sha256: dict[str, str], code: str
) -> Validation:
    table, documents = suite.table, dict[str, Any]()
    with damage_reported(table):
        tables = {source.name: staging.scan(source) for source in suite.tables}
        frames, has_its_columns = Frames(tables), tables[table.name].collect_schema() == table.schema
        excerpt = rows_in_doubt(staging, suite, passed, frames) if passed and has_its_columns else None
        results = _run(suite, frames, excerpt, documents) if excerpt else []
        if not (results and all(result.success for result in results)):  # a failure is told of the whole table
            excerpt, results = None, run_suite(suite, tables, documents)
    validation = Validation(table=table.name, sha256=sha256, code=code, results=results, documents=documents)
    validation.rows_passed_before = frames.height(table) - excerpt.height(table) if excerpt else 0
    return validation


def _free_memory() -> None:
    """Great Expectations leaves its frames in cycles, and allocators keep what the next step's libraries cannot use."""
    gc.collect()
    for pool in (pyarrow.default_memory_pool(), pyarrow.system_memory_pool()):
        pool.release_unused()


def run_suite(
    suite: Suite, tables: Mapping[str, pl.LazyFrame | pl.DataFrame], documents: dict[str, Any] | None = None
) -> list[ExpectationResult]:
    """Great Expectations' own JSON is added to `documents`. The probes are a suite of their own there."""
    return _run(suite, Frames({name: rows.lazy() for name, rows in tables.items()}), None, documents)


def _run(
    suite: Suite, whole: Frames, excerpt: Frames | None, documents: dict[str, Any] | None
) -> list[ExpectationResult]:
    table, rows, probes = suite.table, whole.scan(suite.table), list[Any]()
    on_columns = engine.validate(_built(suite.structure, whole), [rows.clear().collect().to_arrow().to_pandas()])
    read: dict[str, list[str]] = {}
    for is_by_row in (True, False) if all(result.success for result in on_columns) else ():
        frames = excerpt if excerpt and is_by_row else whole
        chosen = [expect for expect in suite.expectations if expect.is_by_row == is_by_row]
        on_columns += _on_columns(table, [expect for expect in chosen if not expect.probe], frames)
        if not frames.height(table):  # no row needs anything of the other tables
            frames = Frames({source.name: whole.scan(source).clear() for source in suite.tables})
        probed = {expect.description: expect.probe(frames) for expect in chosen if expect.probe}
        probes += engine.validate(_built([e for e in chosen if e.probe], frames), _probes(table, probed, frames))
        read |= {description: probe.meta.root_names() for description, probe in probed.items()}
    if documents is not None:
        documents.update(engine.documents(table.name, on_columns))
        documents.update(engine.documents(f"{table.name}.probes", probes) if probes else ())
    return [described(result, table, rows) for result in on_columns] + [
        described(result, table, rows, read[result.expectation_config.description]) for result in probes
    ]


def _built(expectations: Sequence[Expect], frames: Frames) -> list[Any]:
    return [
        engine.build(e.type, e.description, e.arguments | ({"value": e.value(frames)} if e.value else {}))
        for e in expectations
    ]


def _on_columns(table: Table, expectations: list[Expect], frames: Frames) -> list[Any]:
    """Great Expectations gets only the columns that it judges, and the long ones batch by batch."""

    def columns(chosen: list[Expect]) -> list[str]:
        return named_columns(table, [list(expect.arguments.values()) for expect in chosen])

    by_batch = [expect for expect in expectations if _long_columns(table).intersection(columns([expect]))]
    at_once, results = [expect for expect in expectations if expect not in by_batch], []
    # A row condition takes time for each column of the frame.
    for _, members in groupby(at_once, key=lambda expect: "row_condition" in expect.arguments):
        chosen = list(members)
        whole = pl.DataFrame([frames.column(table, name) for name in columns(chosen)])
        results += engine.validate(_built(chosen, frames), _as_pandas([whole]))
    return results + engine.validate(_built(by_batch, frames), _as_pandas(frames.batches(table, *columns(by_batch))))


def _probes(table: Table, probed: Mapping[str, pl.Expr], frames: Frames) -> Iterator[Any]:
    columns, long = [probe.alias(description) for description, probe in probed.items()], _long_columns(table)
    by_batch = [column for column in columns if long.intersection(column.meta.root_names())]
    at_once = [column for column in columns if long.isdisjoint(column.meta.root_names())]
    needed = named_columns(table, [column.meta.root_names() for column in at_once])
    # Polars would build each lookup's hash table anew for every chunk, and those of all probes at the same time.
    rows = pl.DataFrame([frames.column(table, name) for name in needed]).rechunk()
    judged = pl.DataFrame([rows[table.key], *(rows.with_columns(probe)[probe.meta.output_name()] for probe in at_once)])
    yield from _as_pandas([judged.hstack(pl.concat(frames.batches(table, *by_batch))) if by_batch else judged])


def _long_columns(table: Table) -> set[str]:
    return {column.name for column in table.columns if column.is_prose or column.type.endswith("[][]")}


def _as_pandas(batches: Iterable[pl.DataFrame]) -> Iterator[Any]:
    """Backed by Arrow, without which NaN would pass for null. The index is the row's position in the table."""
    start = 0
    for batch in batches:
        frame = batch.to_pandas(use_pyarrow_extension_array=True)
        yield frame.set_axis(frame.index + start)
        start += batch.height
