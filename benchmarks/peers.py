"""Other ways to find the numbers of an abstract. Neither says what a number means."""

import re
import warnings
from collections.abc import Callable
from typing import Any

from claimbase.text.normalize import normalize

Row = dict[str, Any]
Finder = Callable[[str], list[Row]]

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_POINTS = r" ?(?:(?:percentage )?points?|pp)\b"
_TIMES = r"[- ]?(?:×|x\b|times\b|fold\b)"
_CLAIM = re.compile(
    rf"(?<![\w.])(?P<low>{_NUMBER})(?:%?[-–](?P<high>{_NUMBER}))?"
    rf"(?:(?P<points>{_POINTS})|(?P<percent> ?(?:%|percent\b))|(?P<multiplier>{_TIMES}))"
)


def regular_expression(text: str) -> list[Row]:
    """Percentages, points and multipliers in digits, with simple ranges."""
    return [
        _row(match.span(), str(match.lastgroup), *(float(n.replace(",", "")) for n in match.group("low", "high") if n))
        for match in _CLAIM.finditer(text)
    ]


def quantulum(text: str) -> list[Row]:
    """quantulum3 has no kinds, so they are taken from its units and the next word. Bare integers are dropped."""
    with warnings.catch_warnings(action="ignore"):
        from quantulum3 import parser

        try:
            quantities = parser.parse(text)
        except (ValueError, KeyError, IndexError, OverflowError, ImportError):  # it fails on a few abstracts
            return []
    rows = []
    for quantity in quantities:
        if kind := _kind(quantity, text[quantity.span[0] : quantity.span[1] + 20]):
            # It gives a range as its middle and half its width.
            spread = 0 if "±" in quantity.surface else quantity.uncertainty or 0
            ends = [quantity.value - spread, quantity.value + spread] if spread else [quantity.value]
            rows.append(_row(quantity.span, kind, *ends))
    return rows


def _kind(quantity: Any, text: str) -> str | None:
    for kind, unit in (("points", _POINTS), ("multiplier", _TIMES)):
        if re.match(rf"(?:[\d.,–-]+|\w+?){unit}", text):
            return kind
    if quantity.unit.name == "percentage":
        return "percent"
    if quantity.unit.entity.name not in ("dimensionless", "unknown"):
        return "measure"
    return "score" if "." in quantity.surface else None


def without_markup(find: Finder) -> Finder:
    """The peer, given the plain text that claimbase makes. Its spans are mapped back to the raw text."""

    def find_in_plain_text(text: str) -> list[Row]:
        plain = normalize(text)
        rows = [row for row in find(plain.text) if row["raw_start"] < row["raw_end"]]
        for row in rows:
            row["raw_start"], row["raw_end"] = plain.raw_span(row["raw_start"], row["raw_end"])
        return rows

    return find_in_plain_text


def _row(span: tuple[int, int], kind: str, value: float, value_high: float | None = None) -> Row:
    return {"raw_start": span[0], "raw_end": span[1], "kind": kind, "value": value, "value_high": value_high}
