"""`claimbase sql` for a paper or a file, other people's releases, and `claimbase.open`."""

import shutil
import sys
import unicodedata
from datetime import date

import duckdb
import openpyxl
import polars as pl
import pytest

import claimbase
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.report import latex
from claimbase.report.citations import bibtex, cite_key
from claimbase.warehouse.views import VIEWS
from tests.helpers import cli, format_1_home
from tests.report.pages import compiled, sql

PAPER = dict.fromkeys(["authors", "venue", "status", "accepted", "doi", "url", "retracted"])
PAPER |= {"paper_id": "p0123456789", "title": "On Étude Nets", "year": 2026}


@pytest.fixture
def ask(reported):
    return lambda *arguments: cli("sql", "--home", reported.root, *arguments)


def test_every_character_compiles(tmp_path):
    known = (c for c in map(chr, range(sys.maxunicode)) if unicodedata.category(c) not in ("Cn", "Co", "Cs"))
    spellings = {spelling for spelling in map(latex.spelling, known) if "U+" not in spelling}
    cells = [*sorted(spellings), latex.as_text("深")]
    text = compiled(tmp_path, latex.table(["a", "b"], [[cell, cell] for cell in cells]))
    assert "[U+6DF1]" in text and "α α" in text


def test_latex_and_bibtex_compile_together(ask, tmp_path):
    query = 'SELECT title, paper_id, -factor AS "a_b", best_case, baseline_keys FROM improvements ORDER BY title'
    table, entries = (ask("--format", name, query).stdout for name in ("latex", "bibtex"))
    text = " ".join(compiled(tmp_path, table, entries).split())
    assert "\\cite{wick2026-" in table and "R&DTeamandLabandCo" in text.replace(" ", "")
    assert ask("--format", "bibtex", "SELECT title FROM improvements ORDER BY title").stdout == entries
    assert "Select one of paper_id" in ask("--format", "bibtex", "SELECT 1").stderr
    assert "{lr}" in (empty := ask("--format", "latex", "SELECT 'a', 1").stdout) and compiled(tmp_path, empty)


@pytest.mark.parametrize(
    ("given", "start", "part"),
    [
        ({"venue": "ICLR", "status": "Poster", "accepted": True}, "@inproceedings{etude2026-012345,", "booktitle"),
        ({"venue": "ICLR", "status": "Reject", "accepted": False}, "@misc", "note = {Reject}"),
        ({"venue": "ICLR", "status": "Submitted"}, "@misc", "howpublished = {ICLR}"),
        ({"venue": "arXiv", "doi": "10.1/a_b"}, "@misc", "doi = {10.1/a_b}"),
        ({"venue": "Gut", "doi": "10.1/a", "retracted": True}, "@article", "note = {Retracted or withdrawn}"),
        ({"venue": "Proc Natl Acad Sci", "doi": "10.1/a"}, "@article", "journal"),
        ({"authors": ["Aaa BC", "Ddd, Eee"]}, "@misc{aaa2026etude-", "author = {Aaa, B. C. and Ddd, Eee}"),
        ({"title": r"\textbf{A} \& $\beta$ for $5"}, "@misc", r"title = {{A \& {$\beta$} for \$5}}"),
        ({"url": "javascript:x", "title": None, "year": None}, "@misc{paper-012345,", "key = "),
    ],
)
def test_an_entry_claims_no_more_than_the_input(given, start, part):
    assert (entry := bibtex(PAPER | given)).startswith(start) and part in entry and "javascript" not in entry
    assert cite_key(PAPER | given) in entry


def test_markdown(ask):
    printed = ask("--format", "markdown", "SELECT 'a|<b>' || chr(10) || '*c*' AS t, 0.1 + 0.2::DOUBLE AS n, NULL AS z")
    assert printed.stdout == "| t | n | z |\n|---|--:|---|\n| a\\|\\<b> \\*c\\* | 0.3 |  |\n"


def test_files(ask, tmp_path):
    query = "SELECT '=1+1' AS a, 2.5::DOUBLE AS a, DATE '2026-01-02' AS d, ['x', 'y'] AS l, chr(7) AS c, NULL::INT AS n"
    for name in ("a.csv", "a.TSV", "a.jsonl", "a.md", "a.tex", "a [1].parquet", "a.xlsx"):
        assert (ask("--output", name, query).stdout, (tmp_path / name).exists()) == ("", True)
    assert (tmp_path / "a.csv").read_text() == ask("--format", "csv", query).stdout
    assert (tmp_path / "a.TSV").read_text().startswith("a\ta\td")
    frame = pl.read_parquet(tmp_path / "a [1].parquet", glob=False)
    assert (frame.columns[:2], frame.rows()) == (
        ["a", "a_1"],
        [("=1+1", 2.5, date(2026, 1, 2), ["x", "y"], "\a", None)],
    )
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [cell.data_type for cell in cells[:3]] == ["s", "n", "d"]
    assert [cells[at].value for at in (0, 1, 3)] == ["=1+1", 2.5, "x; y"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--output", "kept.csv", "SELECT nothing"], "nothing"),
        (["--output", "kept.csv", "--format", "latex", "SELECT 1"], "would not hold latex"),
        (["--output", "a.doc", "SELECT 1"], "End a.doc in one of"),
        (["--output", "no/a.csv", "SELECT 1"], "there is no folder"),
        (["--output", ".", "SELECT 1"], "no ordinary file"),
        (["--output", "a.xlsx", "SELECT repeat('a', 40000)"], "32,767 characters at most"),
        (["--output", "a.parquet", "SELECT INTERVAL 1 MONTH"], "cannot be written as Parquet"),
        (["--release", "no/such", "SELECT 1"], "There is no folder no/such"),
        (["--release", "kept.csv", "SELECT 1"], "unpack it first"),
        (["--release", ".", "SELECT 1"], "manifest.json is missing"),
    ],
)
def test_a_refusal_names_the_cause_and_spoils_no_file(ask, tmp_path, arguments, cause):
    (tmp_path / "kept.csv").write_text("mine")
    refused = ask(*arguments)
    assert cause in refused.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
    assert ask("--format", "csv", "SELECT 1 AS n").stdout == "n\n1\n"


def test_a_release_by_id_and_a_colleagues_folder(reported, ask, tmp_path):
    first, count = min(reported.releases.iterdir()), ("--format", "csv", "SELECT count(*) AS n FROM papers")
    assert ask("--release", first.name[-6:], *count).stdout == "n\n31\n"
    sent = shutil.copytree(first, tmp_path / "unpacked" / "from a colleague [2]")
    for folder in (sent, sent.parent, sent / "claimbase.duckdb"):
        assert cli("sql", "--release", folder, *count).stdout == "n\n31\n"
    assert cli("diff", sent, "--home", reported.root).stdout == cli("diff", "--home", reported.root).stdout
    (sent / "claimbase.duckdb").unlink()
    assert cli("sql", "--release", sent, *count).stdout == "n\n31\n"
    assert not (tmp_path / "claimbase-data").exists()


def test_open(reported, tmp_path, monkeypatch):
    with pytest.raises(ClaimbaseError, match="has no release yet"):
        claimbase.open()
    monkeypatch.setenv("CLAIMBASE_HOME", str(reported.root))
    first = min(reported.releases.iterdir())
    for name, papers in [(None, 39), (reported.root, 39), (str(reported.current), 39), (first, 31), (first.name, 31)]:
        with claimbase.open(name) as connection:
            assert connection.sql("FROM papers").pl().height == papers
    with (
        claimbase.open() as connection,
        duckdb.connect(reported.current.resolve() / "claimbase.duckdb", read_only=True),
    ):
        connection.register("mine", pl.DataFrame({"title": ["Kin"]}))
        assert connection.sql("SELECT retracted FROM papers JOIN mine USING (title)").fetchall() == [(True,)]
        with pytest.raises(duckdb.Error, match="read-only"):
            connection.execute("DELETE FROM claims")
    with (
        duckdb.connect(first / "claimbase.duckdb", read_only=True, config={"threads": 1}),
        claimbase.open(first) as own,
    ):
        assert own.sql("SELECT count(*) FROM papers").fetchall() == [(31,)]
    with claimbase.open(format_1_home(tmp_path).root) as old:
        assert old.sql("SELECT bool_and(checked = corrected), bool_or(checked) FROM claims").fetchall() == [
            (True, True)
        ]


def test_extract_says_what_it_takes():
    with pytest.raises(TypeError, match=r"one abstract, as a str, and not a list.*for text in texts"):
        claimbase.extract(["It is 2x faster."])


@pytest.mark.parametrize("view", [view.name for view in VIEWS])
def test_a_view_is_in_the_release_as_parquet(reported, view):
    with claimbase.open(reported.root) as connection:
        file = connection.read_parquet(str(reported.current / f"{view}.parquet"))
        stored = connection.view(view)
        assert (file.columns, file.order("ALL").fetchall()) == (stored.columns, stored.order("ALL").fetchall())
    assert sql(reported, f"SELECT count(*) FROM {view}") != [0]
