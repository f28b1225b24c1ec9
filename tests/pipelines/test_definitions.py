import runpy
import subprocess
import sys

import dagster as dg
import pytest

from assets.lock import is_busy, run_lock
from claimbase.home import Home
from pipelines.graph import JOB_NAME, build_definitions
from pipelines.instance import open_instance
from tests.helpers import ROOT


def test_schedule_and_sensor_are_on_and_follow_the_settings(home):
    home.settings_file.write_text('schedule = "30 2 * * *"\ntimezone = "Asia/Tokyo"')
    definitions = build_definitions(home)
    (schedule,), (sensor,) = definitions.schedules, definitions.sensors
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 2 * * *", "Asia/Tokyo")
    assert (schedule.default_status.name, sensor.default_status.name) == ("RUNNING", "RUNNING")
    assert schedule.job_name == sensor.job_name == JOB_NAME
    assert schedule.description and sensor.description


@pytest.mark.parametrize("name", ["plain", "papers [2026]", "why? 100%25 #1*"])
def test_instances_neither_phone_home_nor_overlap_runs(tmp_path, name):
    home = Home.at(tmp_path / name)
    with open_instance(home) as instance:
        assert not instance.telemetry_enabled
        assert instance.get_concurrency_config().run_queue_config.max_concurrent_runs == 1
    assert (home.dagster / "history/runs.db").exists()
    assert (ROOT / "dagster.yaml").read_text() == (home.dagster / "dagster.yaml").read_text()


def test_the_workspace_loads(tmp_path):
    command = [sys.executable, "-m", "dagster", "definitions", "validate", "--workspace", "workspace.yaml"]
    environment = {"CLAIMBASE_HOME": str(tmp_path / "home")}
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_a_run_holds_the_lock_until_it_dies_and_is_then_marked_as_failed(home):
    script = (
        "import sys; from assets.lock import run_lock; from claimbase.home import Home\n"
        "with run_lock(Home.at(sys.argv[1]), None, sys.argv[2]): print(flush=True); input()"
    )
    with open_instance(home) as instance:
        run_id = instance.add_run(dg.DagsterRun(JOB_NAME, status=dg.DagsterRunStatus.STARTED)).run_id
        with subprocess.Popen([sys.executable, "-c", script, home.root, run_id], stdin=-1, stdout=-1) as holder:
            holder.stdout.readline()
            assert is_busy(home, instance)
            assert not instance.get_run_by_id(run_id).is_finished
            holder.kill()
        with run_lock(home, instance, "next"):
            assert instance.get_run_by_id(run_id).is_failure


def test_a_run_that_died_before_it_took_the_lock_is_closed_too(home):
    instance = dg.DagsterInstance.ephemeral()
    run_id = instance.add_run(dg.DagsterRun(JOB_NAME, status=dg.DagsterRunStatus.STARTING)).run_id
    assert not is_busy(home, instance)
    assert not instance.get_run_by_id(run_id).is_finished, "it may still be starting"
    assert not is_busy(home, instance, patience=0)
    assert instance.get_run_by_id(run_id).is_failure


def test_a_slip_in_the_settings_does_not_break_the_code_location(home, monkeypatch):
    home.settings_file.write_text("sources = [")
    monkeypatch.setenv("CLAIMBASE_HOME", str(home.root))
    result = (
        runpy.run_module("pipelines.definitions")["defs"]
        .resolve_job_def(JOB_NAME)
        .execute_in_process(raise_on_error=False)
    )
    for failure in (event.step_failure_data for event in result.get_step_failure_events()):
        assert "claimbase.toml" in failure.user_failure_data.description
        assert (failure.error.stack, failure.error.cause, failure.error.context) == ([], None, None)
    assert result.get_step_failure_events()
    assert not hasattr(sys, "tracebacklimit")
