"""What the definitions say outright about a claim's family and direction, once its metric is known."""

import re

from claimbase.reading.cues import movement_of, topic_of
from claimbase.reading.fields import Family

# In the order in which the definitions try them. "Performance" and the like are left to the model.
_FAMILY_OF_TOPIC: dict[str, Family] = {
    "memory": "memory",
    "rate": "speed",
    "time": "speed",
    "data": "data",
    "size": "size",
    "cost": "cost",
    "error": "error",
}
_LOWER_IS_BETTER = frozenset(["time", "memory", "cost", "error"])
_WORD = re.compile(r"[^\W_]+|[+↑↓]")
_EFFICIENCY = re.compile(r"efficien|effective|utili[sz]|hit|saving|bandwidth", re.IGNORECASE)


def named_family(metric: str) -> Family | None:
    topics = _topics(metric)
    return next((family for topic, family in _FAMILY_OF_TOPIC.items() if topic in topics), None)


def speaks_of_memory(sentence: str) -> bool:
    return "memory" in _topics(sentence)


def improves_downwards(metric: str, nearby: str) -> bool:
    """As in "improves latency by 8%": less is better, and the words around the number only say "better"."""
    topics, movements = _topics(metric), set(map(movement_of, _WORD.findall(nearby)))
    is_burden = bool(topics) and topics <= _LOWER_IS_BETTER and not _EFFICIENCY.search(metric)
    return is_burden and "better" in movements and "up" not in movements


def _topics(text: str) -> set[str]:
    return set(filter(None, map(topic_of, _WORD.findall(text))))
