"""A release that is made by changing the one before holds what one that is made afresh would."""

import duckdb
import pytest

from claimbase.home import Home
from claimbase.schema.tables import HISTORY, HISTORY_FILE, PUBLISHED
from claimbase.stages import release_draft
from claimbase.warehouse.diff import compare_releases
from claimbase.warehouse.history import write_history
from claimbase.warehouse.releases import all_releases
from claimbase.warehouse.views import VIEWS
from tests.dedup.test_versions import REVISION, SUBMISSION, UNRELATED
from tests.helpers import copy_of, numbered_abstracts, release, write_jsonl

TEXTS = numbered_abstracts(62)
SCORE = "We propose {0}. {0} raises the accuracy on GSM8K from 54.0% to {1}%."


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("published")).create()
    write_jsonl(home.inbox / "b.jsonl", *TEXTS[:60], {"abstract": SUBMISSION, "year": 2024}, SCORE.format("Tern", 61.5))
    write_jsonl(home.inbox / "private.jsonl", {"abstract": UNRELATED[0], "doi": "10.5555/soil"})
    release(home)
    return home


@pytest.fixture
def home(published, tmp_path):
    return copy_of(published, tmp_path / "home")


@pytest.fixture
def built(monkeypatch):
    """The databases that were built afresh."""
    build, paths = release_draft.build_database, []
    monkeypatch.setattr(release_draft, "build_database", lambda *given: paths.append(given[0]) or build(*given))
    return paths


def contents(database, views_of=None):
    """`views_of` gives a view's definition, to be asked in place of what the database holds."""
    with duckdb.connect(database, read_only=True) as connection:
        for view in VIEWS if views_of else ():
            connection.execute(f"CREATE TEMP VIEW {view.name} AS {views_of(view)}")
        names = [relation.name for relation in (*PUBLISHED, HISTORY, *VIEWS)]
        return {name: connection.execute(f"FROM {name} ORDER BY ALL").fetchall() for name in names}


def demand_sound(found, folder):
    release_draft.build_database(fresh := folder / f"{found.id}.duckdb", found.folder)
    wanted = contents(fresh, lambda view: view.query)
    assert contents(found.database) == wanted
    assert contents(fresh, lambda view: f"FROM '{found.folder / view.name}.parquet'") == wanted
    assert found.is_intact()


def test_an_update_holds_the_rows_of_a_fresh_database(home, built, tmp_path, monkeypatch):
    compared = []
    monkeypatch.setattr(release_draft, "compare_releases", lambda *given: compared.append(compare_releases(*given)))
    newer_copy, notice = {"abstract": TEXTS[3].upper(), "year": 2026}, {"doi": "10.5555/soil", "retracted": True}
    new = [{"abstract": REVISION, "year": 2025}, SCORE.format("Gull", 70.5), newer_copy, {"abstract": "", **notice}]
    write_jsonl(home.inbox / "a.jsonl", *new)
    release(home)
    claim_id = contents(all_releases(home)[-1].database)["claims"][0][0]
    home.corrections_file.write_text(f"action,claim_id,reason\ndrop,{claim_id},No claim")
    release(home)
    assert built == []

    releases = all_releases(home)
    for before, after, diff in zip(releases[:-1], releases[1:], compared, strict=True):
        demand_sound(after, tmp_path)
        whole = compare_releases(before.folder, after.folder)
        assert (diff.before, diff.after) == (whole.before, whole.after)
        assert all(diff.pairs[subject].equals(whole.pairs[subject]) for subject in whole.pairs)
    assert compared[0].counts("paper") == {"added": 1, "removed": 0, "changed": 3}
    assert len(contents(releases[-1].database)["rankings"]) >= 2

    history = (file := releases[1].folder / HISTORY_FILE).read_bytes()
    file.unlink()
    file.parent.rmdir()
    write_history([(one.folder, one.id, one.manifest.created.date()) for one in releases[:2]])
    assert file.read_bytes() == history


@pytest.mark.parametrize("name", ["claimbase.duckdb", "claims.parquet", HISTORY_FILE])
def test_damage_to_a_release_does_not_pass_into_the_next(home, built, tmp_path, name):
    (file := home.current / name).chmod(0o644)
    if name == "claimbase.duckdb":
        with duckdb.connect(file) as connection:
            connection.execute("UPDATE claims SET value = 0")
    else:
        file.write_bytes(file.read_bytes()[:100])
    write_jsonl(home.inbox / "a.jsonl", TEXTS[60])
    found = release(home)
    assert len(built) == 1
    demand_sound(found, tmp_path)


def test_a_database_is_built_afresh_once_a_record_is_removed(home, built):
    (home.inbox / "private.jsonl").unlink()
    release(home, allow_removed=True)
    assert len(built) == 1


def test_a_database_is_built_afresh_once_many_of_its_rows_are_dead(home, built, monkeypatch):
    claims = contents(home.current / "claimbase.duckdb")["claims"][:2]
    home.corrections_file.write_text("\n".join(["action,claim_id,reason", *(f"drop,{c[0]},No claim" for c in claims)]))
    release(home)
    assert built == [], "a few dead rows are let be"
    monkeypatch.setattr("claimbase.warehouse.database._MOST_DEAD_ROWS", 0)
    write_jsonl(home.inbox / "a.jsonl", "We prove a theorem.")
    release(home)
    assert len(built) == 1
