"""What stands next to a number and gives it its kind."""

import re
from dataclasses import dataclass

from claimbase.extraction.numbers.compound_units import read_terms
from claimbase.extraction.numbers.lexicon import pattern
from claimbase.extraction.numbers.numerals import SCALES
from claimbase.schema.values import Kind

_SUFFIX = pattern(
    r"\+?(?:"
    r"(?P<points> ?%[- ]?(?:p|pp|pts?|points?)\b(?![-=<])(?! ?[=<>])|[- ]?(?:pp|p\.p\.?|pps?(?= )|pts?)(?![\w/])"
    r"|[- ](?:(?:absolute|percentage|percentile|percent|average"
    r"|{metric}(?:[- ]scores?)?|(?-i:[A-Z][\w@.-]{1,15}))[- ]?){0,3}"
    r"points?\b(?!/[a-z]))"
    r"|(?P<percent>(?: ?(?:wt|vol|mol|at)\.?)? ?%(?!/(?:h|min|d|day|yr|year)\b)|[- ]?(?:per[- ]?cent|pct)\b)"
    r"|(?P<orders>[- ]orders?[- ]of[- ]magnitudes?)"
    r"|(?: ?(?P<scale>{scale}|(?-i:[kKM])))?"
    r"(?P<multiplier>[- ]?(?:[x×]?×|Xx|x(?![\w-])|x(?=-(?:[\d.]+|{comparative}|speed))|x(?={comparative}|speed))"
    r"|[- ]?(?:times|folds?)\b(?!/))"
    r")"
)
_PREFIX = pattern(
    r"(?:(?P<currency>(?-i:\b[A-Z]{1,3})?\$|US \$|[£€¥]|\b(?-i:USD|EUR|GBP|RMB|CNY|INR)) ?"
    r"|(?<![\w)°])(?<![\d×)] )(?P<times>× ?|(?-i:x))"
    r"|\b(?P<factor>factors? (?:of )?)(?:{hedge} |[~≈>] ?){0,2})$"
)
_AFTER_MONEY = pattern(r"(?: ?(?P<scale>{scale}|(?-i:[kKMB]|bn)))?(?: ?USD)?(?P<per>/[a-z]+)?(?!\w)")
_BEFORE_MEASURE = pattern(
    r"\+?(?:(?: ?(?P<scale>{scale})|(?P<letter>(?-i:[kKM])))(?= ))?(?P<gap>[-~ ]?)(?P<open>[(\[]?)"
)
# Against a number, these letters are sizes and names: 128K, 5G, 1T, 2d.
_SIZE_LETTER = re.compile(r"[ACFGHKMPSTUdlt]\b")
_PERCENT_PER_TIME = re.compile(r" ?(%/[a-z]+)")
# Text copied from a PDF often lacks its × signs.
_LOST_TIMES_SIGN = pattern(r" (?:faster|slower|(?:inference |average )?speed-?up)\b")
_SCALE_LETTERS = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}


@dataclass(frozen=True, slots=True)
class Unit:
    kind: Kind
    start: int
    end: int
    """The span of the number together with its unit."""
    name: str | None = None
    factor: int = 1
    is_exponent: bool = False
    is_prefix: bool = False


def read_unit(sentence: str, start: int, end: int) -> Unit | None:
    """The unit of the number at `sentence[start:end]`, after or before it."""
    if suffix := _SUFFIX.match(sentence, end):
        return _dimensionless(suffix, start)
    prefix = _PREFIX.search(sentence, max(0, start - 40), start)
    if prefix and prefix["currency"]:
        money = _AFTER_MONEY.match(sentence, end)
        name, factor = prefix["currency"] + ((money and money["per"]) or ""), _factor(money and money["scale"])
        return Unit("measure", prefix.start(), money.end() if money else end, name, factor, is_prefix=True)
    if prefix:
        return Unit("multiplier", prefix.start(), end, is_prefix=True)
    if measure := _measure(sentence, start, end):
        return measure
    if _LOST_TIMES_SIGN.match(sentence, end) and sentence[end - 1].isdigit():
        return Unit("multiplier", start, end)
    return None


def _measure(sentence: str, start: int, end: int) -> Unit | None:
    if rate := _PERCENT_PER_TIME.match(sentence, end):
        return Unit("measure", start, rate.end(), rate[1])
    lead = _BEFORE_MEASURE.match(sentence, end)
    assert lead  # all its parts are optional
    is_against = not lead["gap"] and not lead["open"] and "±" not in sentence[max(0, start - 2) : start]
    terms, unit_end = read_terms(sentence, lead.end())
    if not terms or (is_against and _SIZE_LETTER.match(sentence, end)):
        return None
    name, factor = sentence[lead.end() : unit_end], _factor(lead["scale"] or lead["letter"])
    if lead["letter"] and name in ("FLOPs", "MACs"):  # 450M FLOPs, in MFLOPs
        name, factor = lead["letter"] + name, 1
    if lead["open"] and not (sentence.startswith(("]", ")"), unit_end) and len(name) > 1):
        return None
    return Unit("measure", start, unit_end + len(lead["open"]), name, factor)


def _dimensionless(suffix: re.Match[str], start: int) -> Unit:
    if suffix["points"] or suffix["percent"]:
        return Unit("points" if suffix["points"] else "percent", start, suffix.end())
    return Unit("multiplier", start, suffix.end(), factor=_factor(suffix["scale"]), is_exponent=bool(suffix["orders"]))


def _factor(scale: str | None) -> int:
    lowered = (scale or "").lower()
    return SCALES.get(_SCALE_LETTERS.get(lowered, lowered), 1)
