"""Sources near a home move with it. The caller holds the home's lock."""

import logging
import os
from pathlib import Path

from claimbase.home import Home
from claimbase.home.settings import load_settings, update_sources
from claimbase.plumbing.disk import sha256_of
from claimbase.plumbing.names import spelled
from claimbase.warehouse.releases import current_release

logger = logging.getLogger(__name__)


def follow_home(home: Home) -> None:
    """After a move or a copy, a saved source that has come along is read in its new place."""
    if (places := home.last_places()) == {"": str(home.root)}:
        return
    moves, undecided = {}, {}
    for label in (source for source in load_settings(home).sources if Path(source).is_absolute()):
        source, former = home.locate(label), places.get(label, places.get(""))
        place = _come_along(home, Path(former), source) if former else _found_by_content(home, source)
        if place and place != source:
            moves[home.label(source)] = home.label(place)
            logger.warning("The home has moved, so the source %s is now %s", spelled(source), spelled(place))
        elif former != str(home.root) and not source.exists():  # its disk may come back in either place
            undecided[label] = former
    update_sources(home, list(moves.values()), list(moves))
    home.note_places(undecided)


def _come_along(home: Home, former: Path, source: Path) -> Path | None:
    is_near = os.path.commonpath([former, source]) != source.anchor
    place = Path(os.path.normpath(home.root / os.path.relpath(source, former)))
    return place if is_near and place.exists() else None


def _found_by_content(home: Home, source: Path) -> Path | None:
    """A home of format 1 has not noted where it was. It is taken to lie directly in the folder that moved."""
    release = current_release(home)
    files = {home.locate(file): sha256 for file, sha256 in release.manifest.input_hashes.items()} if release else {}
    for former in (folder / home.root.name for folder in source.parents):
        is_left_behind = not source.exists() or (release and (former / home.releases.name / release.id).exists())
        if is_left_behind and (place := _come_along(home, former, source)):
            inside = [file for file in files if file.is_relative_to(source)]
            if any(sha256_of(place / file.relative_to(source)) == files[file] for file in inside):
                return place
    return None
