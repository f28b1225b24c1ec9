import json
import shutil
import socket
import sys
import tarfile
import time
from contextlib import nullcontext, suppress
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import dagster as dg
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import strategies as st

from benchmarks.browser import CHROMIUM, open_browser
from claimbase.home import Home
from claimbase.schema.tables import TABLES
from claimbase.sources.suites import user_suites
from claimbase.stages.extract import build_claims
from claimbase.stages.inputs import build_raw_files
from claimbase.stages.merge import build_abstracts
from claimbase.stages.normalize import build_normalized_records
from claimbase.stages.parse import build_records
from claimbase.stages.publish import publish
from claimbase.stages.read_corrections import build_parsed_corrections
from claimbase.stages.store import Staging
from claimbase.workers import Workers
from expectations.runner import validate_staged
from expectations.users import validate_user_suite
from pipelines.cli import main
from pipelines.instance import open_instance

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared"
FIXTURES = ROOT / "tests/fixtures"
COMMAND = str(Path(sys.executable).with_name("claimbase"))

_MARKUP = [
    *"$%{}\\*_`~^<>&;[]()-–×±/., \n\t",
    "\\%",
    "\\times",
    "\\textbf{",
    "\\frac{",
    "\\href{",
    "\\ours",
    "**",
    "--",
]
_MARKUP += ["&amp;", "&#55296;", "<b>", "<sup>", "Ã—", "²", "ﬁ", "\u200b", "\u0301", "😀", "İ", "ſ", "٣"]
_WORDS = [
    "0",
    "1",
    "2.5",
    "10",
    "99",
    "1e9",
    "1,000",
    "by ",
    "from ",
    " to ",
    " and ",
    "half",
    "two ",
    "FID ",
    " ms",
    "x",
]
_WORDS += [" points", " orders of magnitude", "factor of ", "six", "a-\nb", "We "]
messy_text = st.lists(st.sampled_from(_MARKUP + _WORDS), max_size=30).map("".join)


def write_jsonl(path, *records):
    rows = ({"abstract": record} if isinstance(record, str) else record for record in records)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def build(home, *paths, workers=None, **options):
    """The stages without Dagster. Gives the effort of each."""
    with workers or Workers(1) as workers:
        return {
            "raw_files": build_raw_files(home, workers, list(map(str, paths)), **options),
            "corrections": build_parsed_corrections(home),
            "records": build_records(home, workers),
            "normalized_records": build_normalized_records(home, workers),
            "abstracts": build_abstracts(home),
            "claims": build_claims(home, workers),
        }


def validate(home):
    for table in TABLES.values():
        validate_staged(Staging.of(home), table)
    for name, file in user_suites(home).items():
        validate_user_suite(Staging.of(home), TABLES[name], file)


def release(home, *paths, **options):
    """A run without Dagster. Gives the current release."""
    build(home, *paths, **options)
    validate(home)
    return publish(home).release


def staged(home):
    return {name: Staging.of(home).read(table) for name, table in TABLES.items()}


def build_tables(home, *paths):
    build(home, *paths)
    return staged(home)


def cold_build(home, folder):
    """Another home with the same inbox and settings, built without a cache."""
    skipped = shutil.ignore_patterns("cache", "dagster", "releases", "current")
    build(cold := Home.at(shutil.copytree(home.root, folder / "cold", ignore=skipped)).create())
    return cold


def copy_of(home, folder):
    return Home.at(shutil.copytree(home.root, folder, symlinks=True))


def last_check(home, asset, name):
    """From a recorded run."""
    with open_instance(home) as instance:
        key = dg.AssetCheckKey(dg.AssetKey.from_user_string(asset), name)
        return instance.get_latest_asset_check_evaluation_record(key).evaluation


def table_bytes(home):
    return {name: Staging.of(home).path(table).read_bytes() for name, table in TABLES.items()}


def numbered_abstracts(count):
    return [f"Method {n} is {n % 90 + 2}x faster than Heron, and gains {n}.5% on Reef." for n in range(count)]


def clock_ahead(days):
    """For the date of a release."""
    clock = SimpleNamespace(now=lambda zone: datetime.now(zone) + timedelta(days=days))
    return patch("claimbase.stages.release_draft.datetime", clock)


def wait_for(condition, what):
    deadline = time.monotonic() + 240
    while time.monotonic() < deadline:
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.05)
    pytest.fail(f"gave up waiting for {what}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def cli(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def history_in_memory():
    return patch("pipelines.execute.open_instance", lambda home: home.create() and dg.DagsterInstance.ephemeral())


def run(home, *arguments, recorded=False):
    """Keeping Dagster's history on disk doubles the time, so only a `recorded` run does."""
    with nullcontext() if recorded else history_in_memory():
        return cli("run", "--home", home.root, *arguments)


def refused(home, *arguments, **options):
    """The message of a run that must fail and change nothing."""
    before = sorted(home.releases.iterdir()), home.current.resolve(), home.settings_file.read_text()
    result = run(home, *arguments, **options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert (sorted(home.releases.iterdir()), home.current.resolve(), home.settings_file.read_text()) == before
    assert result.stderr.count("Error:") == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def rows(home, *arguments):
    """What a command prints as JSON Lines."""
    return list(map(json.loads, cli(*arguments, "--home", home.root, "--format", "jsonl").stdout.splitlines()))


def format_1_home(folder):
    with tarfile.open(FIXTURES / "home-format-1.tar.xz") as archive:
        archive.extractall(folder, filter="tar")
    return Home.at(folder / "home")


def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on the PATH")
    return open_browser()


def published(home, table):
    return pl.read_parquet(home.current / f"{table}.parquet", glob=False)
