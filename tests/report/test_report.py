"""The report's overview, plots, claims and addresses, in headless Chromium."""

import json
import re

import duckdb
import pytest

from claimbase.home import Home
from claimbase.report import explorer
from claimbase.report.subset import choose_papers
from tests.helpers import cli, format_1_home, release, rows, write_jsonl
from tests.report.pages import MARKUP, csv_rows, downloaded, follow, go, shown_ids, sql

PRIMARY = "claims WHERE is_primary"


def test_the_command_names_and_opens_it(reported, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda address: print(address) or True)
    path = reported.current.resolve() / "report.html"
    assert cli("report", "--open", "--home", reported.root).stdout == f"{path}\n{path.as_uri()}\n"


def test_the_overview_leads_to_the_changed_numbers(reported, open_report):
    page = open_report()
    text = " ".join(page.inner_text("#overview").split())
    for part in ["Papers 39", "copies 2", "skipped: placeholder 1", "Added 8", "Not read: inbox/<img src=x>.pdf"]:
        assert part in text
    count = sum(len(table["results"]) for table in json.loads((reported.current / "validation.json").read_text()))
    assert f"{count} of {count} expectations hold" in text
    follow(page, page.get_by_role("link", name="with changed numbers"))
    assert shown_ids(page) == sql(reported, "SELECT claim_id FROM revisions")
    assert "in another version: 10–50×" in page.inner_text("#claims")


def test_each_filter_gives_the_rows_of_its_query(reported, open_report):
    page = open_report()
    for filters, source in [
        ({}, PRIMARY),
        (
            {"family": "speed", "least": "2", "below": "6"},
            "gains WHERE family = 'speed' AND factor >= 2 AND factor < 6",
        ),
        ({"least": "1.5", "scale": "points"}, "gains WHERE kind = 'points' AND value >= 1.5"),
        ({"least": "10", "kind": "percent"}, "gains WHERE kind = 'percent' AND value >= 10"),
        ({"least": "10", "family": "quality"}, "gains WHERE family = 'quality' AND value >= 10"),
        ({"show": "gains", "has": "baseline"}, "gains WHERE baseline IS NOT NULL"),
        ({"show": "levels"}, f"{PRIMARY} AND role = 'level'"),
        ({"show": "contradicted"}, "inconsistencies"),
        ({"show": "checked"}, f"{PRIMARY} AND checked"),
        ({"bound": "up_to"}, f"{PRIMARY} AND bound = 'up_to'"),
        ({"baseline": "LoRA"}, f"{PRIMARY} AND list_contains(baseline_keys, 'lora')"),
        ({"baseline": "low-rank adaptation"}, f"{PRIMARY} AND list_contains(baseline_keys, 'lora')"),
        ({"benchmark": "gsm"}, f"{PRIMARY} AND list_contains(benchmark_keys, 'gsm8k')"),
        ({"benchmark": "School Sums"}, f"{PRIMARY} AND list_contains(benchmark_keys, 'gsm8k')"),
        ({"benchmark": "AIME 2024"}, f"{PRIMARY} AND list_contains(benchmark_keys, 'aime24')"),
        ({"backbone": "70B"}, f"{PRIMARY} AND backbone ILIKE '%70B'"),
        ({"q": 'WREN "9× faster"'}, "claims WHERE sentence = 'Wren is 9x faster.'"),
        ({"q": 'rag, "finch'}, "claims WHERE sentence LIKE '%RAG%'"),
        ({"q": "RAG"}, "claims WHERE sentence LIKE '%RAG%'"),
        ({"q": "stor* averages"}, "claims WHERE sentence LIKE '%storage on average%'"),
    ]:
        page.click("#clear")
        for name, value in filters.items():
            (page.fill if page.locator(f"input[name={name}]").count() else page.select_option)(f"[name={name}]", value)
        assert sorted(shown_ids(page)) == sorted(sql(reported, f"SELECT claim_id FROM {source}")) != [], filters


def test_a_name_offers_its_related_keys(open_report):
    page = open_report("#benchmark=AIME")
    assert page.locator("#related a").all_inner_texts() == ["aime24 (2)", "aime25 (1)", "all of these"]
    follow(page, page.get_by_text("all of these"))
    assert page.inner_text("#count") == "4 claims in 2 papers"


@pytest.mark.parametrize("filters", ["kind=percent", "family=quality&kind=percent", "family=speed"])
def test_the_largest_gain_comes_first_in_any_unit(reported, open_report, filters):
    size, where = "value" if "percent" in filters else "factor", re.sub(r"=(\w+)", r" = '\1'", filters)
    query = f"FROM gains WHERE {where.replace('&', ' AND ')} AND {size} NOTNULL"
    sizes = {row["claim_id"]: row[size] for row in rows(reported, "sql", query)}
    shown = shown_ids(open_report(f"#order=gain&{filters}"))
    assert [sizes.get(claim_id) for claim_id in shown[: len(sizes)]] == sorted(sizes.values(), reverse=True)


def test_values_and_readings_are_worded_as_people_would(open_report):
    page = open_report("#q=100+input")
    assert sorted(page.locator("#claims .value").all_inner_texts()) == ["$0.00487", "31.6×", "up to 3×"]
    go(page, "#q=wren+latency")
    assert "latency, lower · speed gain of 4×" in page.inner_text("#claims")


def test_the_right_one_of_two_equal_numbers_is_marked(open_report):
    page = open_report("#q=Twin&family=quality")
    sentence = page.inner_html("#claims .sentence").replace(' title="number"', "")
    assert sentence.count('gains <mark class="number">5%') == 1
    marks = {name: page.inner_text(f"#claims mark.{name}") for name in ("metric", "baseline", "benchmark")}
    assert marks == {"metric": "accuracy", "baseline": "LoRA", "benchmark": "GLUE"}


def test_a_corrected_claim_shows_its_reason_and_a_phrase_from_elsewhere(open_report):
    text = open_report("#show=corrected").inner_text("#claims")
    assert "benchmark: YCSB" in text and f"corrected {MARKUP}" in text


def test_the_claims_of_a_retracted_paper_are_marked(open_report):
    marked = open_report("#baseline=ora").locator("#claims li:has(.retracted)")
    assert [item.inner_text().count("Kin is 2x") for item in marked.all()] == [1]


def test_users_text_stays_text_in_the_page_its_links_and_its_csv(reported, open_report):
    page = open_report("#q=wren&order=high")
    assert page.locator("img, b").count() == 0
    assert "Wren </script> errs" in page.inner_text("#claims")
    assert MARKUP in page.inner_text("#claims") and MARKUP in page.text_content("#plots")
    links = [link.get_attribute("href") for link in page.locator("#claims a.source").all()]
    assert links == ["https://doi.org/10.1000/a%3Cb%3E%23c", "https://example.org/?a=1&b=2"]
    rows = csv_rows(downloaded(page, "Download CSV"))
    assert [row["claim_id"] for row in rows] == shown_ids(page)
    assert (rows[0]["factor"], rows[1]["area"], rows[1]["release"]) == ("4", MARKUP, reported.current.resolve().name)
    assert rows[1]["title"] == f"'=1+1 {MARKUP}"


def test_the_plots_agree_with_sql_and_each_part_leads_to_its_claims(reported, open_report):
    page = open_report()
    drawn = page.evaluate(
        "[...document.querySelectorAll('canvas')].map(c => Chart.getChart(c).data.datasets.flatMap(s => s.data))"
    )
    assert len(drawn) == 6
    speedups = "gains WHERE family = 'speed'"
    assert [sum(bar["y"] for bar in drawn[0])] == sql(reported, f"SELECT count(factor) FROM {speedups}")
    assert [sum(drawn[1])] == sql(reported, "SELECT count(*) FROM gains")
    from_2, middle = f"{speedups} AND factor >= 2 AND factor < sqrt(8)", "getDatasetMeta({}).data[2].getCenterPoint()"
    for plot, point, source in [
        (0, f"chart.{middle.format(0)}", f"{from_2} AND bound <> 'up_to'"),
        (0, f"chart.{middle.format(1)}", f"{from_2} AND bound = 'up_to'"),
        (1, "({x: chart.chartArea.left - 20, y: chart.scales.y.getPixelForValue(0)})", speedups),
    ]:
        canvas = page.locator("canvas").nth(plot)
        position = canvas.evaluate(f"canvas => {{ const chart = Chart.getChart(canvas); return {point}; }}")
        follow(page, lambda: canvas.click(position=position))  # noqa: B023
        assert sorted(shown_ids(page)) == sorted(sql(reported, f"SELECT claim_id FROM {source}")) != []
        follow(page, page.go_back)
        assert canvas.is_visible()


def test_opening_figures_leaves_the_neighbouring_plots_in_place(open_report):
    page = open_report()
    neighbour = "document.querySelectorAll('canvas')[1].getBoundingClientRect().top + scrollY"
    before = page.evaluate(neighbour)
    page.locator("#plots summary").first.click()
    assert page.evaluate(neighbour) == before


def test_the_tabs_keep_the_filters_and_a_bookmark_names_what_it_cannot_give(open_report):
    page = open_report()
    page.fill("[name=q]", "wick")
    follow(page, page.get_by_role("link", name="Related work"))
    assert (page.url.partition("#")[2], page.inner_text("#count")) == ("view=related&q=wick", "1 row from 1 paper")
    go(page, "#view=constructor&family=sped&least=many&colour=red")
    assert re.findall("“(.*?)”", page.inner_text("#problems")) == ["constructor", "sped", "many", "colour"]


def test_every_view_fits_a_phone_and_has_an_empty_state(reported, open_report):
    page = open_report()
    page.set_viewport_size({"width": 320, "height": 640})
    assert min(link.bounding_box()["height"] for link in page.locator("nav a").all()) >= 44
    (paper,) = sql(reported, "SELECT paper_id FROM revisions")
    for view in ["overview", "claims", "related", "boards", "board", "effects", "review", "paper"]:
        go(page, f"#view={view}&board=gsm8k+accuracy&paper={paper}")
        page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
        assert (view, page.locator("#view .empty").count()) == (view, 0)
        assert (view, page.evaluate("document.documentElement.scrollWidth")) == (view, 320)
        go(page, f"#view={view}&q=zebra&backbone=zebra")
        assert (view, page.locator("#view .empty").count()) == (view, 1)


def test_the_keyboard_alone_searches_and_follows_a_plot(open_report):
    page = open_report()
    follow(page, lambda: [page.keyboard.press(key) for key in ["Tab", "Tab", "Enter"]])
    for key in ["Tab", *"Kin is", "Enter"]:
        page.keyboard.press(key)
    assert page.inner_text("#count") == "1 claim in 1 paper"
    follow(page, page.go_back)
    page.locator("#plots summary").last.press("Enter")
    follow(page, lambda: [page.keyboard.press(key) for key in ["Tab", "Enter"]])
    assert (page.input_value("[name=benchmark]"), page.input_value("[name=q]")) == ("gsm8k", "")


def test_it_says_when_it_holds_only_the_newest_papers(reported, open_report, tmp_path, monkeypatch):
    assert open_report().locator("#partial").count() == 0
    monkeypatch.setattr(explorer, "MOST_CLAIMS", 2)
    papers = [
        {"year": 2020 + n, "abstract": f"{name} reaches {70 - n}% accuracy on GSM8K."}
        for n, name in enumerate(["Ash", "Elm", "Oak"])
    ]
    large = release(Home.at(tmp_path / "large").create(), write_jsonl(tmp_path / "a.jsonl", *papers))
    page = open_report("#view=board&board=gsm8k+accuracy", large.folder / "report.html")
    assert "only 2 of the 3 claims" in page.inner_text("#partial") and "--about" in page.inner_text("#partial")
    assert "among the 2 claims on this page" in page.inner_text("#count")
    assert "has 1 more score on this board" in page.inner_text("#view")
    assert page.locator("#scores td.figure").all_inner_texts() == ["2", "3"]


@pytest.mark.parametrize("words", ["schrodinger naïve", "Schro\u0308dinger NAIVE"])
def test_papers_are_chosen_without_regard_to_accents(words):
    connection = duckdb.connect()
    connection.execute("CREATE TABLE papers (paper_id TEXT, title TEXT, text TEXT)")
    connection.execute("INSERT INTO papers VALUES ('p1', 'Schrödinger bridges', 'A naive one.'), ('p2', 'Naive', '')")
    assert choose_papers(connection, words, "").description.startswith("1 paper about")


def test_a_report_on_some_papers(reported, open_report, tmp_path):
    def report(*arguments):
        return cli("report", *arguments, "--home", reported.root)

    file = tmp_path / "topic.html"
    assert report("--about", "gsm8k,", "--where", "year < 2026 -- older", "--output", file).stdout == f"{file}\n"
    page = open_report(file=file)
    assert "on the 2 papers about “gsm8k,”" in page.inner_text("#partial")
    wanted = "SELECT claim_id FROM claims JOIN papers USING (abstract_id) WHERE text LIKE '%GSM8K%' AND year < 2026"
    assert sorted(shown_ids(page)) == sorted(sql(reported, wanted))
    assert "no paper about “zebra”" in report("--about", "zebra", "--output", file).stderr
    assert "yeer" in report("--where", "yeer = 1", "--output", file).stderr
    assert "--output" in report("--about", "gsm8k").stderr
    assert "never changed" in report("--output", reported.current / "report.html").stderr


def test_todays_report_on_a_release_of_format_1(open_report, tmp_path):
    old = format_1_home(tmp_path)
    cli("report", "--release", old.current, "--output", tmp_path / "new.html")
    page = open_report("#show=checked", tmp_path / "new.html")
    assert sorted(shown_ids(page)) == sorted(sql(old, f"SELECT claim_id FROM {PRIMARY} AND corrected")) != []


def test_a_release_without_claims(open_report, tmp_path):
    empty = release(Home.at(tmp_path / "empty").create(), write_jsonl(tmp_path / "a.jsonl", "We propose a method."))
    page = open_report(file=empty.folder / "report.html")
    assert (page.inner_text("#count"), page.is_disabled("#download")) == ("No claim matches", True)
    assert "Effects" not in page.inner_text("nav")
    for view in ["related", "boards", "effects", "review"]:
        go(page, f"#view={view}")
        assert page.is_visible("#view .empty")
