"""The Dagster instance of a home, which the command line and the UI share."""

from importlib.resources import files

import dagster as dg
from filelock import FileLock

from claimbase.disk import write_text
from claimbase.home import Home


def open_instance(home: Home) -> dg.DagsterInstance:
    """A dagster.yaml that the user has edited is left as it is."""
    settings = home.create().dagster / "dagster.yaml"
    if not settings.exists():
        write_text(settings, files(__package__).joinpath("dagster.yaml").read_text("utf-8"))
    # Two processes that create the instance's databases at once trip over each other.
    with FileLock(home.dagster / ".setup-lock"):
        return dg.DagsterInstance.from_config(str(home.dagster))
