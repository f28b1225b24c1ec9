"""The claim as Python programs get it. Each field also declares a column of `claims`, which its docstring describes."""

from dataclasses import dataclass, fields
from typing import Annotated, TypeVar

from claimbase.schema.values import Basis, Bound, Direction, Family, Kind, Owner, PBound, Role, Stance, Statistic

# Each mark names a flag of `Column`.
_T = TypeVar("_T")
Correctable = Annotated[_T, "is_correctable"]
Incidental = Annotated[_T, "is_incidental"]
Phrase = Annotated[str | None, "is_correctable", "is_phrase"]
"""Words of the sentence that the model points at."""
DistantPhrase = Annotated[str | None, "is_correctable", "is_phrase", "may_be_distant"]
"""The same, but they may stand anywhere in the abstract."""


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
    method: DistantPhrase = None
    """The name that the abstract gives to what it proposes; the same on all its claims. Null if it names nothing."""
    subject: DistantPhrase = None
    """For a result: whose number it is, such as the method, model, treatment, group or material."""
    subject_key: Correctable[str | None] = None
    """The subject's canonical name, in lower case."""
    backbone: DistantPhrase = None
    """The existing model that the subject is applied to or built on, or its size."""
    backbone_key: Correctable[str | None] = None
    """The backbone's canonical name, in lower case; null where it names several."""
    hardware: DistantPhrase = None
    """The device that the number was measured on."""
    condition: Phrase = None
    """What limits where the number holds, in the sentence's words: a task, regime, subgroup or time point."""
    context_benchmark: DistantPhrase = None
    """The named data that it was measured on, where only another sentence names it."""
    context_benchmark_keys: Correctable[tuple[str, ...]] = ()
    """The canonical name of each benchmark in context_benchmark."""
    comparison: Correctable[int | None] = None
    """Claims of a sentence that are set side by side share this number, which counts from 1 in each abstract."""
    is_reference: Correctable[bool | None] = None
    """In a comparison: is this the side that the others are held against, such as a rival, a control or the before?"""
    best_case: Correctable[bool | None] = None
    """Does "up to" govern the number? It does also further down a list, where bound is exact."""
    statistic: Correctable[Statistic | None] = None
    """The sort of effect estimate, if the number is one."""
    endpoint: Phrase = None
    """The outcome that a ratio, correlation or coefficient is about, in the sentence's words."""
    ci_low: Correctable[float | None] = None
    """The first end of the confidence or credible interval, signed as written."""
    ci_high: Correctable[float | None] = None
    """The second end of that interval."""
    ci_level: Correctable[float | None] = None
    """The interval's level in percent; 95 unless stated."""
    p_value: Correctable[float | None] = None
    """The p-value of the test that the number was put to."""
    p_bound: Correctable[PBound | None] = None
    """Whether p is equal to p_value, below it or above it."""
    count: Correctable[int | None] = None
    """For a percentage: the 31 of "31 of 46 (67%)"."""
    total: Correctable[int | None] = None
    """For a percentage: the 46 of "31 of 46 (67%)"."""
    si_value: float | None = None
    """A measure's value in si_unit; null for money and for units that are unknown or logarithmic."""
    si_unit: str | None = None
    """The base units of si_value, such as s, kg / m ** 3 or bit."""
    row_confidence: Incidental[float | None] = None
    """The chance that all that confidence covers is right, and metric, baseline, benchmark and subject too."""
    checked: bool = False
    """Has a person confirmed or corrected the row? A confirmation lapses when the reading changes."""


MAX_CLAIMS_PER_SENTENCE = 100
"""Each row repeats its sentence, so the output would grow with the square of an endless one."""
AT_THE_LIMIT = (
    f"a sentence has reached the limit of {MAX_CLAIMS_PER_SENTENCE} claims, and any further ones are left out"
)
PHRASES = tuple(field.name for field in fields(Claim) if field.type in (Phrase, DistantPhrase))
DISTANT_PHRASES = tuple(field.name for field in fields(Claim) if field.type == DistantPhrase)
