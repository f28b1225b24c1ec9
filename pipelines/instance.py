"""The Dagster instance of a home, which the command line and the UI share."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import dagster as dg
from filelock import FileLock

from claimbase.disk import write_text
from claimbase.home import Home

_SPECIAL_IN_GLOBS_AND_URLS = frozenset("[]*?#%")


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    """A dagster.yaml that the user has edited is left as it is."""
    settings = home.create().dagster / "dagster.yaml"
    if not settings.exists():
        write_text(settings, files(__package__).joinpath("dagster.yaml").read_text("utf-8"))
    with _plainly_named(home.dagster) as folder:
        # Two processes that create the instance's databases at once trip over each other.
        with FileLock(home.dagster / ".setup-lock"):
            instance = dg.DagsterInstance.from_config(str(folder))
        with instance:
            yield instance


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
