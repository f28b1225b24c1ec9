import duckdb
import polars as pl
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimbase.cache import footers
from claimbase.cache.batches import rows_at
from claimbase.cache.memos import Memos
from claimbase.cache.parts import Ledger, Part
from claimbase.plumbing.disk import sha256_of, sha256_once
from claimbase.schema.columns import Column, Table

TYPES = {"row_id": "VARCHAR", "venue": "VARCHAR", "authors": "VARCHAR[]", "value": "DOUBLE", "is_odd": "BOOLEAN"}
TABLE = Table("things", "", tuple(Column(name, kind, "", nullable=True) for name, kind in TYPES.items()), ())


def rows_of(number):
    rows = [(f"r{number}-{n}", "AB"[n % 2], ["Ö"] * n or None, -n / 3, bool(n % 2)) for n in range(number % 7)]
    return pl.DataFrame(rows, TABLE.schema, orient="row")


def write(folder, numbers, code="one"):
    """Gives the numbers of the parts whose rows had to be made."""
    made = []
    parts = [Part(str(n), lambda n=n: made.append(n) or rows_of(n)) for n in numbers]
    Ledger(folder / "ledger").write(folder / "table.parquet", TABLE, parts, code)
    return made


@settings(max_examples=15)
@given(st.lists(st.lists(st.integers(0, 30), unique=True, max_size=25), min_size=2, max_size=2))
def test_copied_parts_give_the_file_that_new_ones_would(tmp_path_factory, versions):
    (before, after), warm, cold = versions, tmp_path_factory.mktemp("warm"), tmp_path_factory.mktemp("cold")
    write(warm, before)
    assert write(warm, after) == [number for number in after if number not in before or number % 7 == 0]
    write(cold, after)
    file, wanted = warm / "table.parquet", pl.concat([rows_of(0), *map(rows_of, after)])
    assert file.read_bytes() == (cold / file.name).read_bytes()
    assert pl.read_parquet(file).equals(wanted)
    assert pyarrow.parquet.read_table(file).to_pylist() == wanted.to_dicts()
    assert duckdb.read_parquet(str(file)).filter("value < -1").fetchall() == wanted.filter(pl.col("value") < -1).rows()
    assert Ledger(warm / "ledger").row_hashes(file).to_list() == Ledger(warm / "other").row_hashes(file).to_list()
    positions = pl.int_range(wanted.height, eager=True).sample(fraction=0.5, with_replacement=True, seed=0)
    assert rows_at(file, positions.to_numpy()).equals(wanted[positions])


def test_nothing_is_copied_from_a_damaged_file_or_from_other_code(tmp_path):
    write(tmp_path, [1, 2])
    assert write(tmp_path, [1, 2], code="other") == [1, 2]
    content = (file := tmp_path / "table.parquet").read_bytes()
    file.write_bytes(content[:20] + b"?" + content[21:])
    assert write(tmp_path, [1, 2], code="other") == [1, 2]
    assert file.read_bytes() == content


def test_a_footer_is_written_as_arrow_writes_it(tmp_path):
    pyarrow.parquet.write_table(pl.concat(map(rows_of, range(20))).to_arrow(), tmp_path / "a", row_group_size=3)
    content = (tmp_path / "a").read_bytes()
    footer = content[-8 - int.from_bytes(content[-8:-4], "little") : -8]
    assert footers.encode(footers.decode(footer)) == footer


@pytest.mark.parametrize(("fate", "computed"), [("kept", [3]), ("damaged", [2, 3]), ("outdated", [2, 3])])
def test_a_memo_computes_only_what_it_lacks(tmp_path, fate, computed):
    def doubled(memos, *numbers):
        keys, asked = pl.Series("number", numbers, pl.UInt64), []
        found = memos.recall("doubles", keys, lambda at: asked.extend(keys.gather(at)) or (2 * keys[at]).to_frame())
        assert found["number"].to_list() == [2 * number for number in numbers]
        return asked

    memos = Memos(tmp_path)
    assert doubled(memos, 1, 2, 1) == [1, 2]
    if fate == "damaged":
        memos.path("doubles").write_bytes(memos.path("doubles").read_bytes().replace(b"\4\0\0\0", b"\5\0\0\0"))
    memos = Memos(tmp_path, "other code") if fate == "outdated" else memos
    assert doubled(memos, 2, 3) == computed
    assert doubled(memos, 1) == [1], "what is no longer asked for is forgotten"


def test_a_large_file_is_hashed_again_once_it_has_changed(tmp_path):
    for content in (b"a", b"b"):
        (tmp_path / "draft").write_bytes(content * 2**21)
        assert sha256_once(file := (tmp_path / "draft").replace(tmp_path / "file")) == sha256_of(file)
