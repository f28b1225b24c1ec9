"""A real `dask scheduler` and `dask worker` processes on 127.0.0.1."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client

from claimbase import readers
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.workers import Cluster
from tests.helpers import (
    ROOT,
    build,
    cold_build,
    free_port,
    numbered_abstracts,
    run,
    table_bytes,
    wait_for,
    write_jsonl,
)

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    def __init__(self, folder):
        self.folder, self.processes, port = folder, [], free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "--port", str(port))
        self.client = Client(self.address, timeout=120, set_as_default=False)

    def add_workers(self, count, **environment):
        wanted = len(self.client.nthreads()) + count
        options = [self.address, "--nthreads", "1", "--no-nanny", "--local-directory", str(self.folder)]
        workers = [self._start("worker", *options, **environment) for _ in range(count)]
        wait_for(lambda: len(self.client.nthreads()) == wanted, "the workers")
        return workers

    def _start(self, *arguments, **environment):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=os.environ | environment))
        return self.processes[-1]

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture
def dask(tmp_path_factory, monkeypatch):
    monkeypatch.setattr("claimbase.workers.local.SHARD_TEXTS", 10)
    cluster = Dask(tmp_path_factory.mktemp("elsewhere"))
    yield cluster
    cluster.close()


def after_a_shard(home, action):
    """Runs `action` while claims are being extracted."""
    pool = ThreadPoolExecutor(1)
    pool.submit(wait_for, lambda: any(home.cache.glob("claims/*/*.parquet")), "a finished shard")
    return pool.submit(lambda: (action(), len(list(home.cache.glob("claims/*/*.parquet"))))[1])


def test_the_rows_are_those_of_a_local_run_even_if_a_worker_is_killed(dask, home, tmp_path, monkeypatch):
    victim, _ = dask.add_workers(2)
    write_jsonl(home.inbox / "a.jsonl", *numbered_abstracts(500))
    model = shutil.copytree(ROOT / "claimbase/extraction/model/weights", home.root / "model")
    (model / "model.json").write_text('{"features_version": 1, "calibration": {"slope": 0.5}}')
    home.settings_file.write_text(f'scheduler = "{dask.address}"\nmodel = "model"')
    home.aliases_file.write_text('[baselines]\negret = ["Heron"]')
    wanted = table_bytes(cold_build(home, tmp_path))

    def record_opened_files(dask_worker):
        dask_worker.opened = opened = []
        sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))

    dask.client.run(record_opened_files)

    with monkeypatch.context() as patch:
        for name in ("normalize", "_extractor"):
            patch.setattr(
                f"claimbase.stages.shard_functions.{name}", lambda *_: pytest.fail("a shard was computed here")
            )
        shards_at_the_kill = after_a_shard(home, victim.kill)
        assert run(home).exit_code == 0
    assert shards_at_the_kill.result() < 50
    assert table_bytes(home) == wanted
    (opened,) = dask.client.run(lambda dask_worker: dask_worker.opened).values()
    assert opened and not [path for path in opened if str(home.root) in path], "workers need no shared disk"


def test_files_are_read_by_the_workers_unless_they_are_large(dask, home, tmp_path, monkeypatch):
    dask.add_workers(1)
    for number, text in enumerate(numbered_abstracts(4)):
        write_jsonl(home.inbox / f"{number}.jsonl", {"Résumé": text})
    (home.inbox / "broken.zip").write_bytes(b"PK\3\4")
    write_jsonl(home.inbox / "large.jsonl", *numbered_abstracts(9))
    home.settings_file.write_text('[columns]\nabstract = ["Résumé", "abstract"]', "utf-8")
    wanted, read_here, stream_path = table_bytes(cold_build(home, tmp_path)), [], readers.stream_path
    monkeypatch.setattr(readers, "stream_path", lambda *given: read_here.append(given[1]) or stream_path(*given))
    monkeypatch.setattr("claimbase.stages.parsed_files._SHARD_BYTES", 150)
    monkeypatch.setattr("claimbase.stages.parsed_files._MOST_BYTES_SENT", 500)
    build(home, workers=Cluster(dask.address))
    assert (table_bytes(home), read_here) == (wanted, ["inbox/large.jsonl"])
    assert build(home)["records"].computed == 1, "only the broken one is tried again"


def test_a_worker_with_other_code_is_refused_even_if_it_joins_late(dask, home, tmp_path):
    package = shutil.copytree(ROOT / "claimbase", tmp_path / "other/claimbase")
    (package / "__init__.py").write_text('__version__ = "0.0.1"')
    (first,) = dask.add_workers(1)
    refusal = r"The worker tcp://127.0.0.1:\d+ has another version of claimbase: 0.0.1, where this run has"
    with Cluster(dask.address) as cluster:
        assert list(cluster.map(len, range(25))) == [10, 10, 5]
        dask.add_workers(1, PYTHONPATH=str(package.parent))
        result = run(home, "--scheduler", dask.address)
        assert (result.exit_code, "Reading files" in result.stderr) == (1, False)
        assert re.search(refusal, result.stderr)
        first.kill()
        with pytest.raises(ClaimbaseError, match=refusal):
            list(cluster.map(len, range(30)))


def test_a_cluster_without_workers_or_scheduler_ends_the_run(dask, home, monkeypatch):
    monkeypatch.setattr("claimbase.workers.cluster._FIRST_WORKER_SECONDS", 0.2)
    monkeypatch.setattr("claimbase.workers.cluster._NO_WORKER_SECONDS", 0.2)
    write_jsonl(home.inbox / "a.jsonl", *numbered_abstracts(500))
    with pytest.raises(ClaimbaseError, match="has had no worker"):
        build(home, workers=Cluster(dask.address))

    for process, message in [(None, "has had no worker"), (dask.scheduler, "is gone. Run again")]:
        shutil.rmtree(home.cache / "claims", ignore_errors=True)
        (worker,) = dask.add_workers(1)
        after_a_shard(home, (process or worker).kill)
        with pytest.raises(ClaimbaseError, match=message):
            build(home, workers=Cluster(dask.address))


@pytest.mark.parametrize(
    "address", ["tcp://127.0.0.1:{port}", "carrier-pigeon://127.0.0.1:{port}", "tcp://127.0.0.1:x"]
)
def test_an_unreachable_scheduler_is_named_and_workers_override_it(home, monkeypatch, address):
    monkeypatch.setattr("claimbase.workers.cluster._CONNECT_SECONDS", 0.5)
    address = address.format(port=free_port())
    home.settings_file.write_text(f'scheduler = "{address}"')
    result = run(home)
    assert (result.exit_code, "Traceback" in result.stderr) == (1, False)
    assert f"Cannot reach a Dask scheduler at {address}" in result.stderr
    assert run(home, "--workers", 1).exit_code == 0


def test_the_extra_is_named_if_it_is_missing(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install '.[dask]'" in run(home, "--scheduler", "tcp://127.0.0.1:1").stderr
