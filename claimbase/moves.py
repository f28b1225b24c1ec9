"""The paths of released modules that have moved. They still import."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVES = {
    "batches": "cache.batches",
    "claims": "extraction.numbers",
    "claims.claim": "schema.claim",
    "claims.constraints": "schema.constraints",
    "claims.explanation": "extraction.explanation",
    "claims.extraction": "extraction.extractor",
    "claims.numbers": "extraction.numbers.numerals",
    "corrections.correction": "schema.correction",
    "decisions": "schema.decisions",
    "discovery": "sources.discovery",
    "disk": "plumbing.disk",
    "errors": "plumbing.errors",
    "ids": "schema.ids",
    "imports": "plumbing.imports",
    "lock": "home.lock",
    "lookahead": "plumbing.lookahead",
    "names": "extraction.names",
    "progress": "plumbing.progress",
    "provenance": "cache.provenance",
    "reading": "extraction.model",
    "reading.fields": "extraction.model.outputs",
    "reading.model": "extraction.model.runtime",
    "repair": "warehouse.repair",
    "settings": "home.settings",
    "shards": "workers",
    "shards.cache": "cache.shards",
    "shards.functions": "stages.shard_functions",
    "shards.workers": "workers.local",
    "shelf": "plumbing.shelf",
    "spreadsheets": "plumbing.spreadsheets",
    "stages.correcting": "stages.apply_corrections",
    "stages.corrections": "stages.read_corrections",
    "staging": "stages.store warehouse.validation",
    "tables": "schema.tables",
}
"""From an old path within claimbase to the new one, or to the parts of a module that was split.

A package takes along those of its modules that are not listed.
"""
_IDENTITY = ("__name__", "__package__", "__spec__", "__loader__")


def _new_paths(name: str) -> list[str]:
    package, _, path = name.partition(".")
    moved = [old for old in MOVES if package == "claimbase" and f"{path}.".startswith(f"{old}.")]
    old = max(moved, key=len, default="")
    return [f"{package}.{new}{path.removeprefix(old)}" for new in MOVES.get(old, "").split()]


class _Importer:
    """An old path gives the very module of the new one, so classes and their instances are the same under both.

    A package gives a copy under its old name, which is where `from package import module` looks for the module.
    """

    def find_spec(self, name: str, *_where: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if _new_paths(name) else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        parts = list(map(importlib.import_module, _new_paths(module.__name__)))
        if len(parts) == 1 and not hasattr(parts[0], "__path__"):
            sys.modules[module.__name__] = parts[0]
        else:
            vars(module).update(item for part in parts for item in vars(part).items() if item[0] not in _IDENTITY)


def keep_old_paths() -> None:
    sys.meta_path.insert(0, _Importer())
