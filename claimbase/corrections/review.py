"""A review that was saved from the report: a verdict on each of some claims."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ValidationError

from claimbase.corrections.file import MAX_BYTES
from claimbase.corrections.readings import reading_of
from claimbase.corrections.recording import Recorder
from claimbase.corrections.values import parse_value
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.readers import load_text
from claimbase.readers.record import UnreadableError
from claimbase.schema.correction import CONFIRMED

_DONE = {"confirm": "confirmed", "mend": "mended", "drop": "dropped"}


class Verdict(BaseModel):
    claim_id: Annotated[str, BeforeValidator(lambda text: str(text).strip().lower())]
    verdict: Annotated[Literal["confirm", "mend", "drop"], BeforeValidator(lambda text: str(text).strip().lower())]
    seen: dict[str, Any]
    """The reading that the page showed."""
    mended: dict[str, str] = {}
    reason: str = ""


class _Review(BaseModel):
    claimbase_review: Literal[1]
    verdicts: list[Verdict]


def read_review(path: Path) -> list[Verdict]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UnreadableError(f"it is over the limit of {MAX_BYTES // 2**20} MiB")
        return _Review.model_validate_json(load_text(path)).verdicts
    except (OSError, UnreadableError) as error:
        raise ClaimbaseError(f"Cannot read {path}: {getattr(error, 'strerror', error)}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        place = [f"number {part + 1}" if isinstance(part, int) else part for part in problem["loc"]]
        cause = ": ".join([*place, problem["msg"]])
        raise ClaimbaseError(f"{path} is not as the report's “Save the review” writes it: {cause}.") from error


def record_review(recorder: Recorder, verdicts: Sequence[Verdict], reason: str) -> tuple[dict[str, int], list[str]]:
    """How many of each were recorded, and why each other was not. One that fails costs none of the rest."""
    counts, problems = dict.fromkeys(_DONE.values(), 0), []
    with recorder.file.editing():
        for verdict in verdicts:
            try:
                _record(recorder, verdict, " ".join(verdict.reason.split()) or reason)
                counts[_DONE[verdict.verdict]] += 1
            except ClaimbaseError as error:
                problems.append(str(error) if verdict.claim_id in str(error) else f"{verdict.claim_id}: {error}")
    return counts, problems


def _record(recorder: Recorder, verdict: Verdict, reason: str) -> None:
    if verdict.verdict == "drop":
        recorder.drop(verdict.claim_id, reason or "Dropped in a review")
    elif verdict.verdict == "confirm":
        recorder.confirm(verdict.claim_id, reason or CONFIRMED, reading_of(verdict.seen))
    else:
        mended = {name: parse_value(name, text) for name, text in verdict.mended.items()}
        recorder.confirm(verdict.claim_id, reason or "Mended in a review", reading_of(verdict.seen), mended)
