"""One run at a time per home. Dagster's queue is not enough: runs from the command line bypass it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dagster as dg
from filelock import Timeout

from claimbase.home import Home
from claimbase.home.lock import lock_of, locked
from claimbase.plumbing.disk import write_text
from claimbase.warehouse.releases import demand_known_format
from claimbase.warehouse.repair import repair


@contextmanager
def run_lock(home: Home, instance: dg.DagsterInstance | None, run_id: str) -> Iterator[None]:
    """Waits for the lock, and clears up after whatever went before. One run may take it several times over."""
    if lock_of(home).is_locked:
        yield
        return
    with locked(home):
        demand_known_format(home)
        _close_dead_run(home, instance)
        repair(home)
        try:
            write_text(home.dagster / "lock-holder", run_id)
            yield
        finally:
            (home.dagster / "lock-holder").unlink(missing_ok=True)


def is_busy(home: Home, instance: dg.DagsterInstance) -> bool:
    """Whether a run holds the lock. If none does, one that died holding it is marked as failed."""
    with suppress(Timeout), lock_of(home).acquire(timeout=0):
        _close_dead_run(home, instance)
        return False
    return True


def _close_dead_run(home: Home, instance: dg.DagsterInstance | None) -> None:
    """A killed run stays "started" for ever, and would take up the queue's only place."""
    holder = home.dagster / "lock-holder"
    if instance and holder.exists():
        run = instance.get_run_by_id(holder.read_text("utf-8", "replace"))
        if run and not run.is_finished:
            instance.report_run_failed(run, "The run's process ended before the run did.")
        holder.unlink()
