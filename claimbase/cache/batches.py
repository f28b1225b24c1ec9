"""Tables that may not fit in memory, taken a batch of rows at a time."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pyarrow.parquet

from claimbase.plumbing.disk import replacing
from claimbase.plumbing.lookahead import submitted_ahead
from claimbase.schema.columns import Table

BATCH_ROWS = 20_000


def height_of(rows: pl.LazyFrame) -> int:
    return int(rows.select(pl.len()).collect().item())


def batch_spans(height: int) -> Iterator[tuple[int, int]]:
    """The start and length of each batch."""
    return ((start, min(BATCH_ROWS, height - start)) for start in range(0, height, BATCH_ROWS))


def write_parquet(path: Path, table: Table, batches: Iterable[pl.DataFrame]) -> None:
    """The file's bytes depend on the rows alone, not on how they were batched."""
    repetitive = [c.name for c in table.columns if not (c.is_prose or c.name.endswith("_id"))]
    with (
        replacing(path) as draft,
        draft.open("wb") as file,
        pyarrow.parquet.ParquetWriter(
            file,
            pl.DataFrame(schema=table.schema).to_arrow().schema,
            compression="zstd",
            compression_level=3 if table.is_published else 1,
            use_dictionary=repetitive,
            write_statistics=repetitive,
        ) as writer,
        ThreadPoolExecutor(1) as background,
    ):
        # One group is compressed while the next is made.
        groups = (group.rechunk().to_arrow() for group in _evened(map(table.conform, batches)))
        for written in submitted_ahead((background.submit(writer.write_table, group) for group in groups), lambda: 1):
            written.result()


def _evened(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    room = BATCH_ROWS
    for batch in batches:
        while batch.height >= room:
            yield pl.concat([*waiting, batch.head(room)])
            batch, waiting, room = batch.slice(room), [], BATCH_ROWS
        if batch.height:
            waiting.append(batch)
            room -= batch.height
    if waiting:
        yield pl.concat(waiting)
