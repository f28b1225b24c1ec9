"""Quantities: a number with its unit, sign and uncertainty, or a phrase such as "halves"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from claimbase.extraction.numbers.lexicon import pattern
from claimbase.extraction.numbers.numerals import (
    TIMES_POWER_OF_TEN,
    WORD_VALUES,
    Form,
    Number,
    find_numbers,
    holds_any,
    parse_exponent,
)
from claimbase.extraction.numbers.units import Unit, read_unit
from claimbase.schema.values import Kind

_ERROR = pattern(
    r"(?:(?: ?\(?(?:±|\+/ ?-|\+-)| plus or minus| plus/minus)(?: {spread_name}| (?-i:A))? ?(?P<both>{decimal})"
    r"| ?[\^_]\(?[-+] ?(?P<one>{decimal})\)? ?[\^_]\(?[-+] ?(?P<other>{decimal})(?:(?<=[\d])\)(?! ?[×x]))?)"
    r"(?:_\([a-z.]{2,6}\)| ?\( ?(?:stat?|syst?|theo?|lumi?|exp|ext)\w*\.?\)| (?:stat|syst)\b\.?)?"
)
_SHARED_EXPONENT = re.compile(rf"\)?{TIMES_POWER_OF_TEN}")
ASIDE = pattern(
    r" ?[(\[](?=[^()]{0,40}\d)(?:[-–+±\d.·,;:=%~ ]|\[\w+\]|to\b|{interval_name}|{range_name}|{spread_name}){1,60}[)\]]"
)
"""An interval or a spread in brackets. The unit may follow it: "17 (12, 21) s"."""
_MINUS = re.compile(
    r"(?:(?:^|[ (\[=≈~<>≤≥:,/→])[-–]|(?:[(\[=≈<>≤≥]|[=≈<>≤≥,;:] |\b(?:of|was|to|is) )[-–] |\b(?i:minus|negative) )$"
)
_IN_NAME = re.compile(r"(?:[^\W\d]|[@^#]|[^\W\d](?:-?\d{1,4}(?:\.\d)?){0,2}[-_]|\^\(?-?)$")
_NAME_LIKE_END = re.compile(
    r"(?:\b(?:by|of|to|over|and|than|achieves?|is|a)|[\d ](?:x|X)-|\bsub-|\d-to-|\d(?:[mμ]?s|dB|pp|[KMG]B|[cm]m)-)$"
)

_DENOMINATORS = {"third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8, "ninth": 9}
_DENOMINATORS |= {"half": 2, "tenth": 10, "twelfth": 12, "sixteenth": 16, "twentieth": 20, "hundredth": 100}
_FRACTION_SIGNS = {"½": (1, 2), "⅓": (1, 3), "⅔": (2, 3), "¼": (1, 4), "¾": (3, 4), "⅕": (1, 5), "⅛": (1, 8)}
_MULTIPLES = {"twi": 2, "dou": 2, "hal": 2, "thr": 3, "tri": 3, "qua": 4, "ord": 10}
_PHRASE = pattern(
    rf"\b(?:(?P<numerator>a|an|{'|'.join(list(WORD_VALUES)[1:10])})[- ](?P<denominator>{'|'.join(_DENOMINATORS)})s?"
    r"|(?P<half>half)"
    r"|(?P<multiple>twice|thrice|(?:doubl|tripl|quadrupl|halv)(?:e|es|ed|ing)|order[- ]of[- ]magnitude))\b"
    rf"|(?<!\d)(?P<sign>[{''.join(_FRACTION_SIGNS)}])",
    re.IGNORECASE | re.ASCII,
)
_PHRASE_STEMS = (*_DENOMINATORS, *_FRACTION_SIGNS, "twice", "thrice", "doubl", "tripl", "quadrupl", "halv", "magnitude")


@dataclass(slots=True)
class Quantity:
    start: int
    end: int
    value: Decimal
    """Unsigned: see `negative`."""
    form: Form
    unit: Unit | None = None
    value_high: Decimal | None = None
    uncertainty: Decimal | None = None
    negative: bool = False
    high_negative: bool = False

    @property
    def kind(self) -> Kind:
        return self.unit.kind if self.unit else "score"

    @property
    def crosses_zero(self) -> bool:
        return self.value_high is not None and self.negative != self.high_negative

    def before(self, sentence: str, length: int = 70) -> str:
        return sentence[max(0, self.start - length) : self.start]

    def after(self, sentence: str, length: int = 70) -> str:
        return sentence[self.end : self.end + length]


def find_quantities(sentence: str) -> list[Quantity]:
    """The quantities of a sentence, in order and without overlap. Numbers inside names are left out."""
    found = sorted([*_from_numbers(sentence), *_from_phrases(sentence)], key=lambda q: (q.start, -q.end))
    quantities: list[Quantity] = []
    for quantity in found:
        if not quantities or quantity.start >= quantities[-1].end:
            quantities.append(quantity)
    return quantities


def _from_numbers(sentence: str) -> Iterator[Quantity]:
    for number in find_numbers(sentence):
        unit = read_unit(sentence, number.start, number.end)
        start, end = (unit.start, unit.end) if unit else (number.start, number.end)
        before = sentence[max(0, start - 16) : start]
        if number.form != "word" and _IN_NAME.search(before) and not (unit and _is_lost_space(before, unit)):
            continue
        quantity = Quantity(start, end, number.value, number.form, unit, negative=bool(_MINUS.search(before)))
        _add_uncertainty(sentence, quantity)
        if not quantity.unit and (aside := ASIDE.match(sentence, quantity.end)):
            quantity.unit = read_unit(sentence, start, aside.end())
        if quantity.unit or not sentence[quantity.end : quantity.end + 1].isalpha():  # not 7B, 3D or 2nd
            yield quantity
        elif sentence[start - 1 : start] == "/" and sentence.startswith("th", end):
            quantity.end += 2
            yield quantity


def _is_lost_space(before: str, unit: Unit) -> bool:
    """Tells `by5%`, `2x-3x` and `accuracy-5%` from `V2X` and `Top-1%`."""
    return bool(_NAME_LIKE_END.search(before)) or (unit.kind == "percent" and bool(re.search(r"[a-z]{4}-?$", before)))


def _add_uncertainty(sentence: str, quantity: Quantity) -> None:
    """Of several errors, as in 0.53^+0.15_-0.12 ± 0.08, the largest counts."""
    errors: list[Number] = []
    end, last = quantity.end, quantity.end
    while error := _ERROR.match(sentence, end):
        errors += [number for figure in error.groups() if figure for number in find_numbers(figure)[:1]]
        end, last = error.end(), error.start(error.lastindex or 0)
    if not errors:
        return
    quantity.uncertainty = max(number.value for number in errors)
    if shared := _SHARED_EXPONENT.match(sentence, end):
        exponent, end = parse_exponent(shared["exponent"]), shared.end()
        quantity.uncertainty = quantity.uncertainty.scaleb(exponent)
        if quantity.form != "scientific":
            quantity.value, quantity.form = quantity.value.scaleb(exponent), "scientific"
    unit = read_unit(sentence, last, end)
    if not unit and sentence.startswith(")", end):  # (71.2 ± 0.3)%
        unit = read_unit(sentence, last, end + 1)
    quantity.unit = quantity.unit or unit
    quantity.end = unit.end if unit else end


def _from_phrases(sentence: str) -> Iterator[Quantity]:
    for phrase in _PHRASE.finditer(sentence) if holds_any(sentence, _PHRASE_STEMS) else ():
        start, end = phrase.span()
        if phrase["multiple"]:
            value = Decimal(_MULTIPLES[phrase[0][:3].lower()])
            yield Quantity(start, end, value, "phrase", Unit("multiplier", start, end))
            continue
        numerator, denominator = _FRACTION_SIGNS.get(phrase[0]) or (
            WORD_VALUES.get((phrase["numerator"] or "").lower(), 1),
            _DENOMINATORS[(phrase["denominator"] or "half").lower()],
        )
        if numerator < denominator:
            yield fraction(start, end, Decimal(numerator), Decimal(denominator), "phrase")


def fraction(start: int, end: int, numerator: Decimal, denominator: Decimal, form: Form) -> Quantity:
    """A fraction as a percentage, to three digits: a third is 33.3."""
    return Quantity(start, end, Decimal(f"{100 * numerator / denominator:.3g}"), form, Unit("percent", start, end))
