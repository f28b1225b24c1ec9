"""What the definitions say outright about a claim's family and direction, once its metric is known."""

import re
from functools import lru_cache

from claimbase.extraction.model.cues import movement_of, topic_of
from claimbase.schema.values import Direction, Family, Statistic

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
_UNSIGNED = re.compile(
    r"±|\b(?:within|gaps?|differ|var[yi]|margin|chang|shift|deviat|match|apart|fluctuat)", re.IGNORECASE
)
_CLOSES = re.compile(r"\b(?:clos|narrow|bridg|recover)\w+ (?:\w+ ){0,3}$")
_OF_THE_GAP = re.compile(r" of (?:\w+ ){1,3}gap")
_WEAK, _STRONG = 5, 25
_STATISTICS: dict[Statistic, str] = {
    "odds_ratio": "(?i:odds.ratios?)|[aAcCm]?ORs?",
    "hazard_ratio": "(?i:hazard.ratios?)|[aAsS]?HRs?",
    "risk_ratio": "(?i:(?:risk|rate|incidence|prevalence).ratios?|relative.risks?)|a?I?RRs?|a?PRs?",
    "standardized_difference": "(?i:standard(?:i[sz]ed)? mean differences?|Cohen.?s? d|Hedges.?s? g)|SMDs?",
    "mean_difference": "(?i:mean differences?)|W?MDs?",
    "correlation": "(?i:correlations?(?: coefficients?)?)|r|rho|ρ|r_?s",
    "coefficient": "(?i:beta)|β",
}
_NAMED = re.compile("|".join(rf"(?<![\w-])(?P<{name}>{words})(?![\w^²@-])" for name, words in _STATISTICS.items()))
_NAMED_BEFORE = re.compile(rf"(?:{_NAMED.pattern})(?: ?[(\[]\w+[)\]])?(?: of| was)?[ ,:=(\[]{{0,4}}[-–]? ?$")


def family_hints(metric: str, sentence: str) -> dict[Family, float]:
    """Factors on the model's odds."""
    topics = _topics(metric)
    if named := next((family for topic, family in _FAMILY_OF_TOPIC.items() if topic in topics), None):
        return {named: _WEAK}
    return {} if "memory" in _topics(sentence) else {"memory": 1 / _WEAK}


def direction_hints(metric: str, family: Family, before: str, after: str) -> dict[Direction | None, float]:
    """Factors on the model's odds. `before` and `after` are the words around the number."""
    if _CLOSES.search(before) and _OF_THE_GAP.match(after):
        return {"down": _STRONG}
    hints: dict[Direction | None, float] = {} if _UNSIGNED.search(f"{before} {after}") else {None: 1 / _STRONG}
    topics = _topics(metric)
    is_burden = family == "error" or (topics and topics <= _LOWER_IS_BETTER and not _EFFICIENCY.search(metric))
    movements = set(map(movement_of, _WORD.findall(f"{before} {after}"))) if is_burden else set()
    if "better" in movements and "up" not in movements:  # "improves latency by 8%"
        hints["down"] = _STRONG
    return hints


@lru_cache(maxsize=1 << 10)
def _topics(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(topic_of, _WORD.findall(text))))


def statistic_hints(metric: str, before: str) -> dict[Statistic | None, float]:
    """Factors on the model's odds, for a number without a unit. The name right before it counts most."""
    for text, names, factor in [(before, _NAMED_BEFORE, _STRONG**2), (metric, _NAMED, _STRONG)]:
        if found := names.search(text):
            return {next(name for name in _STATISTICS if found[name]): factor}
    return {}
