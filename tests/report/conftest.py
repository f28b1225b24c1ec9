import shutil

import pytest

from claimbase.home import SAMPLE, Home
from tests.helpers import browser, cli, release, write_jsonl
from tests.report.pages import MARKUP, ODD, sql


@pytest.fixture(scope="session")
def reported(tmp_path_factory):
    """The sample and some odd papers, with one correction."""
    home = Home.at(tmp_path_factory.mktemp("report")).create()
    shutil.copy(home.locate(SAMPLE), home.inbox)
    release(home)
    write_jsonl(home.inbox / "odd.jsonl", *ODD)
    (home.inbox / "<img src=x>.pdf").write_bytes(b"%PDF-1.7")
    home.aliases_file.write_text('[benchmarks]\ngsm8k = ["school sums"]\n')
    (claim_id,) = sql(home, "SELECT claim_id FROM claims WHERE baseline = 'RocksDB' ORDER BY raw_start LIMIT 1")
    cli("correct", claim_id, "--set", "benchmark=YCSB", "--reason", MARKUP, "--home", home.root)
    release(home)
    return home


@pytest.fixture(scope="module")
def chromium():
    with browser() as chromium:
        yield chromium


@pytest.fixture
def open_report(chromium, reported):
    """Fails the test on any error, dialog or request."""
    context, faults = chromium.new_context(offline=True), []

    def opened(suffix="", file=None):
        address, page = (file or reported.current / "report.html").as_uri(), context.new_page()
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.goto(address + suffix)
        page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    context.close()
    assert faults == []
