"""Pairs of texts that are worth comparing, found in linear time."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from claimbase.dedup.versions.words import map_words, rarity
from claimbase.plumbing.shelf import Shelf, Texts

# A pair must share three word 3-grams whose rarities add up to 7. Commoner ones, such as "in this paper", say nothing,
# and whether more than `MOST_TEXTS` share them would depend on what else is in the dataset.
_LEAST_SHARED = 3
_LEAST_RARITY = 7
MOST_TEXTS = 10
"""What more texts share is an idiom or boilerplate."""
TEXT_BITS = np.uint64(26)
_TEXTS_PER_PART = 20_000
_MIX = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)


def sharing_phrases(texts: Texts, shelf: Shelf) -> pl.DataFrame:
    """Positions in `texts`: `left`, and `right`, which is greater."""
    left, right = halves(sharing_enough(phrase_keys(texts), len(texts), shelf))
    return pl.DataFrame({"left": left.astype(np.int32), "right": right.astype(np.int32)})


def halves(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A key's 3-gram and its text, or a pair's two texts."""
    return numbers >> TEXT_BITS, numbers & ((1 << TEXT_BITS) - 1)


def sharing_enough(keys: Iterable[np.ndarray], count: int, shelf: Shelf) -> np.ndarray:
    """The pairs among `count` texts, from sorted arrays of their keys."""
    parts = 1 + count // _TEXTS_PER_PART
    pairs = (np.sort(pairs_of(part)) for part in _regrouped(keys, 2**64, parts, shelf))
    found = map(often_enough, _regrouped(pairs, count << int(TEXT_BITS), parts, shelf))
    return np.concatenate([np.empty(0, np.uint64), *found])


def often_enough(pairs: np.ndarray) -> np.ndarray:
    distinct, shared = np.unique(pairs, return_counts=True)
    return np.compress(shared >= _LEAST_SHARED, distinct)


def _regrouped(arrays: Iterable[np.ndarray], limit: int, parts: int, shelf: Shelf) -> Iterator[np.ndarray]:
    """The numbers of sorted arrays, all below `limit`, by equal ranges. One range at a time is in memory."""
    bounds = np.array([limit * part // parts for part in range(parts)], np.uint64)
    shelved = [(shelf.put(array), [*array.searchsorted(bounds), len(array)]) for array in arrays]
    for part in range(parts):
        numbers = np.concatenate([np.empty(0, np.uint64), *(a.read(*cuts[part : part + 2]) for a, cuts in shelved)])
        if len(numbers):
            yield numbers


def sharing_a_key(keys: pl.DataFrame, most: int = MOST_TEXTS) -> pl.DataFrame:
    """From rows of `text` and `key` to rows of `left`, `right` and `key`."""
    keys = keys.select("text", "key").drop_nulls().filter(pl.col("key").is_duplicated())
    keys = keys.unique().filter(pl.len().over("key").is_between(2, most))
    pairs = keys.rename({"text": "left"}).join(keys.rename({"text": "right"}), on="key")
    return pairs.filter(pl.col("left") < pl.col("right")).select("left", "right", "key")


def phrase_keys(texts: Texts, first_number: int = 0) -> Iterator[np.ndarray]:
    return map_words(lambda start, _, words: _phrase_keys(words, first_number + start), texts)


def _phrase_keys(frame: pl.DataFrame, first_text: int) -> np.ndarray:
    """Sorted and distinct: a 3-gram's hash in the high bits, and its text in the low ones."""
    words, texts = frame["word"].hash().to_numpy(), frame["text"].to_numpy().astype(np.uint64) + np.uint64(first_text)
    rarities = frame.select(rarity(pl.col("word"))).to_series().to_numpy()
    phrases = (words[:-2] * _MIX[0] + words[1:-1]) * _MIX[1] + words[2:]
    is_telling = rarities[:-2] + rarities[1:-1] + rarities[2:] >= _LEAST_RARITY
    is_kept = (texts[:-2] == texts[2:]) & is_telling
    keys = np.sort(phrases[is_kept] >> TEXT_BITS << TEXT_BITS | texts[2:][is_kept])
    return np.compress(np.diff(keys, prepend=~keys[:1]) != 0, keys)


def pairs_of(keys: np.ndarray) -> np.ndarray:
    """One number for each 3-gram and each two texts that have it."""
    phrases, texts = halves(np.sort(keys))
    sizes = np.diff(np.flatnonzero(np.diff(phrases, prepend=~phrases[:1], append=~phrases[-1:])))
    is_kept = np.repeat((sizes > 1) & (sizes <= MOST_TEXTS), sizes)
    phrases, texts = phrases[is_kept], texts[is_kept]
    return np.concatenate(
        [(texts[:-gap] << TEXT_BITS | texts[gap:])[phrases[:-gap] == phrases[gap:]] for gap in range(1, MOST_TEXTS)]
    )
