import datetime
import json

import pandas as pd
import pytest

from claimbase.readers import parse
from claimbase.readers.columns import Columns
from claimbase.readers.limits import MAX_ABSTRACT_LENGTH
from claimbase.readers.record import UnreadableError
from tests.readers.exports import EXPORTS, OBJECTS, PAPERS, TEXTS, read, texts

ENVELOPES = {
    "any key": json.dumps({"summary": "Mine", "export": {"abstracts": OBJECTS}}),
    "by id": json.dumps({item["id"]: {k: v for k, v in item.items() if k != "id"} for item in OBJECTS}),
    "wrapped rows": json.dumps({"rows": [{"id": item["id"], "row": item} for item in OBJECTS]}),
    "pages": json.dumps([{"data": OBJECTS[:2]}, {"data": OBJECTS[2:]}]),
    "columns": json.dumps(pd.DataFrame(OBJECTS).to_dict("list")),
    **{f"pandas {form}": pd.DataFrame(OBJECTS).to_json(orient=form) for form in ("columns", "split", "index", "table")},
    "one to a line": "[\n" + ",\n".join(map(json.dumps, OBJECTS)) + "\n]",
    "comment and commas": "// mine\n" + json.dumps(OBJECTS, indent=1).replace('"\n }', '",\n }').replace("}\n]", "},]"),
    "objects in a row": "\n".join(json.dumps(item, indent=1) for item in OBJECTS),
}


@pytest.mark.parametrize("name", ENVELOPES)
def test_papers_are_found_in_any_envelope(name):
    records = read(ENVELOPES[name])
    assert (texts(records), [record.source_id for record in records]) == (TEXTS, [paper.id for paper in PAPERS])


def test_a_list_of_strings_and_a_lone_object():
    assert texts(read('["One.", "Two."]') + read('{"id": 1,\n "abstract": "Three."}')) == ["One.", "Two.", "Three."]


def test_fields():
    fields = {"ID": 7, "Abstract": " A\u2028b \ud83d", "title": "T", "date": "2024-05-06T10:00", "primary_area": "x"}
    (record,) = read(json.dumps(fields), "named-otherwise.txt")
    assert (record.source_id, record.raw_text, record.title, record.area) == ("7", " A\u2028b \ufffd", "T", "x")
    assert (record.year, record.date) == (2024, datetime.date(2024, 5, 6))


def test_a_mapping_leads_into_objects():
    (record,) = read('{"id": 1, "doc": {"body": "One."}}', columns=Columns({"abstract": ["doc.body"]}))
    assert (record.source_id, record.raw_text) == ("1", "One.")


def test_an_envelope_without_abstracts_shows_its_records_keys():
    with pytest.raises(UnreadableError, match="no abstract field: it has 'title', 'body'"):
        read('{"count": 1, "hits": [{"title": "T", "body": "B"}]}')


def test_a_broken_line_costs_only_itself():
    long = json.dumps({"abstract": "a" * (MAX_ABSTRACT_LENGTH + 1)})
    lines = ['{"abstract": "cut', '{"abstract": "Fine."}', "", "[1]", '{"abstract": 5}', '{"abstract": NaN}', long]
    parsed = parse("\n".join([*lines, '{"a":' * 100_000]).encode(), "a.jsonl")
    reasons = ["malformed", None, "malformed", "malformed", "no_abstract", "too_long", "malformed"]
    assert [record.reason for record in parsed.records] == reasons
    assert parsed.records[0].raw_text == lines[0]
    assert parsed.warnings()[:2] == [
        "line 1: invalid JSON (Unterminated string) at column 14; skipped",
        "line 4: not a JSON object; skipped",
    ]


@pytest.mark.parametrize("name", ["json", "csl", "openalex", "openreview-v2", "crossref", "semantic-scholar"])
@pytest.mark.parametrize("damage", ['Notes "on', "Notes\\x", 'Notes", ['])
def test_a_broken_item_of_a_document_costs_only_itself(name, damage):
    assert texts(read(EXPORTS[name].replace("Notes on", damage))) == [TEXTS[0], "malformed", TEXTS[2]]


@pytest.mark.parametrize("name", ["json", "csl", "openalex", "crossref"])
def test_a_document_that_is_cut_short_keeps_its_whole_records(name):
    records = read(EXPORTS[name][: EXPORTS[name].index("Pruning")])
    assert texts(records) == [*TEXTS[:2], "malformed"]
    assert "invalid JSON" in records[-1].detail


def test_a_damaged_page_costs_no_other_page():
    page = EXPORTS["semantic-scholar"]
    assert texts(read(page.replace("Notes on", '"') + page)) == [TEXTS[0], "malformed", TEXTS[2], *TEXTS]


def test_a_list_that_is_not_closed():
    assert [record.problem for record in read(EXPORTS["json"][:-1])] == [None, None, None, "the file ends early"]


def note(id, forum, **content):
    return {"id": id, "forum": forum, "content": {name: {"value": value} for name, value in content.items()}}


@pytest.mark.parametrize("write", [json.dumps, lambda notes: "\n".join(map(json.dumps, notes))])
def test_reviews_are_no_papers_but_a_decision_gives_the_status(write):
    notes = [note("r", "p", title="Review", abstract="It gains 9%.", summary="Only 9%.")]
    notes += [note("p", "p", abstract="It gains 5%."), note("d", "p", decision="Reject")]
    assert [(r.source_id, r.raw_text, r.status) for r in read(write(notes))] == [("p", "It gains 5%.", "Reject")]


@pytest.mark.parametrize(
    ("venue", "venue_id", "status"),
    [
        ("ICLR 2024 poster", "Conference", "Poster"),
        ("ICLR 2024", "Conference", "Accept"),
        ("ICLR 2024 Conference Submission", "Conference/Submission", "Submitted"),
        ("ICLR 2024 Submitted", "Conference", "Submitted"),
        ("Submitted to ICLR 2024", "Conference/Rejected_Submission", "Reject"),
        ("ICLR 2024 Conference Withdrawn Submission", "Conference/Withdrawn_Submission", "Withdrawn"),
        ("ICLR 2024 Conference Desk Rejected Submission", "Conference/Desk_Rejected_Submission", "Desk Reject"),
    ],
)
def test_an_openreview_venue_is_taken_apart(venue, venue_id, status):
    (record,) = read(json.dumps(note("p", "p", abstract="One.", venue=venue, venueid=f"ICLR.cc/2024/{venue_id}")))
    assert (record.venue, record.year, record.status) == ("ICLR", 2024, status)


def test_a_broken_inverted_index():
    works = [
        {"abstract_inverted_index": index} for index in ({"b": ["1000000000000"], "a": ["9"]}, {"a": 1}, '{"a": [0]}')
    ]
    assert texts(read(json.dumps(works))) == ["a b", "malformed", "a"]
