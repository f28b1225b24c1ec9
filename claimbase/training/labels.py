"""Label files: JSON Lines of an `abstract` and its `claims`, whose fields are named as in the `claims` table."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from claimbase.extraction.model.outputs import CHOICES
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.readers import load_text
from claimbase.readers.record import UnreadableError
from claimbase.schema.claim import PHRASES
from claimbase.schema.values import Basis, Bound, Direction, Family, Kind, Owner, Role, Stance


class Label(BaseModel):
    """Of the fields declared here, one that is left out is null. Any other that is left out was not labelled."""

    model_config = ConfigDict(extra="allow")

    raw_start: int
    raw_end: int
    kind: Kind
    value: float
    value_high: float | None = None
    role: Role
    direction: Direction | None = None
    bound: Bound
    basis: Basis | None = None
    stance: Stance
    owner: Owner | None = None
    family: Family
    metric: str | None = None
    baseline: str | None = None
    benchmark: str | None = None

    @model_validator(mode="after")
    def _later_fields_are_valid(self) -> "Label":
        for field, value in (self.model_extra or {}).items():
            if field in CHOICES and value not in CHOICES[field]:
                raise ValueError(f"{field} cannot be {value!r}")
            if field in PHRASES and not isinstance(value, str | None):
                raise ValueError(f"{field} must be text or null")
            if field == "comparison" and not isinstance(value, int | None):
                raise ValueError("comparison must be a whole number or null")
        return self

    def has(self, field: str) -> bool:
        return field in Label.model_fields or field in self.model_fields_set


class LabelledAbstract(BaseModel):
    abstract: str
    claims: list[Label]
    method: str | None = None
    not_claims: list[tuple[int, int]] | None = None
    """Raw spans. With them the abstract is labelled only in part: a number that is in neither list teaches nothing."""
    is_picked: bool = Field(default=False, exclude=True)
    """It was chosen for being hard, so it says nothing of how often the model is right."""

    @model_validator(mode="after")
    def _claims_have_the_method(self) -> "LabelledAbstract":
        if "method" in self.model_fields_set:
            self.claims = [label.model_copy(update={"method": self.method}) for label in self.claims]
        return self

    @model_validator(mode="after")
    def _spans_lie_in_the_abstract(self) -> "LabelledAbstract":
        for start, end in [*((label.raw_start, label.raw_end) for label in self.claims), *(self.not_claims or ())]:
            if not 0 <= start < end <= len(self.abstract):
                raise ValueError(f"the span {start} to {end} is not in the abstract")
        return self


def read_folder(folder: Path) -> tuple[list[LabelledAbstract], list[LabelledAbstract]]:
    """The abstracts to learn from, which are in the files with "train" in their name, and the others."""
    paths = sorted(path for path in folder.iterdir() if path.name.endswith((".jsonl", ".jsonl.gz")))
    if not any("train" in path.name for path in paths):
        raise ClaimbaseError(f"{folder}: no .jsonl or .jsonl.gz file has 'train' in its name")
    training: list[LabelledAbstract] = []
    others: list[LabelledAbstract] = []
    for path in paths:
        abstracts = [one.model_copy(update={"is_picked": "hard" in path.name}) for one in read_labels(path)]
        (training if "train" in path.name else others).extend(abstracts)
    return training, others


def read_lines(path: Path) -> list[str]:
    try:
        return load_text(path).split("\n")
    except UnreadableError as error:
        raise ClaimbaseError(f"Cannot read {path}: {error}") from error


def read_labels(path: Path) -> list[LabelledAbstract]:
    abstracts = []
    for number, line in enumerate(read_lines(path), 1):
        try:
            abstracts += [LabelledAbstract.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            problem = error.errors()[0]
            field = ".".join(map(str, problem["loc"]))
            raise ClaimbaseError(f"{path}: line {number}: {field}{': ' if field else ''}{problem['msg']}") from error
    return abstracts
