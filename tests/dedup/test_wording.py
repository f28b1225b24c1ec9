import random

import polars as pl
import pytest

from claimbase.cache.memos import Memos
from claimbase.dedup.versions import phrase_index, wording
from claimbase.dedup.versions.candidates import sharing_phrases
from claimbase.dedup.versions.resemblance import without_hopeless
from claimbase.plumbing.shelf import open_shelf


def texts_of(chance, count):
    """Each has two of a few passages, so that many a passage is shared by about as many texts as is allowed."""
    passages = [" ".join(f"zq{passage}x{word}" for word in range(4 + passage % 3)) for passage in range(8)]
    return [f" own{number} ".join(chance.sample(passages, 2)) for number in range(count)]


def found(texts, folder):
    texts = pl.Series(texts)
    with open_shelf() as shelf:
        mended = wording.worded_alike(texts, texts.hash(), Memos(folder / "versions"), shelf)
        assert sorted(mended.rows()) == sorted(without_hopeless(texts, sharing_phrases(texts, shelf), shelf).rows())
    return {frozenset(texts[list(pair)]) for pair in mended.rows()}


@pytest.fixture(autouse=True)
def _small_segments(monkeypatch):
    monkeypatch.setattr(phrase_index, "_SEGMENT_TEXTS", 7)


@pytest.mark.parametrize("seed", range(4))
def test_the_mended_pairs_are_those_of_a_fresh_search(tmp_path, seed):
    chance = random.Random(seed)
    pool = texts_of(chance, 60)
    texts, before, gained, lost = pool[:40], None, 0, 0
    for _ in range(12):
        staying = chance.sample(texts, len(texts) - chance.randint(0, 5))
        texts = staying + chance.sample([text for text in pool if text not in texts], chance.randint(0, 5))
        pairs = found(texts, tmp_path)
        if before is not None:
            gained += sum(pair <= set(staying) for pair in pairs - before)
            lost += sum(pair <= set(staying) for pair in before - pairs)
        before = pairs
    assert gained and lost, "other texts have tipped some pairs each way"


def test_only_new_texts_are_indexed_unless_the_index_is_damaged(tmp_path, monkeypatch):
    texts, keys, indexed = texts_of(random.Random(0), 22), phrase_index.phrase_keys, []
    found(texts[:20], tmp_path)
    monkeypatch.setattr(phrase_index, "phrase_keys", lambda some, first: indexed.extend(some) or keys(some, first))
    found(texts[1:21], tmp_path)
    assert indexed == [texts[20]]
    file = min((tmp_path / "phrases").iterdir())
    file.write_bytes(file.read_bytes()[:-1] + b"?")
    found(texts, tmp_path)
    assert indexed[-22:] == texts
    assert len(list((tmp_path / "phrases").iterdir())) == 4
