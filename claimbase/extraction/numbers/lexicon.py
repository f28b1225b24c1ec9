"""Word lists from lexicon.toml, for use in regular expressions."""

import re
import tomllib
from importlib.resources import files

_LISTS: dict[str, str] = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))


def expand(source: str) -> str:
    """Replaces each `{name}` by the alternatives of that list."""
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{alternatives(_LISTS[name[1]])})", source)


def pattern(source: str, flags: re.RegexFlag = re.IGNORECASE) -> re.Pattern[str]:
    return re.compile(expand(source), flags)


def alternatives(word_list: str) -> str:
    """A list's entries joined by `|`, in no group. A `~` within an entry is an optional space or hyphen."""
    entries = (entry.replace("~", "[ -]?") if len(entry) > 1 else entry for entry in word_list.split())
    return "|".join(map(expand, entries))
