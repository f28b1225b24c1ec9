"""What the claims of one passage must agree on. The members of a comparison settle it by a vote."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from claimbase.extraction.model.choices import Choices
from claimbase.extraction.model.comparisons import Comparison
from claimbase.extraction.model.hints import is_name_of_statistic
from claimbase.extraction.model.outputs import CHOICE_COLUMNS, CHOICES, Floats
from claimbase.extraction.model.passages import Passage
from claimbase.extraction.model.phrases import Phrases, Span, Supports, next_best

_SHARED_PHRASES = ("benchmark", "context_benchmark", "hardware")
_NEVER_ALIKE = [
    *product(("subject", "baseline"), ("metric", "endpoint", "benchmark", "condition")),
    *product(("metric", "benchmark"), ("condition", "hardware")),
]
_TOO_SURE_TO_YIELD = 0.9
_OWN = CHOICE_COLUMNS["owner"].start + CHOICES["owner"].index("own")
_REFERENCE_IS_OWN = 0.15
"""A factor on the model's odds."""


def agree_on_phrases(
    comparison: Comparison,
    claims: Mapping[int, Choices],
    spans: Mapping[int, Phrases],
    supports: Mapping[int, Supports],
) -> None:
    """Mends `spans` and `supports`."""
    for cells in _cells_of_one_phrase(comparison, claims):
        votes: dict[Span | None, float] = defaultdict(float)
        for row, name in cells:
            votes[spans[row][name]] += supports[row][name] ** 2 * (1 if spans[row][name] else 0.5)
        winner = max(votes, key=votes.__getitem__)
        support = sum(supports[row][name] for row, name in cells if spans[row][name] == winner) / len(cells)
        for row, name in cells:
            if supports[row][name] < _TOO_SURE_TO_YIELD:
                spans[row][name], supports[row][name] = winner, support


def _cells_of_one_phrase(comparison: Comparison, claims: Mapping[int, Choices]) -> Iterator[list[tuple[int, str]]]:
    """Each list holds the rows and fields that name one thing."""
    ratios = [row for row in comparison if claims[row].is_ratio]
    yield [(row, "endpoint" if row in ratios else "metric") for row in comparison]
    yield from ([(row, name) for row in comparison] for name in _SHARED_PHRASES)
    own = [row for row, is_reference in comparison.items() if not is_reference]
    if len(comparison) - len(own) == 1 and len(comparison) - len(ratios) <= 3:
        yield [(row, "baseline") for row in comparison]
    if len(own) > 1 and sum(claims[row].role == "level" and row not in ratios for row in own) == 1:
        yield [(row, "subject") for row in own]


def pooled_choices(
    probabilities: Floats, comparisons: Sequence[Comparison], ratios: set[int], spans: Mapping[int, Phrases]
) -> Floats:
    """One metric has one family, a comparison one stance, and a reference is seldom the paper's own."""
    pooled, by_metric = probabilities.copy(), defaultdict(list)
    for row, phrases in spans.items():
        by_metric[phrases["metric"] or row].append(row)
    members = [[row for row in comparison if row not in ratios] for comparison in comparisons]
    for name, groups in [("family", [*by_metric.values(), *members]), ("stance", members)]:
        for rows in (rows for rows in groups if len(rows) > 1):
            pooled[rows, CHOICE_COLUMNS[name]] = pooled[rows, CHOICE_COLUMNS[name]].mean(0)
    for row in (row for comparison in comparisons for row, is_reference in comparison.items() if is_reference):
        pooled[row, _OWN] *= _REFERENCE_IS_OWN
    return pooled


def agree_within_claim(
    passage: Passage, row: int, claim: Choices, spans: Phrases, supports: Supports, pointers: Floats
) -> None:
    """Mends `spans` and `supports`. A reference level is the number of its baseline.

    Where one phrase fills two fields that cannot be the same, the less sure field takes its next best.
    """
    if claim.is_reference and claim.role == "level" and spans["baseline"] not in (None, spans["subject"]):
        spans["subject"], supports["subject"] = spans["baseline"], supports["baseline"]
    outcome = "endpoint" if claim.is_ratio else "metric"
    if claim.statistic and (span := spans[outcome]) and is_name_of_statistic(text := passage.text_at(span)):
        spans[outcome], supports[outcome] = next_best(passage, row, outcome, pointers[row], text)
    has_two_sides = claim.is_ratio or (claim.owner == "own" and not claim.is_reference)
    for pair in (*_NEVER_ALIKE, *[("subject", "baseline")] * has_two_sides):
        first, second = (spans[name] for name in pair)
        if first and second and (text := passage.text_at(first)) == passage.text_at(second):
            name = min(pair, key=supports.__getitem__)
            spans[name], supports[name] = next_best(passage, row, name, pointers[row], text)
