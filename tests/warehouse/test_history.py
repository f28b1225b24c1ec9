"""`releases`, `diff`, `rollback` and `prune`, and the warning of drift."""

import shutil

import pytest

from claimbase.home import Home
from claimbase.warehouse.drift import Size, drift_warnings
from claimbase.warehouse.releases import all_releases, current_release
from pipelines.graph import JOB_NAME, build_definitions
from tests.helpers import cli, clock_ahead, copy_of, last_check, published, release, rows, run, write_jsonl

HERON = {"title": "Heron", "abstract": "It is 3x faster than LoRA.", "status": "Submitted"}
EGRET = {"title": "Egret\n  + forged \x1b[2J", "abstract": "It gains 5%."}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Three releases, each with one more file."""
    home = Home.at(tmp_path_factory.mktemp("built")).create()
    for name, record in [("a", HERON), ("b", EGRET), ("c", "It loses 7%.")]:
        write_jsonl(home.inbox / name, record)
        release(home)
    return home


@pytest.fixture
def home(built, tmp_path):
    return copy_of(built, tmp_path / "home")


@pytest.fixture
def ids(built):
    return [one.id for one in all_releases(built)]


def command(home, *arguments):
    return cli(*arguments, "--home", home.root)


def differences(home, *arguments):
    return [(r["subject"], r["change"], r["column"], r["old"], r["new"]) for r in rows(home, "diff", *arguments)]


def test_releases_are_listed_with_their_state(home, ids):
    command(home, "rollback")
    listed = [(row["id"], row["papers"], row["state"]) for row in rows(home, "releases")]
    assert listed == [(ids[0], 1, ""), (ids[1], 2, "current"), (ids[2], 3, "rolled back")]


def test_diff_takes_none_one_or_two_releases(home, ids):
    assert [row["label"] for row in rows(home, "diff") if row["subject"] == "claim"] == ["7%"]
    assert "Papers: 2 added, 0 removed, 0 changed" in command(home, "diff", ids[0][-6:]).stdout
    text = command(home, "diff", ids[1], ids[0]).stdout
    assert "Claims: 0 added, 1 removed, 0 changed" in text
    assert "\x1b" not in text and "\n  + forged" not in text
    assert rows(home, "diff", "current", ids[2]) == []


def test_diff_names_the_columns_that_changed(home):
    command(home, "correct", published(home, "claims")["claim_id"][0], "--set", "value=4", "--reason", "A misprint")
    write_jsonl(home.inbox / "a", HERON | {"status": "Poster"})
    release(home)
    assert differences(home) == [
        ("paper", "changed", "status", "Submitted", "Poster"),
        ("claim", "changed", "value", 3, 4),
        ("claim", "changed", "corrected", False, True),
        ("claim", "changed", "checked", False, True),
    ]
    assert command(home, "rollback").stdout.endswith("  inbox/a is changed\n  corrections changed\n")


def test_a_newer_copy_changes_ids_but_adds_and_removes_nothing(home):
    write_jsonl(home.inbox / "d", HERON | {"abstract": HERON["abstract"].replace("x", "×"), "year": 2026})
    release(home)
    assert [row[:3] for row in differences(home)] == [
        *(("paper", "changed", column) for column in ("paper_id", "abstract_id", "year")),
        ("claim", "changed", "claim_id"),
    ]


def test_a_rollback_holds_against_the_schedule_until_it_is_forced(home, ids):
    assert "inbox/c is new" in command(home, "rollback").stdout
    shutil.rmtree(home.cache)
    command(home, "prune", ids[2])
    # As the schedule does, with no config.
    assert build_definitions(home).resolve_job_def(JOB_NAME).execute_in_process().success
    assert [one.id for one in all_releases(home)] == ids[:2]
    result = run(home)
    assert (result.exit_code, current_release(home).id) == (0, ids[1])
    assert "The rollback holds" in result.stdout and "--force" in result.stdout
    assert "Published" in run(home, "--force").stdout
    assert not home.hold_file.exists()


def test_a_rollback_holds_for_each_release_it_passes_and_ends_with_other_input(home, ids):
    command(home, "rollback")
    command(home, "rollback")
    assert "no release before" in command(home, "rollback").stderr
    home.aliases_file.write_text("# Only a comment")
    assert release(home).id == ids[0]
    (home.inbox / "c").unlink()
    assert release(home).id == ids[0]
    write_jsonl(home.inbox / "c", "It loses 8%.")
    assert release(home).manifest.previous == ids[0]
    assert command(home, "rollback").stdout.startswith(f"The current release is now {ids[0]}")


def test_a_rollback_holds_against_another_extractor_and_over_a_removal(home, ids, monkeypatch):
    (home.inbox / "c").unlink()
    release(home, allow_removed=True)
    assert "inbox/c is missing" in command(home, "rollback").stdout
    shutil.rmtree(home.cache)
    monkeypatch.setattr("claimbase.stages.shard_functions.is_placeholder", lambda text: "gains" in text)
    assert release(home).id == ids[2]


def test_a_rollback_is_undone_by_naming_the_newer_release(home, ids):
    command(home, "rollback", ids[0])
    command(home, "rollback", ids[2])
    assert (current_release(home).id, home.hold_file.exists()) == (ids[2], False)


def test_only_a_whole_release_is_rolled_back_to(home, ids):
    (home.releases / ids[1] / "claims.parquet").unlink()
    for arguments, message in [
        ([], "claims.parquet changed"),
        (["nonesuch"], "no release"),
        ([ids[0][:7]], "3 releases"),
    ]:
        result = command(home, "rollback", *arguments)
        assert (result.exit_code, current_release(home).id) == (1, ids[2])
        assert message in result.stderr


def test_releases_are_removed_only_when_asked_and_never_the_current_one(home, ids):
    assert command(home, "prune").exit_code == 2
    command(home, "rollback", ids[0])
    assert "never removed" in command(home, "prune", ids[1], ids[0]).stderr
    assert len(all_releases(home)) == 3
    assert command(home, "prune", "--keep", 1).stdout == f"Removed {ids[1]}\n"
    assert sorted(folder.name for folder in home.releases.iterdir()) == sorted([ids[0], ids[2]])
    assert current_release(home).is_intact()

    home.settings_file.write_text("keep_releases = 2")
    write_jsonl(home.inbox / "d", "It gains 9%.")
    newest = release(home)
    assert [one.id for one in all_releases(home)] == [ids[0], newest.id]
    assert newest.is_intact()


@pytest.mark.parametrize("verb", ["prune", "rollback", "diff"])
def test_a_name_that_is_too_short_matches_no_release(home, ids, verb):
    for name in ("", ids[0][-1], ids[0][-5:], "r"):
        assert "too short" in command(home, verb, name).stderr
    assert ([one.id for one in all_releases(home)], current_release(home).id) == (ids, ids[2])


def test_a_release_that_was_rolled_back_keeps_its_mark_and_goes_first(home, ids):
    command(home, "rollback")
    write_jsonl(home.inbox / "c", "It loses 8%.")
    mended = release(home)
    assert [row["state"] for row in rows(home, "releases")] == ["", "", "rolled back", "current"]
    assert command(home, "prune", "--keep", 3).stdout == f"Removed {ids[2]}\n"
    command(home, "prune", ids[1])
    command(home, "rollback")
    assert (current_release(home).id, mended.folder.exists()) == (ids[0], True)


def test_a_wrong_clock_dates_only_its_own_release(home, ids):
    write_jsonl(home.inbox / "d", "It gains 9%.")
    with clock_ahead(days=4000):
        ahead = release(home)
    write_jsonl(home.inbox / "e", "It gains 10%.")
    after = release(home)
    assert after.id < ahead.id
    assert [one.id for one in all_releases(home)] == [*ids, ahead.id, after.id]
    assert command(home, "prune", "--keep", 1).exit_code == 0
    assert all_releases(home) == [after]


def test_renaming_a_file_does_not_end_a_rollback(home, ids):
    command(home, "rollback")
    (home.inbox / "c").rename(home.inbox / "renamed")
    (home.inbox / "empty").touch()
    assert release(home).id == ids[1]


@pytest.mark.parametrize("arguments", [["releases"], ["diff"], ["rollback"], ["report"], ["prune", "--keep", "1"]])
def test_a_folder_without_releases_is_left_alone(tmp_path, arguments):
    result = cli(*arguments)
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "no release yet" in result.stderr


@pytest.mark.parametrize(
    ("before", "after", "warnings"),
    [
        ((1000, 700), (900, 600), []),
        ((1000, 700), (5000, 4000), []),
        ((5, 2), (6, 8), []),
        ((1000, 700), (700, 490), ["far fewer papers"]),
        ((1000, 700), (1000, 400), ["rate of claims"]),
        ((1000, 0), (1000, 700), ["rate of claims"]),
        ((1000, 700), (100, 0), ["far fewer papers", "rate of claims"]),
    ],
)
def test_drift(before, after, warnings):
    found = drift_warnings(Size(*before), Size(*after))
    assert len(found) == len(warnings) and all(map(str.__contains__, found, warnings))


def test_drift_warns_and_publishes(home):
    (home.inbox / "c").unlink()
    result = run(home, "--allow-removed", recorded=True)
    assert result.exit_code == 0
    assert "far fewer papers than the release before: 2 against 3" in result.stderr
    assert "far fewer papers" in (home.current / "report.html").read_text("utf-8")
    check = last_check(home, "warehouse", "like_the_release_before")
    assert (check.passed, check.severity.value) == (False, "WARN")
