"""Hands frames to Great Expectations and reads its verdicts. This is the only module that imports it."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from string import Template
from typing import Any

from claimbase.plumbing.imports import lasting_objects, postpone

EXAMPLE_ROWS = 5

logger = logging.getLogger("claimbase.expectations")


def build(kind: str, description: str, arguments: Mapping[str, Any]) -> Any:
    return getattr(_great_expectations()[0].expectations, kind)(**arguments, description=description)


def load(entry: Mapping[str, Any]) -> Any:
    """An entry of a suite's JSON. Loading the whole suite would skip a faulty one with only a line in the log."""
    configuration = _great_expectations()[0].expectations.expectation_configuration.ExpectationConfiguration
    return configuration(**{**entry, "id": None}).to_domain_obj()


def validate(
    expectations: Sequence[Any], frames: Iterable[Any], parameters: Mapping[str, Any] | None = None
) -> list[Any]:
    """One result for each expectation. Several frames are the batches of one table, and must be judged row by row."""
    by_frame = [_results(expectations, frame, "BASIC", parameters) for frame in frames] if expectations else []
    return [_merged(results) for results in zip(*by_frame, strict=True)]


def _results(expectations: Sequence[Any], frame: Any, detail: str, parameters: Mapping[str, Any] | None) -> list[Any]:
    gx, batches = _great_expectations()
    suite = gx.ExpectationSuite(name="suite", expectations=list(expectations))
    result_format = {"result_format": detail, "partial_unexpected_count": EXAMPLE_ROWS if detail == "SUMMARY" else 0}
    batch = batches.get_batch({"dataframe": frame})
    with _configurations_kept(gx.expectations.Expectation):
        results = batch.validate(suite, result_format=result_format, expectation_parameters=parameters).results
    if detail == "BASIC" and any(not result.success and result.result.get("unexpected_count") for result in results):
        return _results(expectations, frame, "SUMMARY", parameters)  # slower, but it says which rows fail
    return list(results)


@contextmanager
def _configurations_kept(expectation: Any) -> Iterator[None]:
    """An expectation makes its configuration anew some seventy times, which is most of the time for a few rows."""
    usual, made = expectation.configuration, dict[int, tuple[object, object]]()

    def kept(self: object) -> object:
        if id(self) not in made:
            made[id(self)] = self, usual.fget(self)
        return made[id(self)][1]

    expectation.configuration = property(kept)
    try:
        yield
    finally:
        expectation.configuration = usual


def _merged(results: Sequence[Any]) -> Any:
    first = next((result for result in results if not result.success), results[0])
    if len(results) > 1:
        counts = {name: sum(r.result.get(name) or 0 for r in results) for name in ("element_count", "unexpected_count")}
        positions = [at for r in results for at in r.result.get("partial_unexpected_index_list") or ()]
        first.result = counts | {"partial_unexpected_index_list": positions[:EXAMPLE_ROWS]}
    return first


def clause_of(result: Any) -> str:
    """What was expected, in the words of its description or else in those of Great Expectations."""
    if not (text := result.expectation_config.description):
        (expectation := result.expectation_config.to_domain_obj()).render()
        rendered = expectation.rendered_content[0].value
        text = Template(rendered.template).safe_substitute({name: p["value"] for name, p in rendered.params.items()})
        text = re.sub("^Must", "it must", text)
    return re.sub(r"^[A-Z](?=[a-z]* )", lambda initial: initial[0].lower(), " ".join(text.split())).removesuffix(".")


def error_of(result: Any) -> str | None:
    """Why it could not be run. Great Expectations keeps that either by itself or once for each metric."""
    entries = [result.exception_info, *result.exception_info.values()]
    messages = (entry.get("exception_message") for entry in entries if hasattr(entry, "get"))
    return next((" ".join(message.split()).removeprefix("Error: ") for message in messages if message), None)


def documents(name: str, results: Sequence[Any], suite: object = None) -> Iterator[tuple[str, Any]]:
    """The suite and its results as Great Expectations writes them, each with its path in a release."""
    gx, passed = _great_expectations()[0], sum(bool(result.success) for result in results)
    outcome = gx.core.ExpectationSuiteValidationResult(
        success=passed == len(results),
        results=[],
        suite_name=name,
        statistics={
            "evaluated_expectations": len(results),
            "successful_expectations": passed,
            "unsuccessful_expectations": len(results) - passed,
            "success_percent": 100 * passed / len(results) if results else None,
        },
        meta={"great_expectations_version": gx.__version__},
    )
    for result in results:
        result.expectation_config.kwargs.pop("batch_id", None)
    entries = [result.to_json_dict() for result in results]
    own = gx.ExpectationSuite(name=name).to_json_dict() | {"expectations": [e["expectation_config"] for e in entries]}
    yield f"expectations/suites/{name}.json", suite or own
    yield f"expectations/results/{name}.json", outcome.to_json_dict() | {"results": entries}


@cache
def _great_expectations() -> tuple[Any, Any]:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    logger.info("Loading Great Expectations")
    postpone("scipy.stats")  # a quarter of the import, and few expectations use it
    with lasting_objects():
        import great_expectations as gx
        from great_expectations.data_context.types import base
        from great_expectations.execution_engine import pandas_execution_engine

    pandas_execution_engine.HASH_THRESHOLD = 0  # it would hash each frame, and we have the files' hashes
    settings = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=settings, mode="ephemeral")
    asset = context.data_sources.add_pandas("claimbase").add_dataframe_asset("table")
    return gx, asset.add_batch_definition_whole_dataframe("whole")
