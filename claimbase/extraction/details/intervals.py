"""Which claim a confidence interval, or a standard deviation or error, belongs to."""

import re
from collections.abc import Iterator

from claimbase.extraction.details.stated import Found, Sentence, Stated, figure_of
from claimbase.extraction.numbers.lexicon import pattern
from claimbase.extraction.numbers.rulebook import closed_span

_USUAL_LEVEL = 95.0
_REACHES = (140, 35, 35)
"""How many characters may lie between an interval and the claim before it, and the two before that."""
_MEMORY = 2000
_NAMES_INTERVAL = pattern(r"(?:(?<![\d.])(?P<level>[5-9]\d(?:\.\d{1,3})?) ?%[- ]?|\b(?!(?-i:IC|Cl|CL))){interval_name}")
_NAMES_RANGE = pattern(r"\b(?:{range_name}|medians?|quartiles?|percentiles?)\b")
_RANGE_NAMED_LAST = pattern(r"\b{range_name}\W{0,4}$")
_NOTHING_BETWEEN = re.compile(r"\D{0,24}")
_OF_DIFFERENCE = pattern(r"\b(?:for|of) (?:the )?(?:[a-z-]+ ){0,2}difference")


def intervals(sentence: Sentence) -> Iterator[Stated]:
    regions, taken = sentence.regions_with("low"), 0
    for region in sorted(regions, key=lambda region: (region.end("high"), "closed" in region.groupdict())):
        start, low, high = closed_span(region)[0], figure_of(region["low"]), figure_of(region["high"])
        if start < taken or low is None or high is None:
            continue
        taken = region.end()
        if region["separator"] == "-" and high < 0 <= low <= -high:  # TeX's dash: 0.43--0.95
            high = -high
        claim = _estimate(sentence, start, min(low, high), max(low, high))
        if not claim or (claim.choices.role == "level" and _OF_DIFFERENCE.search(region[0])):
            continue
        if level := _level(sentence, claim, region):
            yield claim, {"ci_low": low, "ci_high": high, "ci_level": level}


def _estimate(sentence: Sentence, start: int, low: float, high: float) -> Found | None:
    """The last claim before the interval that lies in it. One outside, as by a misprint, must stand right before it."""
    gaps = [(claim, sentence.text[claim.quantity.end : start]) for claim in reversed(sentence.claims_before(start, 3))]
    for (claim, gap), reach in zip(gaps, _REACHES, strict=False):
        if len(gap) < reach and any(low <= sign * float(claim.quantity.value) <= high for sign in (1, -1)):
            return claim
    return next((claim for claim, gap in gaps[:1] if _NOTHING_BETWEEN.fullmatch(gap)), None)


def _level(sentence: Sentence, claim: Found, region: re.Match[str]) -> float | None:
    """None for two bare numbers that may as well be a range."""
    groups = region.groupdict()
    if stated := groups.get("level") or groups.get("later_level"):
        return figure_of(stated)
    if _RANGE_NAMED_LAST.search(sentence.text, max(0, region.start("low") - 30), region.start("low")):
        return None
    near = sentence.text[max(0, region.end() - _MEMORY) : region.end()]
    named = _NAMES_INTERVAL.findall(near)
    is_bare = "closed" in groups and not (claim.choices.statistic or named)
    if is_bare and (_NAMES_RANGE.search(near) or not _NAMES_INTERVAL.search(sentence.before[-_MEMORY:])):
        return None
    return next((float(level) for level in reversed(named) if level), _USUAL_LEVEL)


def spreads(sentence: Sentence) -> Iterator[Stated]:
    for region in sentence.regions_with("spread"):
        for claim in sentence.claims_before(region.start(), 1):
            is_beside = _NOTHING_BETWEEN.fullmatch(sentence.text, claim.quantity.end, region.start())
            if is_beside and claim.quantity.uncertainty is None:
                yield claim, {"uncertainty": figure_of(region["spread"])}
