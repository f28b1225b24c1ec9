"""`claimbase run`, as a user meets it."""

import shutil

import polars as pl
import pytest

from claimbase.home.settings import load_settings
from claimbase.stages import extract
from tests.helpers import cli, last_check, published, refused, release, run, staged, write_jsonl
from tests.readers.exports import EXPORTS, zipped


def values(home):
    return sorted(published(home, "claims")["value"])


def test_the_sample_comes_first_and_real_input_replaces_it(home, tmp_path):
    result = cli("run", "--home", home.root)
    assert "packaged sample" in result.stderr
    assert "DEBUG" not in result.stderr
    assert "Published release" in result.stdout
    assert set(published(home, "claims")["kind"]) == {"percent", "points", "multiplier", "score", "measure"}
    assert set(published(home, "records")["outcome"]) == {"kept", "copy", "skipped"}

    assert run(home, write_jsonl(tmp_path / "a.jsonl", "It has 140% accuracy.")).exit_code == 0
    assert values(home) == [140]


def test_sources_add_up_until_replaced_and_unchanged_input_makes_no_release(home, tmp_path):
    one, two = write_jsonl(tmp_path / "a.jsonl", "It gains 1%."), write_jsonl(tmp_path / "b/b.jsonl", "It gains 2%.")
    release(home, "a.jsonl")
    run(home, two.parent)
    assert values(home) == [1, 2]
    assert load_settings(home).sources == [str(one), str(two.parent)]

    shutil.rmtree(home.cache)
    shutil.rmtree(home.dagster)
    assert "Nothing changed" in run(home, two.parent, one, recorded=True).stdout
    assert len(list(home.releases.iterdir())) == 2

    run(home, "--replace", one)
    assert values(home) == [1]
    assert load_settings(home).sources == [str(one)]


def test_the_dataset_never_shrinks_quietly(home, tmp_path):
    source, dropped = write_jsonl(tmp_path / "a.jsonl", "It gains 1%."), write_jsonl(home.inbox / "b", "It gains 2%.")
    damaged = write_jsonl(home.inbox / "c", "It gains 3%.")
    write_jsonl(home.inbox / "d", "It gains 4%.")
    release(home, source)

    dropped.unlink()
    assert "inbox/b is no longer among the sources" in refused(home)
    assert "inbox/b" in refused(home, "--replace", source)
    source.unlink()
    assert f"{source} is no longer among the sources" in refused(home)
    damaged.write_bytes(b"%PDF-1.7")

    assert run(home, "--allow-removed").exit_code == 0
    assert values(home) == [4]
    assert published(home, "files")["error"].is_not_null().to_list() == [True, False]
    assert "Nothing changed" in run(home).stdout


def test_a_file_that_was_emptied_counts_as_removed(home):
    emptied = write_jsonl(home.inbox / "a", "It gains 1%.")
    write_jsonl(home.inbox / "b", "It gains 2%.")
    release(home)
    emptied.write_text("")
    assert "inbox/a is now empty" in refused(home)
    assert run(home, "--allow-removed").exit_code == 0
    assert values(home) == [2]


def test_an_unreadable_file_is_named_and_the_others_are_published(home):
    (home.inbox / "a.zip").write_bytes(zipped({"good.csv": "abstract\nIt gains 1%.", "paper.pdf": "%PDF-1.7"}))
    (home.inbox / "b.csv").write_text("Titre,Résumé\nT,It gains 2%.", "utf-8")
    assert "Cannot read inbox/b.csv: it has no abstract column" in refused(home, "--strict")

    result = run(home, recorded=True)
    assert (result.exit_code, values(home)) == (0, [1])
    assert "inbox/a.zip/paper.pdf: it is a PDF" in result.stdout
    assert published(home, "files").select("file", "archive", "format", pl.col("error").is_null()).rows() == [
        ("inbox/a.zip/good.csv", "inbox/a.zip", "csv", True),
        ("inbox/a.zip/paper.pdf", "inbox/a.zip", None, False),
        ("inbox/b.csv", None, None, False),
    ]
    check = last_check(home, "records", "files_readable")
    assert (check.passed, check.severity.value) == (False, "WARN")
    assert "inbox/b.csv" in str(check.metadata["unreadable"].records)

    home.settings_file.write_text('[columns]\nabstract = "Résumé"', "utf-8")
    assert (run(home).exit_code, values(home)) == (0, [1, 2])


def test_records_without_abstracts_are_no_copies(home):
    (home.inbox / "a.ris").write_text(EXPORTS["ris"] + "TY  - JOUR\nTI  - Same\nAB  - \nER  - \n" * 2, "utf-8")
    release(home)
    assert published(home, "records")["outcome"].to_list() == ["kept", "skipped", "kept", "skipped", "skipped"]


def test_input_without_claims_publishes_an_empty_table(home):
    write_jsonl(home.inbox / "a.jsonl", "We propose a method.")
    assert run(home).exit_code == 0
    assert published(home, "claims").is_empty()


def test_a_missing_path(home):
    assert "No such file or folder: nowhere.txt" in refused(home, "nowhere.txt")


def test_an_empty_folder_does_not_bring_in_the_sample(home, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "no file to read" in refused(home, "empty")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7", "bad.txt: it is a PDF"),
        (b"", "no abstract"),
        (b"ICLR 2026\n\nn/a\n", "bad.txt holds no abstract (skipped: 1 heading, 1 placeholder)"),
    ],
)
def test_useless_input(home, tmp_path, content, message):
    (tmp_path / "bad.txt").write_bytes(content)
    assert message in refused(home, "bad.txt")


def test_a_failed_expectation_stops_the_run(home, monkeypatch):
    release(home)
    write_jsonl(home.inbox / "a.jsonl", "It gains 1%.")
    monkeypatch.setattr(extract, "_rekeyer", lambda _: lambda claims: claims.with_columns(raw_text=pl.lit("?")))
    message = refused(home, recorded=True)
    (claim_id,) = staged(home)["claims"]["claim_id"]
    assert (
        "The table claims failed validation.\n1 row breaks the rule that raw_text is its span of the record.\n"
        in message
    )
    assert f"  claim_id: '{claim_id}'" in message
    check = last_check(home, "claims", "claims_suite")
    assert (check.passed, check.severity.value) == (False, "ERROR")
    assert claim_id in check.metadata["first failing rows"].records[0].data["row"]
    assert "Publishing" not in message


def test_a_bad_schedule_names_the_setting(home):
    home.settings_file.write_text('schedule = "daily at six"')
    assert "claimbase.toml: schedule: 'daily at six' is no cron expression" in refused(home)
