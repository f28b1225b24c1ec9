"""Texts as words, and as vectors of words weighted by their rarity.

Rarity comes from a packaged table, not from the input. So two texts are as similar in any dataset, however small, and
unrelated files cannot tip a link.
"""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import numpy.typing as npt
import polars as pl
from scipy import sparse

from claimbase.plumbing.lookahead import in_threads
from claimbase.plumbing.progress import Progress
from claimbase.plumbing.shelf import Shelf, Texts

RARITY_FILE = Path(__file__).with_name("rarity.parquet")
RAREST = 9.0
"""The rarity, -ln(share of abstracts), of a word that is not in the table."""
_BATCH_TEXTS = 2000
_BATCH_PAIRS = 20_000
_BLOCK_TEXTS, _STEPS_PER_BLOCK = 50_000, 5
_COLUMNS = 2**31 - 1
_FOLDED = bytes(ord(chr(byte).lower()) if chr(byte).isalnum() else 32 for byte in range(128)) + bytes(range(128, 256))

Indices = npt.NDArray[np.integer]
Result = TypeVar("Result")


def words_of(texts: pl.Series) -> pl.DataFrame:
    """One row per word, in order: `text`, the text's position, and `word`."""
    # Regular expressions take several times as long as these steps.
    spaced = texts.fill_null("").str.replace_all(r"[\W--[[:ascii:]]]", " ").str.replace_all(r"\p{Han}", "$0 ")
    folded = pl.Series([text.translate(_FOLDED) for text in spaced.str.to_lowercase().cast(pl.Binary)], dtype=pl.Binary)
    frame = pl.DataFrame({"word": folded.cast(pl.String).str.split(" ")}).with_row_index("text")
    return frame.explode("word").filter(pl.col("word") != "")


def map_words(work: Callable[[int, int, pl.DataFrame], Result], texts: Texts) -> Iterator[Result]:
    """`work` takes batch after batch: the position of its first text, how many it has, and their words."""

    def do(start: int) -> Result:
        batch = texts.gather(np.arange(start, min(start + _BATCH_TEXTS, len(texts))))
        return work(start, len(batch), words_of(batch))

    return in_threads(do, range(0, len(texts), _BATCH_TEXTS))


@cache
def rarities() -> pl.DataFrame:
    return pl.read_parquet(RARITY_FILE.read_bytes())


def rarity(word: pl.Expr) -> pl.Expr:
    return word.replace_strict(rarities()["word"], rarities()["rarity"], default=RAREST)


@cache
def _rarities_by_column() -> pl.DataFrame:
    return rarities().select(column=_column(), rarity="rarity").unique("column", keep="first")


def vectors(texts: pl.Series) -> sparse.csr_array:
    """One row of length 1 per text."""
    known = _rarities_by_column()

    def weigh(_start: int, count: int, words: pl.DataFrame) -> sparse.csr_array:
        keys = words.select((pl.col("text").cast(pl.Int64) * 2**31 + _column()).alias("key"))["key"].to_numpy()
        keys, uses = np.unique(keys, return_counts=True)
        row, column = (keys >> 31).astype(np.int32), (keys & _COLUMNS).astype(np.int32)
        found = pl.DataFrame({"column": column}).join(known, on="column", how="left", maintain_order="left")
        weight = (1 + np.log(uses)) * (found["rarity"].fill_null(RAREST).to_numpy() + 0.05)
        weight /= np.sqrt(np.bincount(row, weight**2))[row]
        starts = np.searchsorted(row, np.arange(count + 1)).astype(np.int32)
        return sparse.csr_array((weight.astype(np.float32), column, starts), shape=(count, _COLUMNS))

    return sparse.vstack([sparse.csr_array((0, _COLUMNS), dtype=np.float32), *map_words(weigh, texts)], format="csr")


def cosines(texts: pl.Series, left: Indices, right: Indices) -> npt.NDArray[np.float64]:
    """For each pair of positions in `texts`, from 0 to 1."""
    needed, positions = np.unique(np.concatenate([left, right]), return_inverse=True)
    rows = vectors(texts.gather(needed))
    return _products(rows, positions[: len(left)], rows, positions[len(left) :])


def cosines_by_block(texts: Texts, left: Indices, right: Indices, shelf: Shelf) -> npt.NDArray[np.float64]:
    """As `cosines`, with two blocks of texts in memory at a time."""
    is_needed = np.zeros(len(texts), bool)
    is_needed[left] = is_needed[right] = True
    needed, shelved = np.flatnonzero(is_needed), []
    progress = Progress("texts weighed", len(needed))
    for start in range(0, len(needed), _BLOCK_TEXTS):
        block = np.array_split(needed[start : start + _BLOCK_TEXTS], _STEPS_PER_BLOCK)
        rows = sparse.vstack([vectors(texts.gather(positions)) for positions in block if len(positions)], format="csr")
        shelved.append([shelf.put(array) for array in (rows.data, rows.indices, rows.indptr)])
        progress.advance(rows.shape[0])

    def load(block: int) -> sparse.csr_array:
        weights, columns, starts = (array.read() for array in shelved[block])
        return sparse.csr_array((weights, columns, starts), shape=(len(starts) - 1, _COLUMNS))

    block_of, row_of = np.divmod(is_needed.cumsum(dtype=np.int32) - 1, _BLOCK_TEXTS)
    found, progress = np.empty(len(left)), Progress("pairs sifted", len(left))
    for one in range(len(shelved)):
        pairs, rows = np.flatnonzero(block_of[left] == one), load(one)
        others = block_of[right[pairs]]
        for other in np.unique(others):
            here = pairs[others == other]
            found[here] = _products(rows, row_of[left[here]], load(other), row_of[right[here]])
            progress.advance(len(here))
    return found


def _products(one: sparse.csr_array, left: Indices, other: sparse.csr_array, right: Indices) -> npt.NDArray[np.float64]:
    found = [np.empty(0)]
    for start in range(0, len(left), _BATCH_PAIRS):
        batch = slice(start, start + _BATCH_PAIRS)
        found.append(one[left[batch]].multiply(other[right[batch]]).sum(axis=1, dtype=np.float64))
    return np.concatenate(found).round(3).clip(0, 1)


def _column() -> pl.Expr:
    return (pl.col("word").hash() % _COLUMNS).cast(pl.Int32)
