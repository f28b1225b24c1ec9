"""Runs `claimbase` as a user would, and measures it from outside."""

import compileall
import io
import os
import subprocess
import sys
import tarfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import dagster as dg
import psutil

from claimbase.home import Home
from pipelines.instance import open_instance

COMMAND = Path(sys.executable).with_name("claimbase")
_SECONDS_BETWEEN_SAMPLES = 0.25


@dataclass(frozen=True, slots=True)
class Cost:
    """Of a command with all of its workers, start-up included."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int


def measure(*arguments: object, code: Path | None = None, program: Path = COMMAND) -> Cost:
    """`code` is another checkout, which then runs with the libraries of this one."""
    started, peaks, environment = time.monotonic(), [0], os.environ | ({"PYTHONPATH": str(code)} if code else {})
    with subprocess.Popen([program, *map(str, arguments)], stdout=subprocess.DEVNULL, env=environment) as process:
        threading.Thread(target=_sample_memory, args=(psutil.Process(process.pid), peaks), daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
    if status:
        raise click.ClickException(f"claimbase {' '.join(map(str, arguments))} failed.")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, max(peaks))


def checkout_of(commit: str, folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", commit], cwd=Path(__file__).parent.parent, capture_output=True)
    if archive.returncode:
        raise click.ClickException(f"Cannot check out {commit}: {archive.stderr.decode().strip()}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    compileall.compile_dir(folder, quiet=2)
    return folder


def _sample_memory(process: psutil.Process, totals: list[int]) -> None:
    while process.is_running():
        with suppress(psutil.Error):
            totals.append(sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
        time.sleep(_SECONDS_BETWEEN_SAMPLES)


def asset_metadata(home: Home) -> dict[str, dict[str, Any]]:
    """What each asset reported in the home's last run."""
    with open_instance(home) as instance:
        events = instance.all_logs(instance.get_runs(limit=1)[0].run_id, dg.DagsterEventType.ASSET_MATERIALIZATION)
    return {
        found.asset_key.to_user_string(): {name: entry.value for name, entry in found.metadata.items()}
        for event in events
        if (found := event.asset_materialization)
    }
