"""Confirming claims, reviews that were saved from the report, and labels from both."""

import json
from dataclasses import replace

import pytest

from claimbase.extraction.extractor import Extractor
from claimbase.schema.tables import READING
from claimbase.training.labels import read_labels
from tests.corrections import test_correct
from tests.corrections.test_correct import COPY, claim, correct, statuses
from tests.helpers import cli, published, release, write_jsonl
from tests.stages.test_incremental import _upgrades_forgotten, upgrade  # noqa: F401

built, home = test_correct.built, test_correct.home


def marks(home):
    return published(home, "claims").select("checked", "corrected").rows()


def verdict(home, place, verdict, **more):
    row = claim(home, place)
    return {"claim_id": row["claim_id"], "verdict": verdict, "seen": {c.name: row[c.name] for c in READING}} | more


def review(home, *verdicts):
    (file := home.root.parent / "review.json").write_text(json.dumps({"claimbase_review": 1, "verdicts": verdicts}))
    return cli("correct", "--from", file, "--home", home.root)


def read_otherwise(patch, **values):
    usual = Extractor.claim_of
    upgrade(patch)
    patch.setattr(Extractor, "claim_of", lambda *given: (found := usual(*given)) and replace(found, **values))


def test_a_confirmation_outlasts_a_newer_copy_and_an_alias(home):
    before = claim(home, 0)
    assert "baseline: LoRA" in cli("correct", before["claim_id"], "--confirm", "--home", home.root).stdout
    release(home)
    assert claim(home, 0) == before | {"checked": True}
    write_jsonl(home.inbox / "b.jsonl", {"abstract": COPY, "year": 2026})
    home.aliases_file.write_text('[baselines]\nadapters = ["lora"]\n')
    release(home)
    (checked,) = published(home, "claims").filter("checked").iter_rows(named=True)
    assert checked["claim_id"] != before["claim_id"] and checked["baseline_keys"] == ["adapters"]
    assert correct(home, checked["claim_id"], "--undo").exit_code == 0
    release(home, allow_removed=True)
    assert not published(home, "claims")["checked"].any()


def test_the_mark_is_lost_when_the_reading_changes(home, monkeypatch):
    correct(home, 0, "--confirm")
    correct(home, 1, "--confirm")
    correct(home, 1, "--set", "baseline=LoRA")
    correct(home, 2, "--set", "baseline=LoRA")
    release(home)
    assert marks(home)[:4] == [(True, False), (True, True), (True, True), (False, False)]
    read_otherwise(monkeypatch, bound="approx")
    assert "now reads otherwise: bound is 'approx' and was 'exact'" in correct(home, 3, "--confirm").stderr
    release(home)
    assert marks(home)[:3] == [(False, False), (False, True), (True, True)]
    assert statuses(home) == ["stale", "applied", "stale", "applied"]
    assert "bound is 'approx' and was 'exact'" in published(home, "corrections")["detail"][0]
    correct(home, 0, "--confirm")
    release(home)
    assert marks(home)[0] == (True, False) and statuses(home).count("stale") == 1


def test_a_verdict_that_cannot_apply_is_named_and_costs_no_other(home):
    unseen = verdict(home, 1, "mend", mended={"baseline": "LoRA"})
    unseen["seen"]["value"] = 41
    result = review(
        home,
        verdict(home, 0, "mend", mended={"role": "level"}),
        unseen,
        verdict(home, 2, "mend", mended={"value": "40.5", "metric": ""}, reason="A typo"),
        verdict(home, 3, "drop") | {"claim_id": "c" + "0" * 20},
    )
    assert (result.exit_code, result.stdout) == (1, "0 confirmed, 1 mended, 0 dropped\n")
    for cause in ["3 of the verdicts", "a multiplier is a relative change", "value is '40' and was '41'", "no claim"]:
        assert cause in result.stderr
    release(home)
    assert published(home, "claims").filter("checked").select("value", "metric").rows() == [(40.5, None)]
    assert published(home, "corrections")["reason"].to_list() == ["A typo"] * 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("claim_id,title\n", "Invalid JSON"),
        ('{"claimbase_review": 2, "verdicts": []}', "claimbase_review"),
        ('{"claimbase_review": 1, "verdicts": [{"claim_id": "c", "verdict": "ok"}]}', "number 1: verdict"),
        (None, "No such file"),
    ],
)
def test_a_file_that_is_no_review(home, tmp_path, content, cause):
    before, file = home.corrections_file.read_bytes(), tmp_path / "review.json"
    if content:
        file.write_text(content)
    message = cli("correct", "--from", file, "--home", home.root).stderr
    assert str(file) in message and cause in message and home.corrections_file.read_bytes() == before


def test_a_typed_confirmation_needs_its_reading(home):
    home.corrections_file.write_text(f"action,claim_id,reason\nconfirm,{claim(home, 0)['claim_id']},\n")
    assert "line 2: confirm needs the reading" in correct(home, 1, "--drop").stderr


def test_checked_and_dropped_claims_become_labels(home, tmp_path):
    assert "no checked or dropped claim" in cli("labels", "--home", home.root).stderr
    dropped = claim(home, 2)
    review(home, verdict(home, 0, "mend", mended={"baseline": ""}), verdict(home, 2, "drop"))
    release(home)
    cli("labels", "--home", home.root, "--output", tmp_path / "checked-train.jsonl")
    (abstract,) = read_labels(tmp_path / "checked-train.jsonl")
    assert [(label.value, label.baseline, label.has("subject")) for label in abstract.claims] == [(3, None, True)]
    assert abstract.not_claims == [(dropped["raw_start"], dropped["raw_end"])]
