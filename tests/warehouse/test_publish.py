import json
import shutil
import subprocess
import sys

import dagster as dg
import duckdb
import polars as pl
import pytest

from claimbase.disk import sha256_of
from claimbase.errors import ClaimbaseError
from claimbase.home import Home
from claimbase.staging import Staging
from claimbase.tables import CLAIMS, PUBLISHED, RAW_FILES
from claimbase.warehouse import publish as publishing
from claimbase.warehouse.publish import publish
from claimbase.warehouse.releases import current_release
from claimbase.warehouse.views import VIEWS
from expectations.runner import validate_staged
from pipelines.graph import JOB_NAME, build_definitions
from tests.helpers import cli, published, run, write_jsonl


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("built") / "it's [a] home*").create()
    write_jsonl(home.inbox / "a.jsonl", "It is 3x faster.", "It gains 5%.")
    assert run(home).exit_code == 0
    return home


@pytest.fixture
def home(built, tmp_path):
    """A copy, which also shows that a home can be moved."""
    return Home.at(shutil.copytree(built.root, tmp_path / "copy", symlinks=True))


def change_claims(home, change):
    staging = Staging.of(home)
    change(staging.read(CLAIMS)).write_parquet(staging.path(CLAIMS))
    return staging


def test_a_release_describes_itself(home):
    release = current_release(home)
    assert release.folder.parent == home.releases
    assert release.manifest.counts == {"files": 1, "records": 2, "abstracts": 2, "claims": 2} | {
        "links": 0,
        "claim_matches": 0,
    }
    others = {file.name: sha256_of(file) for file in release.folder.iterdir() if file.name != "manifest.json"}
    assert release.manifest.sha256 == others
    assert not any(file.stat().st_mode & 0o222 for file in release.folder.iterdir())
    validations = {v["table"]: v for v in json.loads((release.folder / "validation.json").read_text())}
    assert validations["claims"]["sha256"]["claims"] == others["claims.parquet"]


def test_the_database_holds_the_parquet_rows_with_comments(home):
    with duckdb.connect(current_release(home).database, read_only=True) as connection:
        for table in PUBLISHED:
            assert connection.execute(f"FROM {table.name}").fetchall() == published(home, table.name).rows()
        comments = connection.execute("SELECT comment FROM duckdb_columns() WHERE NOT internal").fetchall()
        (tags,) = connection.execute("SELECT tags FROM duckdb_databases() WHERE NOT internal").fetchone()
    columns = [column for table in PUBLISHED for column in table.columns]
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
    monkeypatch.setattr(publishing, "build_database", lambda *_: 1 / 0)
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
    assert run(home).exit_code == 0
    shared = {file.name for file in before.iterdir() if file.samefile(home.current / file.name)}
    assert {"records.parquet", "abstracts.parquet"} <= shared
    assert shared.isdisjoint({"files.parquet", "claimbase.duckdb"})
    assert current_release(home).is_intact()


def test_a_client_with_write_access_blocks_neither_queries_nor_runs(home):
    database = current_release(home).database
    database.chmod(0o644)
    hold = (
        "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input(); print(len(c.table('claims')))"
    )
    with subprocess.Popen([sys.executable, "-c", hold, database], stdin=-1, stdout=-1, text=True) as client:
        client.stdout.readline()
        assert cli("sql", "--home", home.root, "--format", "csv", "SELECT count(*) n FROM claims").stdout == "n\n2\n"
        write_jsonl(home.inbox / "b.jsonl", "It gains 7%.")
        assert run(home).exit_code == 0
        assert client.communicate("\n")[0] == "2\n"
    assert published(home, "claims").height == 3


def test_a_newer_format_is_refused(home):
    manifest = home.current / "manifest.json"
    manifest.unlink()
    manifest.write_text('{"format_version": 2}')
    with pytest.raises(ClaimbaseError, match="Upgrade claimbase"):
        current_release(home)
