"""Each suite passes on sound tables, and each expectation has a case that breaks it."""

from itertools import permutations

import polars as pl
import pytest

from claimbase.home import Home
from claimbase.schema.claim import DISTANT_PHRASES, PHRASES
from claimbase.schema.constraints import CONSTRAINTS, broken_constraints
from claimbase.schema.tables import TABLES
from expectations.runner import run_suite
from expectations.suite import Suite
from expectations.suites import SUITES
from tests.helpers import build_tables


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("home")).create()
    last = build_tables(home)["claims"].row(-1, named=True)
    home.corrections_file.write_text(
        f"action,claim_id,column,old_value,new_value,reason\nset,{last['claim_id']},metric,{last['metric']},pace,Why"
    )
    return build_tables(home)


def failures(suite, frames):
    return [result for result in run_suite(suite, frames) if not result.success]


def only(table, *expectations, structure=()):
    """A suite of just these, which spares a case the time of all others."""
    return type("Part", (Suite,), {"structure": list(structure), "expectations": list(expectations)})(TABLES[table])


def first(column, value):
    def damage(frame):
        changed = pl.when(pl.int_range(pl.len()) == 0).then(pl.lit(value)).otherwise(column)
        return frame.with_columns(changed.cast(frame.schema[column]).alias(column))

    return damage


def every(**values):
    return lambda frame: frame.with_columns(
        pl.lit(v, frame.schema[column]).alias(column) for column, v in values.items()
    )


def twice(frame):
    return pl.concat([frame, frame])


def without_last(frame):
    return frame.head(-1)


@pytest.mark.parametrize("table", TABLES)
def test_sound_tables_pass(sound, table):
    assert failures(SUITES[table], sound) == []


def declared_damage(table):
    """For the expectations that follow from the table's declaration."""
    yield f"{table.key} is unique", twice
    if table.key.endswith("_id"):
        yield f"{table.key} is a letter and a hash", first(table.key, "123")
    for column in table.columns:
        name = column.name
        if not column.nullable:
            yield f"{name} is never null", first(name, None)
        if column.allowed:
            yield f"{name} is one of {', '.join(column.allowed)}", first(name, "nonesuch")
        if column.type == "DOUBLE":
            yield from ((f"{name} is finite", first(name, float(value))) for value in ("nan", "-inf"))
        if column.references:
            yield f"{name} refers to a row of {TABLES[column.references].asset}", first(name, "x0")


EMPTY = ("it has at least one row", lambda frame: frame.clear())
RECORDS_ADD_UP = [
    ("the record counts of the files add up", without_last),
    ("the record counts of the files add up", lambda frame: frame.clear()),
    ("no two records have the same position in a file", first("ordinal", 2)),
    ("ordinals count from 1", first("ordinal", 0)),
    ("no ordinal exceeds its file's count of records", first("ordinal", 99)),
]
DAMAGE = {
    "raw_files": [EMPTY, ("sha256 is a SHA-256 hash", first("sha256", "abc"))],
    "files": [
        EMPTY,
        ("every raw file is listed", lambda frame: pl.concat([frame, every(file="other")(frame)])),
        ("sha256 is that of the raw file", first("sha256", "0" * 64)),
        ("sha256 is that of the raw file", first("archive", "other.zip")),
        ("records is not negative", first("records", -1)),
        ("a file has either a format or an error", first("error", "x")),
        ("a file has either a format or an error", first("format", None)),
        ("a file with an error has no records", first("error", "x")),
    ],
    "parsed_records": [
        *RECORDS_ADD_UP,
        *(("a record that is not skipped has a text", first("raw_text", text)) for text in (None, "")),
        *(("skipped records lack a text_id, and no others", every(text_id=text_id)) for text_id in (None, "a0")),
    ],
    "normalized_records": [
        EMPTY,
        ("every record is listed", without_last),
        *(
            (f"skipped records lack {column}, and no others", every(reason=reason))
            for column in ("text", "offset_map", "fingerprint")
            for reason in (None, "heading")
        ),
        ("text is not empty", first("text", "")),
        ("text is one line", first("text", "A\nB")),
    ],
    "records": [
        EMPTY,
        *RECORDS_ADD_UP,
        *(("skipped records have a reason, and no others", every(outcome=outcome)) for outcome in ("skipped", "copy")),
        *(("skipped records lack an abstract, and no others", every(abstract_id=key)) for key in (None, "a0")),
        ("the kept records are those that their abstracts name", first("outcome", "copy")),
    ],
    "abstracts": [
        EMPTY,
        ("there is one abstract for each kept record", without_last),
        ("an abstract's record names that abstract", first("record_id", "r0")),
        ("no paper has two primary versions", every(paper_id="p0")),
        ("each paper has a primary version", every(is_primary=False)),
        ("text is not empty", first("text", "")),
        (
            "the versions of a paper agree on retracted",
            lambda frame: first("retracted", True)(every(paper_id="p0")(frame)),
        ),
        ("a text has a link if its paper has other versions, and only then", every(paper_id="p0")),
    ],
    "links": [
        *(
            ("each link joins two versions of the same paper", first(column, "x0"))
            for column in ("paper_id", "abstract_id", "other_abstract_id")
        ),
        ("two versions have one link at most", twice),
        ("the lower id comes first", first("other_abstract_id", "a0")),
        *(
            ("links by an identifier name it, and no others name one", every(evidence=evidence, identifier=identifier))
            for evidence, identifier in [("doi", None), ("correction", "1"), ("title", "1"), ("text", "1")]
        ),
        ("a link by title has titles", first("title_similarity", None)),
        ("similarity lies between 0 and 1", first("similarity", 1.5)),
        ("title_similarity lies between 0 and 1", first("title_similarity", -0.5)),
    ],
    "claim_matches": [
        ("claim_id is in a primary version", lambda frame: frame.with_columns(claim_id="other_claim_id")),
        ("other_claim_id is in another version", lambda frame: frame.with_columns(other_claim_id="claim_id")),
        ("each match joins two claims of the same paper", first("other_claim_id", "c0")),
        ("a claim has one match at most in the primary version", twice),
        ("similarity lies between 0 and 1", first("similarity", 1.5)),
    ],
    "parsed_corrections": [("a correction names a claim or an abstract", first("claim_id", None))],
    "corrections": [
        ("every correction is listed", twice),
        ("an applied correction shows in the dataset", first("action", "drop")),
        ("an applied correction shows in the dataset", first("applied_to", "c0")),
        ("a correction that is not applied says why", first("status", "stale")),
    ],
    "claims": [
        ("record_id is that of the abstract", first("record_id", "r0")),
        ("paper_id is that of the abstract", first("paper_id", "p0")),
        ("is_primary is that of the abstract", every(is_primary=False)),
        ("no two claims have the same span of an abstract", twice),
        ("raw_start is not negative", first("raw_start", -1)),
        ("a span ends after it starts", first("raw_end", 0)),
        ("raw_text is its span of the record", lambda frame: frame.with_columns(pl.col("raw_start", "raw_end") + 1)),
        ("sentence is part of the abstract", first("sentence", "Made up.")),
        ("confidence lies between 0 and 1", first("confidence", 1.1)),
        ("a corrected claim has a correction", first("corrected", True)),
        ("a checked claim has a correction", first("checked", True)),
        ("uncertainty is not negative", first("uncertainty", -1.0)),
        ("a range runs from low to high", first("value_high", -1.0)),
        *(("measures have a unit, and other kinds have none", every(unit=unit)) for unit in ("ms", None)),
        ("a level has no direction", every(direction="up")),
        *(
            (rule, damage)
            for rule, basis in [
                ("a multiplier is a relative change", "absolute"),
                ("points are an absolute change", "relative"),
            ]
            for damage in (every(role="level"), every(basis=None), every(basis=basis))
        ),
        ("a change is unsigned unless it crosses zero", every(value=-1.0)),
        ("a change is unsigned unless it crosses zero", every(value=-2.0, value_high=-1.0)),
        *(("results have an owner, and other claims have none", every(owner=owner)) for owner in ("own", None)),
        ("favourable needs a direction", every(favourable=True)),
        *(
            (f"{name} is verbatim from the {where} unless corrected", first(name, phrase))
            for name in PHRASES
            for where in ["abstract" if name in DISTANT_PHRASES else "sentence"]
            for phrase in ("", "made up")
        ),
        *(
            case
            for name in ("metric", "subject", "backbone")
            for case in [
                (f"{name}_key needs a {name}", every(**{name: None, f"{name}_key": "a"})),
                (f"{name}_key is in lower case", first(f"{name}_key", "FID")),
            ]
        ),
        *(
            case
            for name in ("baseline", "benchmark", "context_benchmark")
            for case in [
                (f"{name}_keys need a {name}", every(**{name: None, f"{name}_keys": ["a"]})),
                (f"{name}_keys are distinct and in lower case", every(**{f"{name}_keys": ["LoRA"]})),
                (f"{name}_keys are distinct and in lower case", every(**{f"{name}_keys": ["a", "a"]})),
            ]
        ),
        ("row_confidence lies between 0 and 1", first("row_confidence", 1.1)),
        ("only results have a subject", every(stance="setting", subject="Ours")),
        ("context_benchmark is null where benchmark is not", every(benchmark="A", context_benchmark="B")),
        ("comparisons count from 1", first("comparison", 0)),
        *(
            (rule, every(**{one: values[one], other: None}))
            for rule, values in {
                "claims in a comparison have is_reference, and no others": {"comparison": 1, "is_reference": True},
                "an interval has both ends and a level": {"ci_low": 1.0, "ci_high": 2.0, "ci_level": 95.0},
                "p_value and p_bound go together": {"p_value": 0.1, "p_bound": "="},
                "count and total go together": {"count": 1, "total": 2},
                "si_value and si_unit go together, and need a unit": {"si_value": 1.0, "si_unit": "s"},
            }.items()
            for one, other in permutations(values, 2)
            if next(iter(values)) in (one, other)
        ),
        ("si_value and si_unit go together, and need a unit", every(unit=None, si_value=1.0, si_unit="s")),
        *(("ci_level is a percentage", first("ci_level", level)) for level in (0.95, 950.0)),
        *(("p_value lies between 0 and 1", first("p_value", p)) for p in (-0.1, 5.0)),
        *(("a count is not negative, and has a total above 0", first(name, -1)) for name in ("count", "total")),
        ("only percentages have a count", every(kind="score", count=1)),
    ],
}


@pytest.mark.parametrize("table", TABLES)
def test_each_expectation_has_a_case_that_breaks_it(sound, table):
    """A rule may take several expectations, which share its description."""
    unbroken = expectations = SUITES[table].expectations
    for rule, damage in [*declared_damage(TABLES[table]), *DAMAGE[table]]:
        frames = sound | {table: damage(sound[table])}
        results = [(e, failures(only(table, e), frames)) for e in expectations if e.description == rule]
        assert [(r.expectation, r.error) for _, found in results for r in found][:1] == [(rule, None)]
        unbroken = [expect for expect in unbroken if not any(found for e, found in results if e == expect)]
        if rule in CONSTRAINTS:
            assert any(rule in broken_constraints(row) for row in frames[table].to_dicts()), "corrections judge alike"
    assert [expect.description for expect in unbroken] == []


@pytest.mark.parametrize("table", TABLES)
def test_each_column_must_be_there_and_have_its_type(sound, table):
    order, *types = SUITES[table].structure
    other_types = pl.DataFrame(schema=dict.fromkeys(sound[table].columns, pl.Int8))
    found = failures(SUITES[table], sound | {table: other_types})
    assert [result.expectation for result in found] == [expect.description for expect in types]
    found = failures(SUITES[table], sound | {table: sound[table].drop(sound[table].columns[-1])})
    assert {result.expectation for result in found} == {order.description, types[-1].description}


@pytest.mark.parametrize(
    ("table", "column", "value", "rule"),
    [
        ("claims", "sentence", "Made up.", "sentence is part of the abstract"),
        ("abstracts", "text", "", "text is not empty"),
        ("claims", "raw_end", 0, "a span ends after it starts"),
    ],
)
def test_a_failure_counts_and_names_its_rows_in_every_batch(sound, monkeypatch, table, column, value, rule):
    monkeypatch.setattr("claimbase.cache.batches.BATCH_ROWS", 7)
    damaged = sound[table].with_columns(sound[table][column].clone().scatter([8, 9, 20], value))
    suite = only(table, *(expect for expect in SUITES[table].expectations if expect.description == rule))
    (failure,) = failures(suite, sound | {table: damaged})
    assert failure.sentence == f"3 rows break the rule that {rule}."
    key = TABLES[table].key
    assert [row[key] for row in failure.examples] == [repr(damaged[key][at]) for at in (8, 9, 20)]
