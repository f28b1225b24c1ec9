"""The Dagster instance of a home, which the command line and the UI share."""

import logging
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

import dagster as dg
from filelock import FileLock

from claimbase.home import Home
from claimbase.plumbing.disk import write_unless_present

_SPECIAL_IN_GLOBS_AND_URLS = frozenset("[]*?#%")
_DATABASES = ("history/runs.db", "history/runs/index.db", "schedules/schedules.db")

logger = logging.getLogger("claimbase.instance")


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    """A dagster.yaml that the user has edited is left as it is."""
    home.demand_writable()
    settings = home.create().dagster / "dagster.yaml"
    write_unless_present(settings, files(__package__).joinpath("dagster.yaml").read_text("utf-8"))
    with _plainly_named(home.dagster) as folder:
        # Two processes that create the instance's databases at once trip over each other.
        with FileLock(home.dagster / ".setup-lock"), _sound_databases(home.dagster):
            instance = dg.DagsterInstance.from_config(str(folder))
        with instance:
            yield instance


@contextmanager
def _sound_databases(folder: Path) -> Iterator[None]:
    """They hold only the history of runs. Dagster cannot go on from damaged or half-made ones, so those start anew."""
    unfinished, databases = folder / ".being-created", [folder / name for name in _DATABASES]
    is_damaged = not unfinished.exists() and any(map(_is_damaged, databases))
    if is_damaged:
        logger.warning("The history of runs in %s is damaged, and starts anew. The dataset is not affected", folder)
    if is_damaged or unfinished.exists():
        unfinished.touch()
        for name in ("history", "schedules"):
            shutil.rmtree(folder / name, ignore_errors=True)
    elif not databases[0].exists():
        unfinished.touch()
    yield
    unfinished.unlink(missing_ok=True)


def _is_damaged(database: Path) -> bool:
    if not database.exists():
        return False
    try:
        with closing(sqlite3.connect(database, timeout=30)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except sqlite3.DatabaseError as error:  # one that is busy, or on a full disk, is not damaged
        return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def _plainly_named(folder: Path) -> Iterator[Path]:
    """Dagster finds its settings by glob. In `papers [2026]/` it would miss them, and turn its telemetry on."""
    if _SPECIAL_IN_GLOBS_AND_URLS.isdisjoint(str(folder)):
        yield folder
        return
    with tempfile.TemporaryDirectory(prefix="claimbase-") as scratch:
        link = Path(scratch, folder.name)
        link.symlink_to(folder, target_is_directory=True)
        yield link
