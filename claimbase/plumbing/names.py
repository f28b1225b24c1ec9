"""Paths as text. Tables, settings and Dagster take only Unicode, and a file's name may be any bytes."""

import os
import re
from pathlib import Path

_SPELLED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")


def spelled(path: str | Path) -> str:
    r"""A byte that is not UTF-8 is written out, as in caf\xe9.csv."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def path_of(name: str, start: Path = Path()) -> Path:
    """The way back. As in a shell, `~` is expanded where it names a user."""
    path = start / os.path.expanduser(name)  # noqa: PTH111
    if "\\x" not in name or os.path.lexists(path):
        return path
    return Path(os.fsdecode(_SPELLED_BYTE.sub(lambda byte: bytes.fromhex(byte[1].decode()), os.fsencode(path))))
