"""What users stored with format 1 opens whole."""

import duckdb
import pytest

from claimbase import Extractor
from claimbase.corrections.file import CorrectionsFile
from claimbase.training.examples import labelled_passages
from claimbase.training.labels import read_labels
from claimbase.warehouse.releases import all_releases, current_release
from tests.helpers import FIXTURES, cli, format_1_home, published, release, rows, run, write_jsonl

CORRECTED = "SELECT value, baseline, rule = 'correction' AS added FROM claims WHERE corrected ORDER BY value"
ROWS = [{"value": 3, "baseline": "dense attention", "added": False}, {"value": 12, "baseline": None, "added": True}]


@pytest.fixture
def home(tmp_path):
    return format_1_home(tmp_path)


def test_its_releases_are_read_compared_and_switched(home):
    assert [(one.manifest.format_version, one.is_intact()) for one in all_releases(home)] == [(1, True)] * 3
    assert [row["state"] for row in rows(home, "releases")] == ["", "current", "rolled back"]
    assert rows(home, "sql", CORRECTED) == ROWS
    assert rows(home, "sql", "SELECT factor FROM gains WHERE family = 'speed' AND corrected") == [{"factor": 3}]
    assert {row["change"] for row in rows(home, "diff")} == {"added", "removed", "changed"}
    assert cli("report", "--home", home.root).exit_code == cli("rollback", "--home", home.root).exit_code == 0
    assert rows(home, "sql", CORRECTED) == []


def test_a_table_that_was_lost_does_not_pass_for_an_empty_one(home):
    (database := current_release(home).database).chmod(0o644)
    with duckdb.connect(database) as client:
        client.execute("DROP TABLE corrections")
    assert "corrections does not exist" in cli("sql", "--home", home.root, "FROM corrections").stderr
    database.write_bytes(b"no database")
    assert len(rows(home, "sql", "FROM corrections")) == published(home, "corrections").height > 0
    (home.current / "corrections.parquet").unlink()
    assert "is damaged" in cli("sql", "--home", home.root, "FROM corrections").stderr


def test_its_rollback_holds_and_its_corrections_and_aliases_reach_a_new_release(home):
    before, claims = current_release(home), set(published(home, "claims")["claim_id"])
    assert release(home).id == before.id
    write_jsonl(home.inbox / "new.jsonl", "It gains 9%.")
    assert run(home).exit_code == 0
    assert current_release(home).manifest.previous == before.id
    assert rows(home, "sql", CORRECTED) == ROWS
    assert claims < set(published(home, "claims")["claim_id"])
    corrections = published(home, "corrections")
    assert set(corrections["action"]) == {"set", "drop", "add", "join", "split"}
    assert set(corrections["status"]) == {"applied"}
    assert "reef-bench" in published(home, "claims")["benchmark_keys"].explode()
    assert all(one.is_intact() for one in all_releases(home))


def test_its_model_reads_as_it_did():
    extractor = Extractor.load(model=FIXTURES / "model-format-1")
    texts = ["Our method is up to 3x faster than Heron on Reef.", "We reduce memory by 40% compared to Egret."]
    claims = [claim for text in texts for claim in extractor.extract(text)]
    assert [(c.direction, c.bound, c.family, c.metric, c.baseline) for c in claims] == [
        ("up", "up_to", "speed", "faster", "Heron"),
        ("down", "exact", "memory", "memory", "Egret"),
    ]
    assert [claim.confidence for claim in claims] == pytest.approx([0.96, 0.996], abs=0.01)


def test_its_labels_find_their_numbers():
    abstracts = read_labels(FIXTURES / "labels-format-1.jsonl")
    found = [label for one in abstracts for _, labels in labelled_passages(one) for label in labels if label]
    assert [(label.value, label.baseline, label.owner) for label in found] == [
        (40, None, "own"),
        (3, "Heron", "own"),
        (5, None, None),
    ]


def test_its_corrections_file_is_read():
    first, *others = CorrectionsFile.read(FIXTURES / "corrections-format-1.csv").corrections
    assert (first.column_name, first.new_value, first.raw_start) == ("baseline", "dense attention", 8)
    assert [row.action for row in others] == ["drop", *["add"] * 8, "split", "join"]
