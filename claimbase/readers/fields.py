"""From named fields, whatever format held them, to a record."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress

from claimbase.readers.record import Record

# Each field with the names that it goes by, best first.
FIELD_NAMES = {
    "raw_text": ("abstract", "abstracttext", "summary", "text"),
    "source_id": ("id", "sourceid", "paperid"),
    "title": ("title",),
    "venue": ("venue", "conference", "journal"),
    "year": ("year",),
    "date": ("date", "published"),
    "status": ("status", "decision"),
    "area": ("area", "primaryarea"),
    "doi": ("doi",),
    "url": ("url", "link"),
}
_SURROGATE = re.compile("[\ud800-\udfff]")
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")


def record_from_fields(place: str, fields: Mapping[str, object]) -> Record:
    by_name = {_plain_name(name): value for name, value in fields.items()}
    abstract = next((by_name[name] for name in FIELD_NAMES["raw_text"] if name in by_name), None)
    texts = {
        field: next(filter(None, (_text(by_name.get(name)) for name in names)), None)
        for field, names in FIELD_NAMES.items()
        if field != "raw_text"
    }
    year = _YEAR.search(f"{texts['year']} {texts['date']}")
    is_text_or_missing = isinstance(abstract, str | None) or abstract != abstract  # pandas writes NaN for missing
    return Record(
        place,
        raw_text=_without_surrogates(abstract) if isinstance(abstract, str) else None,
        source_id=texts["source_id"],
        title=texts["title"],
        venue=texts["venue"],
        year=int(year[0]) if year else None,
        date=_date(texts["date"]),
        status=texts["status"],
        area=texts["area"],
        doi=texts["doi"],
        url=texts["url"],
        reason=None if is_text_or_missing else "malformed",
        problem=None if is_text_or_missing else "the abstract is not a string",
    )


def has_abstract_field(fields: Mapping[str, object]) -> bool:
    return any(_plain_name(name) in FIELD_NAMES["raw_text"] for name in fields)


def _plain_name(name: str) -> str:
    return name.lower().replace("_", "").replace(" ", "").replace("-", "")


def _text(value: object) -> str | None:
    if isinstance(value, list):
        return "; ".join(filter(None, (_text(item) for item in value if not isinstance(item, list)))) or None
    if isinstance(value, bool) or not isinstance(value, str | int | float) or value != value:
        return None
    return _without_surrogates(str(value)).strip() or None


def _without_surrogates(text: str) -> str:
    """JSON can hold half of an emoji, and Parquet cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _date(text: str | None) -> datetime.date | None:
    with suppress(ValueError):
        return datetime.date.fromisoformat((text or "")[:10].replace("/", "-"))
    return None
