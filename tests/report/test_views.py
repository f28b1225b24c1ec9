"""The report's related-work table, boards, papers, effects and review, in headless Chromium."""

import math
import re

import pytest

from claimbase.report import latex
from claimbase.report.estimates import for_metafor
from tests.helpers import cli, copy_of, release, rows
from tests.report.pages import MARKUP, TEX, compiled, csv_rows, downloaded, follow, go, sql


def copied(page, label):
    page.get_by_role("button", name=label, exact=True).click()
    return page.input_value(".copied textarea")


def cells(page, within="#view"):
    return [row.locator("td").all_inner_texts() for row in page.locator(f"{within} tbody tr").all()]


def test_a_table_grows_over_searches_and_is_all_in_its_address(open_report):
    page = open_report("#view=related&q=frequent+phrases")
    page.check("tbody input")
    page.fill("[name=q]", "gradient asks")
    page.select_option("select.others", label="5.0% higher · accuracy · GCN · ogbn-arxiv")
    page.fill("[name=q]", "wren")
    page.uncheck("#column-condition")
    page.reload()
    assert copied(page, "Markdown").splitlines() == [
        "| Method | Gain | Metric | Baseline | Benchmark | Model | Hardware |",
        "| --- | --- | --- | --- | --- | --- | --- |",
        "| Wick | up to 2.8× | throughput | vLLM | MT-Bench | Llama-3-70B | A100 |",
        "| Moss | 5.0% higher | accuracy | GCN | ogbn-arxiv |  |  |",
    ]
    assert downloaded(page, "Download related-work.md") == page.input_value(".copied textarea")


def test_it_has_a_row_for_each_method_or_each_gain(reported, open_report):
    page = open_report("#view=related")
    assert [len(csv_rows(copied(page, "CSV")))] == sql(reported, "SELECT count(DISTINCT paper_id) FROM improvements")
    page.select_option("[name=per]", "gain")
    exported = csv_rows(copied(page, "CSV"))
    assert sorted(row["claim_id"] for row in exported) == sorted(sql(reported, "SELECT claim_id FROM improvements"))
    assert {"84.2% vs. 66.0%", "1.5–2.3 points higher", "about 40% lower"} <= {row["gain"] for row in exported}
    assert "Kin (retracted)" in [row["method"] for row in exported]


def test_its_latex_compiles_and_its_exports_keep_text_as_text(reported, open_report, tmp_path):
    page = open_report("#view=related&per=gain&columns=gain,title")
    table, entries = copied(page, "LaTeX"), copied(page, "BibTeX")
    assert table.count("\\begin{tabular}") > 1
    assert latex.as_text(TEX.replace("$\\alpha$", "α")) in table
    text = " ".join(compiled(tmp_path, table, entries).split())
    assert "up to 2.8×" in text and "input{x}" in text
    printed = cli("sql", "--home", reported.root, "--format", "bibtex", "SELECT paper_id FROM improvements").stdout
    assert sorted(entries.strip().split("\n\n")) == sorted(printed.strip().split("\n\n"))
    markdown = copied(page, "Markdown")
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in markdown.splitlines()} == {4}
    assert not re.search(r"(?<!\\)<|javascript", markdown) and "(https://example.org/a_b%20%28c%29%7C{d})" in markdown
    assert f"'=1+1 {MARKUP}" in [row["title"] for row in csv_rows(copied(page, "CSV"))]


@pytest.mark.parametrize("width", [3, 60])
def test_the_page_and_the_command_lay_out_latex_alike(open_report, width):
    table = [["a", "b"], *([f"x{n} \\cite{{key}}", "y" * width] for n in range(46))]
    table = [[*row, row[1]] for row in table]
    made = open_report().evaluate("([header, ...rows]) => latexTable(header, rows)", table)
    assert made == latex.table(table[0], table[1:])


def test_a_board(reported, open_report):
    page = open_report("#view=boards&benchmark=GSM-8K")
    follow(page, page.get_by_role("link", name="gsm8k accuracy"))
    wanted = rows(reported, "sql", "SELECT rank, score FROM rankings WHERE board = 'gsm8k accuracy' ORDER BY rank")
    assert [{"rank": int(row[0]), "score": float(row[1])} for row in cells(page, "#scores")] == wanted
    assert "conditions that may differ" in page.inner_text("#view")
    assert page.locator("#disagreements > details > summary").all_inner_texts() == ["GPT-3.5: 57.1 to 66.0"]
    best = page.evaluate(
        "Chart.getChart(document.querySelector('#view canvas')).data.datasets[2].data.map(p => [p.x, p.y])"
    )
    assert best == [[2024.5, 74.5], [2025.5, 84.2], [2027, 84.2]]
    page.fill("[name=backbone]", "7b")
    page.select_option("[name=owner]", "own")
    assert [row[:4] for row in cells(page, "#scores")] == [["3", "74.5", "Ledger", "Mistral-7B"]]


def test_a_paper(reported, open_report):
    page = open_report("#q=Evening+Light")
    follow(page, page.locator("#claims cite").first)
    query = "SELECT {} FROM claims JOIN papers p USING (abstract_id) WHERE title LIKE '{}%' ORDER BY raw_start"
    assert page.inner_text(".abstract") == sql(reported, query.format("text", "Evening"))[0]
    assert page.locator(".abstract mark").all_inner_texts() == sql(reported, query.format("raw_text", "Evening"))
    assert "6 of 84 is 7.14%, not 17%" in page.inner_text("#contradictions")
    assert cells(page, "#comparisons")[0][2::2] == ["14 minutes", "23 minutes", "better"]
    page.locator(".abstract button").last.click()
    assert "17%" in page.inner_text("li:focus .value")
    for title, part, text in [
        ("Federated", "#versions", "10–50×"),
        ("Perpetual", ".notice.grave", "retracted or withdrawn"),
        ("Twins", ".abstract", "On 15% of 😀 data, Twin cuts memory by 5% and gains 5% accuracy"),
    ]:
        go(page, f"#view=paper&paper={sql(reported, query.format('p.paper_id', title))[0]}")
        assert text in page.inner_text(part)
    assert page.locator(".abstract mark").all_inner_texts() == ["15%", "5%", "5%"]


def test_effects_are_plotted_and_exported_for_metafor(open_report):
    page = open_report("#view=effects&statistic=odds_ratio&q=walks")
    interval, none, dot = (page.locator(f"tbody tr:nth-child(2) {part}") for part in (".interval", ".none", "circle"))
    low, middle, high, one = (
        float(part.get_attribute(name)[:-1])
        for part, name in [(interval, "x1"), (dot, "cx"), (interval, "x2"), (none, "x1")]
    )
    assert [(x - one) / (low - one) for x in (middle, high)] == pytest.approx([math.log(x, 0.29) for x in (0.48, 0.8)])
    first, _ = csv_rows(downloaded(page, "Download CSV for metafor"))
    assert (first["measure"], first["estimate"], first["endpoint"]) == ("OR", "0.48", "insomnia")
    assert [float(first[name]) for name in ("yi", "sei", "vi")] == pytest.approx([-0.7340, 0.2589, 0.0670], abs=1e-4)
    page.fill("[name=endpoint]", "nap")
    assert page.inner_text("#count") == "1 effect in 1 paper"


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ({"statistic": "mean_difference", "estimate": -2, "ci_low": -3, "ci_high": -1, "ci_level": 90}, (-2, 0.608)),
        ({"statistic": "correlation", "estimate": 0.5, "ci_low": 0.2, "ci_high": 0.71}, (0.5493, 0.1746)),
        ({"statistic": "correlation", "estimate": 1}, (None, None)),
        ({"ci_low": 0}, (0.6931, None)),
        ({"ci_low": None, "ci_high": None}, (0.6931, None)),
        ({"ci_low": 3}, (0.6931, None)),
        ({"bound": "at_least"}, (None, None)),
        ({"kind": "percent"}, (None, None)),
    ],
)
def test_a_standard_error_is_given_only_where_the_interval_yields_one(given, wanted):
    usual = {"statistic": "risk_ratio", "estimate": 2, "ci_low": 1, "ci_high": 4, "ci_level": 95}
    _, estimate, _, error, *_ = for_metafor(usual | {"bound": "exact", "kind": "score"} | given)
    assert (estimate, error) == pytest.approx(wanted, abs=1e-3)


def test_a_review_by_keyboard_survives_a_reload_and_reaches_the_dataset(reported, open_report, tmp_path):
    home = copy_of(reported, tmp_path / "home")
    page = open_report("#view=related&q=gradient+asks&per=gain", home.current / "report.html")
    follow(page, page.get_by_role("link", name="Review these"))
    ids = sql(home, "SELECT claim_id FROM claims WHERE sentence LIKE '%Cora%' ORDER BY row_confidence")
    page.keyboard.press("d")
    page.keyboard.press("u")
    assert page.inner_text("#reviewed code") == ids[0]
    page.keyboard.press("c")
    page.keyboard.press("m")
    for key in [*["Tab"] * 4, *"tuned GCN", "Enter"]:
        page.keyboard.press(key)
    page.reload()
    assert (page.inner_text("#count"), page.inner_text("#reviewed code")) == ("Claim 3 of 3. 1 to go.", ids[2])
    page.keyboard.press("d")
    (tmp_path / "review.json").write_text(downloaded(page, "Save the review"), "utf-8")
    follow(page, page.get_by_text("Back to these rows"))
    assert [row["claim_id"] for row in csv_rows(copied(page, "CSV"))] == ids[:1]

    for _ in range(2):
        done = cli("correct", "--from", tmp_path / "review.json", "--home", home.root)
        assert (done.exit_code, done.stdout) == (0, "1 confirmed, 1 mended, 1 dropped\n")
        release(home)
    assert rows(
        home, "sql", "SELECT claim_id, baseline, corrected, checked FROM claims WHERE sentence LIKE '%Cora%' ORDER BY 3"
    ) == [
        {"claim_id": ids[0], "baseline": "GCN", "corrected": False, "checked": True},
        {"claim_id": ids[1], "baseline": "tuned GCN", "corrected": True, "checked": True},
    ]
    page.goto(page.url.replace("view=related", "view=review&of=related"))
    page.reload()
    assert page.inner_text("#verdicts") == "Not yet published: nothing." and "All are done" in page.inner_text("#count")
