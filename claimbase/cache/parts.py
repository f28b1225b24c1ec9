"""Tables that are written again and again with few changes. The parts that stay as they were are only copied.

A hash of each row is kept too, so that later steps can tell which rows are new.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from claimbase.cache.batches import batch_spans, height_of
from claimbase.cache.memos import Memos
from claimbase.cache.row_groups import RowGroup, as_group, groups_of, write_groups
from claimbase.plumbing.disk import remove_all_but, replacing, sha256_once
from claimbase.plumbing.lookahead import in_threads
from claimbase.schema.columns import Table


class Part(NamedTuple):
    key: str | None
    """Stands for all that its rows are made from, besides the code. None if they must be made in any case."""
    rows: Callable[[], pl.DataFrame]


def key_of(*sources: pl.Series | pl.DataFrame | str) -> str:
    """A series holds hashes already."""
    digest = hashlib.sha256()
    for source in sources:
        hashes = source.hash_rows() if isinstance(source, pl.DataFrame) else source
        content = hashes.encode() if isinstance(hashes, str) else hashes.to_numpy().tobytes()
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()


_Made = tuple[str | None, RowGroup, pl.Series]


@dataclass(frozen=True, slots=True)
class Ledger:
    """The keys of each file's parts and the hashes of its rows, by the file's SHA-256."""

    folder: Path

    def write(self, path: Path, table: Table, parts: Iterable[Part], code: str, earlier: Path | None = None) -> None:
        """The parts that stay come from `earlier`, and by default from the file that this one replaces."""
        keys, hashes = list[str | None](), [pl.Series("hash", [], pl.UInt64)]

        def noted(made: Iterable[_Made]) -> Iterator[RowGroup]:
            for key, group, of_rows in made:
                keys.append(key)
                hashes.append(of_rows)
                yield group

        with ExitStack() as cleanup, replacing(path) as draft:
            kept = self._kept(earlier or path, code, cleanup)

            def encoded(part: tuple[str | None, pl.DataFrame | None]) -> _Made:
                key, rows = part
                return kept[str(key)] if rows is None else (key, as_group(table, rows), _hashed(rows))

            needed = ((key, None if key in kept else table.conform(rows())) for key, rows in parts)
            filled = ((key, rows) for key, rows in needed if rows is None or rows.height)
            write_groups(draft, table, noted(in_threads(encoded, filled)))
        sha256 = sha256_once(path)
        Memos(self.folder).save(f"{sha256}.rows", pl.concat(hashes).to_frame())
        Memos(self.folder, code).save(f"{sha256}.parts", pl.DataFrame({"key": keys}, {"key": pl.String}))

    def row_hashes(self, path: Path) -> pl.Series:
        if (hashes := self.earlier_hashes(sha256 := sha256_once(path))) is None:
            rows = pl.scan_parquet(path, glob=False)
            hashes = pl.concat(_hashed(rows.slice(*span).collect()) for span in batch_spans(height_of(rows) or 1))
            Memos(self.folder).save(f"{sha256}.rows", hashes.to_frame())
        return hashes

    def earlier_hashes(self, sha256: str | None) -> pl.Series | None:
        """Those of a file that may be gone by now, if they are still known."""
        found = Memos(self.folder).load(f"{sha256}.rows")
        return None if found is None else found.to_series()

    def prune(self, kept: Iterable[str | None]) -> None:
        if self.folder.is_dir():
            remove_all_but(self.folder, (path for sha256 in kept for path in self.folder.glob(f"{sha256}.*")))

    def _kept(self, path: Path, code: str, cleanup: ExitStack) -> dict[str, _Made]:
        """A file that is damaged has another hash, and so has no parts."""
        if (keys := Memos(self.folder, code).load(f"{sha256_once(path)}.parts")) is None:
            return {}
        kept, hashes, start = {}, self.row_hashes(path), 0
        for key, group in zip(keys["key"], groups_of(cleanup.enter_context(path.open("rb"))), strict=True):
            if key:
                kept[key] = key, group, hashes.slice(start, group.height)
            start += group.height
        return kept


def _hashed(rows: pl.DataFrame) -> pl.Series:
    return rows.hash_rows().alias("hash")
