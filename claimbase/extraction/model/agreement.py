"""What the claims of one passage must agree on. The members of a comparison settle it by a vote."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from claimbase.extraction.model.comparisons import Comparison
from claimbase.extraction.model.outputs import CHOICE_COLUMNS, CHOICES, Floats
from claimbase.extraction.model.phrases import Phrases, Span, Supports

_SHARED_PHRASES = ("metric", "benchmark", "context_benchmark", "hardware")
_TOO_SURE_TO_YIELD = 0.9
_OWN = CHOICE_COLUMNS["owner"].start + CHOICES["owner"].index("own")
_REFERENCE_IS_OWN = 0.15
"""A factor on the model's odds."""


def agree_on_phrases(
    comparison: Comparison, ratios: set[int], spans: Mapping[int, Phrases], supports: Mapping[int, Supports]
) -> None:
    """Mends `spans` and `supports`. The metric of a ratio is its own name, so `ratios` keep theirs."""
    has_one_reference = sum(comparison.values()) == 1 and len(comparison) - len(ratios & {*comparison}) <= 3
    for name in (*_SHARED_PHRASES, *["baseline"] * has_one_reference):
        rows = [row for row in comparison if name != "metric" or row not in ratios]
        votes: dict[Span | None, float] = defaultdict(float)
        for row in rows:
            votes[spans[row][name]] += supports[row][name] ** 2 * (1 if spans[row][name] else 0.5)
        winner = max(votes, key=votes.__getitem__, default=None)
        support = sum(supports[row][name] for row in rows if spans[row][name] == winner) / max(len(rows), 1)
        for row in (row for row in rows if supports[row][name] < _TOO_SURE_TO_YIELD):
            spans[row][name], supports[row][name] = winner, support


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
