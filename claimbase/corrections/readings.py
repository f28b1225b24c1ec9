"""The reading of a claim that a person has seen, as text, and whether the claim still reads so."""

import json
from collections.abc import Mapping
from typing import Any

from claimbase.corrections.values import format_value, is_same, parse_value
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.tables import READING


def reading_texts(claim: Mapping[str, Any]) -> dict[str, str]:
    """Without the columns that are null."""
    return {column.name: text for column in READING if (text := format_value(claim.get(column.name)))}


def format_reading(claim: Mapping[str, Any]) -> str:
    return json.dumps(reading_texts(claim), ensure_ascii=False)


def parse_reading(text: str | None) -> dict[str, Any]:
    try:
        return reading_of(dict(json.loads(text or "")))
    except (ValueError, TypeError, RecursionError) as error:
        raise ClaimbaseError("confirm needs the reading in old_value, as `correct --confirm` writes it") from error


def reading_of(values: Mapping[str, Any]) -> dict[str, Any]:
    """All columns, from values or their texts."""
    return {column.name: parse_value(column.name, format_value(values.get(column.name))) for column in READING}


def reading_changes(seen: Mapping[str, Any], claim: Mapping[str, Any]) -> str:
    """Empty if there are none."""
    then, now = reading_of(seen), reading_of(claim)
    return ", ".join(
        f"{name} is {format_value(now[name]) or ''!r} and was {format_value(value) or ''!r}"
        for name, value in then.items()
        if not is_same(value, now[name])
    )
