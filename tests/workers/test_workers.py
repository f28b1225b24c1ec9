"""Real worker processes on this machine."""

import os
import signal
import subprocess

import psutil
import pytest

from claimbase.plumbing.errors import ClaimbaseError
from claimbase.plumbing.progress import Progress
from claimbase.workers import Workers
from claimbase.workers.local import SHARD_TEXTS
from pipelines.instance import open_instance
from tests.helpers import (
    COMMAND,
    build,
    cli,
    cold_build,
    numbered_abstracts,
    run,
    staged,
    table_bytes,
    wait_for,
    write_jsonl,
)


@pytest.mark.filterwarnings("error::UserWarning")
def test_two_workers_give_the_rows_of_one(home, tmp_path, monkeypatch):
    monkeypatch.setattr("claimbase.workers.local.SHARD_TEXTS", 5)
    (tmp_path / "pickle.py").write_text("raise RuntimeError('a module of the user')")
    file = write_jsonl(home.inbox / "a.jsonl", *numbered_abstracts(60))
    build(home, workers=Workers(2))
    assert table_bytes(home) == table_bytes(cold_build(home, tmp_path))
    one, two = (cli("extract", "--workers", count, file).stdout for count in (1, 2))
    assert (one, len(two.splitlines())) == (two, 120)


def test_processes_start_only_for_enough_work():
    def processes(count, shards):
        with Workers(count) as workers:
            return set(workers.map(lambda _: os.getpid(), range(shards * SHARD_TEXTS)))

    assert processes(2, 1) == processes(1, 9) == {os.getpid()}
    assert os.getpid() not in processes(2, 9)


def test_dismissed_processes_end_and_more_work_starts_others():
    with Workers(2) as workers:
        first = set(workers.map(lambda _: os.getpid(), range(3 * SHARD_TEXTS)))
        workers.dismiss()
        assert not any(map(psutil.pid_exists, first))
        assert {os.getpid(), *first}.isdisjoint(workers.map(lambda _: os.getpid(), range(3 * SHARD_TEXTS)))


def test_a_worker_that_dies_is_reported():
    with pytest.raises(ClaimbaseError, match="A worker process died"), Workers(2) as workers:
        list(workers.map(lambda _: os._exit(1), range(4 * SHARD_TEXTS)))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_stopped_run_leaves_no_worker_and_the_next_goes_on(home, stop):
    count = 5 * SHARD_TEXTS
    write_jsonl(home.inbox / "a.jsonl", *numbered_abstracts(count))
    command = [COMMAND, "run", "--workers", "2", "--home", home.root]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        wait_for(lambda: any(home.cache.glob("claims/*/*.parquet")), "a finished shard")
        children = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # a terminal signals the whole group
        assert "Traceback" not in process.stderr.read()
    assert len(children) >= 2
    wait_for(lambda: not any(map(is_alive, children)), "the workers to end")
    assert not home.current.exists()
    assert build(home)["claims"].reused >= SHARD_TEXTS
    assert staged(home)["claims"].height == 2 * count


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_progress_gives_a_rate_and_the_time_left(monkeypatch):
    lines = []
    monkeypatch.setattr("claimbase.plumbing.progress.logger.info", lambda _, line: lines.append(line))
    progress = Progress("texts", 100_000, iter([0, 1, 10, 11, 500, 501]).__next__)
    for count in (1000, 1000, 1000, 92_000, 5000):
        progress.advance(count)
    Progress("records", clock=iter([0, 5]).__next__).advance(50, share=0.25)
    assert lines == [
        "2,000 of 100,000 texts, 200 a second, 8 min left",
        "95,000 of 100,000 texts, 190 a second, 26 s left",
        "50 records, 10 a second, 15 s left",
    ]


def test_progress_reaches_the_terminal_and_the_runs_log(home, monkeypatch):
    monkeypatch.setattr("claimbase.plumbing.progress._FIRST_REPORT_SECONDS", 0)
    monkeypatch.setattr("claimbase.workers.local.SHARD_TEXTS", 2)
    write_jsonl(home.inbox / "a.jsonl", *numbered_abstracts(3))
    assert "2 of 3 texts" in run(home, recorded=True).stderr
    with open_instance(home) as instance:
        assert any("2 of 3 texts" in entry.user_message for entry in instance.all_logs(instance.get_runs()[0].run_id))
