"""Numbers, in digits or in words. Values are parsed exactly, and never computed from other numbers."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Literal

Form = Literal["integer", "decimal", "scientific", "word", "fraction", "phrase"]

_UNITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = ["ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
WORD_VALUES = {word: n for n, word in enumerate(_UNITS + _TEENS)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
SCALES = {"hundred": 10**2, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺–", "0123456789-+-", "^() ")

_DIGIT_WORD = f"(?:{'|'.join(_UNITS)})"
_BELOW_100 = f"(?:(?:{'|'.join(_TENS)})(?:[- ]{_DIGIT_WORD})?|{'|'.join(_TEENS)}|{_DIGIT_WORD})"
_SCALE = f"(?:{'|'.join(SCALES)})"
_EXPONENT = r"(?:\^ ?[-+–]?\d{1,2}(?![\d/]|\.\d)|\^\([-+–]? ?\d{1,2}\)|[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}|\([-–]\d{1,3}\))"
# After a times sign, 10 is the base of a power even where its exponent was flattened: × 10(6), × 10 - 3, × 10 5.
_FLAT_EXPONENT = r"(?:\(\d{1,2}\)|(?: ?[-–⁻] ?| )\d{1,2}(?![\d%]|[.,]\d))"
TIMES_POWER_OF_TEN = rf" ?[×x*·] ?10(?P<exponent>{_EXPONENT}|{_FLAT_EXPONENT})"
_VULGAR = "½⅓⅔¼¾⅕⅛"
_DIGITS = re.compile(
    rf"""(?=[\d.])(?<!\d)(?<!\d[.·])(?:
        (?P<base>10|2)(?P<power>{_EXPONENT.replace(" ", "[ ]")})
      | (?P<whole>[1-9]\d?)(?:[ ]?(?P<vulgar>[{_VULGAR}])|[ -](?P<typed>1/[2348]|2/3|3/4))(?!/)
      | (?:(?P<grouped>[1-9]\d{{0,2}}(?:(?:,\d{{3}}){{1,4}}|(?:'\d{{3}}){{1,4}}|(?:[ ]000){{1,4}}
              # A space joins thousands, but not in "Llama 3 405B", "the top 5 100%" or "Phase 2 120 mg".
              |(?P<spaced>(?:[ ]\d{{3}}){{1,4}})(?![%BM-]|[ ]%))(?:\.\d{{1,15}})?)
          | (?P<decimal_comma>(?<!\d,)(?:0,\d{{1,6}}|\d{{1,3}},\d{{1,2}})(?!,\d|-[a-zA-Z]))
          | (?P<broken>\d{{1,3}}(?:[ ]\.|[ ]center[ ]dot[ ])\d{{1,6}}|(?<=[a-z=][ ])0\.[ ]\d{{1,6}}
              |(?:(?<=\b(?:of|by|to|is)[ ])|(?<=\b(?:was|and)[ ]))\d{{1,2}}\.[ ]\d{{1,2}}(?=[ ]?[%×]|x\b))
          | (?P<plain>\d{{1,15}}(?:[.·]\d{{1,15}})?|(?<![\w.%)])\.\d{{1,15}}))
        (?:[eE](?P<e>[-+]?0?\d{{1,2}}|-[12]\d\d)|{TIMES_POWER_OF_TEN.replace(" ", "[ ]")})?
    )(?!\d|\.\d)""",
    re.VERBOSE,
)
# Where a comma or space between digits parts two numbers: [0,1], or a name's version and what follows it.
_PAIR = re.compile(r"[(\[{]-?\d,\d[)\]}]")
_AFTER_NAME = re.compile(
    r"(?<!^)(?<![.:] )\b[A-Z][\w.]*[ -]$|(?i:\b(?:top|day|week|month|type|grade|stage|group))[ -]$"
)
_WORDS = re.compile(
    rf"\b(?=[zotfsenahmb])(?:(?:{_BELOW_100}|a(?= {_SCALE}))(?:[- ]{_SCALE}){{1,2}}(?: (?:and )?{_BELOW_100})?"
    rf"|{_BELOW_100}(?: point(?: {_DIGIT_WORD}){{1,6}}| and a half)?|{_SCALE}(?=-?fold))(?=fold|\b)",
    re.IGNORECASE,
)
_WORD_STEMS = (*_UNITS, "ten", "eleven", "twe", "thirt", "forty", "fift", "hundred", "thousand", "illion")


@dataclass(frozen=True, slots=True)
class Number:
    start: int
    end: int
    value: Decimal
    form: Form


def find_numbers(sentence: str) -> list[Number]:
    """Every number, unsigned, in order."""
    return sorted([*_in_digits(sentence), *_in_words(sentence)], key=lambda number: number.start)


def holds_any(sentence: str, stems: tuple[str, ...]) -> bool:
    """Whatever the case. It is many times quicker than a search by a pattern of words."""
    return any(map(sentence.lower().__contains__, stems))


def parse_exponent(text: str) -> int:
    return int(text.translate(_SUPERSCRIPTS))


def _in_digits(sentence: str) -> Iterator[Number]:
    for match in _DIGITS.finditer(sentence):
        start = match.start()
        if match["base"]:
            yield Number(*match.span(), Decimal(match["base"]) ** parse_exponent(match["power"]), "scientific")
        elif match["whole"]:
            part = Decimal(unicodedata.numeric(match["vulgar"]) if match["vulgar"] else float(Fraction(match["typed"])))
            yield Number(*match.span(), round(int(match["whole"]) + part, 3).normalize(), "decimal")
        elif (match["decimal_comma"] and _PAIR.match(sentence, start - 1)) or (
            match["spaced"] and _AFTER_NAME.search(sentence, max(0, start - 30), start)
        ):
            parts = re.finditer(r"\d+", match["decimal_comma"] or match["grouped"])
            yield from (Number(start + p.start(), start + p.end(), Decimal(p[0]), "integer") for p in parts)
        else:
            yield _decimal(match)


def _decimal(match: re.Match[str]) -> Number:
    if match["grouped"]:
        digits = re.sub("[,' ]", "", match["grouped"])
    else:
        digits = re.sub(r"\D+", ".", match["decimal_comma"] or match["broken"] or match["plain"])
    if exponent := match["e"] or match["exponent"]:
        return Number(*match.span(), Decimal(digits).scaleb(parse_exponent(exponent)), "scientific")
    return Number(*match.span(), Decimal(digits), "decimal" if "." in digits else "integer")


def _in_words(sentence: str) -> Iterator[Number]:
    for match in _WORDS.finditer(sentence) if holds_any(sentence, _WORD_STEMS) else ():
        # Unicode case folding lets a few other letters match, such as the dotless i.
        if not match[0].isascii():
            continue
        whole, _, decimals = match[0].lower().replace(" and a half", " point five").partition(" point ")
        total = 0
        for word in re.split("[- ]", whole):
            total = max(total, 1) * SCALES[word] if word in SCALES else total + WORD_VALUES.get(word, 0)
        digits = "".join(str(WORD_VALUES[word]) for word in decimals.split())
        yield Number(*match.span(), Decimal(f"{total}.{digits}"), "word")
