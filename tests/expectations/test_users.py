"""The user's own suites, and the suites that a release holds."""

import json
import subprocess
import sys

import dagster as dg
import pytest

from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.tables import PUBLISHED
from claimbase.stages.inputs import run_signature
from claimbase.stages.publish import publish
from claimbase.warehouse.releases import current_release
from pipelines.graph import JOB_NAME, build_definitions
from tests.helpers import copy_of, last_check, published, refused, release, run, write_jsonl


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("built")).create()
    write_jsonl(home.inbox / "a.jsonl", "It reaches 140% accuracy on ![a](b).", "It gains 5%.")
    release(home)
    return home


@pytest.fixture
def home(built, tmp_path):
    return copy_of(built, tmp_path / "home")


def at_most(value, **more):
    return {"type": "expect_column_values_to_be_between", "kwargs": {"column": "value", "max_value": value}, **more}


def write_suite(home, *expectations, name="claims.json", encoding="utf-8"):
    (home.expectations / name).write_text(json.dumps({"name": "mine", "expectations": expectations}), encoding)


def test_a_critical_failure_blocks_and_shows_its_rows(home):
    write_suite(home, at_most(100), at_most(1000))
    message = refused(home, recorded=True)
    claim_id = published(home, "claims")["claim_id"][0]
    assert "The table claims (expectations/claims.json) failed validation.\n" in message
    assert "1 row breaks the rule that value values must be less than or equal to 100.0.\n" in message
    assert f"  claim_id: '{claim_id}', value: 140.0\n" in message
    check = last_check(home, "claims", "user_suite")
    assert (check.passed, check.severity.value) == (False, "ERROR")
    assert claim_id in check.metadata["first failing rows"].records[0].data["row"]
    job = build_definitions(home).resolve_job_def(JOB_NAME)
    assert not job.execute_in_process(asset_selection=[dg.AssetKey("warehouse")], raise_on_error=False).success


def test_a_warning_publishes_the_same_rows_with_the_suite(home):
    before, signature = current_release(home), run_signature(home, [])
    warning = at_most(100, severity="warning", description="No value is over 100 ![a](b) <img src=b>.")
    write_suite(home, warning, name="Claims.JSON", encoding="utf-16")
    assert run_signature(home, []) != signature, "the sensor wakes"
    result = run(home, recorded=True)
    assert result.exit_code == 0 and "1 row breaks the rule that no value is over 100" in result.stderr
    check = last_check(home, "claims", "user_suite")
    assert (check.passed, check.severity.value) == (False, "WARN")
    assert r"!\[a](b) \<img" in check.description
    after = current_release(home)
    assert after.id != before.id and after.manifest.tables_digest == before.manifest.tables_digest
    assert json.loads((after.folder / "expectations/suites/claims.user.json").read_text())["expectations"] == [warning]
    assert "no value is over 100 ![a](b) &lt;img" in (after.folder / "report.html").read_text("utf-8")
    assert release(home).id == after.id


def test_a_suite_that_has_not_been_run_closes_the_gate(home):
    write_suite(home, at_most(1000))
    release(home)
    write_suite(home, at_most(100))
    with pytest.raises(ClaimbaseError, match=r"claims\.json has not been run in its present form"):
        publish(home)
    (home.expectations / "claims.json").unlink()
    assert not (publish(home).release.folder / "expectations/suites/claims.user.json").exists()


def test_a_rule_for_the_whole_table_says_what_it_found(home):
    write_suite(home, {"type": "expect_table_row_count_to_be_between", "kwargs": {"min_value": 3}}, name="records.json")
    with pytest.raises(ClaimbaseError, match=r"The table breaks the rule that it must have .* 3 rows \(found: 2\)"):
        release(home)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"expectations": [}', "is not valid JSON: .* line 1 column 19"),
        ("", "is not valid JSON"),
        ("[]", 'has no list of "expectations"'),
        ([{"expectation_type": "expect_column_to_exist"}], 'expectation 1: it needs a "type" and "kwargs"'),
        ([at_most(1000), {"type": "expect_magic", "kwargs": {}}], r"expectation 2 \(expect_magic\): .*not found"),
        ([at_most(1000) | {"kwargs": {"max_value": 1}}], "expectation 1 .* column field required"),
        ([at_most(1000, severity="grave")], "expectation 1 .*grave"),
        ([at_most(1, severity="warning", kwargs={"column": "valu", "max_value": 1})], 'checked: The column "valu"'),
    ],
)
def test_a_broken_file_is_named_with_the_cause(home, content, cause):
    if isinstance(content, str):
        (home.expectations / "claims.json").write_text(content)
    else:
        write_suite(home, *content)
    with pytest.raises(ClaimbaseError, match=rf"(?s)expectations/claims\.json.*{cause}"):
        release(home)


def test_a_broken_or_misnamed_file_fails_the_run(home):
    (home.expectations / "claims.json").write_text("{")
    assert "claims.json is not valid JSON" in refused(home)
    (home.expectations / "claims.json").rename(home.expectations / "claim.json")
    assert "claim.json is named for no table. Name it for one of files, records" in refused(home)
    (home.expectations / "aside").mkdir()
    (home.expectations / "claim.json").rename(home.expectations / "aside/claims.json")
    assert run(home).exit_code == 0


def test_plain_great_expectations_loads_a_releases_suites_and_runs_them_again(tmp_path):
    script = """
import json, pathlib, sys
import great_expectations as gx, pandas
from great_expectations.core import expectationSuiteValidationResultSchema as results
context, folder = gx.get_context(mode="ephemeral"), pathlib.Path(sys.argv[1])
batches = context.data_sources.add_pandas("a").add_dataframe_asset("b").add_batch_definition_whole_dataframe("c")
for file in sorted(folder.glob("expectations/suites/*.json")):
    suite = gx.ExpectationSuite(**json.loads(file.read_text()))
    stored = results.load(json.loads((folder / "expectations/results" / file.name).read_text()))
    assert stored.success and len(stored.results) == len(suite.expectations) > 0
    if (table := folder / f"{file.stem}.parquet").exists():
        print(file.stem, batches.get_batch({"dataframe": pandas.read_parquet(table)}).validate(suite).success)
assert not [name for name in sys.modules if name.startswith("claimbase")]
"""
    folder = release(Home.at(tmp_path / "sample").create()).folder
    command, environment = [sys.executable, "-c", script, folder], {"GX_ANALYTICS_ENABLED": "false"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert sorted(result.stdout.splitlines()) == sorted(f"{table.name} True" for table in PUBLISHED)
