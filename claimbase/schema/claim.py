"""The claim as Python programs get it. Each field also declares a column of `claims`, which its docstring describes."""

from dataclasses import dataclass, fields
from typing import Annotated, TypeVar

from claimbase.schema.values import Basis, Bound, Direction, Family, Kind, Owner, Role, Stance

# Each mark names a flag of `Column`.
_T = TypeVar("_T")
Correctable = Annotated[_T, "is_correctable"]
Incidental = Annotated[_T, "is_incidental"]
Phrase = Annotated[str | None, "is_correctable", "is_phrase"]
"""Words of the sentence that the model points at."""


@dataclass(frozen=True, slots=True)
class Claim:
    """One number or range that an abstract states. A new field goes last, and has a default."""

    claim_id: str
    """From the abstract's raw text and the claim's span."""
    raw_start: Incidental[int]
    """Where the claim starts in records.raw_text, in code points from 0."""
    raw_end: Incidental[int]
    """Where the claim ends in records.raw_text, exclusive."""
    raw_text: Incidental[str]
    """The number and its unit as written: records.raw_text[raw_start:raw_end]."""
    sentence: Annotated[str, "is_incidental", "is_prose"]
    """The sentence that holds the claim, as plain text."""
    kind: Correctable[Kind]
    """What sort of number it is."""
    value: Correctable[float]
    """The number, or a range's low end. Changes are unsigned; levels keep their sign."""
    value_high: Correctable[float | None]
    """A range's high end; null for a single number."""
    uncertainty: Correctable[float | None]
    """The number after ±."""
    unit: Correctable[str | None]
    """A measure's unit, as written; null for the other kinds."""
    role: Correctable[Role]
    """A change (a difference or a factor), or a level."""
    direction: Correctable[Direction | None]
    """How the metric itself moves; null for a level and for an unsigned gap."""
    bound: Correctable[Bound]
    """How the number is hedged; up_to marks a best case."""
    basis: Correctable[Basis | None]
    """Absolute or relative; null where the sentence does not say."""
    stance: Correctable[Stance]
    """A result of the paper, a setting that it chose, or background."""
    owner: Correctable[Owner | None]
    """For a result: own if it is about what the paper proposes, else other."""
    family: Correctable[Family]
    """The sort of metric."""
    favourable: Correctable[bool | None]
    """For a change: is it for the better? Null where unknown."""
    metric: Phrase
    """What was measured, in the sentence's words; null if it has none."""
    baseline: Phrase
    """What the number is compared with, or the other system that scored it, in the sentence's words; else null."""
    benchmark: Phrase
    """The named data that it was measured on, in the sentence's words; null if it has none."""
    metric_key: Correctable[str | None]
    """The metric's canonical name, in lower case."""
    baseline_keys: Correctable[tuple[str, ...]]
    """The canonical name of each named baseline; none for a generic one."""
    benchmark_keys: Correctable[tuple[str, ...]]
    """The canonical name of each benchmark."""
    confidence: Incidental[float]
    """The chance that number, role, direction, bound, stance and family are right."""
    rule: Incidental[str]
    """The rule that accepted the claim; else model, or correction if a person added it."""


PHRASES = tuple(field.name for field in fields(Claim) if field.type is Phrase)
