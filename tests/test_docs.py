"""The examples in the documentation work."""

import doctest
import re
import subprocess
import sys

import polars as pl
import pytest

from claimbase.home import Home
from claimbase.home.settings import Settings, load_settings
from claimbase.stages.diagram import diagram
from claimbase.warehouse.dictionary import dictionary
from pipelines.cli import main
from tests.helpers import ROOT, cli, release

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted((ROOT / "claimbase").rglob("*.md"))]


def test_every_query_finds_rows_in_the_sample(home):
    release(home)
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    queries = re.findall(r"```sql\n(.*?)```", text, re.DOTALL) + re.findall(r'claimbase sql "([^"]*)"', text)
    assert queries
    for query in queries:
        result = cli("sql", "--home", home.root, "--format", "jsonl", query)
        assert result.exit_code == 0 and result.stdout, query


def test_the_notebook_recipes_find_the_same_rows_in_polars_and_pandas():
    release(Home.at().create())
    recipes = re.findall(r"```python\n(.*?)```", (ROOT / "docs/cookbook.md").read_text("utf-8"), re.DOTALL)
    in_polars, in_pandas = {}, {}
    for recipe, names in zip(recipes, (in_polars, in_pandas), strict=True):
        exec(recipe, names)
    for job in ("related", "board", "disputed", "to_check", "forest"):
        assert sorted(map(str, in_polars[job].rows())) == sorted(map(str, pl.from_pandas(in_pandas[job]).rows())) != []


def test_the_readmes_first_query_shows_a_whole_claim(home):
    release(home)
    query, table = re.search(
        r'claimbase sql "([^"]*)".*?```text\n(.*?)```', PAGES[0].read_text("utf-8"), re.DOTALL
    ).groups()
    assert cli("sql", "--home", home.root, query).stdout == table
    assert "NULL" not in table


def test_every_setting_in_the_docs_is_valid(home):
    pages = [ROOT / f"docs/{name}.md" for name in ("input", "versions", "feeds", "digest")]
    for example in (re.findall(r"```toml\n(.*?)```", page.read_text("utf-8"), re.DOTALL)[0] for page in pages):
        home.settings_file.write_text(example, "utf-8")
        settings = load_settings(home)
        assert settings.columns or settings.prefer or settings.feeds or settings.watches


def test_the_generated_pages_are_up_to_date():
    assert (ROOT / "docs/graph.md").read_text("utf-8") == diagram(), "run `make dictionary`"
    assert (ROOT / "docs/dictionary.md").read_text("utf-8") == dictionary(), "run `make dictionary`"


def test_every_command_and_setting_is_in_the_manual():
    manual = (ROOT / "docs/running.md").read_text("utf-8")
    assert [name for name in main.commands if f"`claimbase {name}" not in manual] == []
    assert [name for name in Settings.model_fields if not re.search(rf"\| `\[?{name}\]?` \|", manual)] == []


def test_the_examples_on_validation(tmp_path, monkeypatch):
    monkeypatch.setenv("GX_ANALYTICS_ENABLED", "false")
    home = Home.at().create()
    write, check = re.findall(r"```python\n(.*?)```", (ROOT / "docs/validation.md").read_text("utf-8"), re.DOTALL)
    subprocess.run([sys.executable, "-c", write], check=True)
    assert (release(home).folder / "expectations/results/claims.user.json").exists()
    subprocess.run([sys.executable, "-c", check], check=True)


def test_the_python_example():
    failed, attempted = doctest.testfile(str(ROOT / "README.md"), module_relative=False, encoding="utf-8")
    assert attempted and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
