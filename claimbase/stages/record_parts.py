"""Cuts the files' records into parts, at places that stay where they are when other files come or go."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import polars as pl

from claimbase.cache.batches import part_rows
from claimbase.cache.parts import Part, key_of
from claimbase.plumbing.hashes import are_first
from claimbase.plumbing.lookahead import in_threads
from claimbase.stages.parsed_files import CachedFile


@dataclass(frozen=True, slots=True)
class _Stretch:
    """Some small files, or a span of a large one."""

    files: list[CachedFile]
    start: int
    length: int

    def read(self, *columns: pl.Expr | str) -> pl.DataFrame:
        several = pl.scan_parquet([file.path for file in self.files], glob=False)
        rows = several if len(self.files) > 1 else self.files[0].scan()
        return rows.select(columns).slice(self.start, self.length).collect()

    def with_ids(self, record_ids: pl.Series) -> pl.DataFrame:
        return self.read(pl.exclude("record_id")).with_columns(record_ids)


def record_parts(files: Iterable[CachedFile]) -> Iterator[Part]:
    """Records that are alike in every field still need an id each, so repeats are numbered."""
    stretches = list(_stretches(files))
    own_ids = in_threads(lambda stretch: stretch.read("record_id"), stretches)
    ids = pl.concat([pl.DataFrame(schema={"record_id": pl.String}), *own_ids])
    repeats = ids.with_row_index().filter(~are_first(ids["record_id"]))
    numbered = repeats.select(pl.format("{}-{}", "record_id", pl.int_range(2, pl.len() + 2).over("record_id")))
    record_ids, start = ids.rechunk().to_series().scatter(repeats["index"], numbered.to_series()), 0
    for stretch in stretches:
        own = record_ids.slice(start, stretch.length)
        source = repr([stretch.start, *((file.path.name, file.reports) for file in stretch.files)])
        yield Part(key_of(source, own.to_frame()), partial(stretch.with_ids, own))
        start += stretch.length


def _stretches(files: Iterable[CachedFile]) -> Iterator[_Stretch]:
    """A small file, such as a feed's reply, opens a new stretch by a lot that its own hash draws."""
    size, waiting, height = part_rows(), list[CachedFile](), 0
    for file in (file for file in files if file.height):
        is_alone = file.height >= size or any(report.error for report in file.reports)
        if waiting and (is_alone or height >= 2 * size or int(file.sha256 or "0", 16) % size < file.height):
            yield _Stretch(waiting, 0, height)
            waiting, height = [], 0
        if is_alone:
            yield from (_Stretch([file], at, min(size, file.height - at)) for at in range(0, file.height, size))
        else:
            waiting.append(file)
            height += file.height
    if waiting:
        yield _Stretch(waiting, 0, height)
