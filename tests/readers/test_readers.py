import datetime
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimbase.readers import decoding, parse
from claimbase.readers.record import MAX_ABSTRACT_LENGTH, UnreadableError
from tests.helpers import messy_text

PROSE = "ICLR 2026 论文列表\n\nIt is 3× faster\nthan before.\n\n\nA second one.\n"


def read(text, name="a.txt"):
    return parse(text.encode(), name).records


def test_paragraphs_under_a_heading():
    assert [(r.raw_text, r.venue, r.year, r.reason, r.place) for r in read(PROSE)] == [
        ("ICLR 2026 论文列表", "ICLR", 2026, "heading", "line 1"),
        ("It is 3× faster\nthan before.", "ICLR", 2026, None, "line 3"),
        ("A second one.", "ICLR", 2026, None, "line 7"),
    ]


@pytest.mark.parametrize(
    ("heading", "venue"),
    [
        ("NeurIPS 2024", "NeurIPS"),
        ("# NeurIPS2024 Accepted Papers:", "NeurIPS"),
        ("Papers from ACM MM 2024", "ACM MM"),
        ("AAAI 2024 papers\n=====", "AAAI"),
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_each_heading_governs_what_follows(heading, venue, gap):
    records = read(f"ICML 2023\n\nOne.\n\n{heading}{gap}Two.")
    assert [(r.raw_text, r.venue, r.year) for r in records if not r.reason] == [
        ("One.", "ICML", 2023),
        ("Two.", venue, 2024),
    ]


@pytest.mark.parametrize(
    "text", ["It is 3x faster", "In 2019 recall was 5%", "Since 2019\nrecall has doubled.", "In 2019\nBERT won."]
)
def test_short_text_is_no_heading(text):
    assert [(r.raw_text, r.reason) for r in read(text)] == [(text, None)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_saved_in_any_way(encoding, line_end, pack):
    parsed = parse(pack(PROSE.replace("\n", line_end).encode(encoding)), "a")
    assert parsed.records == read(PROSE)
    assert parsed.warnings() == []


def test_windows_text_is_read_with_a_warning():
    text = "It’s 3× faster — a “naïve” method that gains 5±1% on the usual benchmarks."
    parsed = parse(text.encode("cp1252"), "a.txt")
    assert parsed.records[0].raw_text == text
    assert "windows-1252" in parsed.warnings()[0]


def test_ascii_is_utf8():
    assert parse(b"Plain text.", "a.txt").encoding == "utf-8"


def test_json_lines_fields():
    fields = {"ID": 7, "Abstract": " A\u2028b \ud83d", "title": "T", "date": "2024-05-06T10:00", "primary_area": "x"}
    (record,) = read(json.dumps(fields), "named-otherwise.txt")
    assert (record.source_id, record.raw_text, record.title, record.area) == ("7", " A\u2028b \ufffd", "T", "x")
    assert (record.year, record.date) == (2024, datetime.date(2024, 5, 6))


def test_a_broken_line_costs_only_itself():
    long = json.dumps({"abstract": "a" * (MAX_ABSTRACT_LENGTH + 1)})
    lines = ['{"abstract": "cut', '{"abstract": "Fine."}', "", "[1]", '{"abstract": 5}', '{"abstract": NaN}', long]
    parsed = parse("\n".join([*lines, '{"a":' * 100_000]).encode(), "a.jsonl")
    reasons = ["malformed", None, "malformed", "malformed", "no_abstract", "too_long", "malformed"]
    assert [record.reason for record in parsed.records] == reasons
    assert parsed.records[0].raw_text == lines[0]
    assert parsed.warnings()[:2] == [
        "line 1: invalid JSON at column 14 (Unterminated string); skipped",
        "line 4: not a JSON object; skipped",
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"%PDF-1.7 text", "a PDF"),
        ("a.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        ("a.gz", gzip.compress(b"Some text. " * 99, mtime=0)[:-9], "cut short"),
        ("a.jsonl", b'{"title": "T", "body": "B"}', "line 1 has the fields 'title', 'body'"),
        ("a.txt", b"title,abstract\nT,It gains 5%.", "a table"),
        ("a.txt", b"TY  - JOUR\nAB  - It gains 5%.", "bibliography"),
        ("a.txt", b'[{"abstract": "It gains 5%."}]', "JSON"),
        ("a.txt", b'{"id": 1,\n "abstract": "It gains 5%."}', "line 1: invalid JSON"),
    ],
)
def test_unreadable_files_name_the_cause(name, content, cause):
    with pytest.raises(UnreadableError, match=cause):
        parse(content, name)


def test_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(decoding, "MAX_FILE_BYTES", 1000)
    with pytest.raises(UnreadableError, match="Split it"):
        parse(gzip.compress(b"a" * 1001), "a.gz")


@given(st.binary() | messy_text.map(str.encode), st.sampled_from(["a.txt", "a.jsonl"]))
def test_any_bytes_give_records_or_a_clear_error(content, name):
    try:
        records = parse(content, name).records
    except UnreadableError as error:
        assert str(error).endswith(".")
    else:
        assert all(record.reason or record.raw_text.strip() for record in records)
