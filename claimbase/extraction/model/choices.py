"""The closed fields of a reading: the model's likeliest values among those that the definitions allow."""

import re
from dataclasses import dataclass
from math import prod
from typing import Any

from claimbase.extraction.model.confidence import CALIBRATED_FIELDS
from claimbase.extraction.model.hints import direction_hints, family_hints, statistic_hints
from claimbase.extraction.model.outputs import CHOICE_COLUMNS, CHOICES, Floats
from claimbase.extraction.numbers.candidates import Candidate
from claimbase.schema.values import Basis, Bound, Direction, Family, Owner, Role, Stance, Statistic

_REACH = 500
"""Characters: any real sentence, but a bound on the work in an endless one."""
_BASIS_OF_KIND = {"multiplier": "relative", "points": "absolute"}
# A level taken for a change would lose its sign, and the labels hold too few negative levels to teach that.
_BEFORE_LEVEL = re.compile(r"(?:\b(?<!up )(?:to|correlations? of) |(?<!Δ)(?<!Δ )[=→] ?)(?:[-–]|minus |negative )$")


@dataclass(frozen=True, slots=True)
class Choices:
    role: Role
    direction: Direction | None
    bound: Bound
    basis: Basis | None
    stance: Stance
    owner: Owner | None
    family: Family
    probability: float
    """That all of `CALIBRATED_FIELDS` are right, before calibration."""
    statistic: Statistic | None = None
    is_reference: bool | None = None

    @property
    def is_ratio(self) -> bool:
        """Or a correlation or coefficient: a statistic that is its own metric, and has an endpoint."""
        return self.statistic is not None and self.role == "level"


def choose(sentence: str, candidate: Candidate, metric: str, probabilities: Floats) -> Choices:
    odds: dict[str, dict[Any, float]] = {
        field: dict(zip(values, probabilities[CHOICE_COLUMNS[field]].tolist(), strict=True))
        for field, values in CHOICES.items()
    }

    def likeliest(field: str) -> Any:
        return max(odds[field], key=odds[field].__getitem__)

    kind, quantity = candidate.kind, candidate.quantity
    around = quantity.before(sentence, 60), quantity.after(sentence, 30)
    odds["family"] = _weighted(
        odds["family"], family_hints(metric, sentence[max(0, quantity.start - _REACH) : quantity.end + _REACH])
    )
    odds["direction"] = _weighted(odds["direction"], direction_hints(metric, likeliest("family"), *around))
    if any(odds["statistic"].values()):  # an older model knows none
        hints = statistic_hints(metric, quantity.before(sentence, _REACH), around[1], has_unit=kind != "score")
        odds["statistic"] = _weighted(odds["statistic"], hints)
    if (statistic := likeliest("statistic")) and kind == "score":
        odds["role"] = {"change" if statistic.endswith("difference") else "level": 1}
        odds["family"] = {"other": 1} if statistic.endswith("ratio") else odds["family"]
    elif kind in _BASIS_OF_KIND:
        odds["role"], odds["basis"] = {"change": 1}, {_BASIS_OF_KIND[kind]: 1}
    elif statistic and statistic.endswith("difference"):
        odds["role"] = {"change": 1}
    elif quantity.negative and _BEFORE_LEVEL.search(sentence, max(0, quantity.start - 20), quantity.start):
        odds["role"] = {"level": 1}
    if likeliest("role") == "level":
        odds["direction"] = {None: 1}
        del odds["basis"]["absolute"]
    elif quantity.negative and kind != "multiplier":
        odds["direction"] = {None: 1} if quantity.crosses_zero else {"down": 1}
    if likeliest("stance") != "result":
        odds["owner"] = {None: 1}
    probability = prod(max(odds[field].values()) for field in CALIBRATED_FIELDS)
    return Choices(**{field: likeliest(field) for field in CHOICES}, probability=probability)


def _weighted(odds: dict[Any, float], factors: dict[Any, float]) -> dict[Any, float]:
    weighted = {value: factors.get(value, 1) * odd for value, odd in odds.items()}
    return {value: weight / sum(weighted.values()) for value, weight in weighted.items()}
