"""Runs a suite. This is the only module that imports Great Expectations."""

import gc
import logging
import os
from functools import cache
from typing import Any

import polars as pl

from claimbase.staging import ExpectationResult, Staging, Validation
from claimbase.tables import Table
from expectations.suite import Expect, Frames, Suite
from expectations.suites import SUITES

logger = logging.getLogger("claimbase.expectations")


def validate_staged(staging: Staging, table: Table) -> Validation:
    """Validates the staged file, and leaves the outcome beside it for the publisher."""
    suite = SUITES[table.name]
    loaded = {source.name: staging.read_hashed(source) for source in suite.tables}
    validation = Validation(
        table=table.name,
        sha256={name: sha256 for name, (_, sha256) in loaded.items()},
        results=run_suite(suite, {name: frame for name, (frame, _) in loaded.items()}),
    )
    staging.save(table, validation)
    return validation


def run_suite(suite: Suite, frames: Frames) -> list[ExpectationResult]:
    # Probes cannot be computed on wrong columns, so the schemas come first.
    results = [result for table in suite.tables for result in _check_schema(table, frames[table.name], suite)]
    if not all(result.success for result in results):
        return results
    expectations = suite.expectations
    judged = {value for expect in expectations for key, value in expect.arguments.items() if key.startswith("column")}
    # Great Expectations hashes the whole frame, so it gets only the columns that it judges, with prose cut short.
    columns = [
        pl.col(column.name).str.head(1) if column.is_prose else pl.col(column.name)
        for column in suite.table.columns
        if column.name in judged
    ]
    probes = {expect.arguments["column"]: expect.probe(frames) for expect in expectations if expect.probe}
    frame = frames[suite.table.name].with_columns(**probes).select(*columns, *probes)
    return results + _validate(frame, expectations)


def _check_schema(table: Table, frame: pl.DataFrame, suite: Suite) -> list[ExpectationResult]:
    if table != suite.table and frame.schema == table.schema:
        return []
    declared, found = ([f"{name} {dtype}" for name, dtype in schema.items()] for schema in (table.schema, frame.schema))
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
    # The import makes a million objects that live for ever. Sparing the collector them saves a quarter of its time.
    gc.disable()
    try:
        import great_expectations as gx
        from great_expectations.data_context.types import base
    finally:
        gc.freeze()
        gc.enable()

    settings = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=settings, mode="ephemeral")
    asset = context.data_sources.add_pandas("claimbase").add_dataframe_asset("table")
    return gx, asset.add_batch_definition_whole_dataframe("whole")
