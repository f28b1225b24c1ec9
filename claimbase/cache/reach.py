"""The code that a function can run, found by following its names through the source. Nothing is imported for it.

Comments, docstrings and layout play no part. Data counts for the code that looks for it beside its own file.
"""

import ast
import importlib.util
import json
import sys
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path

from claimbase.plumbing.disk import replacing, sha256_of
from claimbase.schema import ids

_ROOT = Path(__file__).parent.parent.parent
_OWN = ("claimbase", "expectations")
_NOT_FOLLOWED = (
    "claimbase.__version__.",
    "claimbase.cache.provenance.",
    "claimbase.home.",
    "claimbase.stages.graph.",
    "claimbase.stages.shard_functions.warm_up.",
    "claimbase.stages.store.",
    "claimbase.workers.cluster.",
)
"""These shape no row. The settings that do are part of each key by their values."""
_DATA_SUFFIXES = (".toml", ".json", ".txt", ".onnx", ".npz", ".parquet", ".js", ".css", ".jinja")
_DISTRIBUTIONS = {"dateutil": "python-dateutil"}
_IMPORT = (ast.Import, ast.ImportFrom)
_ALWAYS = ""
"""Stands for the statements that define no name. They count whenever anything of their module does."""


@dataclass(slots=True)
class _Definition:
    statements: list[ast.stmt] = field(default_factory=list)
    imported_from: list[str] = field(default_factory=list)


def reached(names: Iterable[str]) -> dict[str, object]:
    """For each definition, data file and library that these dotted names lead to, what stands for its content."""
    found: dict[str, object] = {}
    file, sources, known = _known()
    waiting, count = list(names), len(known)
    while waiting:
        if (name := waiting.pop()) not in found and not f"{name}.".startswith(_NOT_FOLLOWED):
            if (package := name.partition(".")[0]) not in _OWN:
                found[name] = _version(package)
                continue
            found[name], used = known[name] = known.get(name) or _content(name)
            waiting += used
    if len(known) > count and not sys.dont_write_bytecode and _sources() == sources:
        with suppress(OSError), replacing(file) as draft:
            draft.write_text(json.dumps({sources: known}), "utf-8")
    return found


@cache
def _known() -> tuple[Path, str, dict[str, tuple[object, list[str]]]]:
    """Following the names takes a second, so the findings are kept with Python's bytecode while no file changes."""
    file = Path(importlib.util.cache_from_source(_ROOT / "claimbase/cache/reach.py")).with_suffix(".names")
    sources = _sources()
    try:
        return file, sources, json.loads(file.read_bytes())[sources]
    except (OSError, ValueError, KeyError):
        return file, sources, {}


def _sources() -> str:
    paths = sorted(path for package in _OWN for path in (_ROOT / package).rglob("*"))
    return ids.digest(repr([(str(path), sha256_of(path)) for path in paths if path.suffix in (".py", *_DATA_SUFFIXES)]))


@cache
def _version(package: str) -> str | None:
    return None if package in sys.stdlib_module_names else version(_DISTRIBUTIONS.get(package, package))


def _content(name: str) -> tuple[object, list[str]]:
    """With the names that it uses."""
    if _file(name):
        return None, [f"{name}.{own}" for own in _definitions(name)]
    module, _, own = name.rpartition(".")
    definitions, nodes = _definitions(module), list[ast.AST]()
    content = [_shape(definitions[own].statements, nodes), definitions[own].imported_from]
    imported = [source for node in nodes for _, source in _imports(node)]
    words = {node.id for node in nodes if isinstance(node, ast.Name)}
    if words & {"__file__", "__package__"} and (file := _file(module)):
        content.append(list(_data(file.parent)))
    used = [f"{module}.{word}" for word in {*words, _ALWAYS} if word in definitions]
    return ids.digest(repr(content)), [*used, *definitions[own].imported_from, *imported]


@cache
def _file(module: str) -> Path | None:
    """Letter case must count on any file system: `Claim` is a class, and `claim` a module."""
    path = _ROOT.joinpath(*module.split("."))
    files = [path.with_name(f"{path.name}.py"), path / "__init__.py"] if module.islower() and module[-1] != "." else []
    return next(filter(Path.is_file, files), None)


@cache
def _definitions(module: str) -> dict[str, _Definition]:
    if not (file := _file(module)):
        raise ModuleNotFoundError(module)
    found: dict[str, _Definition] = {}
    for statement in ast.parse(file.read_bytes()).body:
        for name, source in _imports(statement):
            found.setdefault(name, _Definition()).imported_from.append(source)
        if not isinstance(statement, _IMPORT):
            for name in _bound_names(statement):
                found.setdefault(name, _Definition()).statements.append(statement)
    return found


def _bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    nodes = list(ast.walk(statement))
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    is_plain = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign) and not any(
        isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store) for node in nodes
    )
    return stored if is_plain else {_ALWAYS, *stored}


def _imports(node: ast.AST) -> list[tuple[str, str]]:
    """Each name that an import binds, with its source."""
    if not isinstance(node, _IMPORT):
        return []
    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    return [(alias.asname or alias.name.partition(".")[0], prefix + alias.name) for alias in node.names]


def _shape(node: object, nodes: list[ast.AST]) -> object:
    """The tree without its docstrings. Its names and imports are added to `nodes`."""
    if isinstance(node, ast.Name):
        nodes.append(node)
        return (node.id,)
    if isinstance(node, list):
        return [_shape(n, nodes) for n in node if not (isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant))]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, _IMPORT):
        nodes.append(node)
    return type(node).__name__, *[_shape(getattr(node, name), nodes) for name in node._fields]


def _data(folder: Path) -> Iterator[tuple[str, object]]:
    for path in sorted(folder.glob("[!._]*")):
        if path.is_dir() and not (path / "__init__.py").exists():
            yield from _data(path)
        elif path.suffix in _DATA_SUFFIXES:
            yield path.name, tomllib.loads(path.read_text("utf-8")) if path.suffix == ".toml" else sha256_of(path)
