import json
import random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimbase.dedup.versions import link_versions
from claimbase.dedup.versions.matches import match_claims
from claimbase.dedup.versions.words import rarities
from claimbase.home import Home
from claimbase.schema.tables import ABSTRACTS, LINKS, RECORDS
from claimbase.stages.inputs import build_raw_files
from claimbase.stages.merge import build_abstracts
from claimbase.stages.normalize import build_normalized_records
from claimbase.stages.parse import build_records
from claimbase.stages.read_corrections import build_parsed_corrections
from claimbase.stages.store import Staging
from claimbase.training.rarity import measure_rarities
from claimbase.workers import Workers
from tests.helpers import build_tables, cli, messy_text, published, run, write_jsonl

SUBMISSION = (
    "Harbour pilots must predict swell hours ahead, but spectral solvers are too slow for that. We propose Tern, an "
    "operator network that learns wave heights from buoy records and the shape of the breakwater. Tern respects the "
    "dispersion relation by construction, and adapts to a new harbour from one week of measurements. It is 12x faster "
    "than the spectral solver, and lowers the error by 18% on stormy days."
)
REVISION = SUBMISSION.replace("12x", "15x").replace("are too slow for that", "take far too long")
REWRITE = (
    "Ships wait outside ports when nobody can forecast the swell. Tern forecasts it from buoy records. In three "
    "harbours this operator network was cheaper than a spectral solver, and its wave heights were as good."
)
UNRELATED = [
    "We prune decision trees from the top and grow them again, which raises recall on a survey of alpine soils.",
    "Honeybees that dance in the dark recruit fewer foragers, according to our recordings from eleven glass hives.",
    "A compiler that reorders lock acquisitions removes most deadlocks from legacy database drivers without any hints.",
    "Medieval glaziers mixed cobalt with potash, as isotopes in the windows of four Burgundian chapels now reveal.",
]
NOTICE = (
    "The Quarterly of Marginal Studies thanks its reviewers, whose patient reading of lengthy typescripts sustains our "
    "society, and reminds subscribers that bound back issues, microfiche sets and commemorative bookplates can be "
    "ordered from the secretariat throughout the winter season, with postage waived for emeritus fellows and libraries."
)


def merged(home, files):
    for name, records in files.items():
        write_jsonl(home.inbox / name, *records)
    build_raw_files(home, Workers(1), [])
    build_parsed_corrections(home)
    build_records(home)
    build_normalized_records(home, Workers(1))
    build_abstracts(home)
    return [Staging.of(home).read(table) for table in (RECORDS, ABSTRACTS, LINKS)]


@pytest.fixture
def link(tmp_path_factory):
    """Each record comes in a file of its own, named by its position. Gives them in that order, and the links."""

    def link(*records, prefer=()):
        home = Home.at(tmp_path_factory.mktemp("home")).create()
        home.settings_file.write_text(f"prefer = {json.dumps(prefer)}")
        outcomes, abstracts, links = merged(home, {f"{n:03}.jsonl": [record] for n, record in enumerate(records)})
        return outcomes.select("abstract_id").join(abstracts, on="abstract_id", maintain_order="left"), links

    return link


def papers(versions):
    """Each record's paper, numbered in the order of appearance."""
    ids = versions["paper_id"].to_list()
    return [list(dict.fromkeys(ids)).index(paper) for paper in ids]


def paper(text, **fields):
    return {"abstract": text, **fields}


def test_a_revision_is_linked_by_its_text(link):
    versions, links = link(SUBMISSION, *UNRELATED, REVISION)
    assert papers(versions) == [0, 1, 2, 3, 4, 0]
    (row,) = links.to_dicts()
    assert (row["evidence"], row["identifier"], row["title_similarity"]) == ("text", None, None)
    assert 0.8 < row["similarity"] < 1


@pytest.mark.parametrize(
    ("one", "other", "evidence"),
    [
        ({"url": "https://openreview.net/forum?id=aB3xK9pQ2r"}, {"id": "aB3xK9pQ2r"}, ("openreview", "aB3xK9pQ2r")),
        ({"id": "2405.01234v1"}, {"url": "https://arxiv.org/pdf/2405.01234v2.pdf"}, ("arxiv", "2405.01234")),
        ({"id": "hep-th/9901001"}, {"doi": "10.48550/arXiv.hep-th/9901001"}, ("arxiv", "hep-th/9901001")),
        ({"doi": "10.5555/Tern"}, {"url": "https://doi.org/10.5555%2Ftern"}, ("doi", "10.5555/tern")),
        ({"id": "pmid:123"}, {"url": "https://pubmed.ncbi.nlm.nih.gov/123/"}, ("pmid", "123")),
    ],
)
def test_an_identifier_links_whatever_the_text(link, one, other, evidence):
    versions, links = link(paper(SUBMISSION, **one), paper(UNRELATED[0], **other))
    assert (papers(versions), links.select("evidence", "identifier").rows()) == ([0, 0], [evidence])


@pytest.mark.parametrize("id", ["1", "1234567890", "paper00017", "Smith2020a", "YVC6GC78", "ca6d1b4547", "2024.0001"])
def test_an_id_that_is_local_to_a_file_links_nothing(link, id):
    assert papers(link(*(paper(text, id=id, doi="n/a", url="https://example.org") for text in UNRELATED))[0]) == [
        0,
        1,
        2,
        3,
    ]


def test_the_doi_of_a_whole_volume_links_nothing(link):
    records = (paper(text, doi="10.5555/meeting", title=text[:40]) for text in UNRELATED)
    assert papers(link(*records)[0]) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("dois", "linked"),
    [
        (("10.5555/a", "10.5555/b"), False),
        (("10.1101/gr.1", "10.5555/b"), False),
        (("10.48550/arXiv.2405.01234", "10.48550/arXiv.2405.01235"), False),
        (("10.48550/arXiv.2405.01234", "10.5555/b"), True),
        (("10.1101/2024.05.06.1", "10.5555/b"), True),
        ((None, "10.5555/b"), True),
    ],
)
def test_different_dois_stay_apart_unless_one_is_a_preprints(link, dois, linked):
    assert link(paper(SUBMISSION, doi=dois[0]), paper(REVISION, doi=dois[1]))[1].height == linked


def test_a_third_text_does_not_tie_two_dois_together(link):
    versions, links = link(paper(SUBMISSION, doi="10.5555/a"), paper(REVISION, doi="10.5555/b"), f"{REVISION} Try it.")
    assert (papers(versions), links.height) == ([0, 1, 1], 1)


@pytest.mark.parametrize(
    ("titles", "text", "evidence"),
    [
        (("Forecasting Swell in Harbours", "Forecasting swell in harbours."), REWRITE, ["title"]),
        (("Forecasting Swell in Harbours",) * 2, UNRELATED[0], []),
        (("Tern", "Forecasts for Pilots"), REVISION, ["text"]),
        (("Tern", "Forecasts for Pilots"), REWRITE, []),
        (("Swell in Harbours: Part I", "Swell in Harbours: Part II"), REVISION, []),
        (("The 2023 Swell Challenge", "The 2024 Swell Challenge"), REVISION, []),
        (("Swell in Harbours", "Correction to: Swell in Harbours"), REVISION, []),
    ],
)
def test_titles(link, titles, text, evidence):
    assert link(paper(SUBMISSION, title=titles[0]), paper(text, title=titles[1]))[1]["evidence"].to_list() == evidence


def test_reports_of_different_years_stay_apart(link):
    assert papers(link(f"{SUBMISSION} It won in 2022.", f"{SUBMISSION} It won in 2023.")[0]) == [0, 1]


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("form", [f"{{}} {NOTICE}", f"{NOTICE[:200]}. {{}}", f"{{}} © 2024 {NOTICE}"], ids=range(3))
def test_shared_boilerplate_links_nothing(link, form, count):
    assert link(*map(form.format, UNRELATED[:count]))[1].is_empty()


def test_a_notice_in_place_of_many_abstracts_does_not_tie_their_papers_together(link):
    records = [paper(text, doi=f"10.5555/{n}") for n in range(2) for text in (UNRELATED[n], NOTICE)]
    assert papers(link(*records)[0]) == [0, 1, 2, 1]


@pytest.mark.parametrize(
    ("primary", "other"),
    [
        ({"date": "2024-05-07"}, {"date": "2024-05-06", "status": "Oral", "title": "T"}),
        ({"year": 2025}, {"date": "2024-12-31"}),
        ({"year": 2024}, {}),
        ({"year": 2024, "doi": "10.5555/a"}, {"date": "2024-12-31"}),
        ({"status": "Poster"}, {"status": "Submitted", "area": "waves"}),
        ({"status": "Findings"}, {"status": "Under review for a poster", "area": "waves"}),
        ({"id": "2405.01234v10"}, {"id": "2405.01234v9"}),
        ({"area": "waves"}, {}),
    ],
)
def test_the_primary_version(link, primary, other):
    for one, two in [(SUBMISSION, REVISION), (REVISION, SUBMISSION)]:
        assert link(paper(one, **primary), paper(two, **other))[0]["is_primary"].to_list() == [True, False]


def test_an_anonymous_text_yields_to_one_that_names_its_code(link):
    texts = f"{SUBMISSION} Code is in the anonymous supplement to this paper.", f"{SUBMISSION} See https://example.org."
    assert link(*texts)[0]["is_primary"].to_list() == [False, True]


def test_ranked_sources_beat_dates_and_leave_the_id_alone(link, caplog):
    records = paper(SUBMISSION, year=2023), paper(REVISION, year=2024), paper(REVISION, year=2020)
    by_date, ranked, by_copy = (
        link(*records, prefer=p)[0] for p in ([], ["gone", "000.*"], ["inbox/002.jsonl", "000.*"])
    )
    assert [versions["is_primary"][0] for versions in (by_date, ranked, by_copy)] == [False, True, False]
    assert ranked["paper_id"].equals(by_date["paper_id"])
    assert "no file with an abstract matches 'gone'" in caplog.text


def test_a_papers_id_outlasts_unrelated_files_file_order_and_a_newer_version(link):
    old, new = paper(SUBMISSION, year=2023), paper(REVISION, year=2024)
    draw, vocabulary = random.Random(0), rarities()["word"].to_list() + SUBMISSION.split() * 50
    others = [" ".join(draw.choices(vocabulary, k=80)) for _ in range(100)]
    (alone, _), (both, links), (more, more_links) = link(old), link(old, new), link(*others, new, old)
    assert {*both["paper_id"], *more["paper_id"][-2:]} == {alone["paper_id"][0]}
    assert more_links.equals(links)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from([SUBMISSION, REWRITE, "One thing."]), messy_text, st.none() | messy_text)))
def test_any_texts_give_one_primary_version_per_paper(tmp_path_factory, rows):
    records = [SUBMISSION, *(paper(f"{text} {more}", title=title, doi=title) for text, more, title in rows)]
    outcomes, distinct, _ = merged(Home.at(tmp_path_factory.mktemp("home")).create(), {"a.jsonl": records})
    abstracts, links = link_versions(outcomes, distinct)
    assert set(abstracts.group_by("paper_id").agg(pl.col("is_primary").sum())["is_primary"]) == {1}
    assert link_versions(outcomes.reverse(), distinct.reverse())[1].equals(links)


def test_links_do_not_depend_on_how_the_work_is_divided(link, monkeypatch):
    records = [SUBMISSION, *UNRELATED, REVISION, NOTICE, NOTICE.replace("winter", "summer")]
    _, at_once = link(*records)
    assert at_once.height == 2
    for constant in ("words._BLOCK_TEXTS", "words._BATCH_TEXTS", "candidates._TEXTS_PER_PART"):
        monkeypatch.setattr(f"claimbase.dedup.versions.{constant}", 2)
    monkeypatch.setattr("claimbase.dedup.versions.resemblance._BATCH_PAIRS", 1)
    assert link(*records)[1].equals(at_once)


def test_a_word_is_as_common_as_in_the_field_that_uses_it_most():
    table = measure_rarities([pl.Series(["wave cell"] * 3 + ["wave"] * 27), pl.Series(["cell"] * 3 + ["bee"] * 2)])
    assert dict(table.rows()) == pytest.approx({"wave": 0, "cell": 0.5})


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("It is 2x faster and 5% more accurate.", "It is 3x faster and 5% more accurate.", [(3, 2)]),
        ("It gains 5% on GSM8K and 7% on MMLU.", "It gains 7% on GSM8K and 9% on MMLU.", [(7, 5), (9, 7)]),
        ("It gains 5% on GSM8K and 7% on MMLU.", "It gains 7% on MMLU and 5% on GSM8K.", []),
        ("It gains 5% on GSM8K.", "It gains 8% on MMLU.", []),
        ("It cuts memory by 20%.", "It raises accuracy by 30%.", []),
        ("It is 2x faster than LoRA.", "It is 3x faster than QLoRA.", []),
        ("It cuts latency by 20%.", "It cuts latency by 20-30%.", [(20, 20)]),
        ("It cuts latency by 20%.", "We prove a theorem about latency.", []),
    ],
)
def test_claims_are_matched_by_their_place_and_reading(home, old, new, changed):
    records = [paper(old, doi="10.5555/a", year=2023), paper(new, doi="10.5555/a", year=2024)]
    write_jsonl(home.inbox / "a.jsonl", *records)
    claims = build_tables(home)["claims"]
    numbers = {id: rest for id, *rest in claims.select("claim_id", "value", "value_high").rows()}
    pairs = [(numbers[ours], numbers[theirs]) for _, ours, theirs, _ in match_claims(claims).rows()]
    assert sorted((ours[0], theirs[0]) for ours, theirs in pairs if ours != theirs) == changed


def test_a_paper_counts_once_and_its_changed_number_is_listed(home):
    def rows(query):
        lines = cli("sql", "--home", home.root, "--format", "jsonl", query).stdout.splitlines()
        return [tuple(json.loads(line).values()) for line in lines]

    write_jsonl(home.inbox / "submitted/a.jsonl", paper(SUBMISSION, date="2024-06-01"))
    write_jsonl(home.inbox / "camera-ready/a.jsonl", paper(REVISION, date="2024-05-01"))
    home.settings_file.write_text('prefer = ["camera-ready"]')
    assert "1 in several versions, 1 with changed numbers" in run(home).stdout
    assert sorted(published(home, "claims")["value"]) == [12, 15, 18, 18]
    assert rows("SELECT factor FROM gains WHERE family = 'speed'") == [(15,)]
    assert rows("SELECT count(*) FROM papers") == [(1,)]
    ((value, other_value, sentence, other_sentence),) = rows(
        "SELECT value, other_value, sentence, other_sentence FROM revisions"
    )
    assert (value, other_value, "15x" in sentence, "12x" in other_sentence) == (15, 12, True, True)
