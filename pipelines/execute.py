"""Runs the graph in this process, recorded where the UI will show it."""

import uuid
from collections.abc import Sequence

import dagster as dg

from assets.lock import run_lock
from assets.resources import WorkersResource
from assets.tables import InputConfig
from claimbase.errors import ClaimbaseError
from claimbase.home import Home
from pipelines.graph import JOB_NAME, build_definitions
from pipelines.instance import open_instance

LOCATION_NAME = "claimbase"


def run_pipeline(
    home: Home,
    paths: Sequence[str] = (),
    *,
    replace: bool = False,
    allow_removed: bool = False,
    strict: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> bool:
    """Returns whether a new release was published. Raises `ClaimbaseError` if the run failed."""
    job = build_definitions(home).resolve_job_def(JOB_NAME)
    config = dg.RunConfig(
        ops={"raw_files": InputConfig(paths=list(paths), replace=replace, allow_removed=allow_removed, strict=strict)},
        resources={"workers": WorkersResource(home=str(home.root), count=workers, scheduler=scheduler)},
        loggers={"console": {"config": {"log_level": "CRITICAL"}}},
    )
    run_id = str(uuid.uuid4())
    with open_instance(home) as instance, run_lock(home, instance, run_id):
        result = job.execute_in_process(
            config,
            instance=instance,
            run_id=run_id,
            raise_on_error=False,
            # The second tag files the run under its job in the UI.
            tags={"started_by": "command line", ".dagster/repository": f"__repository__@{LOCATION_NAME}"},
        )
    if not result.success:
        raise ClaimbaseError(_failure_message(result))
    return bool(result.asset_materializations_for_node("warehouse")[0].metadata["is_new"].value)


def _failure_message(result: dg.ExecuteInProcessResult) -> str:
    for check in result.get_asset_check_evaluations():
        if not check.passed and check.severity == dg.AssetCheckSeverity.ERROR:
            return str(check.description)
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if failure.user_failure_data:
            return str(failure.user_failure_data.description)
        if error := failure.error and (failure.error.cause or failure.error):
            if "Interrupt" in str(error.cls_name):
                raise KeyboardInterrupt
            return (
                f"The step {event.step_key} failed: {error.message.strip()}\n`claimbase ui` shows the run's full log."
            )
    return "The run did not finish. `claimbase ui` shows its log."
