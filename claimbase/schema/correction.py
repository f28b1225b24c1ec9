"""One row of corrections.csv, and what became of it."""

from dataclasses import dataclass, fields
from typing import Literal

Action = Literal["set", "drop", "add", "join", "split", "confirm"]
Status = Literal["applied", "unneeded", "stale"]
VERSION_ACTIONS = ("join", "split")
CONFIRMED = "Confirmed"
"""The reason of a confirmation that gives none."""
ADDED_RULE = "correction"
"""The `rule` of a claim that a person added."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Correction:
    """The fields are the columns of the asset `corrections`."""

    line: int = 0
    action: Action
    claim_id: str | None = None
    column_name: str | None = None
    old_value: str | None = None
    new_value: str | None = None
    reason: str
    raw_text: str | None = None
    sentence: str | None = None
    abstract_id: str | None = None
    raw_start: int | None = None
    raw_end: int | None = None
    other_abstract_id: str | None = None
    copy_keys: str | None = None


HEADER = [column.name for column in fields(Correction) if column.name != "line"]


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    detail: str | None = None
    applied_to: str | None = None


def stale(detail: str) -> Outcome:
    return Outcome("stale", detail)
