"""`claimbase run`, as a user meets it."""

import shutil

import polars as pl
import pytest

from assets import tables as table_assets
from claimbase.settings import load_settings
from tests.helpers import published, run, write_jsonl


def refused(home, *arguments):
    """The message of a run that must fail and change nothing."""
    before = sorted(home.releases.iterdir()), home.current.resolve(), home.settings_file.read_text()
    result = run(home, *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert (sorted(home.releases.iterdir()), home.current.resolve(), home.settings_file.read_text()) == before
    assert result.stderr.count("Error:") == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def values(home):
    return sorted(published(home, "claims")["value"])


def test_the_sample_comes_first_and_real_input_replaces_it(home, tmp_path):
    result = run(home)
    assert "packaged sample" in result.stderr
    assert "DEBUG" not in result.stderr
    assert "Published release" in result.stdout
    assert set(published(home, "claims")["kind"]) == {"percent", "points", "multiplier", "score", "measure"}
    assert set(published(home, "records")["outcome"]) == {"kept", "copy", "skipped"}

    assert run(home, write_jsonl(tmp_path / "a.jsonl", "It has 140% accuracy.")).exit_code == 0
    assert values(home) == [140]


def test_sources_add_up_until_replaced_and_unchanged_input_makes_no_release(home, tmp_path):
    one, two = write_jsonl(tmp_path / "a.jsonl", "It gains 1%."), write_jsonl(tmp_path / "b/b.jsonl", "It gains 2%.")
    run(home, "a.jsonl")
    run(home, two.parent)
    assert values(home) == [1, 2]
    assert load_settings(home).sources == [str(one), str(two.parent)]

    shutil.rmtree(home.cache)
    shutil.rmtree(home.dagster)
    assert "Nothing changed" in run(home, two.parent, one).stdout
    assert len(list(home.releases.iterdir())) == 2

    run(home, "--replace", one)
    assert values(home) == [1]
    assert load_settings(home).sources == [str(one)]


def test_the_dataset_never_shrinks_quietly(home, tmp_path):
    source, dropped = write_jsonl(tmp_path / "a.jsonl", "It gains 1%."), write_jsonl(home.inbox / "b", "It gains 2%.")
    damaged = write_jsonl(home.inbox / "c", "It gains 3%.")
    write_jsonl(home.inbox / "d", "It gains 4%.")
    run(home, source)

    dropped.unlink()
    assert "no longer among the sources: inbox/b" in refused(home)
    assert "inbox/b" in refused(home, "--replace", source)
    source.unlink()
    assert f"saved source is gone: {source}" in refused(home)
    damaged.write_bytes(b"%PDF-1.7")

    assert run(home, "--allow-removed").exit_code == 0
    assert values(home) == [4]
    assert published(home, "files")["error"].is_not_null().to_list() == [True, False]
    assert "Nothing changed" in run(home).stdout


def test_a_file_that_was_emptied_counts_as_removed(home):
    emptied = write_jsonl(home.inbox / "a", "It gains 1%.")
    write_jsonl(home.inbox / "b", "It gains 2%.")
    run(home)
    emptied.write_text("")
    assert "now empty: inbox/a" in refused(home)
    assert run(home, "--allow-removed").exit_code == 0
    assert values(home) == [2]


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
    run(home)
    extract_claims = table_assets.extract_claims
    monkeypatch.setattr(
        table_assets, "extract_claims", lambda *t: extract_claims(*t).with_columns(raw_text=pl.lit("?"))
    )
    message = refused(home)
    assert "claims failed validation. Expected: raw_text is its span" in message
    assert "Publishing" not in message


def test_a_bad_schedule_names_the_setting(home):
    home.settings_file.write_text('schedule = "daily at six"')
    assert "claimbase.toml: schedule: 'daily at six' is no cron expression" in refused(home)
