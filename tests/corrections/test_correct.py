"""`claimbase correct`, and what the next release makes of it."""

import shutil

import polars as pl
import pytest

from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.stages import shard_functions as functions
from tests.dedup.test_versions import REVISION, SUBMISSION
from tests.helpers import build, cli, copy_of, last_check, published, release, run, write_jsonl
from tests.stages.test_incremental import _upgrades_forgotten, upgrade  # noqa: F401

TEXT = r"Our method is 3$\times$ faster than LoRA. It cuts memory by 40\% and error by 40\%. We tune 12 of 48 layers."
COPY = "<p>OUR method is 3× faster than LoRA.  It cuts memory by 40% and error by 40%. We tune 12 of 48 layers</p>"
OTHER = "A census of birds in wet meadows finds that the heron is in decline, and that 7% of the nests fail."


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("built")).create()
    write_jsonl(home.inbox / "a.jsonl", {"abstract": TEXT, "year": 2024}, OTHER)
    release(home)
    return home


@pytest.fixture
def home(built, tmp_path):
    return copy_of(built, tmp_path / "home")


def claim(home, place):
    return published(home, "claims").row(place, named=True)


def correct(home, target, *arguments, reason="The paper says so"):
    target = claim(home, target)["claim_id"] if isinstance(target, int) else target
    return cli("correct", target, *arguments, "--reason", reason, "--home", home.root)


def statuses(home):
    return published(home, "corrections")["status"].to_list()


def summary(home):
    return published(home, "claims").select("value", "family", "baseline", "corrected").rows()


def correct_all_ways(home):
    assert correct(home, 0, "--set", "baseline=QLoRA").exit_code == 0
    assert correct(home, 2, "--drop").exit_code == 0
    assert correct(home, 0, "--add", "12", "--set", "role=level", "--set", "family=size").exit_code == 0


CORRECTED = [(3, "speed", "QLoRA", True), (40, "memory", None, False), (12, "size", None, True)]


def test_a_correction_changes_one_row_and_what_follows_from_it(home):
    before = published(home, "claims")
    result = correct(home, 0, "--set", "baseline=QLoRA", reason="=Table 2, row 3")
    assert "baseline: LoRA -> QLoRA" in result.stdout
    assert "The sentence does not have this baseline" in result.stderr
    assert ',baseline,LoRA,QLoRA,"\'=Table 2, row 3",' in home.corrections_file.read_text("utf-8")
    efforts = build(home)
    assert (efforts["abstracts"].is_rebuilt, efforts["claims"].computed) == (False, 0)
    release(home)
    changes = {"baseline": "QLoRA", "baseline_keys": ["qlora"], "corrected": True, "checked": True}
    assert claim(home, 0) == before.row(0, named=True) | changes
    assert published(home, "claims").slice(1).equals(before.slice(1))
    assert published(home, "corrections").select("line", "reason", "status", "applied_to").row(0) == (
        *(2, "=Table 2, row 3", "applied"),
        before["claim_id"][0],
    )
    assert (
        "A person has corrected it: =Table 2, row 3"
        in cli("explain", claim(home, 0)["claim_id"], "--home", home.root).stdout
    )


@pytest.mark.parametrize(
    ("assignment", "consequences"),
    [
        ("direction=up", {"favourable": False}),
        ("role=level", {"direction": None, "favourable": None}),
        ("stance=background", {"owner": None}),
        ("kind=points", {"basis": "absolute"}),
        ("metric=gFID", {"metric_key": "fid"}),
    ],
)
def test_other_columns_follow(home, assignment, consequences):
    before = claim(home, 2)
    correct(home, 2, "--set", assignment)
    release(home)
    assert claim(home, 2) == before | dict([assignment.split("=")], corrected=True, checked=True) | consequences


def test_corrections_follow_the_claim_to_a_newer_copy_even_once_the_old_one_is_gone(home):
    correct_all_ways(home)
    release(home)
    assert summary(home)[:3] == CORRECTED
    old_ids = set(published(home, "claims")["claim_id"][:3])
    write_jsonl(home.inbox / "0.jsonl", {"abstract": COPY, "year": 2026})
    for _ in range(2):
        release(home)
        assert summary(home)[:3] == CORRECTED
        assert published(home, "claims")["raw_text"].to_list() == ["3×", "40%", "12", "7%"]
        assert old_ids.isdisjoint(published(home, "claims")["claim_id"])
        assert set(statuses(home)) == {"applied"}
        write_jsonl(home.inbox / "a.jsonl", OTHER)
    assert correct(home, 0, "--set", "baseline=DoRA").exit_code == 0
    release(home)
    assert published(home, "corrections").filter(action="set").select("old_value", "new_value").rows() == [
        ("LoRA", "DoRA")
    ]


def test_a_row_typed_with_an_id_alone_follows_a_copy_too(home):
    home.corrections_file.write_text(f"action,claim_id,reason\ndrop,{claim(home, 2)['claim_id']},No claim")
    write_jsonl(home.inbox / "0.jsonl", {"abstract": COPY, "year": 2026})
    release(home)
    assert (published(home, "claims")["family"].to_list()[:2], statuses(home)) == (["speed", "memory"], ["applied"])
    assert published(home, "claims").height == 3


def test_a_row_copied_in_a_spreadsheet_goes_by_its_new_id(home):
    correct(home, 1, "--drop")
    text = home.corrections_file.read_text("utf-8")
    row = text.splitlines()[1].replace(claim(home, 1)["claim_id"], claim(home, 3)["claim_id"], 1)
    home.corrections_file.write_text(f"{text}{row}\n{row.replace(claim(home, 3)['claim_id'], 'c' + '0' * 20)}", "utf-8")
    release(home)
    assert published(home, "claims")["family"].to_list() == ["speed", "error"]
    assert statuses(home) == ["applied", "applied", "stale"]


def test_corrections_survive_a_rebuild_and_an_upgrade(home, monkeypatch):
    correct_all_ways(home)
    shutil.rmtree(home.cache)
    upgrade(monkeypatch)
    release(home)
    assert summary(home)[:3] == CORRECTED


@pytest.mark.parametrize(
    ("change", "status", "baselines", "detail"),
    [
        ({"baseline": "than LoRA"}, "stale", ["than LoRA"], "replaces the baseline 'LoRA', but the extractor gives"),
        ({"baseline": "method"}, "unneeded", ["method"], "now gives this baseline by itself"),
        ({"raw_end": 30, "raw_text": r"3$\times$ faster"}, "applied", ["method"], None),
        ({"raw_start": 11, "raw_text": r"is 3$\times"}, "stale", ["LoRA"], "the extractor now reads"),
        (None, "stale", [], "no longer finds a claim there"),
    ],
)
def test_what_a_newer_extractor_does_to_a_correction(home, monkeypatch, change, status, baselines, detail):
    def extract_otherwise(*arguments):
        rows = (
            dict(zip(("id", *functions.CLAIM_FIELDS), row, strict=True)) for row in functions.extract_shard(*arguments)
        )
        return [
            tuple((row | change if row["value"] == 3 else row).values()) for row in rows if change or row["value"] != 3
        ]

    correct(home, 0, "--set", "baseline=method")
    monkeypatch.setattr("claimbase.stages.extract.extract_shard", extract_otherwise)
    shutil.rmtree(home.cache)
    release(home)
    assert published(home, "claims").filter(value=3)["baseline"].to_list() == baselines
    ((found, why),) = published(home, "corrections").select("status", "detail").rows()
    assert found == status
    assert detail in why if detail else why is None


def test_a_stale_correction_is_reported_everywhere_and_never_applied_to_a_revision(home):
    correct(home, 0, "--set", "value=30")
    write_jsonl(home.inbox / "a.jsonl", TEXT.replace("12 of", "16 of"), OTHER)
    with pytest.raises(ClaimbaseError, match="line 2 is not applied"):
        build(home, strict=True)
    result = run(home, recorded=True)
    assert "Warning: corrections.csv, line 2 is not applied: its abstract is not in the input" in result.stderr
    assert "1 stale" in result.stdout
    assert "correction in line 2 is not applied" in (home.current / "report.html").read_text("utf-8")
    assert (claim(home, 0)["value"], claim(home, 0)["corrected"]) == (3, False)
    check = last_check(home, "claims", "corrections_apply")
    assert (check.passed, check.severity.value) == (False, "WARN")


def test_a_deleted_file_is_not_taken_for_no_corrections(home):
    correct(home, 0, "--drop")
    release(home)
    for lose in (lambda file: file.write_text(""), lambda file: file.unlink()):
        lose(home.corrections_file)
        with pytest.raises(ClaimbaseError, match=r"corrections\.csv is gone or blank"):
            build(home)
    assert run(home, "--allow-removed").exit_code == 0
    assert claim(home, 0)["value"] == 3


def test_an_added_claim_leads_back_to_its_characters_and_can_be_changed_and_dropped(home):
    abstract = claim(home, 0)["abstract_id"]
    assert "needs a value for role and family" in correct(home, abstract, "--add", "48").stderr
    reading = ["--set", "role=level", "--set", "family=size", "--set", "metric=LAYERS", "--set", "stance=setting"]
    assert correct(home, abstract, "--add", "48", *reading).exit_code == 0
    release(home)
    added = claim(home, 3)
    assert TEXT[added["raw_start"] : added["raw_end"]] == "48"
    assert (added["sentence"], added["metric"], added["owner"]) == ("We tune 12 of 48 layers.", "layers", None)
    assert (added["value"], added["rule"], added["confidence"], added["corrected"]) == (48, "correction", 1, True)
    correct(home, 3, "--set", "bound=approx")
    release(home)
    assert claim(home, 3) == added | {"bound": "approx"}
    correct(home, 3, "--drop")
    release(home)
    assert (published(home, "claims").height, statuses(home)) == (4, [])


def test_a_number_that_stands_twice_must_be_chosen(home):
    correct(home, 2, "--drop")
    arguments = ["--add", "40%", "--set", "role=level", "--set", "family=error"]
    assert "2: It cuts memory by 40% and error by [40%]." in correct(home, 0, *arguments).stderr
    assert "already" in correct(home, 0, *arguments, "--occurrence", 1).stderr
    assert correct(home, 0, *arguments, "--occurrence", 2).exit_code == 0
    assert correct(home, 2, "--set", "bound=approx").exit_code == 0
    release(home)
    assert published(home, "claims")["role"].to_list()[1:3] == ["change", "level"]


def test_undo_brings_a_dropped_claim_back(home):
    before = published(home, "claims")
    correct(home, 0, "--drop")
    release(home)
    assert "--undo" in correct(home, before["claim_id"][0], "--set", "value=4").stderr
    assert cli("correct", before["claim_id"][0], "--undo", "--home", home.root).exit_code == 0
    release(home)
    assert published(home, "claims").equals(before)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([0], 2, "Give one of"),
        ([0, "--drop", "--set", "value=1"], 2, "Give one of"),
        ([0, "--set", "value"], 2, "write COLUMN=VALUE"),
        ([0, "--set", "value=3x"], 2, "a number without a unit"),
        ([0, "--set", "value=nan"], 2, "a number without a unit"),
        ([0, "--set", "value="], 2, "cannot be empty"),
        ([0, "--set", "family=pace"], 2, "one of memory, speed"),
        ([0, "--set", "raw_start=1"], 2, "no column that can be corrected"),
        ([0, "--set", "role=level"], 1, "a multiplier is a relative change"),
        ([0, "--set", "value_high=2"], 1, "a range runs from low to high"),
        ([0, "--set", "kind=measure"], 1, "measures have a unit, and other kinds have none"),
        ([0, "--add", "4"], 1, "does not have '4'"),
        ([0, "--add", "%"], 1, "does not have '%'"),
        ([0, "--split"], 1, "the only version"),
        ([0, "--undo"], 1, "has no correction of"),
        (["c" + "0" * 20, "--drop"], 1, "has no claim c000"),
        (["x' OR 1=1 --", "--split"], 1, "has no claim, abstract or paper"),
    ],
)
def test_what_cannot_hold_is_refused_and_not_written(home, arguments, status, message):
    before = home.corrections_file.read_bytes()
    result = correct(home, *arguments)
    assert (result.exit_code, home.corrections_file.read_bytes()) == (status, before)
    assert message in result.stderr


def test_a_reason_is_needed(home):
    assert correct(home, 0, "--drop", reason=" ").exit_code == 2


def test_a_contradiction_typed_into_the_file_is_stale_and_stops_no_run(home):
    rows = [
        f"set,{claim(home, 0)['claim_id']},role,change,level,Why",
        f"add,,family,,size,Why,{claim(home, 0)['abstract_id']},12",
    ]
    home.corrections_file.write_text(
        "\n".join(["action,claim_id,column,old_value,new_value,reason,abstract_id,raw_text", *rows])
    )
    release(home)
    assert statuses(home) == ["stale", "stale"]
    assert not published(home, "claims")["corrected"].any()


def test_versions_are_split_and_joined(home):
    def papers():
        return published(home, "abstracts")["paper_id"].rle_id().to_list()

    versions = [{"abstract": text, "doi": "10.1000/x"} for text in (SUBMISSION, REVISION, f"{REVISION} Code is out.")]
    write_jsonl(home.inbox / "b.jsonl", *versions)
    release(home)
    _, other, first, _, third = published(home, "abstracts")["abstract_id"]
    assert papers() == [0, 1, 2, 2, 2]
    assert correct(home, third, "--split").exit_code == correct(home, other, "--join", first).exit_code == 0
    release(home)
    assert (papers(), statuses(home)) == ([0, 1, 1, 1, 2], ["applied"] * 3)
    assert sorted(published(home, "links")["evidence"]) == ["correction", "doi"]

    newer = [version | {"abstract": version["abstract"].upper(), "year": 2026} for version in versions]
    write_jsonl(home.inbox / "b.jsonl", *newer)
    release(home)
    assert (papers(), statuses(home)) == ([0, 1, 1, 1, 2], ["applied"] * 3), "they follow copies"

    third = published(home, "abstracts")["abstract_id"][4]
    correct(home, other, "--join", third)
    release(home)
    assert published(home, "corrections").filter(status="stale")["detail"].to_list() == ["a split keeps the two apart"]
    for target in (third, other):
        assert cli("correct", target, "--undo", "--home", home.root).exit_code == 0
    release(home)
    assert papers() == [0, 1, 2, 2, 2]
    assert published(home, "corrections").select(pl.len()).item() == 0


def test_the_later_columns_can_be_corrected(home):
    columns = {"subject": "lora", "comparison": "2", "ci_low": "1,5", "ci_high": "4", "p_value": "0.01", "p_bound": "≤"}
    result = correct(home, 1, *(part for item in columns.items() for part in ("--set", "=".join(item))))
    assert result.exit_code == 0 and "does not have" not in result.stderr
    assert correct(home, 0, "--set", "kind=measure", "--set", "unit=ms").exit_code == 0
    release(home)
    wanted = {"subject": "LoRA", "subject_key": "lora", "comparison": 2, "is_reference": False, "ci_low": 1.5}
    wanted |= {"ci_high": 4, "ci_level": 95, "p_value": 0.01, "p_bound": "<"}
    assert {name: claim(home, 1)[name] for name in wanted} == wanted
    assert (claim(home, 0)["si_value"], claim(home, 0)["si_unit"]) == (0.003, "s")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("count=2.5", "write a whole number"), ("ci_low=1", "both ends"), ("p_value=5", "between 0 and 1")],
)
def test_a_statistic_that_cannot_hold_is_refused(home, setting, cause):
    result = correct(home, 1, "--set", setting)
    assert result.exit_code and cause in result.stderr
