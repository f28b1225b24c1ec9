"""Which claims of a passage are set side by side, and which of them are the reference."""

from collections.abc import Mapping
from itertools import combinations, product

from claimbase.extraction.model.choices import Choices
from claimbase.extraction.model.outputs import CHOICE_COLUMNS, CHOICES, Outputs
from claimbase.extraction.model.phrases import Phrases

_LEAST_LINK = 0.5
_UNLIKE, _ALIKE = 0.3, 4
"""Factors on the odds of a link."""
_NAMED_AS_BASELINE = 2
"""Added to the lead of a level as the reference, for each member whose baseline is that level's subject."""
_IS_NOT, _IS = (CHOICE_COLUMNS["is_reference"].start + CHOICES["is_reference"].index(side) for side in (False, True))

Comparison = dict[int, bool]
"""From the row of each member to whether it is a reference."""


def find_comparisons(claims: Mapping[int, Choices], outputs: Outputs, spans: Mapping[int, Phrases]) -> list[Comparison]:
    """In the order of the sentence. `claims` are by the candidate's row."""
    if len(claims) < 2 or not len(outputs.links):
        return []
    chances = ((outputs.links[..., 1] + outputs.links[..., 1].T) / 2).tolist()
    for a, b in combinations(claims, 2):
        if not (claims[a].is_ratio or claims[b].is_ratio):
            chances[a][b] = chances[b][a] = _with_phrases(chances[a][b], spans[a], spans[b])
    group_of = {row: [row] for row in claims}
    linked = [(a, b) for a, b in combinations(claims, 2) if chances[a][b] > _LEAST_LINK]
    for a, b in sorted(linked, key=lambda pair: -chances[pair[0]][pair[1]]):
        first, second = group_of[a], group_of[b]
        mean = sum(chances[i][j] for i, j in product(first, second)) / len(first) / len(second)
        if first is not second and mean > _LEAST_LINK:
            group_of |= dict.fromkeys(first + second, sorted(first + second))
    groups = [group for row, group in group_of.items() if len(group) > 1 and row == group[0]]
    return [_with_references({row: claims[row] for row in group}, outputs, spans) for group in groups]


def _with_phrases(chance: float, first: Phrases, second: Phrases) -> float:
    """A comparison sets different subjects side by side on one metric and one benchmark."""

    def differ(name: str) -> bool:
        return bool(first[name] and second[name] and first[name] != second[name])

    is_alike = first["metric"] and first["metric"] == second["metric"] and differ("subject")
    odds = chance * (_UNLIKE if differ("metric") or differ("benchmark") else _ALIKE if is_alike else 1)
    return odds / (odds + 1 - chance)


def _with_references(group: Mapping[int, Choices], outputs: Outputs, spans: Mapping[int, Phrases]) -> Comparison:
    """Beside levels, a change or a ratio is no reference. Several levels, or else several changes, have both sides."""
    levels = [row for row, choices in group.items() if choices.role == "level" and not choices.statistic]
    odds = {row: outputs.choices[row, _IS] - outputs.choices[row, _IS_NOT] for row in levels or group}
    baselines = [span for row in group if (span := spans[row]["baseline"])]
    for row in levels:
        if subject := spans[row]["subject"]:
            odds[row] += _NAMED_AS_BASELINE * sum(subject[0] < end and start < subject[1] for start, end in baselines)
    sides = {row: bool(odds.get(row, 0) > 0) for row in group}
    if len(odds) > 1:
        ranked = sorted(odds, key=odds.__getitem__)
        sides[ranked[0]], sides[ranked[-1]] = False, True
    return sides
