"""The pairs of texts that are worded alike. Those of the last run are kept, and mended for what has changed."""

from contextlib import suppress

import numpy as np
import polars as pl

from claimbase.cache.memos import Memos
from claimbase.dedup.versions.candidates import TEXT_BITS, halves, often_enough, pairs_of, sharing_enough
from claimbase.dedup.versions.phrase_index import DamagedIndexError, PhraseIndex, are_among, are_of
from claimbase.dedup.versions.resemblance import without_hopeless
from claimbase.plumbing.hashes import are_shared
from claimbase.plumbing.shelf import Shelf, Texts

_MOST_CHANGES = 20_000
"""The keys of so many texts fit in memory."""
_STATE = {"names": pl.UInt64, "segments": pl.String, "pairs": pl.UInt64}


def worded_alike(texts: Texts, names: pl.Series, memos: Memos, shelf: Shelf) -> pl.DataFrame:
    """What `sharing_phrases` and `without_hopeless` would give. `names` has a hash that stands for each text."""
    if (state := memos.load("wording")) is not None:
        with suppress(DamagedIndexError):
            return _mended(texts, names, memos, shelf, *(column[0] for column in state))
    return _mended(texts, names, memos, shelf, *(pl.Series([], dtype=kind) for kind in _STATE.values()))


def _mended(
    texts: Texts, names: pl.Series, memos: Memos, shelf: Shelf, known: pl.Series, segments: pl.Series, alike: pl.Series
) -> pl.DataFrame:
    """`known` has the name of each number in the index, and null for a text that is gone."""
    stays = are_shared(known, names)
    new, gone = (flags.arg_true().to_numpy() for flags in (~are_shared(names, known), ~stays))
    if is_afresh := not stays.any() or len(new) + len(gone) > _MOST_CHANGES or len(known) > 2 * len(names):
        known, segments, stays, new = known.clear(), segments.clear(), stays.clear(), np.arange(len(names))
    index = PhraseIndex(memos.folder.with_name("phrases"), segments.to_list())
    index.add(texts, new, len(known))
    if is_afresh:
        kept, pairs = np.empty(0, np.uint64), sharing_enough(index.all_keys(), len(names), shelf)
    else:
        kept, pairs = _changes(index, alike.to_numpy(), len(known) + np.arange(len(new)), gone)
    known = pl.concat([known.set(~stays.fill_null(False), None), names.gather(new)])
    places = known.to_frame("name").join(names.to_frame("name").with_row_index(), "name", "left", maintain_order="left")

    def placed(pairs: np.ndarray) -> pl.DataFrame:
        sides = [pl.lit(places["index"].cast(pl.Int32).gather(side)) for side in halves(pairs)]
        return pl.select(left=pl.min_horizontal(sides), right=pl.max_horizontal(sides), pair=pl.Series(pairs))

    found = pl.concat([placed(kept), without_hopeless(texts, placed(pairs), shelf)])
    state = [known, pl.Series(index.segments, dtype=pl.String), found["pair"]]
    memos.save("wording", pl.DataFrame(dict(zip(_STATE, (column.implode() for column in state), strict=True))))
    index.prune()
    return found.drop("pair")


def _changes(index: PhraseIndex, alike: np.ndarray, new: np.ndarray, gone: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of `alike` that stand, and those that have to be weighed. The index loses the texts that are gone.

    Two other texts are affected too, where a 3-gram of theirs has become too common, or is so no longer.
    """
    shared = index.sharing(index.keys_of(np.concatenate([new, gone])))
    index.remove(gone)
    before, after = (pairs_of(shared[~are_of(shared, absent)]) for absent in (new, gone))
    is_new = are_of(after, new)  # the second of a pair has the higher number
    votes = pl.DataFrame({"pair": np.concatenate([before, after[~is_new]])})
    votes = votes.with_columns(vote=pl.when(pl.int_range(pl.len()) < len(before)).then(-1).otherwise(1))
    pairs, gains = (column.to_numpy() for column in votes.group_by("pair").agg(pl.col("vote").sum()))
    alike = alike[~(are_of(alike, gone) | are_among(halves(alike)[0], gone))]
    unsure = pairs[np.where(are_among(pairs, alike), gains < 0, gains > 0)]
    keys = index.keys_of(np.concatenate(halves(unsure)))
    phrases = np.sort(halves(keys)[0])
    recounted = pairs_of(index.sharing(phrases[1:][phrases[1:] == phrases[:-1]] << TEXT_BITS))
    weighed = np.concatenate([after[is_new], recounted[are_among(recounted, unsure)]])
    return alike[~are_among(alike, unsure)], often_enough(weighed)
