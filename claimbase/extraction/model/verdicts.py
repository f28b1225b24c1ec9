"""Which candidates of a passage are claims, by the rules and the model together, and how each is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

from claimbase.extraction.model.agreement import agree_on_phrases, agree_within_claim, pooled_choices
from claimbase.extraction.model.choices import Choices, choose
from claimbase.extraction.model.comparisons import find_comparisons
from claimbase.extraction.model.confidence import CALIBRATED_PHRASES
from claimbase.extraction.model.outputs import Floats, Outputs
from claimbase.extraction.model.pairing import pair_lists
from claimbase.extraction.model.passages import Passage
from claimbase.extraction.model.phrases import weigh_phrases
from claimbase.extraction.numbers.candidates import Candidate
from claimbase.extraction.numbers.lexicon import pattern
from claimbase.extraction.numbers.values import stored_values

_NEEDED_IF_ACCEPTED = 0.02
NEEDED_IF_UNDECIDED = 0.6
_DEVICE = pattern(r"(?<![a-z])(?:{hardware}|{device})(?![a-z])")


@dataclass(frozen=True, slots=True)
class Reading:
    choices: Choices
    metric: str | None
    baseline: str | None
    benchmark: str | None
    phrases: Mapping[str, str | None] = field(default_factory=dict)
    """All of them, by column."""
    supports: Mapping[str, float] = field(default_factory=dict)
    """The model's belief in each."""
    comparison: int | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    passage: Passage
    candidate: Candidate
    probability: float
    """That the candidate is a claim, by the model alone."""
    reading: Reading | None
    """None if it is no claim."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """The columns that rules fill afterwards."""

    @property
    def certainty(self) -> float:
        """That it is a claim and read right, before calibration. A rule that accepts it counts as much as the model."""
        is_claim = (1 + self.probability) / 2 if self.candidate.is_accepted else self.probability
        return is_claim * self.reading.choices.probability if self.reading else 0

    @property
    def row_certainty(self) -> float:
        """That `CALIBRATED_PHRASES` are right too."""
        return self.certainty * prod(self.reading.supports[name] for name in CALIBRATED_PHRASES) if self.reading else 0


def judge(passage: Passage, outputs: Outputs) -> list[Verdict]:
    probabilities: list[float] = outputs.is_claim.tolist()
    rows = [row for row, candidate in enumerate(passage.candidates) if may_be_claim(candidate, probabilities[row])]
    spans, supports = weigh_phrases(passage, rows, outputs.pointers)
    pair_lists(passage, spans)

    def choices_of(row: int, odds: Floats) -> Choices:
        metric = passage.text_at(span) if (span := spans[row]["metric"]) else ""
        return choose(passage.sentence, passage.candidates[row], metric, odds[row])

    chosen = {row: choices_of(row, outputs.choices) for row in rows}
    comparisons = find_comparisons(chosen, outputs, spans)
    if len(rows) > 1 and len(outputs.links):
        ratios = {row for row, choices in chosen.items() if choices.is_ratio}
        for comparison in comparisons:
            agree_on_phrases(comparison, chosen, spans, supports)
        pooled = pooled_choices(outputs.choices, comparisons, ratios, spans)
        chosen = {row: choices_of(row, pooled) for row in rows}
    sides = {row: (number, side) for number, members in enumerate(comparisons, 1) for row, side in members.items()}
    readings: dict[int, Reading] = {}
    for row, choices in chosen.items():
        number, side = sides.get(row, (None, None))
        choices = replace(choices, is_reference=side)
        if len(outputs.links):  # an older model knows no subjects
            agree_within_claim(passage, row, choices, spans[row], supports[row], outputs.pointers)
        phrases = {name: passage.text_at(span) if span else None for name, span in spans[row].items()}
        _drop_forbidden(phrases, choices)
        if row - 1 in readings and choices.bound == "exact" and _restates(passage, row):
            choices = replace(choices, bound=readings[row - 1].choices.bound)
        first = phrases["metric"], phrases["baseline"], phrases["benchmark"]
        readings[row] = Reading(choices, *first, phrases, supports[row], number)
    return [
        Verdict(passage, candidate, probabilities[row], readings.get(row))
        for row, candidate in enumerate(passage.candidates)
    ]


def _drop_forbidden(phrases: dict[str, str | None], choices: Choices) -> None:
    """Those that docs/claims.md rules out."""
    if choices.stance != "result":
        phrases["subject"] = None
    if phrases["backbone"] == phrases["subject"]:
        phrases["backbone"] = None
    if not _DEVICE.search(phrases["hardware"] or ""):  # the labels have too few to keep software out
        phrases["hardware"] = None
    if phrases["benchmark"]:
        phrases["context_benchmark"] = None
    if not choices.statistic or choices.statistic.endswith("difference"):
        phrases["endpoint"] = None


def _restates(passage: Passage, row: int) -> bool:
    """As in "up to three orders of magnitude (1000×)", where the bound covers both."""
    first, second = (candidate.quantity for candidate in passage.candidates[row - 1 : row + 1])
    is_bracketed = passage.sentence[first.end : second.start] == " ("
    return is_bracketed and stored_values(first, is_change=True) == stored_values(second, is_change=True)


def needed_probability(candidate: Candidate) -> float | None:
    """What the model must give the candidate for it to be a claim. None where the rules alone decide."""
    if not candidate.is_open:
        return None
    return _NEEDED_IF_ACCEPTED if candidate.is_accepted else NEEDED_IF_UNDECIDED


def may_be_claim(candidate: Candidate, probability: float = 1) -> bool:
    needed = needed_probability(candidate)
    return candidate.is_accepted if needed is None else probability >= needed
