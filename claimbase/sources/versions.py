"""Whether the user's own files have changed. Asking is cheap, since it reads none of the large ones."""

from pathlib import Path
from typing import Any

from claimbase.home import Home
from claimbase.home.settings import extractor_paths, load_settings
from claimbase.plumbing.disk import sha256_of
from claimbase.schema import ids
from claimbase.sources.discovery import find_files, signature_of
from claimbase.warehouse.manifest import RunSettings

INPUTS = {
    "sources": "The files in the inbox and in the saved sources.",
    "corrections_csv": "The home's corrections.csv.",
    "settings": "Those settings of claimbase.toml that shape rows, such as `[columns]`, `encoding` and `prefer`.",
    "aliases": "The home's aliases.toml.",
    "model": "The folder that the setting `model` names. Without one, the packaged model is part of the code.",
}


def row_settings(home: Home) -> dict[str, Any]:
    """The settings that shape rows. `RunSettings` says which those are."""
    return load_settings(home).model_dump(include=set(RunSettings.model_fields))


def input_versions(home: Home, files: list[Path]) -> dict[str, str]:
    """For each of `INPUTS`. `files` are the sources."""
    states = {
        "sources": signature_of(files),
        "corrections_csv": sha256_of(home.corrections_file),
        "settings": row_settings(home) | {"model": None},
        "aliases": sha256_of(home.aliases_file),
        "model": (model := extractor_paths(home).get("model")) and signature_of(find_files([model])),
    }
    return {name: ids.digest(repr(state)) for name, state in states.items()}
