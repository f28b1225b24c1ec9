"""Which words are units. They are read from Pint's definitions as text, since loading Pint takes half a second."""

import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from claimbase.extraction.numbers.lexicon import pattern, respellings

OWN_DEFINITIONS = Path(__file__).with_name("units.txt")
_NO_UNIT = pattern(r"{no_unit}", re.NOFLAG)
_SPELLINGS = respellings("unit_spellings")
_SYMBOL_PREFIXES = "fpnμumcdhkMGTPE"
_LONGEST_SYMBOL = 3


@lru_cache(maxsize=1 << 14)
def pint_name(word: str) -> str | None:
    """What Pint calls the unit that `word` spells: "mu m" is μm, and "Hours" hour. None if it has no such unit."""
    for spelling, name in _SPELLINGS:
        word = spelling.sub(name, word)
    if _NO_UNIT.fullmatch(word):
        return None
    units, prefixes = _definitions()
    for symbol in (word, word[1:] if word[0] in _SYMBOL_PREFIXES else "", word[2:] if word[:2] in prefixes else ""):
        if symbol in units and (symbol == word or not _NO_UNIT.fullmatch(symbol) or symbol in ("B", "b", "bit")):
            return word
    for name in (word.lower(), word.lower().removesuffix("s")):
        stems = [name, *(name.removeprefix(prefix) for prefix in prefixes if len(prefix) > _LONGEST_SYMBOL)]
        if not _NO_UNIT.fullmatch(name) and any(stem in units and _is_name(stem) for stem in stems):
            return name
    return None


def _is_name(word: str) -> bool:
    return len(word) > _LONGEST_SYMBOL or word in ("day", "ohm", "bar", "erg", "cup")


@cache
def _definitions() -> tuple[frozenset[str], frozenset[str]]:
    """The names of units, and of prefixes. A definition is `name = value = symbol = alias`, and a prefix ends in -."""
    spec = find_spec("pint")
    if not spec or not spec.origin:
        raise ModuleNotFoundError("claimbase needs the package pint")
    names = set()
    for file in (Path(spec.origin).with_name("default_en.txt"), OWN_DEFINITIONS):
        for line in file.read_text("utf-8").splitlines():
            name, *parts = (part.strip() for part in line.partition("#")[0].split("="))
            if parts and not name.startswith("["):
                names |= set(parts) if name.startswith("@alias") else {name, *parts[1:]}
    prefixes = {name[:-1] for name in names if name.endswith("-") and (len(name) > 4 or name.endswith("i-"))}
    return frozenset(name for name in names if not name.endswith("-")), frozenset(prefixes)
