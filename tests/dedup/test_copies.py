import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimbase.dedup.fingerprint import fingerprint
from claimbase.dedup.placeholders import is_placeholder
from claimbase.home import Home
from claimbase.text.normalize import normalize
from tests.helpers import build_tables, write_jsonl


def key(raw):
    return fingerprint(normalize(raw).text)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"It is \textbf{3$\times$} faster, by 5\%.", "IT IS  3X FASTER BY 5 %"),
        ("fine-tuned GPT-4 (2024)", "finetuned GPT 4, 2024."),
        ("1,000 runs gain 5--9%", "1000 runs gain 5 - 9%"),
        ("10² or F<sub>1</sub>", "$10^{2}$ or $F_1$"),
        ("gains--of 5%---hold", "gains of 5% - hold"),
        ("by 5%. We", "by 5%.We"),
    ],
)
def test_copies(one, other):
    assert key(one) == key(other)


DIFFERENT = [
    "15",
    "1.5",
    "1 5",
    "1-5",
    "1/5",
    "1:5",
    "1,5",
    ".15",
    "-15",
    "15%",
    "15x",
    "<15",
    ">15",
    "$15",
    "1⁵",
    "1±5",
]
DIFFERENT += ["1^-5", "1 -5", "1½", "1¼", "fifteen"]


def test_texts_whose_numbers_differ_are_no_copies():
    assert len({key(f"It changes by {number} overall.") for number in DIFFERENT}) == len(DIFFERENT)


@given(st.lists(st.lists(st.decimals(-99, 99, places=1).map(str), max_size=3).map(tuple), unique=True))
def test_no_two_lists_of_numbers_are_copies(lists):
    assert len({key("It gives " + ", ".join(numbers)) for numbers in lists}) == len(lists)


@pytest.mark.parametrize(
    "text", ["n/a", "N.A.", "Abstract unavailable", "[No abstract available]", "TBD", "...", "1", ""]
)
def test_placeholders(text):
    assert is_placeholder(text)


@pytest.mark.parametrize("text", ["We show", "In this", "We give a new proof of the"])
def test_openings_that_were_cut_off_are_placeholders(text):
    assert is_placeholder(text)


@pytest.mark.parametrize(
    "text", ["It halves the cost", "No abstract model explains 5% of it.", "Labels are not available.", "3x faster"]
)
def test_short_abstracts_are_no_placeholders(text):
    assert not is_placeholder(text)


def test_every_record_is_accounted_for(home):
    write_jsonl(
        home.inbox / "a.jsonl",
        {"id": "old", "abstract": "It gains 5%.", "year": 2024, "title": "T", "venue": "V"},
        {"id": "new", "abstract": "it gains 5 %", "year": 2025},
        {"id": "full", "abstract": r"It gains 5\%.", "year": 2025, "title": "T"},
        {"id": "other", "abstract": "It gains 6%."},
        {"id": "other", "abstract": "It gains 6%."},
        "n/a",
        "n/a",
    )
    tables = build_tables(home)
    records = tables["records"]
    assert records["outcome"].to_list() == ["copy", "copy", "kept", "kept", "copy", "skipped", "skipped"]
    assert records["source_id"][-1] == "a.jsonl#7"
    assert records["record_id"].n_unique() == 7
    assert records["abstract_id"][:3].n_unique() == 1
    assert records["abstract_id"][5:].is_null().all()
    assert sorted(tables["claims"]["raw_text"]) == [r"5\%", "6%"]


def test_order_and_names_of_files_change_nothing(tmp_path):
    texts = ["It gains 5%.", "IT GAINS 5%.", "It gains 5%.", "It is 2x faster.", "n/a", "It has no claim."]
    builds = []
    for name, parts in ("one", (texts[:2], texts[2:])), ("two", (texts[:1:-1], texts[1::-1])):
        home = Home.at(tmp_path / name).create()
        for index, part in enumerate(parts):
            write_jsonl(home.inbox / f"{name}{index}.jsonl", *part)
        builds.append(build_tables(home))
    one, two = builds
    assert one["abstracts"].sort("abstract_id").equals(two["abstracts"].sort("abstract_id"))
    assert one["claims"].sort("claim_id").equals(two["claims"].sort("claim_id"))
    columns = ["record_id", "raw_text", "outcome", "abstract_id"]
    assert one["records"].select(columns).sort("record_id").equals(two["records"].select(columns).sort("record_id"))
