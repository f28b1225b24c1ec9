"""A table is judged by its new rows alone only where that comes to the same."""

import polars as pl
import pytest

from claimbase.home import Home
from claimbase.schema.tables import ABSTRACTS, RECORDS, TABLES
from claimbase.stages.store import Staging
from expectations import runner
from expectations.runner import validate_staged
from tests.helpers import build, copy_of, numbered_abstracts, validate, write_jsonl

TEXTS = numbered_abstracts(32)


@pytest.fixture(scope="module", autouse=True)
def _small_parts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("claimbase.cache.batches.BATCH_ROWS", 20)
        yield


@pytest.fixture(scope="module")
def passed(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("passed")).create()
    write_jsonl(home.inbox / "b.jsonl", *TEXTS[:30])
    build(home)
    validate(home)
    return home


@pytest.fixture
def home(passed, tmp_path):
    return copy_of(passed, tmp_path / "home")


def test_rows_that_have_passed_are_not_judged_again(home):
    write_jsonl(home.inbox / "a.jsonl", *TEXTS[30:])
    build(home)
    found = {name: validate_staged(Staging.of(home), table) for name, table in TABLES.items()}
    assert all(validation.success for validation in found.values())
    spared = {name: one.rows_passed_before for name, one in found.items() if one.rows_passed_before}
    assert spared == {"parsed_records": 30, "normalized_records": 30, "records": 30, "abstracts": 30, "claims": 60}
    results = found["abstracts"].documents["expectations/results/abstracts.json"]["results"]
    assert {result["result"].get("element_count") for result in results} - {None, 0} == {2}


@pytest.mark.parametrize("cause", ["another suite", "no hashes"])
def test_all_rows_are_judged_where_the_last_pass_proves_nothing(home, monkeypatch, cause):
    if cause == "no hashes":
        Staging.of(home).ledger.prune([])
    write_jsonl(home.inbox / "a.jsonl", *TEXTS[30:])
    build(home)
    if cause == "another suite":
        monkeypatch.setattr(runner, "code_digest", lambda _: "other")
    validation = validate_staged(Staging.of(home), ABSTRACTS)
    assert (validation.success, validation.rows_passed_before) == (True, 0)


def changed(column, value):
    return lambda rows: rows.with_columns(rows[column].clone().scatter(7, value(rows) if callable(value) else value))


@pytest.mark.parametrize(
    ("damaged", "damage", "judged", "rule"),
    [
        ("abstracts", changed("text", ""), "abstracts", "text is not empty"),
        ("normalized_records", lambda rows: pl.concat([rows[:-1], rows[:1]]), None, "record_id is unique"),
        ("parsed_records", changed("ordinal", 3), None, "no two records have the same position in a file"),
        ("abstracts", changed("paper_id", lambda r: r["paper_id"][20]), None, "no paper has two primary versions"),
        ("abstracts", changed("is_primary", False), None, "each paper has a primary version"),
        ("abstracts", changed("text", "Another text."), "claims", "sentence is part of the abstract"),
        ("abstracts", lambda rows: rows[1:], "records", "abstract_id refers to a row of abstracts"),
        ("records", lambda rows: rows[1:], None, "the record counts of the files add up"),
    ],
)
def test_what_breaks_a_rule_is_found_among_old_rows_too(home, damaged, damage, judged, rule):
    staging = Staging.of(home)
    damage(staging.read(TABLES[damaged])).write_parquet(staging.path(TABLES[damaged]))
    validation = validate_staged(staging, TABLES[judged or damaged])
    assert rule in [failure.expectation for failure in validation.failures]


def test_a_failure_vouches_for_no_row(home):
    staging = Staging.of(home)
    rows = changed("outcome", "lost")(staging.read(RECORDS))
    for title in ("One", "Other"):
        staging.write(RECORDS, [rows.with_columns(rows["title"].clone().scatter(0, title))])
        assert not validate_staged(staging, RECORDS).success
