"""The schedule and the sensor."""

import time

import dagster as dg
from pydantic import BaseModel

from assets.inputs import observe_inputs
from assets.lock import is_busy
from claimbase.home import Home
from claimbase.home.settings import load_settings
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.sources.discovery import find_files
from claimbase.stages.inputs import run_signature

_SECONDS_BETWEEN_LOOKS = 5


class _Watch(BaseModel):
    """The sensor's cursor."""

    signature: str = ""
    since: float = 0
    requested: bool = False


def daily_schedule(home: Home, job_name: str) -> dg.ScheduleDefinition:
    settings = load_settings(home)
    try:
        return dg.ScheduleDefinition(
            name="daily_build",
            description="Builds the dataset at the time given in claimbase.toml.",
            job_name=job_name,
            cron_schedule=settings.schedule,
            execution_timezone=settings.timezone,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError as error:
        problem = f"{settings.schedule!r} is no cron expression; use five fields, such as '0 6 * * *'"
        raise ClaimbaseError(f"{home.settings_file}: schedule: {problem}") from error


def sources_sensor(home: Home, job_name: str) -> dg.SensorDefinition:
    @dg.sensor(
        name="sources_changed",
        job_name=job_name,
        minimum_interval_seconds=_SECONDS_BETWEEN_LOOKS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Builds the dataset once a source or one of the home's own files has changed and then settled."""
        if is_busy(home.create(), context.instance):
            return dg.SkipReason("A run is under way.")
        settings = load_settings(home)
        files = find_files([home.inbox, *map(home.locate, settings.sources)])
        signature = run_signature(home, files)
        watch = _Watch.model_validate_json(context.cursor or "{}")
        if signature != watch.signature:
            observe_inputs(home, context.instance, files)
            context.update_cursor(_Watch(signature=signature, since=time.time()).model_dump_json())
            return dg.SkipReason("Waiting for the files to stop changing.")
        if not (files or settings.sources or home.current.exists()):
            return dg.SkipReason(f"No input yet. Drop a file into {home.inbox}.")
        published = home.published_signature.exists() and home.published_signature.read_bytes() == signature.encode()
        if watch.requested or published:
            return dg.SkipReason("Nothing has changed.")
        if time.time() - watch.since < settings.settle_seconds:
            return dg.SkipReason("Waiting for the files to stop changing.")
        context.update_cursor(watch.model_copy(update={"requested": True}).model_dump_json())
        return dg.RunRequest()

    return sensor
