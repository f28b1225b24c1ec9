"""corrections.csv, as people and spreadsheets save it."""

import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimbase.corrections import file
from claimbase.corrections.file import CorrectionsFile
from claimbase.corrections.values import parse_value
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.correction import Correction

ID = "c" + "1" * 20
ROWS = [
    ["action", "claim_id", "column_name", "old_value", "new_value", "reason", "raw_start"],
    ["set", ID, "value", "3", "-3.5", "Résumé; see “Table 2”, row 3", "1204"],
]
CORRECTION = Correction(
    action="set", claim_id=ID, column_name="value", old_value="3", new_value="-3.5", reason=ROWS[1][5], raw_start=1204
)


def as_csv(rows=ROWS, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue()


def read(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [replace(correction, line=0) for correction in CorrectionsFile.read(path).corrections]


SAVED = {
    "plain": as_csv(),
    "Excel's UTF-8": as_csv().encode("utf-8-sig"),
    "Windows-1252 with semicolons": as_csv(delimiter=";").encode("cp1252"),
    "Unicode text": as_csv(delimiter="\t").encode("utf-16"),
    "old Mac": as_csv(lineterminator="\r"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "sep line": "sep=;\n" + as_csv(delimiter=";"),
    "title and empty rows": as_csv([["Our corrections"], [], ROWS[0], [""] * 7, ROWS[1], ["# checked"], []]),
    "other order and own columns": as_csv([["Who", *ROWS[0][::-1], ""], ["me", *ROWS[1][::-1], ""]]),
    "typed": as_csv([[" Action", "Claim ID", "Column", "Old value", *ROWS[0][4:]], ["Set ", ID.upper(), *ROWS[1][2:]]]),
    "header sorted down": as_csv(ROWS[::-1]),
    "a number sign": as_csv([["Note", *ROWS[0]], ["#3", *ROWS[1]]]),
    "formatted number": as_csv([ROWS[0], [*ROWS[1][:-1], "1,204"]]),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_it_reads_as_it_is_saved_and_keeps_every_cell_when_it_is_written(home, content):
    assert read(home.corrections_file, content) == [CORRECTION]
    before = CorrectionsFile.read(home.corrections_file)
    before.write(add=[drop := Correction(action="drop", claim_id=ID, reason="No claim", raw_text="+5%")])
    after = CorrectionsFile.read(home.corrections_file)
    assert [replace(correction, line=0) for correction in after.corrections] == [CORRECTION, drop]
    assert all(new[: len(old)] == old for (_, old), (_, new) in zip(before.rows, after.rows, strict=False))


@given(st.text("=+-@'\", ;\n\té1a", min_size=1).filter(lambda text: text == text.strip()))
def test_any_reason_comes_back_and_is_no_formula(tmp_path_factory, reason):
    path = tmp_path_factory.getbasetemp() / "corrections.csv"
    CorrectionsFile(path).write(add=[replace(CORRECTION, reason=reason)])
    assert CorrectionsFile.read(path).corrections[0].reason == reason
    cell = next(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))["reason"]
    assert cell[0] not in "=+-@" or float(cell) < 0


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"change,{ID},value,3,4,Why", "line 3: action is 'change'"),
        (f"set,{ID},value,3,4,", "line 3: set needs a value in reason"),
        ("set,c123,value,3,4,Why", "line 3: claim_id 'c123' is no such id"),
        (f"set,{ID},colour,3,4,Why", "line 3: 'colour' is no column"),
        (f"set,{ID},value,3,05-Mar,Why", "line 3: value cannot be '05-Mar'"),
        (f'set,{ID},value,3,"1,200",Why', "line 3: value 1,200 is ambiguous; write 1200 or 1.200"),
        (f"set,{ID},value,3,4,Why,1,and why not", "line 3: 8 cells stand under 7"),
        (f'set,{ID},value,3,4,"Why', "line 3: a quote is not closed"),
        (f"join,{ID},,,,Why", "line 3: join needs a value in abstract_id"),
    ],
)
def test_a_faulty_row_is_named(home, row, message):
    with pytest.raises(ClaimbaseError, match=f"corrections.csv, {message}"):
        read(home.corrections_file, as_csv() + row)


@pytest.mark.parametrize(
    ("content", "message"),
    [(as_csv(ROWS[1:]), "no header row"), (b"PK\x03\x04", "Save it as CSV"), (" " * 2000, "over the limit")],
    ids=["header", "workbook", "size"],
)
def test_a_faulty_file_is_named(home, monkeypatch, content, message):
    monkeypatch.setattr(file, "MAX_BYTES", 1000)
    with pytest.raises(ClaimbaseError, match=f"corrections.csv.*{message}"):
        read(home.corrections_file, content)


@pytest.mark.parametrize(
    ("column", "text", "value"),
    [
        ("value", "3,5", 3.5),
        ("value", "0,125", 0.125),
        ("value", "1.2E+03", 1200),
        ("favourable", "TRUE", True),
        ("favourable", "FALSCH", False),
        ("bound", "Up to", "up_to"),
        ("baseline", "NULL", None),
        ("baseline_keys", "['LoRA', 'dora']", ["lora", "dora"]),
        ("baseline_keys", "", []),
    ],
)
def test_values(column, text, value):
    assert parse_value(column, text) == value
