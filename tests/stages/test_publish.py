import json
import shutil
import subprocess
import sys

import dagster as dg
import duckdb
import polars as pl
import pytest

from claimbase.cache.provenance import folder_digest
from claimbase.home import Home
from claimbase.plumbing.disk import sha256_of
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.tables import CLAIMS, HISTORY, PUBLISHED, RAW_FILES
from claimbase.stages import release_draft
from claimbase.stages.publish import publish
from claimbase.stages.store import Staging
from claimbase.warehouse.releases import current_release
from claimbase.warehouse.views import VIEWS
from expectations.runner import validate_staged
from pipelines.graph import JOB_NAME, build_definitions
from tests.helpers import ROOT, copy_of, published, release, write_jsonl


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("built") / "it's [a] home*").create()
    write_jsonl(home.inbox / "a.jsonl", "It is 3x faster.", "It gains 5%.")
    release(home)
    return home


@pytest.fixture
def home(built, tmp_path):
    """A copy, which also shows that a home can be moved."""
    return copy_of(built, tmp_path / "copy")


def change_claims(home, change):
    staging = Staging.of(home)
    change(staging.read(CLAIMS)).write_parquet(staging.path(CLAIMS))
    return staging


def test_a_release_describes_itself(home):
    current = current_release(home)
    assert current.folder.parent == home.releases
    assert current.manifest.counts == {"files": 1, "records": 2, "abstracts": 2, "claims": 2} | {
        "links": 0,
        "claim_matches": 0,
        "corrections": 0,
    }
    files = {str(file.relative_to(current.folder)): file for file in current.folder.rglob("*.*")}
    others = {name: sha256_of(file) for name, file in files.items() if name != "manifest.json"}
    assert current.manifest.sha256 == others
    assert not any(file.stat().st_mode & 0o222 for file in files.values())
    validations = {v["table"]: v for v in json.loads((current.folder / "validation.json").read_text())}
    assert validations["claims"]["sha256"]["claims"] == others["claims.parquet"]


def test_the_database_holds_the_parquet_rows_with_comments(home):
    with duckdb.connect(current_release(home).database, read_only=True) as connection:
        for table in PUBLISHED:
            assert connection.execute(f"FROM {table.name}").fetchall() == published(home, table.name).rows()
        query = "SELECT comment FROM duckdb_columns() WHERE NOT internal AND schema_name = 'main'"
        comments = connection.execute(query).fetchall()
        (tags,) = connection.execute("SELECT tags FROM duckdb_databases() WHERE NOT internal").fetchone()
    columns = [column for table in (*PUBLISHED, HISTORY) for column in table.columns]
    columns += [column for view in VIEWS for column, _ in view.columns]
    assert sorted(comments) == sorted((column.description,) for column in columns)
    assert tags["storage_version"].startswith("v1.0.0")


def test_materializing_the_warehouse_alone_cannot_skip_the_gate(home):
    before = home.current.resolve()
    change_claims(home, lambda claims: claims.with_columns(value=99.0))
    job = build_definitions(home).resolve_job_def(JOB_NAME)
    result = job.execute_in_process(asset_selection=[dg.AssetKey("warehouse")], raise_on_error=False)
    (failure,) = result.get_step_failure_events()
    assert "claims has not been validated" in failure.step_failure_data.user_failure_data.description
    assert list(home.releases.iterdir()) == [before] == [home.current.resolve()]


def test_a_failed_validation_is_refused(home):
    validate_staged(change_claims(home, lambda claims: claims.with_columns(raw_text=pl.lit("9%"))), CLAIMS)
    with pytest.raises(ClaimbaseError, match="raw_text is its span"):
        publish(home)


def test_tables_from_different_runs_are_refused(home):
    staging = Staging.of(home)
    staging.write(CLAIMS, [staging.read(CLAIMS)], built_from=[RAW_FILES])
    lineage = staging.folder / "claims.lineage.json"
    lineage.write_text(lineage.read_text().replace(sha256_of(staging.path(RAW_FILES)), "0"))
    with pytest.raises(ClaimbaseError, match="claims is older than"):
        publish(home)


def test_nothing_staged_is_refused(home):
    shutil.rmtree(home.cache)
    with pytest.raises(ClaimbaseError, match="has not been validated"):
        publish(home)


def test_a_failure_while_building_leaves_the_release_alone(home, monkeypatch):
    before = home.current.resolve()
    (home.current / "claims.parquet").unlink()  # so that there is something to publish
    monkeypatch.setattr(release_draft, "build_database", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        publish(home)
    assert list(home.releases.iterdir()) == [before] == [home.current.resolve()]


def test_a_damaged_release_is_published_anew(home):
    assert publish(home)[1] is False
    (home.current / "claims.parquet").unlink()
    assert publish(home)[1] is True
    assert current_release(home).is_intact()


def test_unchanged_tables_are_stored_once_unless_they_are_damaged(home):
    before = home.current.resolve()
    (before / "files.parquet").chmod(0o644)
    (before / "files.parquet").write_text("damaged")
    home.aliases_file.write_text('[metrics]\npace = ["speed"]')
    release(home)
    shared = {file.name for file in before.iterdir() if file.samefile(home.current / file.name)}
    assert {"records.parquet", "abstracts.parquet"} <= shared
    assert shared.isdisjoint({"files.parquet", "claimbase.duckdb"})
    assert current_release(home).is_intact()


def test_the_manifest_names_input_settings_and_code(home):
    home.settings_file.write_text('prefer = ["b.jsonl"]')
    source = write_jsonl(home.inbox / "b.jsonl", "It gains 7%.")
    manifest = json.loads((release(home).folder / "manifest.json").read_text())
    assert {file["file"]: file["sha256"] for file in manifest["inputs"]}["inbox/b.jsonl"] == sha256_of(source)
    settings = manifest["settings"]
    assert (settings["prefer"], settings["aliases_sha256"]) == (["b.jsonl"], sha256_of(home.aliases_file))
    assert settings["corrections_sha256"] == sha256_of(home.corrections_file)
    assert manifest["code"]["digest"] == folder_digest(ROOT / "claimbase")
    assert manifest["code"]["versions"]["duckdb"] == duckdb.__version__


def test_the_data_package_passes_frictionless(tmp_path):
    def validation(folder):
        command = [sys.executable, "-m", "frictionless", "validate", "--json", "datapackage.json"]
        return json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)

    home = Home.at(tmp_path / "sample").create()
    release(home)
    claims = published(home, "claims")
    home.corrections_file.write_text(f"action,claim_id,reason\ndrop,{claims['claim_id'][0]},No claim")
    folder = release(home).folder
    report = validation(folder)
    assert (report["valid"], report["stats"]["errors"]) == (True, 0), report
    assert {task["name"]: task["stats"]["rows"] for task in report["tasks"]} == current_release(home).manifest.counts

    (folder / "claims.parquet").unlink()
    claims.with_columns(kind=pl.lit("ratio"), record_id=pl.lit("r0")).write_parquet(folder / "claims.parquet")
    errors = {error["type"] for task in validation(folder)["tasks"] for error in task["errors"]}
    assert errors == {"constraint-error", "foreign-key"}
