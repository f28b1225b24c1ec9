"""One run at a time per home. Dagster's queue is not enough: runs from the command line bypass it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dagster as dg
from filelock import BaseFileLock, FileLock, Timeout

from claimbase.disk import write_text
from claimbase.home import Home

logger = logging.getLogger("claimbase.lock")


@contextmanager
def run_lock(home: Home, instance: dg.DagsterInstance | None, run_id: str) -> Iterator[None]:
    """Waits for the lock. One run may take it several times over."""
    lock = _lock(home)
    if lock.is_locked:
        yield
        return
    try:
        lock.acquire(timeout=1)
    except Timeout:
        logger.info("Waiting for another run in %s to finish", home.root)
        lock.acquire()
    try:
        _close_dead_run(home, instance)
        write_text(home.dagster / "lock-holder", run_id)
        yield
    finally:
        (home.dagster / "lock-holder").unlink(missing_ok=True)
        lock.release()


def is_busy(home: Home, instance: dg.DagsterInstance) -> bool:
    """Whether a run holds the lock. If none does, one that died holding it is marked as failed."""
    with suppress(Timeout), _lock(home).acquire(timeout=0):
        _close_dead_run(home, instance)
        return False
    return True


def _lock(home: Home) -> BaseFileLock:
    return FileLock(home.root / ".lock", is_singleton=True)


def _close_dead_run(home: Home, instance: dg.DagsterInstance | None) -> None:
    """A killed run stays "started" for ever, and would take up the queue's only place."""
    holder = home.dagster / "lock-holder"
    if instance and holder.exists():
        run = instance.get_run_by_id(holder.read_text("utf-8", "replace"))
        if run and not run.is_finished:
            instance.report_run_failed(run, "The run's process ended before the run did.")
        holder.unlink()
