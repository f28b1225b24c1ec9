import hashlib
from concurrent.futures import ThreadPoolExecutor

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from claimbase.plumbing.disk import sha256_once
from claimbase.plumbing.hashes import are_first, are_repeated, are_shared

HASHES = st.sampled_from([0, 1, 2, 3, 2**63, 2**64 - 2, 2**64 - 1])


@given(st.lists(HASHES | st.none()), st.lists(HASHES | st.none()))
@settings(max_examples=300, derandomize=True, deadline=None)
def test_they_answer_as_polars_does(ours, theirs):
    hashes, others = (pl.Series("hash", values, pl.UInt64) for values in (ours, theirs))
    assert are_shared(hashes, others).to_list() == hashes.is_in(others.implode()).to_list()
    assert are_repeated(hashes.drop_nulls()).to_list() == hashes.drop_nulls().is_duplicated().to_list()
    assert are_first(hashes.cast(pl.String)).to_list() == hashes.is_first_distinct().to_list()


def test_threads_hash_a_large_file_once_between_them_and_again_when_it_is_edited(tmp_path, monkeypatch):
    digest, calls = hashlib.file_digest, []
    monkeypatch.setattr(hashlib, "file_digest", lambda file, name: calls.append(file.name) or digest(file, name))
    for content in (b"a" * 2**24, b"b" * 2**24):
        (file := tmp_path / "file").write_bytes(content)
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(sha256_once, [file] * 4)) == {hashlib.sha256(content).hexdigest()}
    assert calls.count(str(file)) == 2
