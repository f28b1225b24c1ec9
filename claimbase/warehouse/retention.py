"""Removing releases. Nothing else in claimbase does. The caller holds the home's lock."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.warehouse.releases import all_releases, is_current


def all_but_newest(home: Home, count: int) -> list[Path]:
    """The folders of the releases that are neither among the newest nor current."""
    return [release.folder for release in all_releases(home)[:-count] if not is_current(home, release.folder)]


def remove_releases(home: Home, folders: Sequence[Path]) -> None:
    if current := [folder.name for folder in folders if is_current(home, folder)]:
        raise ClaimbaseError(f"{current[0]} is the current release, which is never removed. Roll back first.")
    for folder in dict.fromkeys(folders):
        # Under another name, what an interruption leaves cannot pass for a release.
        folder.rename(folder.with_name(f".removed-{folder.name}"))
    remove_leftovers(home)


def remove_leftovers(home: Home) -> None:
    """Of a publish or a removal that was cut short."""
    for folder in [*home.releases.glob(".removed-*"), home.releases / ".draft"]:
        shutil.rmtree(folder, ignore_errors=True)
