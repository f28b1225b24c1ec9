"""Units as journals and databases write them: `mg/dL`, `mAh g - 1`, `kg N ha(-1)`, `per 1000 person-years`."""

import re
from typing import NamedTuple

from claimbase.extraction.numbers.lexicon import pattern
from claimbase.extraction.numbers.numerals import parse_exponent
from claimbase.extraction.numbers.unit_names import pint_name

_MOST_TERMS = 6
_NAME = r"(?P<name>{spaced_unit}|{compute_unit}|[A-Za-zμΩÅ°‰€]+(?:-[a-z]{3,})?)"
_POWER = (
    r"(?P<power> ?\^ ?\(?[-–]? ?\d\)?|\([-–]?\d\)|⁻?[¹²³⁴]|⁻\d|(?P<bare> ?[-–] ?[1-4]|(?<=m) ?[23]))?(?![\d%]|[.,]\d)"
)
_TERM = pattern(rf"{_NAME}(?![^\W\d²³¹⁴]){_POWER}")
_OVER = pattern(r"(?: ?/ ?| per )(?:(?P<amount>10{0,2}(?:[,. ]?000){1,2}|\d{1,3})(?!\d|\.\d) ?)?")
_TIMES = pattern(r" ?[·*] ?|\.(?=[a-zμ])|(?P<space>(?:[- ]?(?-i:{substance})){0,3} )")
_SUBSTANCE = pattern(r"(?:[- ]?(?-i:{substance})){1,3}(?= ?/| per )")
_UNIT_BEYOND_PINT = pattern(r"{compute_unit}|{rate_unit}|{money_unit}|{other_unit}")
_COUNTED = pattern(
    r"(?:(?!{link_word}\b)[a-z][a-z-]{1,24} ){0,2}?(?:(?!{link_word}\b)[a-z][a-z-]{1,24})?"
    r"(?= ?/| per | [a-z]{1,3}(?:\^|\()-\d)"
)
_TIME_AT_RISK = pattern(r"[a-z]+[- ](?:year|month|day|hour)s?\b")
_SMALLEST_POPULATION = 1000


class Term(NamedTuple):
    name: str
    """As written."""
    power: int = 1
    amount: int = 1
    """The 100 of "per 100 g"."""


def read_terms(text: str, start: int = 0) -> tuple[list[Term], int]:
    """The terms of the unit that starts here, and its end. There are none if no unit does."""
    first = _TERM.match(text, start)
    if first and (_is_unit(first["name"]) or _is_fused(first)):
        after = _TERM.match(text, first.end() + text.startswith(" ", first.end()))
        # "2 h - 3 h" is a range.
        if first["bare"] and not first["bare"].isdigit() and after and not after["power"] and _is_unit(after["name"]):
            return [Term(first["name"])], first.end("name")
        return _continued(text, [_term(first, 1)], first.end())
    counted = _COUNTED.match(text, start) or _COUNTED.match(text, start - 1)
    terms, end = _continued(text, [Term(counted[0])], counted.end()) if counted else ([], start)
    return (terms, end) if any(map(_makes_a_rate, terms[1:])) else ([], start)


def _continued(text: str, terms: list[Term], end: int) -> tuple[list[Term], int]:
    """All that follows a slash divides, as in W/m·K."""
    sign = 1
    while len(terms) < _MOST_TERMS:
        divisor = _divisor(text, end)
        sign = -1 if divisor else sign
        if not (found := divisor or _factor(text, end, sign)):
            break
        terms, end = [*terms, found[0]], found[1]
    return terms, end


def _divisor(text: str, start: int) -> tuple[Term, int] | None:
    substance = _SUBSTANCE.match(text, start)
    if not (over := _OVER.match(text, substance.end() if substance else start)):
        return None
    amount = int(re.sub(r"\D", "", over["amount"] or "1"))
    if at_risk := _TIME_AT_RISK.match(text, over.end()):
        return Term(at_risk[0], -1, amount), at_risk.end()
    term = _TERM.match(text, over.end())
    if term and _is_unit(term["name"]) and (amount == 1 or amount % 10 == 0):
        return _term(term, -1, amount), term.end()
    if amount >= _SMALLEST_POPULATION:
        return Term("", -1, amount), over.end("amount")
    # "12 ms per image" is in ms, but "3 per child per year" needs its child.
    if term and (over[0] == "/" or (term["name"].islower() and _OVER.match(text, term.end()))):
        return _term(term, -1, amount), term.end()
    return None


def _factor(text: str, start: int, sign: int = 1) -> tuple[Term, int] | None:
    times = _TIMES.match(text, start)
    term = times and _TERM.match(text, times.end())
    if not times or not term or not _is_unit(term["name"]):
        return None
    # After a mere space, a word that spells a unit is mostly the sentence going on.
    is_sure = term["power"] or not times["space"] or term["name"] in ("m", "cm", "s") or _factor(text, term.end())
    return (_term(term, sign), term.end()) if is_sure else None


def _term(found: re.Match[str], sign: int, amount: int = 1) -> Term:
    power = parse_exponent(found["power"] or "1")
    return Term(found["name"], -abs(power) if sign < 0 else power, amount)


def _is_unit(name: str) -> bool:
    return bool(name) and bool(pint_name(name) or _UNIT_BEYOND_PINT.fullmatch(name))


def _is_fused(term: re.Match[str]) -> bool:
    """As in `kgha(-1)`, where a space was lost."""
    name, power = term["name"], term["power"] or ""
    return (
        "-" in power
        and not name.isupper()
        and any(_is_unit(name[:n]) and _is_unit(name[n:]) for n in range(2, len(name)))
    )


def _makes_a_rate(term: Term) -> bool:
    is_known = term.amount >= _SMALLEST_POPULATION or _is_unit(term.name) or _TIME_AT_RISK.match(term.name)
    return term.power < 0 and bool(is_known)
