"""What the definitions say outright about a claim's family and direction, once its metric is known."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from claimbase.extraction.model.cues import movement_of, topic_of
from claimbase.extraction.numbers.lexicon import alternatives, pattern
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
_OUTCOMES = tomllib.loads(files(__package__).joinpath("outcomes.toml").read_text("utf-8"))
_OUTCOME_LISTS = [(one["family"], pattern(rf"\b(?:{alternatives(one['words'])})\b")) for one in _OUTCOMES["lists"]]
_AMBIGUOUS = pattern(rf"\b(?:{alternatives(_OUTCOMES['ambiguous'])})\b")
_LOWER_IS_BETTER = frozenset(["time", "memory", "cost", "error"])
_WORD = re.compile(r"[^\W_]+|[+↑↓]")
_EFFICIENCY = re.compile(r"efficien|effective|utili[sz]|hit|saving|bandwidth", re.IGNORECASE)
_UNSIGNED = re.compile(
    r"±|\b(?:within|gaps?|differ|var[yi]|margin|chang|shift|deviat|match|apart|fluctuat)", re.IGNORECASE
)
_CLOSES = re.compile(r"\b(?:clos|narrow|bridg|recover)\w+ (?:\w+ ){0,3}$")
_OF_THE_GAP = re.compile(r" of (?:\w+ ){1,3}gap")
_WEAK, _FAIR, _STRONG = 5, 15, 25
_STATISTICS: dict[Statistic, str] = {
    "odds_ratio": "(?i:odds.ratios?)|[aAcCmp]?ORs?",
    "hazard_ratio": "(?i:(?:sub)?hazards?.ratios?)|(?:[aAsS]|sub-)?HRs?",
    "risk_ratio": (
        "(?i:(?:risk|rate|incidence|prevalence|mortality).ratios?|relative.risks?)|[aAmp]?[IR]?RRs?|a?PRs?|S[MI]Rs?"
    ),
    "standardized_difference": (
        "(?i:standard(?:i[sz]ed)? mean differences?|Cohen.?s? d|Hedge.?s.?s? g|effect sizes?)|SMDs?|ES|[dg](?= ?=)"
    ),
    "risk_difference": "(?i:(?:risk|rate) differences?|absolute risk (?:reduction|increase)s?)|RDs?|ARR",
    "mean_difference": "(?i:mean differences?)|W?MDs?",
    "correlation": "(?i:correlations?(?: coefficients?)?)|r[_ ]?[sg]|r|rho|ρ",
    "coefficient": "(?i:beta|(?:regression coefficient|coeff?)s?)|β",
}
_NAMED = re.compile("|".join(rf"(?<![\w-])(?P<{name}>{words})(?![\w^²@-])" for name, words in _STATISTICS.items()))
_NAMED_BEFORE = re.compile(rf"(?:{_NAMED.pattern})(?: ?[(\[]\w+[)\]])?(?: of| was)?[ ,:=(\[]{{0,4}}[-–]? ?$")
_DIFFERENCE_BEFORE = re.compile(r"\bdifferences?\b\D*$")
_INTERVAL_AFTER = re.compile(r"\W{1,4}(?:9\d(?:\.\d)? ?% ?(?:CI|conf)|\d[.·]\d+(?: ?[-–] ?| to )-?\d)")
_NEAR = 60
_UNITLESS: tuple[Statistic, ...] = (
    "odds_ratio",
    "hazard_ratio",
    "risk_ratio",
    "standardized_difference",
    "correlation",
)


def family_hints(metric: str, sentence: str) -> dict[Family, float]:
    """Factors on the model's odds."""
    if named := _named_family(metric):
        return {named: _FAIR}
    return {} if "memory" in _topics(sentence) else {"memory": 1 / _WEAK}


@lru_cache(maxsize=1 << 10)
def _named_family(metric: str) -> Family | None:
    topics = _topics(_AMBIGUOUS.sub("", metric))
    of_computing = (family for topic, family in _FAMILY_OF_TOPIC.items() if topic in topics)
    outcome = next((family for family, words in _OUTCOME_LISTS if words.search(metric)), None)
    # A word such as "mass" or "capacity" gives way to "error" or "memory" beside it, but "survival" not to "time".
    return outcome if outcome and topics <= {"time", "quality", "share"} else next(of_computing, outcome)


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


def is_name_of_statistic(phrase: str) -> bool:
    return bool(_NAMED.fullmatch(phrase)) or phrase in ("d", "g")


def statistic_hints(metric: str, before: str, after: str, *, has_unit: bool) -> dict[Statistic | None, float]:
    """Factors on the model's odds. The name right before the number counts most."""
    hints: dict[Statistic | None, float] = dict.fromkeys(_UNITLESS, 1e-3) if has_unit else {}
    near = before[-_NEAR:]
    for text, names, factor in [(near, _NAMED_BEFORE, _STRONG**4), (metric, _NAMED, _STRONG)]:
        found = names.search(text)
        if found and (name := _statistic_in(found)) not in hints:
            return hints | {name: factor}
    has_interval = _INTERVAL_AFTER.match(after)
    if has_interval and _DIFFERENCE_BEFORE.search(near):
        return hints | {None: 1 / _STRONG}
    # In "(HR 0.64; ...) and (0.71; 0.55-0.92)", the second is of the first's kind.
    earlier = list(_NAMED.finditer(before))
    if earlier and (last := _statistic_in(earlier[-1])) not in hints:
        return hints | {last: _STRONG**2, None: 1 if has_interval else _STRONG**2}
    return hints


def _statistic_in(found: re.Match[str]) -> Statistic:
    return next(name for name in _STATISTICS if found[name])
