import time
from types import SimpleNamespace

import dagster as dg
import pytest

from pipelines.graph import JOB_NAME, build_definitions
from tests.helpers import cli, published, release, write_jsonl


class Daemon:
    """Calling it ticks the sensor some seconds later, and says whether that asked for a run."""

    def __init__(self, home):
        self.definitions, self.instance = build_definitions(home), dg.DagsterInstance.ephemeral()
        self.cursor, self.said, self.behind = None, None, 10_000

    def time(self):
        return time.time() - self.behind

    def __call__(self, seconds):
        self.behind -= seconds
        context = dg.build_sensor_context(cursor=self.cursor, instance=self.instance)
        result = self.definitions.sensors[0](context)
        self.cursor, self.said = context.cursor, getattr(result, "skip_message", None)
        return isinstance(result, dg.RunRequest)

    def run(self):
        job = self.definitions.resolve_job_def(JOB_NAME)
        return job.execute_in_process(instance=self.instance, raise_on_error=False).success

    def end_a_run(self, status):
        self.instance.add_run(dg.DagsterRun(JOB_NAME, status=status))


@pytest.fixture
def fires(home, monkeypatch):
    daemon = Daemon(home)
    monkeypatch.setattr("pipelines.automation.time", SimpleNamespace(time=daemon.time))
    return daemon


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


def test_a_run_that_was_cut_short_is_repeated_but_not_for_ever(home, fires):
    write_jsonl(home.inbox / "a.jsonl", "One.")
    assert [fires(0), fires(60)] == [False, True]
    for is_repeated in (True, True, False):
        fires.end_a_run(dg.DagsterRunStatus.FAILURE)
        assert fires(5) == is_repeated
    assert "did not get to the end" in fires.said


def test_a_run_that_was_cancelled_is_not_repeated(home, fires):
    write_jsonl(home.inbox / "a.jsonl", "One.")
    assert [fires(0), fires(60)] == [False, True]
    fires.end_a_run(dg.DagsterRunStatus.CANCELED)
    assert (fires(600), "cancelled" in fires.said) == (False, True)


def test_a_failure_is_named_and_mending_its_cause_starts_a_run(home, fires):
    write_jsonl(home.inbox / "a.jsonl", "It gains 1%.")
    (home.inbox / "b.pdf").write_bytes(b"%PDF-1.7")
    release(home)
    sound = home.corrections_file.read_bytes()
    home.corrections_file.write_text("action,claim_id,reason\nnonesuch,1,Why")
    assert [fires(0), fires(60), fires.run(), fires(60)] == [False, True, False, False]
    assert "The last run failed" in fires.said and "corrections.csv" in fires.said
    home.corrections_file.write_bytes(sound)
    assert [fires(0), fires(60), fires.run(), fires(60)] == [False, True, True, False]
    assert fires.said == "Nothing has changed. Files not read in full: 1."


def test_a_slip_in_the_settings_starts_a_run_that_shows_it(home, fires):
    home.settings_file.write_text("surces = []")
    assert [fires(0), fires(60), fires.run(), fires(60)] == [False, True, False, False]
    assert "surces: no such setting" in fires.said
