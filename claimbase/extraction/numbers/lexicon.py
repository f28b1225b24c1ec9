"""Word lists from lexicon.toml, for use in regular expressions."""

import re
import tomllib
from importlib.resources import files
from typing import Any

_LISTS: dict[str, Any] = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))
_ENTRY = re.compile(r"(?:\\.|\S)+")


def expand(source: str) -> str:
    """Replaces each `{name}` by the alternatives of that list."""
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{alternatives(_LISTS[name[1]])})", source)


def pattern(source: str, flags: re.RegexFlag = re.IGNORECASE) -> re.Pattern[str]:
    return re.compile(expand(source), flags)


def alternatives(word_list: str) -> str:
    """A list's entries joined by `|`, in no group. A `~` within an entry is an optional space or hyphen."""
    entries = (entry.replace("~", "[ -]?") if len(entry) > 1 else entry for entry in _ENTRY.findall(word_list))
    return "|".join(map(expand, entries))


def respellings(table: str) -> list[tuple[re.Pattern[str], str]]:
    """The entries of a table, from a pattern to what it is rewritten as."""
    return [(re.compile(alternatives(spellings)), name) for name, spellings in _LISTS[table].items()]
