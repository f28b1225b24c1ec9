"""How abstracts tend to use a name: for data, as in "on COCO", or for a system, as in "outperforms Adam"."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable

Usage = dict[str, int]
"""From a name's stem to one of `USAGE_COUNT` classes. Class 0 is for names too rare to tell."""

USAGE_COUNT = 16
_FEWEST_ABSTRACTS = 4
_SHARES = (0.05, 0.2, 0.5)
_NAME = r"[a-z]{0,3}[A-Z][\w.+-]*(?: \d[\w.]*)?"
_NAMES = re.compile(
    rf"(?P<before>\b[a-z]+ )(?:the )?(?P<names>{_NAME}(?:(?:,? and |, | ){_NAME})*)(?=(?P<after>(?: [a-z]+)?))"
)
_STEM = re.compile(r"[a-z]{0,3}[A-Z][A-Za-z]*(?:\d[A-Za-z]+)?")
_BEFORE_DATA = frozenset(["on", "across", "datasets", "benchmarks", "dataset", "benchmark"])
_AFTER_DATA = frozenset(["dataset", "datasets", "benchmark", "benchmarks", "test", "validation", "leaderboard"])
_BEFORE_SYSTEM = frozenset(
    ["than", "over", "outperforms", "outperforming", "surpasses", "surpassing", "propose", "to", "called", "that"]
)
_AFTER_SYSTEM = frozenset(["model", "models", "achieves", "outperforms", "backbone", "baseline", "algorithm", "by"])
_SIZED = re.compile(r"\b\d+(?:\.\d+)?[Bb]\b")


def stem(word: str) -> str:
    """CIFAR10 is used as CIFAR is."""
    found = _STEM.match(word)
    return found[0] if found else ""


def learn_usage(plain_abstracts: Iterable[str]) -> Usage:
    abstracts: Counter[str] = Counter()
    as_data: Counter[str] = Counter()
    as_system: Counter[str] = Counter()
    for text in plain_abstracts:
        seen, data, systems = set(), set(), set()
        for run in _NAMES.finditer(text):
            stems = set(_STEM.findall(run["names"]))
            before, after = run["before"].strip(), run["after"].strip()
            seen |= stems
            if after in _AFTER_SYSTEM or before in _BEFORE_SYSTEM or _SIZED.search(run["names"]):
                systems |= stems if after not in _AFTER_DATA else set()
            elif before in _BEFORE_DATA:
                data |= stems
            data |= stems if after in _AFTER_DATA else set()
        abstracts.update(seen)
        as_data.update(data)
        as_system.update(systems)
    classes = {
        name: 4 * bisect_right(_SHARES, as_data[name] / count) + bisect_right(_SHARES, as_system[name] / count)
        for name, count in sorted(abstracts.items())
        if count >= _FEWEST_ABSTRACTS
    }
    return {name: usage for name, usage in classes.items() if usage}
