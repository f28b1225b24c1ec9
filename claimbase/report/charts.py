"""The figures behind the report's plots. They cover all of its papers, however many of them the page holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from duckdb import DuckDBPyConnection

from claimbase.report.subset import WHOLE, Subset

_MOST_BARS = 12
_STEPS_PER_DOUBLING = 2
_LAST_STEP = 20
_UP_TO, _OTHER_BOUNDS = "up to", "any other bound"
_AREAS = f"SELECT area FROM gain WHERE area IS NOT NULL GROUP BY ALL ORDER BY count(*) DESC, area LIMIT {_MOST_BARS}"

Filters = dict[str, str]
"""Values for the explorer's form."""


@dataclass(frozen=True, slots=True)
class Chart:
    name: str
    title: str
    caption: str
    unit: str
    labels: list[str]
    series: dict[str, list[float]]
    filters: list[Filters]
    """For each label: they show its claims."""
    series_filter: str | None = None
    """The field of the form that takes a series' name."""
    ticks: dict[int, str] = field(default_factory=dict)
    """For a histogram, the text at the left edge of some bars."""
    series_values: dict[str, str] = field(default_factory=dict)
    """What that field takes for a series, where that is not its name."""


def charts_of(connection: DuckDBPyConnection, subset: Subset = WHOLE) -> list[Chart]:
    def rows(query: str) -> list[Any]:
        return connection.execute(query).fetchall()

    connection.execute(
        "CREATE TEMP TABLE gain AS SELECT paper_id, family, kind, bound, factor, area, baseline_keys FROM gains"
        f" WHERE {subset.condition}"
    )
    step = f"least(floor({_STEPS_PER_DOUBLING} * log2(factor) + 1e-9), {_LAST_STEP})::INT"
    speedups = f"SELECT {step}, bound = 'up_to', count(*) FROM gain WHERE family = 'speed' AND factor >= 1 GROUP BY ALL"
    by_area = f"SELECT area, family, count(*) FROM gain WHERE area IN ({_AREAS}) GROUP BY ALL"
    return [
        _speedups(rows(speedups)),
        _bars(
            (
                "family",
                "Gains by family",
                "Changes for the better that papers claim for their own methods, by kind.",
                "gains",
            ),
            rows("SELECT family, kind, count(*) FROM gain GROUP BY ALL"),
            {"show": "gains"},
            series_filter="kind",
        ),
        _bars(
            ("area", "Gains by area", "The areas with the most gains, by family.", "gains"),
            rows(by_area),
            {"show": "gains"},
            series_filter="family",
        ),
        _best_cases(rows("SELECT family, count(*) FILTER (bound = 'up_to'), count(*) FROM gain GROUP BY ALL")),
        _bars(
            ("baseline", "Most-named baselines", "Papers that claim a gain over each.", "papers"),
            rows(_most_named("gain", "baseline_keys")),
            {"show": "gains"},
        ),
        _bars(
            ("benchmark", "Most-named benchmarks", "Papers that give a number on each.", "papers"),
            rows(_most_named(f"(FROM claims WHERE is_primary AND {subset.condition})", "benchmark_keys")),
            {},
        ),
    ]


def _most_named(source: str, keys: str) -> str:
    return f"""
        SELECT key, 'papers', count(DISTINCT paper_id) AS n FROM (SELECT paper_id, unnest({keys}) AS key FROM {source})
        GROUP BY key ORDER BY n DESC, key LIMIT {_MOST_BARS}
    """


def _bars(
    heading: tuple[str, str, str, str],
    rows: Sequence[tuple[str, str, float]],
    filters: Filters,
    series_filter: str | None = None,
) -> Chart:
    """`rows` hold a label, a series and a value. The heading starts with the field of the form that takes a label."""
    values = {(label, name): value for label, name, value in rows}
    labels = _largest_first((label, value) for label, _, value in rows)
    names = _largest_first((name, value) for _, name, value in rows)
    series = {name: [values.get((label, name), 0) for label in labels] for name in names}
    return Chart(*heading, labels, series, [filters | {heading[0]: label} for label in labels], series_filter)


def _best_cases(rows: Sequence[tuple[str, int, int]]) -> Chart:
    chart = _bars(
        ("family", "How often a gain is the best case", "The share that come with “up to”, of so many gains.", "%"),
        [(family, "share", round(100 * best / total, 1)) for family, best, total in rows],
        {"show": "gains", "bound": "up_to"},
    )
    totals = {family: total for family, _, total in rows}
    return replace(chart, labels=[f"{family} ({totals[family]:,})" for family in chart.labels])


def _largest_first(values: Iterable[tuple[str, float]]) -> list[str]:
    totals: dict[str, float] = {}
    for name, value in values:
        totals[name] = totals.get(name, 0) + value
    return sorted(totals, key=lambda name: (-totals[name], name))


def _speedups(rows: Sequence[tuple[int, bool, int]]) -> Chart:
    counts = {(step, is_up_to): count for step, is_up_to, count in rows}
    steps = range(max((step + 1 for step, _ in counts), default=0))
    edges = [2 ** (step / _STEPS_PER_DOUBLING) for step in range(len(steps) + 2)]
    short = [f"{round(edge, 1 if edge < 20 else 0):,g}" for edge in edges]
    return Chart(
        "speedups",
        "Speedups",
        "How many times faster, on a log scale. Half the time counts as 2×, and a range as its low end.",
        "gains",
        labels=[f"{short[s]}× or more" if s == _LAST_STEP else f"{short[s]} to {short[s + 1]}×" for s in steps],
        series={name: [counts.get((s, name == _UP_TO), 0) for s in steps] for name in (_OTHER_BOUNDS, _UP_TO)},
        filters=[
            {"show": "gains", "family": "speed", "scale": "times", "least": f"{edges[s]:.9g}"}
            | ({} if s == _LAST_STEP else {"below": f"{edges[s + 1]:.9g}"})
            for s in steps
        ],
        series_filter="bound",
        series_values={_UP_TO: "up_to", _OTHER_BOUNDS: "not_up_to"},
        ticks={s: f"{short[s]}×" for s in range(0, min(len(edges), _LAST_STEP + 1), _STEPS_PER_DOUBLING)},
    )
