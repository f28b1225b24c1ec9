"""Runs a suite. This is the only module that imports Great Expectations."""

import logging
import os
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from claimbase import ids
from claimbase.disk import sha256_of
from claimbase.imports import lasting_objects, postpone
from claimbase.provenance import code_digest, folder_digest
from claimbase.staging import ExpectationResult, Staging, Validation, damage_reported
from claimbase.tables import Table
from expectations.suite import Expect, Frames, Suite
from expectations.suites import SUITES

logger = logging.getLogger("claimbase.expectations")


def validate_staged(staging: Staging, table: Table) -> Validation:
    """Validates the staged file, and leaves the outcome beside it for the publisher.

    A pass of the same bytes by the same suite stands.
    """
    suite = SUITES[table.name]
    sha256 = {source.name: str(sha256_of(staging.path(source))) for source in suite.tables}
    earlier = staging.load(table, Validation)
    if earlier and earlier.success and (earlier.sha256, earlier.code) == (sha256, _code_digest()):
        return earlier
    with damage_reported(table):
        results = run_suite(suite, {source.name: staging.scan(source) for source in suite.tables})
    validation = Validation(table=table.name, sha256=sha256, code=_code_digest(), results=results)
    staging.save(table, validation)
    return validation


@cache
def _code_digest() -> str:
    return ids.digest(code_digest() + folder_digest(Path(__file__).parent) + version("great_expectations"))


def run_suite(suite: Suite, tables: Mapping[str, pl.LazyFrame | pl.DataFrame]) -> list[ExpectationResult]:
    frames = Frames({name: rows.lazy() for name, rows in tables.items()})
    # Probes cannot be computed on wrong columns, so the schemas come first.
    results = [r for table in suite.tables for r in _check_schema(table, frames.scan(table).collect_schema(), suite)]
    if not all(result.success for result in results):
        return results
    judged = _judged_columns(suite, frames)
    del frames
    return results + _validate(judged, suite.expectations)


def _judged_columns(suite: Suite, frames: Frames) -> pl.DataFrame:
    """Great Expectations hashes the whole frame, so it gets only the columns that it judges, with prose cut short."""
    table, expectations = suite.table, suite.expectations
    names = {value for expect in expectations for key, value in expect.arguments.items() if key.startswith("column")}
    prose = {column.name for column in table.columns if column.is_prose or column.type.endswith("[][]")}
    columns = [pl.col(n).str.head(1) if n in prose else pl.col(n) for n in table.schema if n in names]
    columns += [expect.probe(frames).alias(expect.arguments["column"]) for expect in expectations if expect.probe]
    by_batch = [column for column in columns if prose.intersection(column.meta.root_names())]
    at_once = [column for column in columns if prose.isdisjoint(column.meta.root_names())]
    needed = {table.key, *(name for column in at_once for name in column.meta.root_names())}.intersection(table.schema)
    judged = pl.DataFrame([frames.column(table, name) for name in needed]).select(at_once)
    return judged.hstack(pl.concat(frames.batches(table, *by_batch))) if by_batch else judged


def _check_schema(table: Table, schema: pl.Schema, suite: Suite) -> list[ExpectationResult]:
    if table != suite.table and schema == table.schema:
        return []
    declared, found = ([f"{name} {dtype}" for name, dtype in one.items()] for one in (table.schema, schema))
    expect = Expect(
        f"{table.name} has the declared columns and types",
        "ExpectTableColumnsToMatchOrderedList",
        {"column_list": declared},
    )
    return _validate(pl.DataFrame(schema=dict.fromkeys(found, pl.Boolean)), [expect])


def _validate(frame: pl.DataFrame, expectations: list[Expect]) -> list[ExpectationResult]:
    gx, batches = _great_expectations()
    suite = gx.ExpectationSuite(
        name="suite",
        expectations=[
            getattr(gx.expectations, expect.type)(**expect.arguments, description=expect.description)
            for expect in expectations
        ],
    )
    batch = batches.get_batch({"dataframe": frame.to_pandas(use_pyarrow_extension_array=True)})
    # Unexpected values are users' text, which has no place in results.
    outcome = batch.validate(suite, result_format={"result_format": "BASIC", "partial_unexpected_count": 0})
    by_description = {result.expectation_config.description: result for result in outcome.results}
    return [
        ExpectationResult(
            expectation=expect.description,
            success=bool(by_description[expect.description].success),
            failing_rows=by_description[expect.description].result.get("unexpected_count"),
        )
        for expect in expectations
    ]


@cache
def _great_expectations() -> tuple[Any, Any]:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    logger.info("Loading Great Expectations")
    postpone("scipy.stats")  # a quarter of the import, for expectations that we do not use
    with lasting_objects():
        import great_expectations as gx
        from great_expectations.data_context.types import base

    settings = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=settings, mode="ephemeral")
    asset = context.data_sources.add_pandas("claimbase").add_dataframe_asset("table")
    return gx, asset.add_batch_definition_whole_dataframe("whole")
