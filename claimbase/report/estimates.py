"""Effects on the scale on which the R package metafor takes them."""

import math
from collections.abc import Callable, Mapping
from statistics import NormalDist
from typing import Any

_MEASURES: dict[str, tuple[str, Callable[[float], float]]] = {
    "odds_ratio": ("OR", math.log),
    "risk_ratio": ("RR", math.log),
    "hazard_ratio": ("HR", math.log),
    "correlation": ("ZCOR", math.atanh),
    "risk_difference": ("RD", float),
    "mean_difference": ("MD", float),
    "standardized_difference": ("SMD", float),
}
METAFOR_COLUMNS = ("measure", "yi", "vi", "sei", "ci.lb", "ci.ub")


def for_metafor(effect: Mapping[str, Any]) -> tuple[str | float | None, ...]:
    """Of a row of `effects`. The standard error is that of a Wald interval, and null unless one holds the estimate."""
    measure, scale = _MEASURES.get(effect["statistic"], ("GEN", float))
    is_point = effect["bound"] in ("exact", "approx") and (
        scale is float or effect["kind"] not in ("percent", "points")
    )

    def scaled(name: str) -> float | None:
        try:
            return scale(effect[name]) if is_point and effect[name] is not None else None
        except ValueError:  # a ratio of 0, or a correlation of 1
            return None

    estimate, low, high = map(scaled, ("estimate", "ci_low", "ci_high"))
    if estimate is None or low is None or high is None or not low <= estimate <= high or effect["ci_level"] >= 100:
        return measure, estimate, None, None, low, high
    error = (high - low) / 2 / NormalDist().inv_cdf(0.5 + effect["ci_level"] / 200)
    return measure, estimate, error**2 or None, error or None, low, high
