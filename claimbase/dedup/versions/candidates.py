"""Pairs of texts that are worth comparing, found in linear time."""

import numpy as np
import polars as pl

from claimbase.dedup.versions.words import rarity, word_batches

# A pair must share three word 3-grams whose rarities add up to 7. Commoner ones, such as "in this paper", say nothing,
# and whether more than `MOST_TEXTS` share them would depend on what else is in the dataset.
_LEAST_SHARED = 3
_LEAST_RARITY = 7
MOST_TEXTS = 10
"""What more texts share is an idiom or boilerplate."""
_TEXT_BITS = 26
_PARTS = 16
_MIX = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)


def sharing_phrases(texts: pl.Series) -> pl.DataFrame:
    """Positions in `texts`: `left`, and `right`, which is greater."""
    parts: list[list[np.ndarray]] = [[] for _ in range(_PARTS)]
    for start, _, words in word_batches(texts):
        keys = _phrase_keys(words, start)
        bounds = np.searchsorted(keys, np.arange(1, _PARTS, dtype=np.uint64) * np.uint64(2**64 // _PARTS))
        for part, piece in zip(parts, np.split(keys, bounds), strict=True):
            part.append(piece)
    pairs = np.concatenate([np.empty(0, np.uint64), *(_pairs(np.concatenate(part)) for part in parts if part)])
    pairs, shared = np.unique(pairs, return_counts=True)
    left, right = np.divmod(pairs[shared >= _LEAST_SHARED].astype(np.int64), 2**_TEXT_BITS)
    return pl.DataFrame({"left": left, "right": right})


def sharing_a_key(keys: pl.DataFrame, most: int = MOST_TEXTS) -> pl.DataFrame:
    """From rows of `text` and `key` to rows of `left`, `right` and `key`."""
    keys = keys.select("text", "key").drop_nulls().unique().filter(pl.len().over("key").is_between(2, most))
    pairs = keys.rename({"text": "left"}).join(keys.rename({"text": "right"}), on="key")
    return pairs.filter(pl.col("left") < pl.col("right")).select("left", "right", "key")


def _phrase_keys(frame: pl.DataFrame, first_text: int) -> np.ndarray:
    """Sorted and distinct: a 3-gram's hash in the high bits, and its text in the low ones."""
    words, texts = frame["word"].hash().to_numpy(), frame["text"].to_numpy().astype(np.uint64) + np.uint64(first_text)
    rarities = frame.select(rarity(pl.col("word"))).to_series().to_numpy()
    phrases = (words[:-2] * _MIX[0] + words[1:-1]) * _MIX[1] + words[2:]
    is_telling = rarities[:-2] + rarities[1:-1] + rarities[2:] >= _LEAST_RARITY
    is_kept = (texts[:-2] == texts[2:]) & is_telling
    keys = np.sort(phrases[is_kept] >> np.uint64(_TEXT_BITS) << np.uint64(_TEXT_BITS) | texts[2:][is_kept])
    return np.compress(np.diff(keys, prepend=~keys[:1]) != 0, keys)


def _pairs(keys: np.ndarray) -> np.ndarray:
    """One number for each 3-gram and each two texts that have it."""
    phrases, texts = np.divmod(np.sort(keys), np.uint64(2**_TEXT_BITS))
    sizes = np.diff(np.flatnonzero(np.diff(phrases, prepend=~phrases[:1], append=~phrases[-1:])))
    is_kept = np.repeat((sizes > 1) & (sizes <= MOST_TEXTS), sizes)
    phrases, texts = phrases[is_kept], texts[is_kept]
    return np.concatenate(
        [
            (texts[:-gap] << np.uint64(_TEXT_BITS) | texts[gap:])[phrases[:-gap] == phrases[gap:]]
            for gap in range(1, MOST_TEXTS)
        ]
    )
