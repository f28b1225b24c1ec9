"""What computed a result. Stored work is used again only by the same code."""

import platform
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from claimbase import __version__
from claimbase.cache.reach import reached
from claimbase.plumbing.disk import sha256_of
from claimbase.schema import ids

_SOURCE_SUFFIXES = (".py", ".toml", ".json", ".txt", ".onnx", ".npz", ".parquet")
_WORKER_LIBRARIES = ["bibtexparser", "charset-normalizer", "ftfy", "jmespath", "onnxruntime", "openpyxl", "pint"]
_WORKER_LIBRARIES += ["polars", "pyarrow", "python-dateutil", "xlrd"]
_COORDINATOR_LIBRARIES = ["duckdb", "great-expectations", "numpy", "scipy"]


@cache
def installation() -> dict[str, str]:
    """What the machines of a cluster must have in common. The code includes the rules, the lexicons and the model."""
    return {
        "claimbase": __version__,
        "claimbase's code": source_digest(),
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        **_versions(_WORKER_LIBRARIES),
    }


@cache
def code_digest(*names: str) -> str:
    """Changes only with what these functions, given as dotted names, can run. Without any, it stands for all code."""
    content = sorted(reached(names).items()) if names else installation()
    return ids.digest(repr((sys.version_info[:2], content)))


@cache
def source_digest() -> str:
    return folder_digest(Path(__file__).parent.parent)


def code_versions() -> dict[str, str]:
    """Of all that shapes, checks or stores the rows."""
    libraries = [*_WORKER_LIBRARIES, *_COORDINATOR_LIBRARIES]
    return {"claimbase": __version__, "Python": platform.python_version(), **_versions(sorted(libraries))}


def folder_digest(folder: Path) -> str:
    files = sorted(file for file in folder.rglob("[!.]*") if file.suffix in _SOURCE_SUFFIXES)
    return ids.digest(repr([(file.relative_to(folder).as_posix(), sha256_of(file)) for file in files]))


def _versions(libraries: Iterable[str]) -> dict[str, str]:
    return {library: version(library) for library in libraries}
