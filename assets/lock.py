"""One run at a time per home. Dagster's queue is not enough: runs from the command line bypass it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dagster as dg
from filelock import Timeout

from assets.runs import close_run, close_silent_runs
from claimbase.home import Home
from claimbase.home.lock import lock_of, locked
from claimbase.plumbing.disk import write_text
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.sources.relocation import follow_home
from claimbase.warehouse.releases import demand_known_format
from claimbase.warehouse.repair import repair

_SECONDS_TO_START = 180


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
        _follow_quietly(home)
        try:
            write_text(home.dagster / "lock-holder", run_id)
            yield
        finally:
            (home.dagster / "lock-holder").unlink(missing_ok=True)


def is_busy(home: Home, instance: dg.DagsterInstance, patience: float = _SECONDS_TO_START) -> bool:
    """Whether a run holds the lock. If none does, runs that died are marked as failed, and a move is followed.

    One that died before it took the lock is known by having been silent for `patience` seconds.
    """
    with suppress(Timeout), lock_of(home).acquire(timeout=0):
        _close_dead_run(home, instance)
        close_silent_runs(instance, patience)
        _follow_quietly(home)
        return False
    return True


def _follow_quietly(home: Home) -> None:
    with suppress(ClaimbaseError):  # the first step of a run meets it too, and reports it
        follow_home(home)


def _close_dead_run(home: Home, instance: dg.DagsterInstance | None) -> None:
    holder = home.dagster / "lock-holder"
    if instance and holder.exists():
        if run := instance.get_run_by_id(holder.read_text("utf-8", "replace")):
            close_run(instance, run)
        holder.unlink()
