import pytest

from claimbase.reading.hints import improves_downwards, named_family, speaks_of_memory


@pytest.mark.parametrize(
    ("metric", "family"),
    [("memory cost", "memory"), ("time cost", "speed"), ("P-FID", "error"), ("tokens", "cost"), ("performance", None)],
)
def test_the_first_matching_family_wins(metric, family):
    assert named_family(metric) == family


@pytest.mark.parametrize(
    ("metric", "nearby", "is_down"),
    [
        ("latency", "improves latency by 8%", True),
        ("accuracy", "improves accuracy by 8%", False),
        ("energy efficiency", "improves energy efficiency by 8%", False),
        ("latency", "better recall for 8% higher latency", False),
    ],
)
def test_improving_a_burden_lowers_it(metric, nearby, is_down):
    assert improves_downwards(metric, nearby) is is_down


def test_memory_needs_a_word_for_it():
    assert speaks_of_memory("The KV cache is 4x smaller.") and not speaks_of_memory("It needs 4x fewer partitions.")
