"""Writing and hashing files so that a crash leaves either the old file or the new one."""

import hashlib
import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from claimbase.plumbing.errors import ClaimbaseError

# Hidden files, editors' lock and backup files, and partial downloads.
_IGNORED = [".*", "~$*", "*~", "#*#", "*.swp", "*.tmp", "*.part", "*.partial", "*.crdownload", "*.download"]
_IGNORED += ["*.opdownload", "*.filepart", "*.aria2", "thumbs.db", "desktop.ini", "__macosx"]
_LARGE_BYTES = 2**20


@dataclass(slots=True)
class _Note:
    sha256: str | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
    """A second thread that asks for the hash waits for the first."""


_NOTES: dict[tuple[int, ...], _Note] = {}


def is_ignored(name: str) -> bool:
    return any(fnmatch(name.lower(), pattern) for pattern in _IGNORED)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, "utf-8")
        sync(draft)


def edit_text(path: Path, text: str) -> None:
    """For a file of the user's. It keeps its permissions and any link to it, and a write-protected one is refused."""
    path = path.resolve()
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise ClaimbaseError(f"{path} is write-protected, so it is left as it is. Make it writable, and try again.")
    with replacing(path) as draft:
        draft.write_text(text, "utf-8")
        if path.exists():
            shutil.copymode(path, draft)
        sync(draft)


def write_unless_present(path: Path, text: str) -> None:
    if not path.exists():
        write_text(path, text)


def remove_all_but(folder: Path, kept: Iterable[Path]) -> None:
    for path in set(folder.iterdir()).difference(kept):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def sync(path: Path) -> None:
    """Waits until a file, or a folder's list of files, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sha256_of(path: Path) -> str | None:
    """None if the file cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def sha256_once(path: Path) -> str | None:
    """For files that only we write. This process hashes a large one again only if the system has seen it change."""
    try:
        with path.open("rb") as file:
            state = os.fstat(file.fileno())
            marks = state.st_dev, state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns
            note = _NOTES.setdefault(marks, _Note()) if state.st_size >= _LARGE_BYTES else _Note()
            with note.lock:
                note.sha256 = note.sha256 or hashlib.file_digest(file, "sha256").hexdigest()
            return note.sha256
    except OSError:
        return None


def hash_ahead(paths: Iterable[Path]) -> None:
    """Has another core find what `sha256_once` will be asked."""
    with suppress(OSError):  # whoever needs the file will report it
        if large := [path for path in paths if path.is_file() and path.stat().st_size >= _LARGE_BYTES]:
            threading.Thread(target=list, args=(map(sha256_once, large),), daemon=True).start()
