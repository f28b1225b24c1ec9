"""Real processes: the command, the daemon and the web server, with a browser where there is one."""

import os
import signal
import subprocess
from contextlib import suppress
from itertools import pairwise
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from claimbase.home import Home
from claimbase.warehouse.releases import current_release
from pipelines.instance import open_instance
from tests.helpers import COMMAND, browser, free_port, published, wait_for, write_jsonl

HOME = "papers [2026]"
MARKUP = "It is 3x faster ![a](b) <img src=b> than before."


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A home into which two commands have published at once."""
    folder = tmp_path_factory.mktemp("live")
    (folder / "assets.py").write_text("raise RuntimeError('a module of the user')")
    sources = write_jsonl(folder / "a.jsonl", MARKUP), write_jsonl(folder / "b.jsonl", "It gains 2%.")
    runs = [subprocess.Popen([COMMAND, "run", source, "--home", HOME], cwd=folder) for source in sources]
    assert [process.wait() for process in runs] == [0, 0]
    return Home.at(folder / HOME)


@pytest.fixture(scope="module")
def url(home):
    home.settings_file.write_text(home.settings_file.read_text().replace("settle_seconds = 10", "settle_seconds = 1"))
    port = free_port()
    command = [COMMAND, "ui", "--home", HOME, "--port", str(port)]
    with subprocess.Popen(command, cwd=home.root.parent, start_new_session=True) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            wait_for(lambda: build_opener(ProxyHandler({})).open(f"{url}/server_info").read(), "the web server")
            yield url
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(30)
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def test_two_runs_at_once_take_turns(home):
    assert sorted(published(home, "claims")["value"])[:2] == [2, 3]
    with open_instance(home) as instance:
        runs = sorted((run.start_time, run.end_time) for run in instance.get_run_records() if run.end_time)
    assert len(runs) >= 2
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(runs))


def test_the_ui_in_a_browser(home, url):
    elsewhere = []
    expect.set_options(timeout=90_000)
    with browser() as chromium:
        page = chromium.new_page(viewport={"width": 1280, "height": 5000})  # a graph draws only what is in view
        page.route(
            lambda to: not to.startswith(url), lambda route: (elsewhere.append(route.request.url), route.abort())
        )
        for path, texts in {
            "/locations/claimbase/asset-groups/tables": ["claim_matches", "links", "normalized_records"],
            "/locations/claimbase/asset-groups/views": ["gains", "leaderboard", "rankings", "claims"],
            "/locations/claimbase/asset-groups/release": ["warehouse"],
            "/assets/gains": ["One row per change for the better", "Row count", "How many times better"],
            "/assets/claims": ["One row per number or range", "Row count", "A range's high end", MARKUP, "cache hits"],
            "/assets/claims?view=events": ["Yes, in r"],
            "/assets/claims?view=checks&checkDetail=claims_suite": ["Passed", "raw_text is its span of the record"],
            "/locations/claimbase/jobs/build_dataset/runs": ["command line", "Success"],
            "/automation": ["daily_build", "sources_changed"],
        }.items():
            page.goto(url + path)
            for text in texts:
                expect(page.get_by_text(text).first).to_be_attached()
    assert elsewhere == []


def test_a_file_dropped_into_the_inbox_yields_a_release(home, url):
    before = current_release(home)
    write_jsonl(home.inbox / "dropped.jsonl", "It gains 77%.")
    wait_for(lambda: current_release(home) != before, "a new release")
    assert sorted(published(home, "claims")["value"]) == [2, 3, 77]


def test_no_telemetry_is_written_or_uploaded(home, url):
    assert {"logs", ".logs_queue", ".telemetry"}.isdisjoint(child.name for child in home.dagster.iterdir())
