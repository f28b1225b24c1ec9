"""Mends what a crash, a copy or a faulty disk has done to a home. The caller holds the home's lock."""

import logging
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from claimbase.home import Home
from claimbase.warehouse.releases import (
    DamagedReleaseError,
    Release,
    all_releases,
    current_release,
    line_of,
    make_current,
)
from claimbase.warehouse.retention import remove_leftovers
from claimbase.warehouse.rollback import Hold

_FOLDER_LEVELS = {"staging": 1, "files": 1, "texts": 2, "claims": 2, "published-signature": 0}
_FOLDER_LEVELS |= {"ledger": 1, "versions": 1, "phrases": 1}
"""For each part of the cache, how many levels of folders lie above its files."""

logger = logging.getLogger(__name__)


def repair(home: Home) -> None:
    remove_leftovers(home)
    for draft in [*home.root.glob(".current.*.draft"), *home.cache.glob(".*.draft")]:
        draft.unlink()
    for name, levels in _FOLDER_LEVELS.items():
        _discard_misfits(home.cache / name, levels)
    mend_current(home)


def mend_current(home: Home) -> None:
    """Copying and zipping turn a link into a folder, a text file or nothing."""
    try:
        found = current_release(home)
    except DamagedReleaseError:
        found = None
    if found and home.current.is_symlink() and found.folder.parent == home.releases.resolve():
        return
    if found and not home.current.is_symlink() and not (home.releases / found.id).exists():
        home.current.rename(home.releases / found.id)
    held = Hold.of(home).ids
    # The one that was current, else the newest that was not rolled back; if that is damaged, those that it replaced.
    releases = all_releases(home)
    ranked = sorted(releases, key=lambda r: (bool(found and r.id == found.id), r.id not in held))[::-1]
    release = next((r for r in [*(line_of(ranked[0], releases) if ranked else []), *ranked] if r.is_intact()), None)
    if home.current.is_symlink():
        home.current.unlink()
    elif release and home.current.exists():
        _clear_place(home, release)
    if release:
        make_current(home, release)
        logger.warning("%s did not lead to a release of this home. It now leads to %s", home.current, release.id)


def _clear_place(home: Home, release: Release) -> None:
    """What stands in the link's place is kept, unless it is the release once more."""
    aside = home.current.rename(Path(tempfile.mkdtemp(prefix=".former-", dir=home.root), home.current.name))
    with suppress(OSError):
        is_twin = set(os.listdir(aside)) == set(os.listdir(release.folder))  # noqa: PTH208
        if is_twin and Release(aside, release.manifest).is_intact():
            shutil.rmtree(aside.parent)
            return
    logger.warning("What stood at %s is now at %s", home.current, aside)


def _discard_misfits(path: Path, levels: int) -> None:
    """Damaged content shows in its hash. This is for what cannot even be opened."""
    if not os.path.lexists(path):
        return
    if levels and path.is_dir():
        if not os.access(path, os.R_OK | os.W_OK | os.X_OK):
            path.chmod(0o755)
        for child in path.iterdir():
            _discard_misfits(child, levels - 1)
    elif path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif levels or not (path.is_file() and os.access(path, os.R_OK)):
        path.unlink()
