"""The suites as checks that block what comes after, and the warnings."""

import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import dagster as dg

from assets.metadata import escaped
from assets.resources import show_stack_traces, stage
from assets.runs import WARNING_MARK
from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.columns import Table
from claimbase.schema.tables import CORRECTIONS, FILES
from claimbase.sources.feeds.state import feed_problems
from claimbase.sources.suites import user_suites
from claimbase.stages.extract import full_sentences
from claimbase.stages.graph import FETCHED, STAGES, Stage
from claimbase.stages.inputs import load_plan
from claimbase.stages.parse import input_problems
from claimbase.stages.read_corrections import stale_corrections
from claimbase.warehouse.releases import demand_current
from claimbase.warehouse.validation import Validation
from expectations.runner import validate_staged
from expectations.users import validate_user_suite

MESSAGE = "message"
"""In a failed check's metadata, all that the terminal shows."""

logger = logging.getLogger("claimbase.assets")


def _suite_specs(step: Stage, table: Table) -> list[dg.AssetCheckSpec]:
    """On the table's asset, and on the one that has the stage's name, so that selecting that is enough to publish."""
    description = f"The Great Expectations suite of `{table.asset}`."
    keys = map(dg.AssetKey.from_user_string, dict.fromkeys([table.asset, step.name]))
    return [dg.AssetCheckSpec(f"{table.name}_suite", asset=key, description=description, blocking=True) for key in keys]


def _user_spec(table: Table) -> dg.AssetCheckSpec:
    description = f"Your own suite, if the home has `expectations/{table.name}.json`. A critical failure blocks."
    key = dg.AssetKey.from_user_string(table.asset)
    return dg.AssetCheckSpec("user_suite", asset=key, description=description, blocking=True)


def _suite_checks(step: Stage) -> dg.AssetChecksDefinition:
    ours = {table: _suite_specs(step, table) for table in step.writes}
    users = {table: _user_spec(table) for table in step.writes if table.is_published}

    @dg.multi_asset_check(name=f"{step.name}_suites", specs=[*chain(*ours.values()), *users.values()], can_subset=True)
    def check(context: dg.AssetCheckExecutionContext, home: dg.ResourceParam[Home]) -> Iterator[dg.AssetCheckResult]:
        """Runs all of the stage's suites, which the gate demands, and reports on those that are selected."""
        with stage(home) as staging:
            outcomes = [(specs, _outcome(partial(validate_staged, staging, table))) for table, specs in ours.items()]
            for table, spec in users.items():
                if file := user_suites(home).get(table.name):
                    outcomes.append(([spec], _outcome(partial(validate_user_suite, staging, table, file))))
                else:
                    outcomes.append(([spec], {"passed": True, "description": "The home has no suite for this table."}))
        show_stack_traces(all(outcome["passed"] for _, outcome in outcomes))  # Dagster raises on a failed check
        for specs, outcome in outcomes:
            for spec in (spec for spec in specs if spec.key in context.selected_asset_check_keys):
                yield dg.AssetCheckResult(asset_key=spec.asset_key, check_name=spec.name, **outcome)

    return check


def _outcome(validate: Callable[[], Validation]) -> dict[str, Any]:
    """The UI renders a description as Markdown, and metadata as text. Only that holds rows."""
    started = time.monotonic()
    try:
        validation = validate()
    except ClaimbaseError as error:
        return {"passed": False, "description": escaped(str(error)), "metadata": {MESSAGE: str(error)}}
    results, failures = validation.results, validation.failures
    metadata = {
        "expectations": len(results),
        "seconds": round(time.monotonic() - started, 2),
        "rows_passed_before": validation.rows_passed_before,
        "results": _table([r.model_dump(include={"expectation", "success", "failing_rows"}) for r in results]),
        "sha256": validation.sha256[validation.table],
    }
    if not failures:
        return {"passed": True, "description": f"All {len(results)} expectations hold.", "metadata": metadata}
    if validation.success:
        logger.warning("%s", validation.failure_message)
    rows = [{"expectation": f.expectation, "row": row} for f in failures for row in f.example_lines]
    return {
        "passed": False,
        "severity": dg.AssetCheckSeverity.WARN if validation.success else dg.AssetCheckSeverity.ERROR,
        "description": escaped(" ".join(failure.sentence for failure in failures)),
        "metadata": {MESSAGE: validation.failure_message, "first failing rows": _table(rows), **metadata},
    }


def _table(rows: list[dict[str, Any]]) -> dg.TableMetadataValue:
    schema = None if rows else dg.TableSchema([dg.TableColumn("expectation")])
    return dg.MetadataValue.table(list(map(dg.TableRecord, rows)), schema=schema)


@dg.asset_check(asset=FETCHED, description="Warns of a feed that has failed, or has brought nothing for a week.")
def feeds_healthy(context: dg.AssetCheckExecutionContext, home: dg.ResourceParam[Home]) -> dg.AssetCheckResult:
    with stage(home):
        return _warning(context, "Failing or silent feeds", "feeds", feed_problems(home))


@dg.asset_check(
    asset="records", description="Warns of input that cannot be read, or only in part. The rest is published."
)
def files_readable(context: dg.AssetCheckExecutionContext, home: dg.ResourceParam[Home]) -> dg.AssetCheckResult:
    with stage(home) as staging:
        return _warning(
            context, "Files not read in full", "unreadable", input_problems(staging.read(FILES), load_plan(staging))
        )


@dg.asset_check(asset="claims", description="Warns of corrections that no longer apply. The others are published.")
def corrections_apply(context: dg.AssetCheckExecutionContext, home: dg.ResourceParam[Home]) -> dg.AssetCheckResult:
    with stage(home) as staging:
        return _warning(context, "Stale corrections", "stale", stale_corrections(staging.read(CORRECTIONS)))


@dg.asset_check(asset="claims", description="Warns of sentences that have reached the limit on claims.")
def sentences_within_limit(context: dg.AssetCheckExecutionContext, home: dg.ResourceParam[Home]) -> dg.AssetCheckResult:
    with stage(home) as staging:
        return _warning(context, "Sentences at the limit", "sentences", full_sentences(staging))


@dg.asset_check(asset="warehouse", description="Warns of far fewer papers, or a very different rate of claims.")
def like_the_release_before(
    context: dg.AssetCheckExecutionContext, home: dg.ResourceParam[Home]
) -> dg.AssetCheckResult:
    with stage(home):
        return _warning(context, "Signs of drift", "drift", demand_current(home).manifest.warnings)


def _warning(
    context: dg.AssetCheckExecutionContext, heading: str, name: str, problems: list[str]
) -> dg.AssetCheckResult:
    """A run with warnings is green in the list of runs, so it gets a tag, which shows there."""
    rows, description = [{"problem": problem} for problem in problems[:100]], f"{heading}: {len(problems):,}."
    if problems:
        context.instance.add_run_tags(context.run.run_id, {WARNING_MARK + name: description})
    return dg.AssetCheckResult(
        passed=not problems,
        severity=dg.AssetCheckSeverity.WARN,
        description=description,
        metadata={name: _table(rows)} if rows else {},
    )


warning_checks = [files_readable, corrections_apply, sentences_within_limit, like_the_release_before, feeds_healthy]
suite_checks = [_suite_checks(step) for step in STAGES.values() if step.outputs]
