import pytest

from claimbase.extraction.model.polarity import is_favourable


@pytest.mark.parametrize(
    ("family", "direction", "metric", "text", "favourable"),
    [
        ("speed", "down", "latency", "cuts latency by #", True),
        ("speed", "up", "latency", "raises latency by #", False),
        ("speed", "up", "faster", "is # faster", True),
        ("speed", "down", "slower", "is # slower", False),
        ("speed", "up", "slowdown", "has a # slowdown", False),
        ("speed", "down", "throughput", "throughput drops by #", False),
        ("speed", "up", "training", "accelerates training by #", True),
        ("speed", "down", "training", "shortens training by #", True),
        ("speed", "up", "training time", "speeds up the training time by #", True),
        ("speed", "up", "inference time", "has # faster inference time", True),
        ("speed", "up", "latency", "has # higher latency but faster training", False),
        ("speed", "up", "compression time", "adds # to the compression time", False),
        ("memory", "down", "memory", "needs # less memory", True),
        ("memory", "up", "memory", "needs # more memory", False),
        ("size", "down", "compression", "gives # compression", True),
        ("size", "up", "compression ratio", "raises the compression ratio by #", True),
        ("cost", "up", "energy efficiency", "raises energy efficiency by #", True),
        ("cost", "up", "", "is # more efficient", True),
        ("error", "down", "FID", "improves FID by #", True),
        ("error", "up", "perplexity", "perplexity grows by #", False),
        ("quality", "up", "time consistency", "improves time consistency by #", True),
        ("quality", "down", "accuracy", "with a # drop", False),
        ("quality", "down", "gap", "closes # of the gap", True),
        ("quality", "down", "attack success rate", "cuts it by #", None),
        ("quality", None, "accuracy", "within # of", None),
        ("other", "up", "batch size", "allows a # larger batch size", None),
    ],
)
def test_polarity(family, direction, metric, text, favourable):
    assert is_favourable(family, direction, metric, *text.split("#")) is favourable
