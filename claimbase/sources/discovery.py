"""Finding the files under a list of files and folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from claimbase.home import OWN_NAMES, SETTINGS_NAME
from claimbase.plumbing.disk import is_ignored
from claimbase.plumbing.errors import ClaimbaseError, listed
from claimbase.plumbing.names import path_of, spelled
from claimbase.schema import ids


def demand_existing(names: Iterable[str]) -> list[Path]:
    paths = {name: path_of(name) for name in names}
    if missing := [name for name, path in paths.items() if not (name and path.exists())]:
        raise ClaimbaseError(listed(f"No such file or folder: {name or repr(name)}" for name in missing))
    return list(paths.values())


def find_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once, however many paths or links lead to it. A path that is named is never ignored."""
    seen: set[Path] = set()
    return [file for path in sorted(paths) if path.exists() for file in _walk(path, seen)]


def _walk(path: Path, seen: set[Path]) -> Iterator[Path]:
    real = Path(os.path.realpath(path))
    if real in seen:
        return
    seen.add(real)
    if not path.is_dir():
        if path.is_file() or not path.exists():  # a broken link is reported later; a pipe would block
            yield path
        return
    names = names_in(path)
    for name in names:
        belongs_to_a_home = name in OWN_NAMES and SETTINGS_NAME in names
        if not belongs_to_a_home:
            yield from _walk(path / name, seen)


def names_in(folder: Path) -> list[str]:
    """Sorted, and without those that are ignored."""
    try:
        return sorted(child.name for child in folder.iterdir() if not is_ignored(child.name))
    except OSError as error:
        raise ClaimbaseError(f"Cannot read the folder {spelled(folder)}: {error.strerror}.") from error


def signature_of(files: Iterable[Path]) -> str:
    """Changes whenever a file is added, removed or written to. It reads no content, so it is cheap to poll."""
    return ids.digest(repr(sorted(map(_stamp, files))))


def _stamp(file: Path) -> tuple[str, int, int]:
    try:
        status = file.stat()
    except OSError:
        return str(file), -1, -1
    return str(file), status.st_size, status.st_ctime_ns
