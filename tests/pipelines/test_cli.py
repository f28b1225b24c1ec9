import json
import socket
import subprocess
import sys

import pytest

from claimbase.home import Home
from tests.helpers import COMMAND, cli, release, run, write_jsonl

TITLE = "=1+1 [red]x[/red] \x1b[2J\x9b"


@pytest.fixture(scope="module")
def sql(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("home")).create()
    write_jsonl(home.inbox / "a.jsonl", {"title": TITLE, "abstract": "The return falls to -3.5%."})
    release(home)
    return lambda *arguments: cli("sql", *arguments, env={"CLAIMBASE_HOME": str(home.root)})


def test_users_text_stays_text(sql):
    query = "SELECT title, value FROM claims JOIN abstracts USING (abstract_id)"
    assert r"=1+1 [red]x[/red] \u001b[2J\u009b" in sql(query).stdout
    assert sql(query, "--format", "csv").stdout == f"title,value\n'{TITLE},-3.5\n"
    assert json.loads(sql(query, "--format", "jsonl").stdout) == {"title": TITLE, "value": -3.5}


def test_json_lines_are_valid_and_lose_no_column(sql):
    row = sql("SELECT 1.5 a, 'nan'::DOUBLE a, DATE '2024-05-06' d, [1] l", "--format", "jsonl").stdout
    assert json.loads(row) == {"a": 1.5, "a_1": None, "d": "2024-05-06", "l": [1]}


def test_no_name_is_given_to_two_columns(sql):
    assert json.loads(sql("SELECT 1 a, 2 a, 3 a_1", "--format", "jsonl").stdout) == {"a": 1, "a_2": 2, "a_1": 3}


def test_a_carriage_return_does_not_start_a_row(sql):
    assert sql("SELECT 'a' || chr(13) || '=1+1' AS a", "--format", "csv").stdout_bytes == b'a\n"a\r=1+1"\n'


def test_a_query_may_open_with_a_comment(sql):
    assert sql("-- a=b, or -h\nSELECT 1 a", "--format", "csv").stdout == "a\n1\n"
    assert sql("--fromat").exit_code == 2


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("explain - <&-", 1, "Standard input is closed"),
        ("extract - <&-", 1, "Standard input is closed"),
        ("explain 'It gains 5%.' >&-", 0, ""),
        ("releases --home '~nouser/x'", 1, "there is no such user"),
        ("extract '~nouser/x'", 1, "No such file"),
    ],
)
def test_odd_surroundings_give_no_traceback(line, status, message):
    result = subprocess.run(["sh", "-c", f'"$0" {line}', COMMAND], capture_output=True, text=True)
    assert (result.returncode, message in result.stderr, "Traceback" in result.stderr) == (status, True, False)


def test_a_sentence_gives_a_limited_number_of_claims_and_says_so(home):
    file = write_jsonl(home.inbox / "a.jsonl", f"It gains {', '.join(f'{n}%' for n in range(1, 131))}. It loses 7%.")
    result = cli("extract", file)
    assert [json.loads(line)["value"] for line in result.stdout.splitlines()] == [*range(1, 101), 7]
    assert "a.jsonl#1: a sentence has reached the limit of 100 claims" in result.stderr
    assert "inbox/a.jsonl, record 1: a sentence has reached the limit" in run(home).stderr


def test_a_long_table_says_that_it_is_cut(sql):
    assert "first 1000 rows" in sql("FROM range(1001)").stderr
    assert len(sql("FROM range(5000)", "--format", "csv").stdout.splitlines()) == 5001


@pytest.mark.parametrize("query", ["DELETE FROM claims", "COPY claims TO 'out.csv'", "FROM read_text('a.txt')"])
def test_sql_only_reads_the_release(sql, query):
    result = sql(query)
    assert result.exit_code == 1
    assert "only reads" in result.stderr


def test_sql_errors(sql, tmp_path):
    assert "nonesuch" in sql("SELECT nonesuch FROM claims").stderr
    assert sql("SELECT 1", "--format", "xml").exit_code == 2
    assert "no release yet" in cli("sql", "SELECT 1").stderr
    assert list(tmp_path.iterdir()) == []


def test_extract_reads_files_and_standard_input_without_merging(tmp_path):
    write_jsonl(tmp_path / "in/a.jsonl", {"id": "one", "abstract": "It gains 5%."}, "It gains 5%.")
    rows = [json.loads(line) for line in cli("extract", "in", "-", input="3x faster").stdout.splitlines()]
    assert [(row["source_id"], row["raw_text"]) for row in rows] == [
        ("one", "5%"),
        ("a.jsonl#2", "5%"),
        ("stdin#1", "3x"),
    ]


def test_extract_reports_an_unreadable_file_after_the_others(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7")
    result = cli("extract", "a.pdf", "-", input="It gains 5%.")
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 1)
    assert "Cannot read a.pdf" in result.stderr


def test_output_is_utf8_in_any_locale():
    environment = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    output = subprocess.check_output([COMMAND, "extract", "-"], input="It is 3× faster.".encode(), env=environment)
    assert json.loads(output)["raw_text"] == "3×"


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["extract", "-"]])
def test_light_commands_import_nothing_heavy(arguments):
    script = (
        f"import sys; from pipelines.cli import main; main({arguments}, standalone_mode=False); "
        "sys.exit(str({'dagster', 'great_expectations', 'polars', 'duckdb'} & set(sys.modules)))"
    )
    result = subprocess.run([sys.executable, "-c", script], input="It gains 5%.", capture_output=True, text=True)
    assert result.stderr == "set()\n"


def test_ui_reports_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("ui", "--port", taken.getsockname()[1])
    assert result.exit_code == 1
    assert "--port" in result.stderr
