"""Whatever came before, a run gives the bytes of a cold one, and does no work twice."""

import inspect
import json
import os
import pkgutil
import shutil

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.commands import asset_metadata
from claimbase.cache import provenance
from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.tables import NORMALIZED_RECORDS
from claimbase.stages import extract
from claimbase.stages import shard_functions as functions
from claimbase.stages.extract import build_claims
from claimbase.stages.graph import STAGES
from claimbase.stages.inputs import build_raw_files
from claimbase.stages.parse import build_records
from claimbase.stages.store import Staging
from claimbase.workers import Workers
from expectations import runner
from tests.dedup.test_versions import REVISION, SUBMISSION
from tests.helpers import (
    ROOT,
    build,
    build_tables,
    cold_build,
    numbered_abstracts,
    published,
    release,
    run,
    staged,
    table_bytes,
    write_jsonl,
)

TEXTS = [*numbered_abstracts(8), "It gains 5%.", "IT GAINS 5 %.", "We have no number.", "n/a", "", SUBMISSION, REVISION]
records = st.fixed_dictionaries({"abstract": st.sampled_from(TEXTS), "year": st.sampled_from([None, 2024, 2025])})
names = st.sampled_from(["a.jsonl", "b.jsonl", "c.jsonl"])
changes = st.one_of(
    st.tuples(st.just("write"), names, st.lists(records, min_size=1, max_size=12)),
    st.tuples(st.just("edit"), st.integers(0, 20), records),
    st.tuples(st.just("delete"), names),
    st.tuples(st.just("alias"), st.sampled_from(["heron", "egret"])),
    st.tuples(st.just("setting"), st.sampled_from(["", 'prefer = ["large.jsonl"]', '[columns]\nvenue = "year"'])),
    st.tuples(st.just("correct"), st.integers(0, 20)),
    st.tuples(st.just("upgrade")),
    st.tuples(st.just("damage"), st.integers(0, 1000)),
)


@pytest.fixture(scope="module", autouse=True)
def _small_shards():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("claimbase.workers.local.SHARD_TEXTS", 3)
        patch.setattr("claimbase.cache.batches.BATCH_ROWS", 20)
        yield


@pytest.fixture(autouse=True)
def _upgrades_forgotten():
    yield
    provenance.code_digest.cache_clear()


def upgrade(patch):
    """To a version that normalizes otherwise, so that a stale row would show."""
    normalize, version = functions.normalize, os.urandom(4).hex()
    patch.setattr(functions, "normalize", lambda text: normalize(text.replace("e", "E", 1)))
    patch.setattr(provenance, "reached", lambda names: {"version": version})
    provenance.code_digest.cache_clear()


def apply(change, home, patch):
    match change:
        case "write", name, rows:
            write_jsonl(home.inbox / name, *rows)
        case "edit", place, row:
            lines = (home.inbox / "large.jsonl").read_text().splitlines()
            write_jsonl(
                home.inbox / "large.jsonl", *map(json.loads, lines[:place]), row, *map(json.loads, lines[place + 1 :])
            )
        case "delete", name:
            (home.inbox / name).unlink(missing_ok=True)
        case "alias", key:
            home.aliases_file.write_text(f'[baselines]\n{key} = ["Heron"]')
        case "setting", text:
            home.settings_file.write_text(text)
        case "correct", place:
            claim_id = staged(home)["claims"]["claim_id"][place]
            home.corrections_file.write_text(f"action,claim_id,reason\ndrop,{claim_id},No claim")
        case ("upgrade",):
            upgrade(patch)
        case "damage", choice:
            files = sorted(file for file in home.cache.rglob("*") if file.is_file())
            content = bytearray((file := files[choice % len(files)]).read_bytes())
            content[len(content) // 2] ^= 1
            file.write_bytes(content)


@settings(max_examples=5)
@example([("edit", 4, {"abstract": REVISION}), ("delete", "a.jsonl"), ("alias", "egret"), ("correct", 3), ("upgrade",)])
@example([("damage", choice) for choice in range(0, 90, 13)])
@given(st.lists(changes, min_size=1, max_size=4))
def test_any_changes_give_the_tables_of_a_cold_run(tmp_path_factory, steps):
    provenance.code_digest.cache_clear()
    home = Home.at(tmp_path_factory.mktemp("warm")).create()
    write_jsonl(home.inbox / "large.jsonl", *numbered_abstracts(21), SUBMISSION)
    write_jsonl(home.inbox / "a.jsonl", *TEXTS)
    build(home)
    with pytest.MonkeyPatch.context() as patch:
        for change in steps:
            apply(change, home, patch)
            build(home)
            assert table_bytes(home) == table_bytes(cold_build(home, tmp_path_factory.mktemp("cold"))), change


def computed(home):
    efforts = build(home)
    return [efforts[asset].computed for asset in ("records", "normalized_records", "claims")]


def test_only_new_texts_are_computed(home):
    texts = numbered_abstracts(30)
    write_jsonl(home.inbox / "a.jsonl", *texts[:28], texts[0])
    assert computed(home) == [1, 28, 28]
    write_jsonl(home.inbox / "b.jsonl", texts[28], {"abstract": texts[3], "year": 2026})
    assert computed(home) == [1, 1, 1]
    write_jsonl(home.inbox / "a.jsonl", *({"abstract": text, "status": "Poster"} for text in texts[:0:-1]))
    assert computed(home) == [1, 1, 1], "neither order nor metadata matters"
    home.aliases_file.write_text('[baselines]\negret = ["Heron"]')
    assert computed(home) == [0, 0, 0]
    assert "egret" in staged(home)["claims"]["baseline_keys"].explode()


def test_a_changed_model_reads_all_texts_again(home):
    write_jsonl(home.inbox / "a.jsonl", *numbered_abstracts(4))
    model = shutil.copytree(ROOT / "claimbase/extraction/model/weights", home.root / "model")
    home.settings_file.write_text('model = "model"')
    build(home)
    (model / "model.json").write_text('{"features_version": 1, "calibration": {"slope": 0}}')
    assert computed(home) == [0, 0, 4]
    assert set(staged(home)["claims"]["confidence"]) == {0.5}


def test_tables_are_joined_by_key_and_not_by_position(home):
    write_jsonl(home.inbox / "a.jsonl", *TEXTS, *numbered_abstracts(25))
    claim_id = build_tables(home)["claims"]["claim_id"][0]
    home.corrections_file.write_text(f"action,claim_id,reason\ndrop,{claim_id},No claim")
    wanted, staging = build_tables(home), Staging.of(home)
    staging.write(NORMALIZED_RECORDS, [wanted["normalized_records"].reverse()])
    shutil.rmtree(home.cache / "claims")
    found = build_tables(home)
    assert [name for name in wanted if not found[name].equals(wanted[name])] == ["normalized_records"]


@pytest.mark.parametrize("stage", [stage for stage in STAGES.values() if stage.outputs], ids=lambda stage: stage.name)
def test_a_stage_reads_the_tables_that_the_list_says(home, monkeypatch, stage):
    write_jsonl(home.inbox / "a.jsonl", *TEXTS)
    one, other, *_ = build_tables(home)["abstracts"]["abstract_id"]
    header = "action,claim_id,abstract_id,other_abstract_id,reason"
    home.corrections_file.write_text(f"{header}\njoin,,{one},{other},Why\ndrop,c{'0' * 20},,,Why")
    build(home)
    shutil.rmtree(home.cache / "claims")
    for table in stage.writes:
        Staging.of(home).path(table).unlink()
    scan, read = Staging.scan, set()
    monkeypatch.setattr(Staging, "scan", lambda self, table: read.add(table) or scan(self, table))
    function, arguments = pkgutil.resolve_name(stage.function), {"home": home, "workers": Workers(1), "paths": []}
    function(**{name: arguments[name] for name in inspect.signature(function).parameters if name in arguments})
    assert read.difference(stage.writes) == set(stage.reads)


def test_an_interrupted_run_resumes_from_its_finished_shards(home, tmp_path, monkeypatch):
    write_jsonl(home.inbox / "a.jsonl", *numbered_abstracts(10))
    lives = iter(range(2))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):

        def mortal(*arguments):
            if next(lives, None) is None:
                raise KeyboardInterrupt
            return functions.extract_shard(*arguments)

        patch.setattr(extract, "extract_shard", mortal)
        build(home)
    assert computed(home) == [0, 0, 4]
    assert table_bytes(home) == table_bytes(cold_build(home, tmp_path))


def test_the_cache_is_pruned(home, monkeypatch):
    def shards(home):
        return [len(list((home.cache / name).rglob("*.parquet"))) for name in ("files", "texts", "claims")]

    texts = numbered_abstracts(12)
    write_jsonl(home.inbox / "a.jsonl", *texts)
    build(home)
    write_jsonl(home.inbox / "a.jsonl", *texts[:4])
    build(home)
    assert shards(home) == [1, 2, 2]
    cached = str([pl.read_parquet(file).rows() for file in home.cache.rglob("*.parquet")])
    assert ("Method 3" in cached, "Method 4" in cached) == (True, False), "a sparse shard is rewritten"
    upgrade(monkeypatch)
    build(home)
    assert shards(home) == [1, 2, 2]


def test_a_stage_refuses_tables_that_are_out_of_step(home, monkeypatch):
    write_jsonl(home.inbox / "a.jsonl", "It gains 1%.")
    build(home)
    write_jsonl(home.inbox / "a.jsonl", "It gains 2%.")
    build_raw_files(home, Workers(1), [])
    build_records(home)
    with pytest.raises(ClaimbaseError, match="out of date"):
        build_claims(home, Workers(1))
    build(home)
    upgrade(monkeypatch)
    with pytest.raises(ClaimbaseError, match="out of date"):
        build_claims(home, Workers(1))


def test_assets_report_their_work_and_an_unchanged_run_does_none(home, monkeypatch):
    write_jsonl(home.inbox / "a.jsonl", "It gains 1%.", "It gains 2%.")
    removed = write_jsonl(home.inbox / "b.jsonl", "It gains 3%.")
    release(home)
    removed.unlink()
    write_jsonl(home.inbox / "c.jsonl", "It gains 4%.")
    assert run(home, "--allow-removed", recorded=True).exit_code == 0
    assert published(home, "claims")["value"].to_list() == [1, 2, 4]
    assets = asset_metadata(home)
    assets = {name: asset for name, asset in assets.items() if "recomputed" in asset}
    assert not assets.pop("corrections")["recomputed"]
    assert all(asset["recomputed"] and asset["seconds"] >= 0 for asset in assets.values())
    assert (assets["claims"]["cache hits"], assets["claims"]["cache misses"]) == (2, 1)

    (home.inbox / "a.jsonl").touch()
    monkeypatch.setattr(runner, "run_suite", lambda *_: pytest.fail("a table was validated again"))
    assert "Nothing changed" in run(home, recorded=True).stdout
    work = [(a["recomputed"], a["cache misses"]) for a in asset_metadata(home).values() if "recomputed" in a]
    assert work == [(False, 0)] * 12
    assert len(list(home.releases.iterdir())) == 2
