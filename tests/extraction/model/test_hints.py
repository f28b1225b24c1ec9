import pytest

from claimbase.extraction.model.hints import direction_hints, family_hints, statistic_hints


def favoured(hints):
    return [value for value, factor in hints.items() if factor > 1]


@pytest.mark.parametrize(
    ("metric", "families"),
    [
        ("memory cost", ["memory"]),
        ("time cost", ["speed"]),
        ("P-FID", ["error"]),
        ("performance", []),
        ("duration of overall survival", ["quality"]),
        ("30-day mortality", ["error"]),
        ("stellar mass", ["other"]),
        ("cache capacity", ["memory"]),
        ("cell efficiency", ["quality"]),
        ("grain size", []),
    ],
)
def test_the_first_matching_family_wins(metric, families):
    assert favoured(family_hints(metric, metric)) == families


def test_memory_needs_a_word_for_it():
    assert family_hints("smaller", "The KV cache is 4x smaller.") == {}
    assert family_hints("partitions", "It needs 4x fewer partitions.")["memory"] < 1


@pytest.mark.parametrize(
    ("metric", "family", "text", "directions"),
    [
        ("latency", "speed", "improves latency by #", ["down"]),
        ("slack", "error", "a # improvement in slack", ["down"]),
        ("gap", "quality", "closes about # of the gap", ["down"]),
        ("accuracy", "quality", "improves accuracy by #", []),
        ("energy efficiency", "cost", "improves energy efficiency by #", []),
        ("latency", "speed", "better recall for # higher latency", []),
    ],
)
def test_improving_a_burden_lowers_it(metric, family, text, directions):
    assert favoured(direction_hints(metric, family, *text.split("#"))) == directions


def test_only_a_gap_has_no_direction():
    assert direction_hints("accuracy", "quality", "stays within ", " of") == {}
    assert direction_hints("weights", "size", "prunes ", " of the weights")[None] < 1


@pytest.mark.parametrize(
    ("text", "has_unit", "statistics"),
    [
        ("standard mean difference -#", False, ["standardized_difference"]),
        ("(p<0.001, ES=#)", False, ["standardized_difference"]),
        ("; risk difference #", True, ["risk_difference"]),
        ("(OR #", False, ["odds_ratio"]),
        ("OR #", True, []),
        ("it rose by #", False, []),
        ("(subhazard ratio #", False, ["hazard_ratio"]),
        ("(SMR #", False, ["risk_ratio"]),
        ("in men (HR 0.64; 0.5-0.8) and in women (#; 0.55-0.92)", False, ["hazard_ratio"]),
    ],
)
def test_a_statistic_is_named_before_its_number(text, has_unit, statistics):
    assert favoured(statistic_hints("", *text.split("#"), has_unit=has_unit)) == statistics
