"""Tables that may not fit in memory, taken a batch of rows at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.parquet
from numpy.typing import NDArray

from claimbase.cache.row_groups import as_group, group_spans, write_groups
from claimbase.plumbing.disk import replacing
from claimbase.plumbing.lookahead import in_threads
from claimbase.schema.columns import Table

BATCH_ROWS = 20_000


def part_rows() -> int:
    """How many rows a group of a Parquet file usually has. A change to one row costs about as many."""
    return BATCH_ROWS // 4


def height_of(rows: pl.LazyFrame) -> int:
    return int(rows.select(pl.len()).collect().item())


def batch_spans(height: int) -> Iterator[tuple[int, int]]:
    """The start and length of each batch."""
    return ((start, min(BATCH_ROWS, height - start)) for start in range(0, height, BATCH_ROWS))


def write_parquet(path: Path, table: Table, batches: Iterable[pl.DataFrame]) -> None:
    """The file's bytes depend on the rows alone, not on how they were batched."""
    with replacing(path) as draft:
        write_groups(draft, table, in_threads(partial(as_group, table), evened(map(table.conform, batches))))


def evened(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    room = part_rows()
    for batch in batches:
        while batch.height >= room:
            yield pl.concat([*waiting, batch.head(room)])
            batch, waiting, room = batch.slice(room), [], part_rows()
        if batch.height:
            waiting.append(batch)
            room -= batch.height
    if waiting:
        yield pl.concat(waiting)


def rows_at(path: Path, positions: NDArray[Any], columns: Sequence[str] | None = None) -> pl.DataFrame:
    """In that order. Only the groups that hold them are read."""
    metadata = (parquet := pyarrow.parquet.ParquetFile(path)).metadata
    with parquet:
        starts = np.array([start for start, _ in group_spans(parquet)], np.int64)
        nothing = parquet.schema_arrow.empty_table().select(columns or parquet.schema_arrow.names)
    order = np.argsort(positions, kind="stable")
    by_group = np.split(positions[order], positions[order].searchsorted(starts[1:]))

    def read(group: int) -> Any:
        with pyarrow.parquet.ParquetFile(path, metadata=metadata) as own:
            rows = own.read_row_group(group, columns, use_threads=False)
        return pl.DataFrame(rows)[by_group[group] - starts[group]].to_arrow()  # by way of Arrow, the rest is let go

    found = in_threads(read, (group for group, wanted in enumerate(by_group) if len(wanted)))
    return pl.concat(map(pl.DataFrame, [nothing, *found]))[order.argsort()]
