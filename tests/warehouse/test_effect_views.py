"""`effects` and `inconsistencies`, on rows that are set by hand."""

import pytest

PLAIN = {"kind": "score", "role": "level", "direction": None, "basis": None, "bound": "exact", "stance": "result"}
RATIO = PLAIN | {"statistic": "hazard_ratio", "metric": "HR", "endpoint": "death", "sentence": "The HR was low."}
DIFFERENCE = PLAIN | {"statistic": "mean_difference", "role": "change", "metric": "pain", "endpoint": None}


def written(text, low=None, high=None, **columns):
    interval = {"ci_low": low, "ci_high": high, "ci_level": low and 95.0}
    return {"raw_text": text, "value": float(text.rstrip("%x")), **interval, **columns}


@pytest.mark.parametrize(
    ("claim", "row"),
    [
        (RATIO | written("0.64", 0.43, 0.95), (0.64, 0.43, 0.95, "death")),
        (RATIO | written("0.64", 0.95, 0.43), (0.64, 0.43, 0.95, "death")),
        (DIFFERENCE | written("2.1", -3.2, -1.0, direction="down"), (-2.1, -3.2, -1, "pain")),
        (DIFFERENCE | written("2.1", 1.0, 3.2, direction="down"), (-2.1, -3.2, -1, "pain")),
        (DIFFERENCE | written("2.1", -3.2, -1.0, direction="up"), (-2.1, -3.2, -1, "pain")),
        (DIFFERENCE | written("0.1", -1.0, 1.1, direction="down"), (-0.1, -1, 1.1, "pain")),
        (DIFFERENCE | written("2.1"), (2.1, None, None, "pain")),
    ],
)
def test_an_estimate_and_its_interval_have_one_sign(ask, claim, row):
    assert ask("SELECT estimate, ci_low, ci_high, endpoint FROM effects", claim) == [row]


def test_only_results_with_a_statistic_are_effects(ask):
    assert ask("FROM effects", [PLAIN, RATIO | {"stance": "background"}]) == []


def share(text, count, total, **columns):
    return PLAIN | written(text, kind="percent", count=count, total=total, **columns)


def with_p(low, high, bound, p, **columns):
    return RATIO | written(f"{(low * high) ** 0.5:.2f}", low, high, p_bound=bound, p_value=p, **columns)


def pair(before, after, change, kind="points", **columns):
    member = PLAIN | {"comparison": 1, "is_reference": False, "kind": "percent"}
    stated = member | written(change, kind=kind, role="change", sentence=f"From {before} to {after} (+{change}).")
    stated |= columns
    return [member | written(before, is_reference=True), member | written(after), stated]


@pytest.mark.parametrize(
    ("claims", "row"),
    [
        (share("76%", 31, 46), ("count_and_percent", 76, 67.39)),
        (share("67.1%", 31, 46), ("count_and_percent", 67.1, 67.39)),
        (RATIO | written("0.21", 0.44, 0.97), ("estimate_outside_interval", 0.21, 0.44)),
        (with_p(0.81, 1.32, "=", 0.01), ("interval_and_p", 0.01, 0.8)),
        (with_p(0.81, 1.32, "<", 0.05), ("interval_and_p", 0.05, 0.8)),
        (with_p(0.43, 0.85, "=", 0.4), ("interval_and_p", 0.4, 0.0038)),
        (pair("54.0%", "61.3%", "9.3"), ("stated_difference", 9.3, 7.3)),
        (pair("20.0%", "60.0%", "5.0x", "multiplier"), ("stated_difference", 5, 3)),
    ],
)
def test_contradictions(ask, claims, row):
    assert ask("SELECT test, stated, expected FROM inconsistencies", claims) == [pytest.approx(row)]


@pytest.mark.parametrize(
    "claims",
    [
        share("67%", 31, 46),
        share("67.0%", 31, 46),
        share("17%", 40, 41),
        share("76%", 31, 46, sentence="The 5-year rate was high."),
        with_p(0.81, 1.32, "=", 0.8, statistic="coefficient"),
        with_p(0.81, 1.32, "=", 0.01, sentence="It rose by this much."),
        share("66%", 2, 3),
        share("33%", 31, 46),
        share("70%", 31, 46, bound="approx"),
        share("76%", 31, 46, sentence="The weighted share was high."),
        RATIO | written("1.0", 1.02, 1.06),
        DIFFERENCE | written("2.1", -3.2, -1.0),
        PLAIN | written("71.4%", 0.52, 0.91, kind="percent"),
        with_p(0.43, 0.95, "=", 0.03),
        with_p(0.52, 1.04, "=", 0.04),
        with_p(0.55, 1.0, "=", 0.04),
        with_p(0.55, 0.99, "=", 0.06),
        with_p(0.81, 1.32, "<", 0.001, sentence="The HR was non-inferior."),
        with_p(0.81, 1.32, ">", 0.05),
        with_p(0.43, 0.85, "=", 0.4, ci_level=80.0),
        pair("54.0%", "61.3%", "7.3"),
        pair("54%", "61%", "7.9"),
        pair("54.0%", "61.3%", "13.5%", "percent"),
        pair("90.0%", "95.0%", "50%", "percent"),
        pair("20.0%", "60.0%", "3x", "multiplier"),
        pair("54.0%", "61.3%", "9.3", ci_low=2.0, ci_high=16.6),
        pair("54.0%", "61.3%", "9.3", sentence="It goes from 54.0% to 61.3%, and beats the best rival by 9.3 points."),
    ],
)
def test_what_rounding_or_another_method_explains(ask, claims):
    assert ask("FROM inconsistencies", claims) == []


def test_an_adjusted_estimate_or_p_value_is_not_held_to_the_plain_one(ask):
    assert ask("FROM inconsistencies", pair("54.0%", "61.3%", "9.3"), {"text": "We adjusted for age."}) == []
    assert ask("FROM inconsistencies", with_p(0.43, 0.85, "=", 0.4), {"text": "We used Bonferroni's method."}) == []
