import pytest
from click.testing import CliRunner

from benchmarks import accuracy, peers
from benchmarks.scoring import Score, figures, pair_up
from claimbase.training.invented import invented_abstracts
from tests.helpers import write_jsonl


def row(start, value, **fields):
    return {"raw_start": start, "raw_end": start + 2, "kind": "percent", "value": value, "value_high": None} | fields


def test_scoring_counts_misses_extras_and_wrong_fields():
    labels = [row(0, 5, role="level", metric="top-1 accuracy"), row(10, 6, role="level", metric="FID"), row(20, 7)]
    rows = [row(1, 5, role="level", metric="accuracy"), row(10, 6, role="change", metric=None), row(20, 8), row(30, 9)]
    scores = figures(pair_up(labels, rows))
    assert [scores[name] for name in ("found", "reading", "role", "metric")] == [
        Score(2, 4, 3),
        Score(1, 4, 3),
        Score(1, 2, 2),
        Score(1, 1, 2),
    ]


@pytest.mark.parametrize("peer", [peers.regular_expression, peers.quantulum])
def test_peers_get_their_due(peer):
    text = r"It gains \textbf{5--9\%} and 3 percentage points, and is 2.5 times faster."
    found = peers.without_markup(peer)(text)
    assert [(r["kind"], r["value"], r["value_high"]) for r in found] == [
        ("percent", 5, 9),
        ("points", 3, None),
        ("multiplier", 2.5, None),
    ]
    assert text[found[0]["raw_start"] : found[0]["raw_end"]] == r"5--9\%"


def test_the_command_scores_all_tools(tmp_path):
    labels = write_jsonl(tmp_path / "labels.jsonl", *(a.model_dump() for a in invented_abstracts(8, {}, seed=9)))
    output = CliRunner().invoke(accuracy.main, [str(labels)], catch_exceptions=False).stdout
    assert "| claimbase | 1.000 | 1.000 |" in output
    assert all(f"| {peer}, markup removed |" in output for peer in ("quantulum3", "Regular expression"))
