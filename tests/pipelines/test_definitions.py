import subprocess
import sys
import time

import dagster as dg
import pytest

from assets.lock import is_busy, run_lock
from claimbase.home import Home
from pipelines.graph import JOB_NAME, build_definitions
from pipelines.instance import open_instance
from tests.helpers import ROOT, cli, published, release, write_jsonl


def test_schedule_and_sensor_are_on_and_follow_the_settings(home):
    home.settings_file.write_text('schedule = "30 2 * * *"\ntimezone = "Asia/Tokyo"')
    definitions = build_definitions(home)
    (schedule,), (sensor,) = definitions.schedules, definitions.sensors
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 2 * * *", "Asia/Tokyo")
    assert (schedule.default_status.name, sensor.default_status.name) == ("RUNNING", "RUNNING")
    assert schedule.job_name == sensor.job_name == JOB_NAME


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


@pytest.fixture
def fires(home, monkeypatch):
    """Ticks the sensor some seconds later, and says whether it asked for a run."""
    (sensor,) = build_definitions(home).sensors
    state = {"cursor": None, "ahead": 0}
    now = time.time
    monkeypatch.setattr("pipelines.automation.time", type("Clock", (), {"time": lambda: now() + state["ahead"]}))

    def tick(seconds):
        state["ahead"] += seconds
        context = dg.build_sensor_context(cursor=state["cursor"], instance=dg.DagsterInstance.ephemeral())
        result = sensor(context)
        state["cursor"] = context.cursor
        return isinstance(result, dg.RunRequest)

    return tick


def test_the_sensor_waits_until_a_file_has_stopped_changing(home, fires):
    assert [fires(0), fires(60)] == [False, False]
    write_jsonl(home.inbox / "a.jsonl", "One.")
    assert [fires(60), fires(2)] == [False, False]
    write_jsonl(home.inbox / "a.jsonl", "One.", "Two.")
    assert [fires(60), fires(2), fires(60), fires(60)] == [False, False, True, False]


def test_the_sensor_watches_saved_sources_and_skips_what_is_published(home, fires, tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", "One.")
    release(home, source)
    assert [fires(0), fires(60)] == [False, False]
    write_jsonl(source, "One.", "Two.")
    assert [fires(0), fires(60)] == [False, True]


def test_a_correction_wakes_the_sensor_once(home, fires):
    write_jsonl(home.inbox / "a.jsonl", "It gains 1%.")
    release(home)
    assert [fires(0), fires(60)] == [False, False]
    cli("correct", published(home, "claims")["claim_id"][0], "--drop", "--reason", "No claim", "--home", home.root)
    assert [fires(0), fires(60), fires(60)] == [False, True, False]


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
