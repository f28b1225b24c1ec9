"""`comparisons`, `improvements` and `rankings`, on rows that are set by hand."""

import pytest

LEVEL = {"kind": "percent", "role": "level", "direction": None, "basis": None, "favourable": None, "bound": "exact"}
LEVEL |= {"stance": "result", "owner": "own", "family": "quality", "metric": "accuracy", "metric_key": "accuracy"}
LEVEL |= {"subject": "Zip", "baseline": None, "benchmark": "Reef", "benchmark_keys": ["reef"], "condition": None}
OURS = LEVEL | {"value": 61.3, "comparison": 1, "is_reference": False}
THEIRS = OURS | {"value": 54.0, "is_reference": True, "owner": "other", "subject": "Heron", "subject_key": "heron"}
GAIN = OURS | {
    "kind": "points",
    "role": "change",
    "direction": "up",
    "basis": "absolute",
    "value": 7.3,
    "favourable": True,
}
TIME = {"kind": "measure", "family": "speed", "metric": "latency", "metric_key": "latency", "si_unit": "s"}
SHARE = LEVEL | {"basis": "relative", "family": "memory", "metric": "memory", "metric_key": "memory", "value": 25.0}
SHARE |= {"raw_text": "25%"}


def test_a_level_is_held_against_each_reference(ask):
    query = "SELECT subject, reference_subject, reference_claim_id, difference, favourable FROM comparisons ORDER BY 2"
    assert ask(
        query, [THEIRS, OURS, GAIN, THEIRS | {"subject": "Ibis", "value": 70.0}, THEIRS | {"comparison": 2}]
    ) == [
        ("Zip", "Heron", "c0", 7.3, True),
        ("Zip", "Ibis", "c3", -8.7, False),
    ]


def test_units_are_converted(ask):
    ours = OURS | TIME | {"value": 50.0, "unit": "ms", "si_value": 0.05}
    theirs = THEIRS | TIME | {"value": 0.2, "unit": "s", "si_value": 0.2}
    assert ask("SELECT difference, ratio, favourable FROM comparisons", [ours, theirs]) == [(-150, 0.25, True)]
    assert ask("SELECT source, factor, points FROM improvements", [ours, theirs]) == [("pair", 4, 150)]
    assert ask("FROM comparisons", [ours, theirs | {"unit": "$", "si_value": None, "si_unit": None}]) == []


@pytest.mark.parametrize(
    ("both", "favourable"),
    [
        ({"family": "error"}, True),
        ({}, False),
        ({"metric": "attack success rate"}, None),
        ({"family": "other"}, None),
        ({"family": "size", "metric_key": "sparsity"}, False),
        ({"family": "speed", "kind": "measure", "unit": "tokens/s"}, False),
    ],
)
def test_whether_less_is_better(ask, both, favourable):
    assert ask("SELECT favourable FROM comparisons", [OURS | both | {"value": 5.0}, THEIRS | both]) == [(favourable,)]


def test_a_pair_is_an_improvement_unless_its_gain_is_stated(ask):
    query = "SELECT source, claim_id, points, baseline, baseline_keys FROM improvements"
    assert ask(query, [THEIRS, OURS]) == [("pair", "c1", 7.3, "Heron", ["heron"])]
    assert ask(query, [THEIRS, OURS, GAIN]) == [("stated", "c2", 7.3, None, [])]
    assert ask(query, [THEIRS, OURS | {"owner": "other"}]) == ask(query, [THEIRS, OURS | {"value": 50.0}]) == []


def test_a_gain_in_other_words_counts_once(ask):
    relative = GAIN | {"kind": "percent", "basis": "relative", "value": 13.5}
    assert ask("SELECT claim_id FROM improvements", [GAIN, relative, GAIN]) == [("c0",)]
    assert len(ask("FROM improvements", [GAIN, relative | {"benchmark": "Dune"}, GAIN | {"value": 2.0}])) == 3


@pytest.mark.parametrize(
    ("claim", "factors"),
    [
        ({}, [4]),
        ({"value_high": 50.0}, [2]),
        ({"sentence": "It evicts about 25% of the cache."}, []),
        ({"family": "quality"}, []),
        ({"family": "speed", "metric_key": "throughput"}, []),
        ({"metric": "memory overhead"}, []),
        ({"basis": None}, []),
        ({"value": 120.0}, []),
    ],
)
def test_a_share_of_a_resource_is_a_factor(ask, claim, factors):
    assert ask("SELECT source, factor FROM improvements", SHARE | claim) == [("relative_level", f) for f in factors]


def boards(ask, *claims, **abstract):
    query = "SELECT board, rank, score FROM rankings ORDER BY ALL"
    return ask(query, [LEVEL | claim for claim in claims], abstract)


@pytest.mark.parametrize("metric", ["accuracy", "score"])
def test_a_board_has_one_scale(ask, metric):
    forms = [("score", 0.91), ("score", 91.0), ("percent", 91.0), ("percent", 0.5), ("score", 0.95)]
    claims = ({"kind": kind, "value": value, "metric": metric, "metric_key": metric} for kind, value in forms)
    assert boards(ask, *claims) == [(f"reef {metric}", *place) for place in [(1, 95), *[(2, 91)] * 3, (5, 0.5)]]


@pytest.mark.parametrize(
    ("claim", "board"),
    [
        ({"metric": None, "metric_key": None}, "gsm8k accuracy"),
        ({"metric": "Pass@1", "metric_key": "pass@1"}, "gsm8k accuracy"),
        ({"metric": "mean test accuracy"}, "gsm8k accuracy"),
        ({"benchmark": None, "benchmark_keys": [], "context_benchmark_keys": ["gsm8k"]}, "gsm8k accuracy"),
        ({"metric": "pass@8", "metric_key": "pass@8"}, "gsm8k pass@8"),
        ({"metric": "routing accuracy"}, "gsm8k accuracy (routing)"),
        ({"metric": "rank-1 accuracy"}, "gsm8k accuracy"),
        ({"metric": "5-shot accuracy"}, "gsm8k accuracy (5 shot)"),
        ({"metric": "10-shot accuracy"}, "gsm8k accuracy (10 shot)"),
        ({"metric": "1-shot accuracy"}, "gsm8k accuracy (1 shot)"),
        ({"metric": "one-shot accuracy"}, "gsm8k accuracy (1 shot)"),
        ({"metric": "Top-5 accuracy", "metric_key": "top-5-accuracy"}, "gsm8k top-5-accuracy"),
        ({"metric": "Pass@1 success rate", "metric_key": "success-rate"}, "gsm8k accuracy"),
        ({"family": "share"}, None),
        ({"basis": "relative"}, None),
        ({"bound": "at_least"}, None),
        ({"value_high": 99.0}, None),
        ({"benchmark_keys": ["gsm8k", "math"]}, None),
        ({"is_primary": False}, None),
    ],
)
def test_which_board(ask, claim, board):
    assert [row[0] for row in boards(ask, {"benchmark_keys": ["gsm8k"]} | claim)] == [board] * bool(board)


def test_resolutions_are_not_mixed(ask):
    fid = {"kind": "score", "family": "error", "metric": "FID", "metric_key": "fid", "benchmark_keys": ["imagenet"]}
    both = "It is good at 256×256 and 512×512."
    claims = [
        fid | {"value": 2.0, "benchmark": "ImageNet-256"},
        fid | {"value": 1.5, "sentence": both, "condition": "256×256"},
        fid | {"value": 1.0, "sentence": both},
        fid | {"value": 3.0},
        fid | {"value": 4.5, "raw_text": "4.5", "sentence": "It gets 2.5 @256 resolution and 4.5 @512."},
    ]
    assert boards(ask, *claims, text="We draw 512 x 512 images.") == [
        ("imagenet fid (256×256)", 1, 1.5),
        ("imagenet fid (256×256)", 2, 2),
        ("imagenet fid (512×512)", 1, 3),
        ("imagenet fid (512×512)", 2, 4.5),
    ]
    assert boards(ask, fid | {"value": 3.0}) == [("imagenet fid (resolution not stated)", 1, 3)]


def test_metrics_show_their_better_side(ask):
    claims = [LEVEL, LEVEL, LEVEL | TIME, LEVEL | {"metric_key": "zest"}]
    assert ask("FROM metrics ORDER BY 1", claims) == [
        ("accuracy", "higher", "percent", 2, 1),
        ("latency", "lower", "amount", 1, 1),
        ("zest", None, None, 1, 1),
    ]
