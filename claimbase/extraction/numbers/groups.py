"""How neighbouring quantities belong together: as a fraction, a range, or a list that shares a unit."""

import re
from collections.abc import Callable
from dataclasses import replace

from claimbase.extraction.numbers.lexicon import pattern
from claimbase.extraction.numbers.quantities import ASIDE, Quantity, fraction
from claimbase.extraction.numbers.units import Unit, read_unit

_DASH = re.compile(r" ?(?:[-–—~]|—-) ?\+?")
_TO = pattern(r"(?:- |[- ])(?:up )?to[- ](?:{hedge} )?[-–+~]?")
_AND = pattern(r" and [-+]?")
_BETWEEN = pattern(r"\bbetween (?:{hedge} )?[-+~]?$")
_FROM = pattern(r"\bfrom (?:[\w'-]+ ){0,3}[-–+~≈<>]?$")
_CHANGES_FROM = pattern(
    r"(?:\b(?:improvements|gains|reductions|savings|speed-?ups|margins)"
    r"|\b(?:of|with|\w+ing|[a-z]+(?:al|nt|ge)) (?:increases|decreases|drops)) (?:of )?from (?:{hedge} )?[-+~]?$"
)
# Two levels without a "from" of their own: "from 2% to 5% on A and 3% to 9% on B", or "on MNIST (73% to 76%)".
_BEFORE_AND_AFTER = pattern(r"\bfrom [\d.]+%? to [\d.]+%?\D{1,60}\band $|(?-i:\w[A-Z][\w-]*)(?: \(|: )$")
_RANGE_WORD = pattern(r"\b{range_word}\b(?:[^.;\d]{0,50}|[^;]{0,50}\band from )$")
_BY = pattern(r"\bby (?:{hedge} )?[-+~]?$")
_ENUMERATION = pattern(r"(?:(?:,? |- ?)(?:and|or|&) |-?, ?| ?/ ?)(?:[-–+~≈] ?)?")
_COMPARISON = pattern(r" ?(?:,? \(?(?:vs?\.?|v\.s\.|versus|compared (?:to|with))|→|->|(?:down |up )?to) ?[-+~<]?")
_AFTER_NAME = pattern(r"(?:[\w,] (?-i:[A-Z])[\w.-]*|\b(?:aged?|\d+ of)|\b{versioned}|(?-i:\b[A-Z]\w*[A-Z]\w*))[ <>]$")
_AFTER_METRIC = pattern(r"\b{metric}(?: of| =|:|=)? ?$")
_HEADING = re.compile(r" [(\[](%|[a-zμ°][^\s()]{1,14}(?:\(-?\d\))?)[)\]]")
_OTHER_HEADING = pattern(r"\b(?:{risk_ratio}|{metric}|(?-i:[rRdβ]) ?=)| \((?-i:[a-zμ°%])")
_HEADING_REACH = 45
_MARK_SCALES = {4, 5, 7, 10, 100}

Joiner = Callable[[str, Quantity, Quantity], Quantity | None]


def group_quantities(sentence: str, quantities: list[Quantity]) -> list[list[Quantity]]:
    """Joins fractions and ranges, then gathers the lists. A quantity by itself is a list of one."""
    for join in (_as_fraction, _as_range):
        quantities = _joined(sentence, quantities, join)
    groups: list[list[Quantity]] = []
    for quantity in reversed(quantities):  # a shared unit stands at the end of its list
        if groups and _is_listed_before(sentence, quantity, groups[-1][0]):
            quantity.unit = quantity.unit or groups[-1][0].unit
            groups[-1].insert(0, quantity)
        else:
            groups.append([quantity])
    _take_units_from_headings(sentence, quantities)
    return _sharing_prefixes(sentence, groups[::-1])


def _take_units_from_headings(sentence: str, quantities: list[Quantity]) -> None:
    """In "heart rate (beats/min) was 119 ± 18 and 89 ± 17", the unit stands before its numbers."""
    for heading in _HEADING.finditer(sentence):
        unit = read_unit(sentence, heading.start(1), heading.start(1))
        if not unit or unit.end != heading.end(1) or sentence[heading.start() - 1 : heading.start()].isdigit():
            continue
        end = heading.end()
        for quantity in (quantity for quantity in quantities if quantity.start > heading.end()):
            if (
                quantity.unit
                or quantity.start - end > _HEADING_REACH
                or _OTHER_HEADING.search(sentence, end, quantity.start)
            ):
                break
            if quantity.form == "decimal" or quantity.uncertainty:
                quantity.unit, end = Unit(unit.kind, quantity.start, quantity.end, unit.name), quantity.end


def _joined(sentence: str, quantities: list[Quantity], join: Joiner) -> list[Quantity]:
    result: list[Quantity] = []
    for quantity in quantities:
        if result and (both := join(sentence, result[-1], quantity)):
            result[-1] = both
        else:
            result.append(quantity)
    return result


def _as_fraction(sentence: str, first: Quantity, second: Quantity) -> Quantity | None:
    """`1/8` is a percentage, and `41/100` or `4.2/5` a mark, whose scale is dropped."""
    if first.unit or second.unit or sentence[first.end : second.start].strip() != "/":
        return None
    in_longer_list = sentence[first.start - 1 : first.start] == "/" or re.match(r"/\d", sentence[second.end :])
    if in_longer_list or not 0 < first.value <= second.value:
        return None
    if second.value in _MARK_SCALES and (first.form == "decimal" or first.value > 3):
        return first
    if first.form == second.form == "integer":
        return fraction(first.start, second.end, first.value, second.value, "fraction")
    return None


def _as_range(sentence: str, low: Quantity, high: Quantity) -> Quantity | None:
    gap, before = sentence[low.end : high.start], low.before(sentence)
    if low.value_high is not None or low.uncertainty or high.uncertainty or not _same_scale(low, high):
        return None
    if " " in gap and not low.unit and _is_part_of_name(sentence, low):
        return None
    high_negative = high.negative and not _DASH.fullmatch(gap)
    ascending = (-low.value if low.negative else low.value) < (-high.value if high_negative else high.value)
    ascending |= low.negative and high_negative
    if _DASH.fullmatch(gap):
        is_range = ascending or bool(low.unit) or low.form == high.form == "decimal"
    elif not _TO.fullmatch(gap):
        is_range = bool(_AND.fullmatch(gap) and _BETWEEN.search(before))
    elif _FROM.search(before):  # "rises from 40% to 55%" is two levels
        is_range = bool(_RANGE_WORD.search(before) or (ascending and _CHANGES_FROM.search(before)))
    else:
        is_range = bool(_RANGE_WORD.search(before) or (ascending and not _BEFORE_AND_AFTER.search(before)))
    if not is_range:
        return None
    form = high.form if low.form == "integer" else low.form
    return replace(
        low, end=high.end, form=form, unit=high.unit or low.unit, value_high=high.value, high_negative=high_negative
    )


def _same_scale(first: Quantity, second: Quantity) -> bool:
    """Whether both can be in one unit, whether or not both spell it out."""
    if first.unit and second.unit:
        if first.kind == "percent" and second.kind == "points":
            return True
        same_factor = first.unit.factor == second.unit.factor or (first.unit.is_prefix and first.unit.factor == 1)
        same_kind = (first.kind, first.unit.is_exponent) == (second.kind, second.unit.is_exponent)
        return same_kind and same_factor and _same_unit_name(first.unit.name, second.unit.name)
    if first.unit:
        return first.unit.is_prefix
    if not second.unit:
        return True
    if second.form in ("phrase", "fraction") or second.unit.is_prefix:
        return False
    if second.unit.is_exponent and first.value > 20:
        return False
    is_year = first.form == "integer" and 1900 <= first.value <= 2100 and second.kind != "measure"
    return not is_year and (first.form != "word" or second.form == "word")


def _same_unit_name(first: str | None, second: str | None) -> bool:
    """The first may be cut short: "5 kg to 12 kg per year"."""
    return first == second or (second or "").startswith((f"{first}/", f"{first} per "))


def _is_part_of_name(sentence: str, quantity: Quantity) -> bool:
    before = quantity.before(sentence)
    is_short = quantity.form == "integer" or (quantity.form == "decimal" and quantity.end - quantity.start == 3)
    return is_short and bool(_AFTER_NAME.search(before)) and not _AFTER_METRIC.search(before)


def _is_listed_before(sentence: str, first: Quantity, second: Quantity) -> bool:
    aside = ASIDE.match(sentence, first.end, second.start)
    gap = sentence[aside.end() if aside else first.end : second.start]
    enumerated = _ENUMERATION.fullmatch(gap)
    if not (enumerated or _COMPARISON.fullmatch(gap)) or "phrase" in (first.form, second.form):
        return False
    if first.unit:
        return first.kind == second.kind
    if not _same_scale(first, second) or _is_part_of_name(sentence, first):
        return False
    if not second.unit:
        return first.form == second.form or not enumerated or "/" in gap
    # "An F1 of 0.85 and 92% accuracy" holds two metrics, and "by 2.5 to 1.8%" a change and a level.
    before = first.before(sentence)
    if first.form == "integer" and ("(" in gap or (gap == ", " and second.form != "integer")):
        return False
    if enumerated and "/" not in gap:
        return (first.value < 1) == (second.value < 1) if _AFTER_METRIC.search(before) else _may_start_list(before)
    return not (_BY.search(before) and _TO.fullmatch(gap))


def _may_start_list(before: str) -> bool:
    return not re.search(r"(?:[=/@]|\b(?:out of|of the|top|size|length|rank|step|epoch|layer)) ?$", before)


def _sharing_prefixes(sentence: str, groups: list[list[Quantity]]) -> list[list[Quantity]]:
    """In "by factors of 1.5, 1.6 and 1.9" the unit stands at the start."""
    result: list[list[Quantity]] = []
    for group in groups:
        last = result[-1][-1] if result else None
        if (
            last
            and not group[0].unit
            and sentence.startswith("factor", last.start)
            and _ENUMERATION.fullmatch(sentence, last.end, group[0].start)
        ):
            result[-1] += [replace(quantity, unit=last.unit) for quantity in group]
        else:
            result.append(group)
    return result
