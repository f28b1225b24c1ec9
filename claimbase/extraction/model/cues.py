"""Looks words up in cues.toml. As features, the lists are numbered from 1, and 0 is no match."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from claimbase.extraction.numbers.lexicon import alternatives

_CUES: dict[str, dict[str, str]] = tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))
_LIST_NAMES = {section: (None, *lists) for section, lists in _CUES.items()}
CUE_COUNTS = {section: len(names) for section, names in _LIST_NAMES.items()}


def _lists(section: str) -> str:
    return "|".join(f"({alternatives(word_list)})" for word_list in _CUES[section].values())


_TOPIC, _MOVEMENT = (re.compile(_lists(section), re.IGNORECASE) for section in ("topic", "movement"))
_NAME = re.compile(_lists("name"))
_BOUND = re.compile(
    rf"(?<![a-z])(?:{_lists('bound')})(?: (?:an?|about|nearly|roughly|approximately|over))?[ +~≈(-]*$", re.IGNORECASE
)


@lru_cache(maxsize=1 << 16)
def word_cues(word: str) -> tuple[int, int, int]:
    """Its topic, its movement, and the kind of name that it looks like."""
    return _number(_TOPIC.fullmatch(word)), _number(_MOVEMENT.fullmatch(word)), _number(_NAME.fullmatch(word))


def topic_of(word: str) -> str | None:
    return _LIST_NAMES["topic"][word_cues(word)[0]]


def movement_of(word: str) -> str | None:
    return _LIST_NAMES["movement"][word_cues(word)[1]]


def bound_cue(sentence: str, number_start: int) -> int:
    return _number(_BOUND.search(sentence, max(0, number_start - 40), number_start))


def _number(match: re.Match[str] | None) -> int:
    return (match and match.lastindex) or 0
