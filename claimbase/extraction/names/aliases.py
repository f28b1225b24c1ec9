"""Alias files: which spellings are one name. A home's aliases.toml has the last word over the packaged files."""

import json
import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from claimbase.plumbing.errors import ClaimbaseError

NO_KEY = "none"
"""The spellings listed under this key get no key."""

_SECTIONS = ("metrics", "baselines", "benchmarks")
_PACKAGED = [Path(__file__).with_name(f"{section}.toml") for section in _SECTIONS]
_TOKEN = re.compile(r"(?:[^\W_]|[+@#]|(?<=\d)\.(?=\d))+")
_YEAR = re.compile(r"(?<=[a-z])20(?=\d\d$)")

Names = dict[str, str]
"""From a folded spelling to its key."""


@dataclass(frozen=True, slots=True)
class Aliases:
    metrics: Names
    baselines: Names
    benchmarks: Names


def slug(name: str) -> str:
    """The key of a name that no file lists: its words in lower case, joined by hyphens."""
    letters = unicodedata.normalize("NFKD", name).lower()
    if not letters.isascii():
        letters = "".join(c for c in letters if not unicodedata.combining(c))
    return "-".join(_TOKEN.findall(re.sub(r"['’]s\b", "s", letters)))


@lru_cache(maxsize=1 << 14)
def fold(name: str) -> str:
    """What spellings are compared by: "AIME 2024" and "aime'24" fold alike."""
    return _YEAR.sub("", slug(name).replace("-", ""))


def load_aliases(own_file: Path | None = None) -> Aliases:
    sections: dict[str, Names] = {section: {} for section in _SECTIONS}
    for path in [*_PACKAGED, *filter(None, [own_file])]:
        for section, names in _read(path).items():
            # Listing a key as a spelling of another moves all of its spellings.
            sections[section] = {old: names.get(fold(key), key) for old, key in sections[section].items()} | names
    return Aliases(**sections)


def _read(path: Path) -> dict[str, Names]:
    try:
        content = path.read_bytes()
        document = tomllib.loads(content.decode(json.detect_encoding(content)))
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise ClaimbaseError(f"Cannot read {path}: {error}") from error
    for section, entries in document.items():
        if section not in _SECTIONS or not isinstance(entries, dict):
            raise ClaimbaseError(f"{path}: {section}: put entries under [metrics], [baselines] or [benchmarks]")
    return {section: _names(f"{path}: [{section}]", entries) for section, entries in document.items()}


def _names(place: str, entries: dict[str, object]) -> Names:
    names: Names = {}
    for key, value in entries.items():
        spellings = [value] if isinstance(value, str) else value
        if not (isinstance(spellings, list) and all(isinstance(spelling, str) for spelling in spellings)):
            raise ClaimbaseError(f'{place} {key}: write key = ["spelling", ...], and quote a key that has a dot')
        for spelling in spellings if key == NO_KEY else [key, *spellings]:
            if not (folded := fold(spelling)):
                raise ClaimbaseError(f"{place} {key}: {spelling!r} has no letter or digit")
            if names.setdefault(folded, key.strip().lower()) != key.strip().lower():
                raise ClaimbaseError(f"{place} {key}: {spelling!r} is also listed under {names[folded]}")
    return names


def packaged_metric_words() -> set[str]:
    """The words of the spellings in metrics.toml."""
    entries = tomllib.loads(_PACKAGED[0].read_text("utf-8"))["metrics"]
    return set(re.findall(r"[a-z\d]+", str(entries).lower()))
