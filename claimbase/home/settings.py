"""claimbase.toml."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import get_args
from zoneinfo import ZoneInfo

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from tomlkit.exceptions import TOMLKitError

from claimbase.home import Home, default_settings
from claimbase.plumbing.disk import edit_text
from claimbase.plumbing.errors import ClaimbaseError, listed
from claimbase.schema.values import FieldName


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    sources: list[str]
    schedule: str
    timezone: str
    settle_seconds: float = Field(ge=0)
    model: str
    prefer: list[str]
    workers: int = Field(ge=0)
    scheduler: str
    keep_releases: int = Field(ge=0)
    columns: dict[FieldName, list[str]] = {}
    encoding: str = ""

    @field_validator("columns", mode="before")
    @classmethod
    def _as_lists(cls, columns: object) -> object:
        if not isinstance(columns, dict):
            return columns
        if unknown := [field for field in columns if field not in get_args(FieldName)]:
            raise ValueError(
                f'{unknown[0]!r} is no field; write field = "Your column", with one of {", ".join(get_args(FieldName))}'
            )
        return {field: [names] if isinstance(names, str) else names for field, names in columns.items()}

    @field_validator("encoding")
    @classmethod
    def _is_text_encoding(cls, name: str) -> str:
        return checked_encoding(name)

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError) as error:
            raise ValueError(f"{name!r} is no time zone; use a name such as Europe/Paris") from error
        return name


def checked_encoding(name: str) -> str:
    try:
        "".encode(name or "utf-8", "replace")
    except (LookupError, ValueError) as error:
        raise ValueError(f"{name!r} is no encoding; use a name such as cp1251 or shift_jis") from error
    return name


def default_values() -> Settings:
    return Settings.model_validate(tomllib.loads(default_settings()))


def load_settings(home: Home) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(default_settings()) | _document(home).unwrap())
    except ValidationError as error:
        problems = (
            f"{home.settings_file}: {fault['loc'][0]}: "
            + (
                f"no such setting (there are {', '.join(Settings.model_fields)})"
                if fault["type"] == "extra_forbidden"
                else fault["msg"].removeprefix("Value error, ")
            )
            for fault in error.errors()
        )
        raise ClaimbaseError(listed(problems)) from error


def extractor_paths(home: Home) -> dict[str, Path]:
    """The home's own `model` and `aliases`, those that it has, as `Extractor.load` takes them."""
    model = load_settings(home).model
    paths = {"model": home.locate(model)} if model else {}
    return paths | ({"aliases": home.aliases_file} if home.aliases_file.exists() else {})


def update_sources(home: Home, add: Sequence[str], drop: Sequence[str]) -> None:
    """Rewrites the list of sources, and keeps the user's comments and spellings."""
    saved = load_settings(home).sources
    by_label = {home.label(home.locate(source)): source for source in saved}
    sources = [source for label, source in by_label.items() if label not in drop]
    sources += [label for label in dict.fromkeys(add) if label not in by_label]
    if sources != saved:
        document = _document(home)
        document["sources"] = tomlkit.item(sources).multiline(bool(sources))
        edit_text(home.settings_file, tomlkit.dumps(document))


def _document(home: Home) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(home.settings_file.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return tomlkit.document()
    except (TOMLKitError, UnicodeError, OSError) as error:
        raise ClaimbaseError(f"Cannot read {home.settings_file}: {error}") from error
