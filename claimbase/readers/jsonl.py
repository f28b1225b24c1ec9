"""JSON Lines: one object per line."""

import json
import re
from collections.abc import Iterator

from claimbase.readers.fields import has_abstract_field, record_from_fields
from claimbase.readers.record import Record, UnreadableError

_OBJECT_LINE = re.compile(r'^[ \t]*\{[ \t]*".*\}[ \t]*$', re.MULTILINE)
_OPENS_OBJECT = re.compile(r'\s*\{[ \t]*"')


def recognizes(text: str, suffix: str) -> bool:
    if _OPENS_OBJECT.match(text) or suffix in (".jsonl", ".ndjson"):
        return not text.lstrip().startswith(("[", "{\n"))
    return not text.lstrip().startswith(("[", "{")) and bool(_OBJECT_LINE.search(text, 0, 100_000))


def read(text: str) -> Iterator[Record]:
    any_abstract_field = False
    first_fault = None
    # Not splitlines(), which also breaks at characters that JSON strings may hold, such as U+2028.
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        place = f"line {number}"
        fields = _parse(line.removeprefix("\ufeff"))
        if isinstance(fields, str):
            first_fault = first_fault or f"{place}: {fields}."
            yield Record(place, raw_text=line, reason="malformed", problem=fields)
            continue
        if not (any_abstract_field := any_abstract_field or has_abstract_field(fields)):
            first_fault = first_fault or f"{place} has the fields {', '.join(map(ascii, list(fields)[:12]))}."
        yield record_from_fields(place, fields)
    if first_fault and not any_abstract_field:
        raise UnreadableError(f'{first_fault} Each line must be a JSON object with an "abstract" field.')


def _parse(line: str) -> dict[str, object] | str:
    """The line's fields, or what is wrong with it."""
    try:
        fields = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        return f"invalid JSON at column {error.colno} ({error.msg.removesuffix(' at').removesuffix(' starting')})"
    except RecursionError:
        return "the JSON is nested too deeply"
    except ValueError:
        return "a number in the JSON has too many digits"
    return fields if isinstance(fields, dict) else "not a JSON object"
