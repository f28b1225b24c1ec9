"""Writes the table of word rarities that versions are compared with.

    python -m claimbase.training.rarity FILE...

Each file is a field of research, and a word counts as common if it is in any of them.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from claimbase import readers
from claimbase.dedup.versions.words import RAREST, RARITY_FILE, map_words
from claimbase.text.normalize import normalize

_LEAST_TEXTS = 3


def measure_rarities(fields: Iterable[pl.Series]) -> pl.DataFrame:
    shares = [
        pl.concat(map_words(lambda _start, _count, words: words.unique(), texts))
        .group_by("word")
        .len()
        .filter(pl.col("len") >= _LEAST_TEXTS)
        .select("word", share=pl.col("len") / len(texts))
        for texts in fields
    ]
    table = pl.concat(shares).group_by("word").agg(rarity=(-pl.col("share").max().log()).round(1).cast(pl.Float32))
    return table.filter(pl.col("rarity") < RAREST).sort("word")


def _texts(file: str) -> pl.Series:
    records = readers.parse(readers.load(Path(file)), file).records
    return pl.Series(sorted({normalize(record.raw_text or "").text for record in records if not record.reason}))


if __name__ == "__main__":
    measure_rarities(map(_texts, sys.argv[1:])).write_parquet(RARITY_FILE, compression_level=19)
