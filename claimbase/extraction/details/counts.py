"""The count and the total beside a percentage, as in "31 of 46 (67%)"."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import product

from claimbase.extraction.details.stated import Sentence, Stated
from claimbase.extraction.numbers.lexicon import pattern
from claimbase.extraction.numbers.numerals import WORD_VALUES, find_numbers
from claimbase.extraction.numbers.quantities import Quantity

_REACH = 90
_SENTENCE_REACH = 400
_WORD = "|".join(WORD_VALUES)
_NUMBER = rf"(?:\d{{1,3}}(?:[, ]\d{{3}}){{1,2}}|\d{{1,9}}|(?:{_WORD})(?:-(?:{_WORD}))?|none|no)"
_WHOLE = rf"(?<![\w.,·])(?<![\dA-Z]-){_NUMBER}(?![\w%]|[.,·]\d| %)"
_COUNT = rf"(?<!/)(?<!hundred )(?<!hundred and )(?<![a-z]ty[- ])(?P<count>{_WHOLE})"
_TOTAL = rf"(?P<total>{_WHOLE})(?!/\d)"
_OF = r"(?:out )?of (?:the |these |those |all |a total of )?"
_NOUNS = r"(?:(?!(?:vs|versus|and|or|compared|than|had|were|was)\b)[a-z][\w'-]*,? ){0,%d}?"
_FRACTION = rf"(?<!grade )(?<!stage )(?<!phase )(?<!_\()(?:n ?= ?)?{_COUNT}(?: ?/ ?| {_NOUNS % 2}{_OF}){_TOTAL}"
_OPEN, _CLOSE = r"[(\[] ?", r"(?:[,;] [^()\[\]]{1,40})? ?[)\]]"
# The claim stands as a #. Where several forms fit, the first counts, unless only another adds up.
_WITH_TOTAL = [
    pattern(form)
    for form in (
        rf"{_COUNT} {_NOUNS % 3}{_OPEN}#{_CLOSE},? {_NOUNS % 2}{_OF}{_TOTAL}",
        rf"{_FRACTION} ?{_NOUNS % 3}{_OPEN}#",
        rf"# ?{_NOUNS % 3}{_OPEN}{_FRACTION}",
        rf"{_OPEN}{_FRACTION}(?: [a-z]+)? ?[,;:=] ?#",
        rf"{_OPEN}#[,;] ?{_FRACTION}",
    )
]
_IF_IT_ADDS_UP = [pattern(form) for form in (rf"{_FRACTION}[^#%]{{0,70}}#", rf"#[^%]{{0,50}}?{_FRACTION}")]
_WITHOUT_TOTAL = pattern(
    rf"{_COUNT}(?=,? ?{_NOUNS % 4}[(\[,;] ?[a-z ]{{0,15}}#)|# ?{_NOUNS % 3}[(\[,;] ?(?:n ?= ?)?(?P<later>{_WHOLE})"
)
_ANY_TOTAL = pattern(rf"(?:(?<=/)|(?<=of )|(?<== )|(?<==)|(?=[\d,]+ [a-z])){_TOTAL}")


def counts(sentence: Sentence) -> Iterator[Stated]:
    totals_of_side: dict[bool | None, int] = {}
    for claim in sentence.claims:
        quantity, side = claim.quantity, claim.choices.is_reference
        if quantity.kind != "percent" or claim.choices.role != "level" or quantity.value_high is not None:
            continue
        found = _readings(sentence.text, quantity)
        # Arms of like size both fit a small count.
        found = found if len(found) == 1 else [pair for pair in found if pair[1] == totals_of_side.get(side)]
        for count, total in found[:1]:
            totals_of_side[side] = total
            yield claim, {"count": count, "total": total}


def _readings(sentence: str, share: Quantity) -> list[tuple[int, int]]:
    """What does not stand right beside the percentage is only taken if the percentage confirms it."""
    before, after = (text(sentence, _SENTENCE_REACH).replace("#", " ") for text in (share.before, share.after))
    around = f"{before[-_REACH:]}#{after[:_REACH]}"
    beside, near = (
        _possible((found["count"], found["total"]) for form in forms if (found := form.search(around)))
        for forms in (_WITH_TOTAL, _IF_IT_ADDS_UP)
    )
    if given := [pair for pair in beside + near if _adds_up(*pair, share.value)] or beside:
        return given[:1]
    lone = [found["count"] or found["later"] for found in _WITHOUT_TOTAL.finditer(around)]
    pairs = _possible(product(lone, _ANY_TOTAL.findall(f"{before} {after}") if lone else ()))
    return [pair for pair in pairs if pair[0] and _adds_up(*pair, share.value)]


def _possible(written: Iterable[tuple[str, str]]) -> list[tuple[int, int]]:
    pairs = dict.fromkeys((_value(count), _value(total)) for count, total in written)
    return [(count, total) for count, total in pairs if count <= total and total]


def _adds_up(count: int, total: int, percent: Decimal) -> bool:
    return abs(Decimal(100 * count) / total - percent) <= Decimal("0.55").scaleb(int(percent.as_tuple().exponent))


def _value(whole: str) -> int:
    return int(re.sub(r"\D", "", whole) or sum(number.value for number in find_numbers(whole)))
