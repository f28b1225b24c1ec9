"""What stands next to a number and gives it its kind."""

import re
from dataclasses import dataclass

from claimbase.extraction.numbers.lexicon import pattern
from claimbase.extraction.numbers.numerals import SCALES
from claimbase.schema.values import Kind

_PER = r"(?:/(?:\d+ )?[a-zμ]+(?:\^?[23²³])?)"
_PER_TIME = r"(?:/ ?| per )(?:seconds?|secs?|s|minutes?|min|hours?|h)\b"
_SUFFIX = pattern(
    r"\+?(?:"
    r"(?P<points> ?%[- ]?(?:p|pp|pts?|points?)\b(?![-=<])(?! ?[=<>])|[- ]?(?:pp|p\.p\.?|pps?(?= )|pts?)(?![\w/])"
    r"|[- ](?:(?:absolute|percentage|percentile|percent|average"
    r"|{metric}(?:[- ]scores?)?|(?-i:[A-Z][\w@.-]{1,15}))[- ]?){0,3}"
    r"points?\b)"
    r"|(?P<percent>(?: ?(?:wt|vol|mol|at)\.?)? ?%|[- ]?(?:per[- ]?cent|pct)\b)"
    r"|(?P<orders>[- ]orders?[- ]of[- ]magnitudes?)"
    r"|(?: ?(?P<scale>{scale}|(?-i:[kKM])))?(?:"
    r"(?P<multiplier>[- ]?(?:[x×]?×|Xx|x(?![\w-])|x(?=-(?:[\d.]+|{comparative}|speed))|x(?={comparative}|speed))"
    r"|[- ]?(?:times|folds?)\b)"
    rf"|[-~ ]?(?P<measure>(?:[a-z][a-z-]{{1,20}} )??[a-z][a-z-]{{0,20}}s{_PER_TIME}"
    rf"|{{measure_unit}}(?:{_PER_TIME}|{_PER}{{1,2}})?(?![^\W_]))"
    r"))"
)
_PREFIX = pattern(
    r"(?:(?P<currency>[$£€¥]) ?|(?<![\w)°])(?<![\d×)] )(?P<times>× ?|(?-i:x))"
    r"|\b(?P<factor>factors? (?:of )?)(?:{hedge} |[~≈>] ?){0,2})$"
)
_AFTER_MONEY = pattern(r"(?: ?(?P<scale>{scale}|(?-i:[kKMB])))?(?: ?USD)?(?P<per>/[a-z]+)?(?!\w)")
# Text copied from a PDF often lacks its × signs.
_LOST_TIMES_SIGN = pattern(r" (?:faster|slower|(?:inference |average )?speed-?up)\b")
_SCALE_LETTERS = {"k": "thousand", "m": "million", "b": "billion"}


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
    suffix = _SUFFIX.match(sentence, end)
    if suffix and not suffix["measure"]:
        return _dimensionless(suffix, start)
    prefix = _PREFIX.search(sentence, max(0, start - 40), start)
    if prefix and prefix["currency"]:
        money = _AFTER_MONEY.match(sentence, end)
        name = " ".join(filter(None, [prefix["currency"], money and _scale_word(money["scale"])]))
        per = (money and money["per"]) or ""
        return Unit("measure", prefix.start(), money.end() if money else end, name + per, is_prefix=True)
    if prefix:
        return Unit("multiplier", prefix.start(), end, is_prefix=True)
    if suffix:
        scale = suffix["scale"] or ""
        if scale.lower() in SCALES:
            return Unit("measure", start, suffix.end(), suffix["measure"], factor=SCALES[scale.lower()])
        return Unit("measure", start, suffix.end(), scale + suffix["measure"])  # 450M FLOPs, in MFLOPs
    if _LOST_TIMES_SIGN.match(sentence, end) and sentence[end - 1].isdigit():
        return Unit("multiplier", start, end)
    return None


def _dimensionless(suffix: re.Match[str], start: int) -> Unit:
    if suffix["points"] or suffix["percent"]:
        return Unit("points" if suffix["points"] else "percent", start, suffix.end())
    factor = SCALES.get(_scale_word(suffix["scale"]), 1)
    return Unit("multiplier", start, suffix.end(), factor=factor, is_exponent=bool(suffix["orders"]))


def _scale_word(scale: str | None) -> str:
    lowered = (scale or "").lower()
    return _SCALE_LETTERS.get(lowered, lowered)
