"""The home as a Dagster resource."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from assets.lock import run_lock
from claimbase.errors import ClaimbaseError
from claimbase.home import Home
from claimbase.staging import Staging


class HomeResource(dg.ConfigurableResource[Home]):
    """The folder that holds the dataset. A run locks it from its first step to its last."""

    path: str

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Home]:
        home = Home.at(self.path).create()
        with run_lock(home, context.instance, context.run.run_id if context.run else ""):
            yield home


@contextmanager
def stage(home: Home) -> Iterator[Staging]:
    """Turns errors that the user can mend into Dagster failures, whose description the UI shows by itself."""
    try:
        yield Staging.of(home)
    except ClaimbaseError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
    except OSError as error:
        raise dg.Failure(f"Cannot write to {home.root}: {error}", allow_retries=False) from error
