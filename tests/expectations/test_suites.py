"""Each suite passes on sound tables, and each kind of damage fails the expectation that is meant for it."""

import polars as pl
import pytest

from claimbase.home import Home
from claimbase.tables import TABLES
from expectations.runner import run_suite
from expectations.suites import SUITES
from tests.helpers import build_tables
from tests.quick_validation import quick_validation


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("home")).create()
    last = build_tables(home)["claims"].row(-1, named=True)
    home.corrections_file.write_text(
        f"action,claim_id,column,old_value,new_value,reason\nset,{last['claim_id']},metric,{last['metric']},pace,Why"
    )
    return build_tables(home)


def failures(table, frames):
    def failing():
        return [result.expectation for result in run_suite(SUITES[table], frames) if not result.success]

    with quick_validation():
        quickly = failing()
    assert quickly == failing()
    return quickly


def first(column, value):
    def damage(frame):
        changed = pl.when(pl.int_range(pl.len()) == 0).then(pl.lit(value)).otherwise(column)
        return frame.with_columns(changed.cast(frame.schema[column]).alias(column))

    return damage


def every(**values):
    return lambda frame: frame.with_columns(
        pl.lit(v, frame.schema[column]).alias(column) for column, v in values.items()
    )


@pytest.mark.parametrize("table", TABLES)
def test_sound_tables_pass(sound, table):
    assert failures(table, sound) == []


DAMAGE = [
    ("raw_files", first("sha256", "abc"), "sha256 is a SHA-256 hash"),
    ("raw_files", lambda frame: frame.clear(), "at least one row"),
    ("files", first("sha256", "0" * 64), "sha256 is that of the raw file"),
    ("files", first("error", "x"), "a file has a format or an error"),
    ("parsed_records", lambda frame: frame.head(-1), "the record counts of the files add up"),
    ("parsed_records", first("ordinal", 9), "ordinals count from 1 in each file"),
    ("parsed_records", first("raw_text", None), "a record has a text or is skipped"),
    ("parsed_records", first("text_id", None), "just the skipped records lack a text_id"),
    ("normalized_records", first("text", "A\nB"), "text is one line"),
    ("normalized_records", lambda frame: frame.head(-1), "every record is listed"),
    ("normalized_records", first("fingerprint", None), "fingerprint is null just for skipped records"),
    ("records", first("file", "other"), "file refers to a row of files"),
    ("records", first("outcome", "skipped"), "just the skipped records have a reason"),
    ("records", first("outcome", "copy"), "a record is kept just if it is its abstract's survivor"),
    ("abstracts", lambda frame: frame.head(-1), "one abstract per kept record"),
    ("abstracts", first("is_primary", False), "each paper has one primary text"),
    ("abstracts", first("text", None), "text is never null"),
    ("abstracts", first("record_id", "r0"), "the record points back"),
    ("files", first("archive", "other.zip"), "sha256 is that of the raw file"),
    ("links", first("paper_id", "p0"), "paper_id is that of other_abstract_id"),
    ("links", first("other_abstract_id", "a0"), "the lower id comes first"),
    ("links", first("abstract_id", "a0"), "abstract_id refers to a row of abstracts"),
    ("links", first("evidence", "doi"), "just the links by identifier name one"),
    ("links", first("title_similarity", None), "a link by title has titles"),
    ("links", first("similarity", 1.5), "similarity lies between 0 and 1"),
    ("abstracts", every(paper_id="p0"), "each paper has one primary text"),
    ("claim_matches", lambda f: f.with_columns(claim_id="other_claim_id"), "claim_id is in a primary version"),
    ("claim_matches", lambda f: f.with_columns(other_claim_id="claim_id"), "other_claim_id is not"),
    ("claim_matches", first("other_claim_id", "c0"), "both are claims of one paper"),
    ("claim_matches", lambda frame: pl.concat([frame, frame]), "a claim has one match in the primary version"),
    ("parsed_corrections", first("claim_id", None), "a correction names a claim or an abstract"),
    ("corrections", lambda frame: pl.concat([frame, frame]), "every correction is listed"),
    ("corrections", first("action", "drop"), "an applied correction shows in the dataset"),
    ("corrections", first("applied_to", "c0"), "an applied correction shows in the dataset"),
    ("corrections", first("status", "stale"), "any other says why"),
    ("claims", first("corrected", True), "a corrected claim has a correction"),
    ("claims", lambda frame: frame.drop("unit"), "claims has the declared columns and types"),
    ("claims", lambda frame: frame.cast({"value": pl.String}), "claims has the declared columns and types"),
    ("claims", lambda frame: pl.concat([frame, frame.head(1)]), "claim_id is unique"),
    ("claims", first("claim_id", "123"), "claim_id is a letter and a hash"),
    ("claims", first("kind", "ratio"), "kind is one of percent, points, multiplier, score, measure"),
    ("claims", first("value", float("nan")), "value is finite"),
    ("claims", first("uncertainty", float("inf")), "uncertainty is finite"),
    ("claims", first("uncertainty", -1.0), "uncertainty is not negative"),
    ("claims", first("value_high", -1.0), "a range runs from low to high"),
    ("claims", first("abstract_id", "a0"), "abstract_id refers to a row of abstracts"),
    ("claims", first("paper_id", "p0"), "paper_id is that of the abstract"),
    ("claims", first("sentence", "Made up."), "sentence is part of the abstract"),
    ("claims", lambda frame: frame.with_columns(unit=pl.lit("ms")), "just the measures have a unit"),
    ("claims", first("bound", "most"), "bound is one of exact, up_to, at_most, at_least, approx"),
    ("claims", first("family", None), "family is never null"),
    ("claims", every(direction="up"), "a level has no direction"),
    ("claims", every(basis="absolute"), "a multiplier is a relative change"),
    ("claims", every(role="level"), "points are an absolute change"),
    ("claims", every(value=-1.0), "a change is unsigned unless it crosses zero"),
    ("claims", every(stance="setting"), "just the results have an owner"),
    ("claims", every(favourable=True), "favourable needs a direction"),
    ("claims", first("confidence", 1.1), "confidence lies between 0 and 1"),
    ("claims", first("metric", "made up"), "metric is verbatim from the sentence unless corrected"),
    ("claims", first("baseline", ""), "baseline is verbatim from the sentence unless corrected"),
    ("claims", first("benchmark", "Made-Up"), "benchmark is verbatim from the sentence unless corrected"),
    ("claims", every(metric=None), "metric_key needs a metric"),
    ("claims", first("metric_key", "FID"), "metric_key is in lower case"),
    ("claims", every(baseline=None), "baseline_keys need a baseline"),
    ("claims", every(benchmark=None), "benchmark_keys need a benchmark"),
    ("claims", every(baseline_keys=["LoRA"]), "baseline_keys are distinct and in lower case"),
    ("claims", every(benchmark_keys=["a", "a"]), "benchmark_keys are distinct and in lower case"),
    (
        "claims",
        lambda frame: frame.with_columns(pl.col("raw_start", "raw_end") + 1),
        "raw_text is its span of the record",
    ),
]


@pytest.mark.parametrize(("table", "damage", "expectation"), DAMAGE, ids=[f"{t}: {e}" for t, _, e in DAMAGE])
def test_damage_is_caught(sound, table, damage, expectation):
    assert expectation in failures(table, sound | {table: damage(sound[table])})


def test_prose_is_checked_in_every_batch(sound, monkeypatch):
    monkeypatch.setattr("claimbase.batches.BATCH_ROWS", 7)
    assert failures("claims", sound) == []
    damaged = first("sentence", "Made up.")(sound["claims"].reverse()).reverse()
    assert "sentence is part of the abstract" in failures("claims", sound | {"claims": damaged})


def test_a_paper_needs_links_for_its_versions(sound):
    unlinked = sound | {"links": sound["links"].clear()}
    assert failures("abstracts", unlinked) == ["just the texts of papers with several have a link"]
