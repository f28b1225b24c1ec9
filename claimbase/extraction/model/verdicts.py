"""Which candidates of a passage are claims, by the rules and the model together, and how each is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from claimbase.extraction.model.choices import Choices, choose
from claimbase.extraction.model.outputs import Outputs
from claimbase.extraction.model.pairing import pair_lists
from claimbase.extraction.model.passages import Passage
from claimbase.extraction.model.phrases import point_at_phrases
from claimbase.extraction.numbers.candidates import Candidate
from claimbase.extraction.numbers.values import stored_values

# Elsewhere the rules are right more often than the model, even where it is sure.
_NEEDED_IF_ACCEPTED = {"measure": 0.05}
_NEEDED_IF_UNDECIDED = {"measure": 0.95, "score": 0.95}


@dataclass(frozen=True, slots=True)
class Reading:
    choices: Choices
    metric: str | None
    baseline: str | None
    benchmark: str | None
    phrases: Mapping[str, str | None] = field(default_factory=dict)
    """All of them, by column."""


@dataclass(frozen=True, slots=True)
class Verdict:
    passage: Passage
    candidate: Candidate
    probability: float
    """That the candidate is a claim, by the model alone."""
    reading: Reading | None
    """None if it is no claim."""

    @property
    def certainty(self) -> float:
        """That it is a claim and read right, before calibration. A rule that accepts it counts as much as the model."""
        is_claim = (1 + self.probability) / 2 if self.candidate.is_accepted else self.probability
        return is_claim * self.reading.choices.probability if self.reading else 0


def judge(passage: Passage, outputs: Outputs) -> list[Verdict]:
    probabilities: list[float] = outputs.is_claim.tolist()
    rows = [row for row, candidate in enumerate(passage.candidates) if may_be_claim(candidate, probabilities[row])]
    spans = point_at_phrases(passage, rows, outputs.pointers)
    pair_lists(passage, spans)
    readings: dict[int, Reading] = {}
    for row, found in spans.items():
        phrases = {name: passage.sentence[slice(*span)] if span else None for name, span in found.items()}
        choices = choose(passage.sentence, passage.candidates[row], phrases["metric"] or "", outputs.choices[row])
        if row - 1 in readings and choices.bound == "exact" and _restates(passage, row):
            choices = replace(choices, bound=readings[row - 1].choices.bound)
        readings[row] = Reading(choices, phrases["metric"], phrases["baseline"], phrases["benchmark"], phrases)
    return [
        Verdict(passage, candidate, probabilities[row], readings.get(row))
        for row, candidate in enumerate(passage.candidates)
    ]


def _restates(passage: Passage, row: int) -> bool:
    """As in "up to three orders of magnitude (1000×)", where the bound covers both."""
    first, second = (candidate.quantity for candidate in passage.candidates[row - 1 : row + 1])
    is_bracketed = passage.sentence[first.end : second.start] == " ("
    return is_bracketed and stored_values(first, is_change=True) == stored_values(second, is_change=True)


def needed_probability(candidate: Candidate) -> float | None:
    """What the model must give the candidate for it to be a claim. None where the rules alone decide."""
    if candidate.is_accepted:
        return _NEEDED_IF_ACCEPTED.get(candidate.kind)
    return None if candidate.rule else _NEEDED_IF_UNDECIDED.get(candidate.kind)


def may_be_claim(candidate: Candidate, probability: float = 1) -> bool:
    needed = needed_probability(candidate)
    return candidate.is_accepted if needed is None else probability >= needed
