"""The view `effects`."""

from claimbase.warehouse.view_parts import PRIMARY_RESULTS, TRACE, View, computed, of_claim

RATIOS = "('odds_ratio', 'hazard_ratio', 'risk_ratio')"
_MIDDLE = "(c.ci_low + c.ci_high) / 2"
_IS_UNSIGNED = "(c.role = 'change' AND c.kind <> 'multiplier')"
_IS_NEGATIVE = f"{_IS_UNSIGNED} AND (c.direction = 'down' OR abs({_MIDDLE} + c.value) < c.value / 4)"
# In "fell by 2.1 (95% CI 1.0 to 3.2)", the interval is that of the fall.
_IS_MIRRORED = (
    f"{_IS_UNSIGNED} AND c.direction = 'down'"
    f" AND (least(c.ci_low, c.ci_high) > 0 OR abs({_MIDDLE} - c.value) < c.value / 4)"
)


def _end(pick: str) -> str:
    return f"CASE WHEN {_IS_MIRRORED} THEN {pick}(0 - c.ci_low, 0 - c.ci_high) ELSE {pick}(c.ci_low, c.ci_high) END"


EFFECTS = View(
    "effects",
    "One row per effect estimate that a paper reports as its result.",
    f"{PRIMARY_RESULTS} AND c.statistic IS NOT NULL AND c.value_high IS NULL",
    [
        *of_claim("statistic"),
        computed(
            "estimate",
            "DOUBLE",
            "The value with its sign: a fall of 2.1 is -2.1.",
            f"CASE WHEN {_IS_NEGATIVE} THEN 0 - c.value ELSE c.value END",
        ),
        computed("ci_low", "DOUBLE", "The interval's lower end, signed as the estimate is.", _end("least")),
        computed("ci_high", "DOUBLE", "The interval's upper end.", _end("greatest")),
        *of_claim("ci_level p_value p_bound uncertainty kind unit bound subject baseline"),
        computed(
            "endpoint",
            "VARCHAR",
            "The outcome, for differences too.",
            "CASE WHEN ends_with(c.statistic, 'difference') THEN coalesce(c.endpoint, c.metric) ELSE c.endpoint END",
        ),
        *of_claim("condition metric raw_text"),
        *TRACE,
    ],
    preview=("subject", "baseline", "endpoint", "statistic", "estimate", "ci_low", "ci_high"),
)
