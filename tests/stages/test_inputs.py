import json
import os

import pytest

from claimbase.home.settings import load_settings, update_sources
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.sources.discovery import find_files
from claimbase.stages.inputs import build_raw_files, run_signature
from claimbase.stages.parse import build_records
from claimbase.workers import Workers
from tests.helpers import build_tables, cli, write_jsonl


def test_folders_are_walked_without_clutter_loops_or_a_homes_own_files(tmp_path, home):
    wanted = [write_jsonl(tmp_path / "deep/er/a.jsonl", "A."), write_jsonl(home.inbox / "b.txt", "B.")]
    for name in (".hidden", "~$lock.txt", "a.txt.crdownload", ".git/config", "home/cache/c.txt"):
        write_jsonl(tmp_path / name, "C.")
    (tmp_path / "deep/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert find_files([tmp_path, wanted[0]]) == wanted


def test_a_file_that_changes_after_it_was_listed_is_refused(home):
    file = write_jsonl(home.inbox / "a.jsonl", "One.")
    build_raw_files(home, Workers(1), [])
    write_jsonl(file, "One.", "Two.")
    with pytest.raises(ClaimbaseError, match=r"inbox/a\.jsonl changed while"):
        build_records(home)
    write_jsonl(file, "One.")
    assert build_tables(home)["records"].height == 1, "what was read in between is not cached"


@pytest.mark.parametrize("setting", ['[columns]\nabstract = "Body"', 'prefer = ["final"]', 'encoding = "cp1251"'])
def test_settings_that_change_the_rows_wake_the_sensor(home, setting):
    before = run_signature(home, [])
    home.settings_file.write_text(setting)
    assert run_signature(home, []) != before


def test_the_encoding_reaches_files_corrections_and_extract(home):
    (file := home.inbox / "a.txt").write_bytes("Метод gains 5%.".encode("cp1251"))
    claim_id = json.loads(cli("extract", "--encoding", "cp1251", file).stdout)["claim_id"]
    home.corrections_file.write_bytes(f"action,claim_id,reason\ndrop,{claim_id},Почему".encode("cp1251"))
    home.settings_file.write_text('encoding = "cp1251"')
    tables = build_tables(home)
    assert tables["abstracts"]["text"].to_list() == ["Метод gains 5%."]
    assert tables["corrections"].select("status", "reason").rows() == [("applied", "Почему")]
    assert cli("extract", "--encoding", "nonesuch", file).exit_code == 2


def test_a_setting_that_is_left_out_has_its_default(home):
    defaults = load_settings(home)
    home.settings_file.write_text("settle_seconds = 3")
    assert load_settings(home) == defaults.model_copy(update={"settle_seconds": 3})


def test_saving_sources_keeps_comments_and_spellings(home):
    home.settings_file.write_text('# mine\nsources = ["../data", "/gone"]\n')
    update_sources(home, add=["/new", str(home.root.parent / "data")], drop=["/gone"])
    assert load_settings(home).sources == ["../data", "/new"]
    assert home.settings_file.read_text().startswith("# mine")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sources = [", "line 1"),
        ("surces = []", "surces: no such setting"),
        ('encoding = "base64"', "'base64' is no encoding"),
        ('timezone = "Mars"', "no time zone"),
        ('[columns]\nBody = "abstract"', "'Body' is no field"),
    ],
)
def test_bad_settings_name_the_file_and_the_cause(home, text, cause):
    home.settings_file.write_text(text)
    with pytest.raises(ClaimbaseError, match=rf"claimbase\.toml.*{cause}"):
        load_settings(home)
