"""A home that an earlier claimbase wrote opens whole."""

import json
import tarfile

import pytest

from claimbase.home import Home
from claimbase.warehouse.releases import all_releases, current_release
from tests.helpers import ROOT, cli, published, release, run, write_jsonl

CORRECTED = "SELECT value, baseline, rule = 'correction' AS added FROM claims WHERE corrected ORDER BY value"
ROWS = [{"value": 3, "baseline": "dense attention", "added": False}, {"value": 12, "baseline": None, "added": True}]


@pytest.fixture
def home(tmp_path):
    with tarfile.open(ROOT / "tests/fixtures/home-format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="tar")
    return Home.at(tmp_path / "home")


def rows(home, *arguments):
    return list(map(json.loads, cli(*arguments, "--home", home.root, "--format", "jsonl").stdout.splitlines()))


def test_its_releases_are_read_compared_and_switched(home):
    assert [(one.manifest.format_version, one.is_intact()) for one in all_releases(home)] == [(1, True)] * 3
    assert [row["state"] for row in rows(home, "releases")] == ["", "current", "rolled back"]
    assert rows(home, "sql", CORRECTED) == ROWS
    assert rows(home, "sql", "SELECT factor FROM gains WHERE family = 'speed' AND corrected") == [{"factor": 3}]
    assert {row["change"] for row in rows(home, "diff")} == {"added", "removed", "changed"}
    assert cli("report", "--home", home.root).exit_code == cli("rollback", "--home", home.root).exit_code == 0
    assert rows(home, "sql", CORRECTED) == []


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
