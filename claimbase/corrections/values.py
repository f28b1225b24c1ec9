"""The columns that a correction may set, and their values as text."""

import math
import re
from typing import Any, get_args

from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.tables import CLAIMS
from claimbase.schema.values import PBound

SETTABLE = {column.name: column for column in CLAIMS.columns if column.is_correctable}
_TRUE = ("true", "yes", "1", "wahr", "vrai", "verdadero")
_FALSE = ("false", "no", "0", "falsch", "faux", "falso")
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def parse_value(name: str, text: str | None, *, may_be_empty: bool = False) -> Any:
    """Nothing, or NULL, is null. Raises `ClaimbaseError` for what the column cannot hold."""
    if not (column := SETTABLE.get(name)):
        raise ClaimbaseError(f"{name!r} is no column that can be corrected; those are {', '.join(SETTABLE)}")
    text = " ".join((text or "").split())
    if text in ("NULL", "null"):
        text = ""
    if column.type == "VARCHAR[]":
        keys = (key.strip(" '\"").lower() for key in re.split("[;,]", text.strip("[]")))
        return list(dict.fromkeys(filter(None, keys)))
    if not text:
        if not (column.nullable or may_be_empty):
            raise ClaimbaseError(f"{name} cannot be empty")
        return None
    if column.allowed:
        if (choice := re.sub("[ -]", "_", text.lower()).replace("≤", "<").replace("≥", ">")) not in column.allowed:
            raise ClaimbaseError(f"{name} cannot be {text!r}; it is one of {', '.join(column.allowed)}")
        return choice
    if column.type == "DOUBLE":
        return _number(name, text)
    if column.type == "INTEGER":
        if not ((number := _number(name, text)).is_integer() and abs(number) < 2**31):
            raise ClaimbaseError(f"{name} cannot be {text!r}; write a whole number")
        return int(number)
    if column.type == "BOOLEAN":
        if text.lower() not in (*_TRUE, *_FALSE):
            raise ClaimbaseError(f"{name} cannot be {text!r}; it is true, false or empty")
        return text.lower() in _TRUE
    return text.lower() if name.endswith("_key") else text


def _number(name: str, text: str) -> float:
    text = text.replace("−", "-")
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise ClaimbaseError(f"{name} {text} is ambiguous; write {text.replace(',', '')} or {text.replace(',', '.')}")
    if not (_NUMBER.fullmatch(text) and math.isfinite(number := float(text.replace(",", ".")))):
        raise ClaimbaseError(f"{name} cannot be {text!r}; write a number without a unit, as in 1200.5")
    return number + 0.0


def format_value(value: Any) -> str | None:
    match value:
        case None:
            return None
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.15g}"
        case list() | tuple():
            return "; ".join(value) or None
    return str(value)


def is_same(one: Any, other: Any) -> bool:
    """Spreadsheets round numbers, and the copies of a text differ in case and punctuation."""
    if one in get_args(PBound):
        return bool(one == other)
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-8)
    return _letters(one) == _letters(other)


def _letters(value: Any) -> str | None:
    text = format_value(value)
    return text and re.sub(r"[^\w+]|_", "", text.casefold())
