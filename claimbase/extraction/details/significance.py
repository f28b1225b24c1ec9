"""Which claims a p-value belongs to: the estimate that was tested, or else the levels that were compared."""

import re
from collections.abc import Iterator
from itertools import pairwise

from claimbase.extraction.details.stated import Found, Sentence, Stated, figure_of

_MOST_MEMBERS = 8
_REACH = 120
_OTHER_TEST = re.compile(r"trend|int|het|I ?\^?\(?[2²]\)? ?(?:= ?)?[\d.]+ ?%?[,;] ?[pP]", re.IGNORECASE)
_FOR_OTHER_TEST = re.compile(r" for (?:\w+ )?(?:trend|interaction|heterogeneity)")
_NEXT_IN_LIST = re.compile(r"(?:[,;]? and |[,;] )[-+]?")
_NAME_OF_ESTIMATE = re.compile(r"[,;] ?[^\d()\[\];]{1,25}")


def p_values(sentence: Sentence) -> Iterator[Stated]:
    text, runs = sentence.text, list[list[re.Match[str]]]()
    for region in sentence.regions_with("p"):
        if runs and _NEXT_IN_LIST.fullmatch(text, runs[-1][-1].end(), region.start()):
            runs[-1].append(region)
        else:
            runs.append([region])
    for earlier, run in pairwise([[], *runs]):
        start, tests = earlier[-1].end() if earlier else 0, [found for found in map(_of_effect, run) if found]
        if len(tests) == 1:
            tested = _following(sentence, run) or _tested(sentence, start, run[0].start())
            yield from ((claim, tests[0]) for claim in tested)
        elif tests:  # they pair in order with a list of equal length
            listed = [c for c in _since(sentence, start, run[0].start()) if not c.choices.is_reference]
            yield from zip(listed, tests, strict=True) if len(listed) == len(tests) else ()


def _of_effect(region: re.Match[str]) -> dict[str, object] | None:
    """None for a test of trend, interaction or heterogeneity."""
    text, value, sign = region.string, figure_of(region["p"]), region["bound"]
    other = [found.end() for found in _OTHER_TEST.finditer(text, max(0, region.start() - 20), region.start("bound"))]
    if (
        value is None
        or value > 1
        or max(other, default=0) > region.start()
        or _FOR_OTHER_TEST.match(text, region.end())
    ):
        return None
    bound = "<" if re.search("[<≤]|less|below", sign) else ">" if re.search("[>≥]|greater", sign) else "="
    return {"p_value": value, "p_bound": bound}


def _following(sentence: Sentence, run: list[re.Match[str]]) -> list[Found]:
    """The estimate of "(p = 0.03, OR = 1.05)"."""
    opens = sentence.text.endswith(("(", "["), 0, run[0].start())
    name = _NAME_OF_ESTIMATE.match(sentence.text, run[-1].end()) if opens else None
    claims = sentence.claims_before(name.end() + 1, 1) if name else []
    return [claim for claim in claims if claim.quantity.start > run[-1].end()]


def _since(sentence: Sentence, start: int, end: int) -> list[Found]:
    return [claim for claim in sentence.claims_before(end, _MOST_MEMBERS) if claim.quantity.start >= start]


def _tested(sentence: Sentence, start: int, end: int) -> list[Found]:
    """`start` and `end` are those of the text since the last p-value."""
    since = _since(sentence, start, end)
    if not since or end - since[-1].quantity.end > _REACH:
        return []
    last = since[-1]
    if not last.comparison:
        listed = [last]
        for claim in reversed(since[:-1]):
            if not _NEXT_IN_LIST.fullmatch(sentence.text, claim.quantity.end, listed[-1].quantity.start):
                break
            listed.append(claim)
        return listed
    members = [claim for claim in since if claim.comparison == last.comparison]
    if members == [last] and last.choices.is_reference:
        members = [claim for claim in _since(sentence, 0, end) if claim.comparison == last.comparison]
    members = [claim for claim in members if not claim.choices.is_reference]
    return [claim for claim in members if claim.choices.statistic or claim.choices.role == "change"][-1:] or members
