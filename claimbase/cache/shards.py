"""Finished shards. Rows are found by their text's id, so it does not matter which file or shard a text was in."""

import hashlib
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow
import pyarrow.parquet

from claimbase.plumbing.disk import remove_all_but, replacing
from claimbase.plumbing.hashes import are_shared
from claimbase.plumbing.lookahead import in_threads

KEY = "text_id"
_INDEX = pl.Schema({KEY: pl.String, "shard": pl.UInt32, "row": pl.UInt32})


class ShardCache:
    def __init__(self, folder: Path, recipe: str, schema: pl.Schema) -> None:
        """`recipe` stands for all else that the rows depend on. A row has `KEY`, and then the columns of `schema`."""
        self._folder = folder / recipe
        self._folder.mkdir(parents=True, exist_ok=True)
        self._schema = pl.DataFrame(schema=[(KEY, pl.String()), *schema.items()]).to_arrow().schema
        self._shards: list[Path] = []
        self._parts = [pl.DataFrame(schema=_INDEX)]
        # A shard is named for its bytes. A damaged one counts as missing.
        files = sorted(self._folder.glob("*.parquet"))
        self._shards += compress(files, in_threads(lambda file: _name(file.read_bytes()) == file.name, files))
        if self._shards:
            ids = pl.scan_parquet(self._shards, glob=False, include_file_paths="file").select(KEY, "file").collect()
            self._parts.append(_placed(ids))

    def holds(self, text_ids: pl.Series) -> pl.Series:
        return are_shared(text_ids.hash(), self._index()[KEY].hash())

    def add(self, rows: Sequence[tuple[Any, ...]]) -> None:
        """One shard, with one row or more for each of its texts."""
        self._save(pyarrow.Table.from_arrays(list(zip(*rows, strict=True)), schema=self._schema))

    def rows(self, text_ids: pl.Series) -> pl.DataFrame:
        """Those of each text in turn."""
        places = text_ids.to_frame(KEY).join(self._index(), on=KEY, maintain_order="left_right")
        by_shard = places.with_row_index("place").group_by("shard", maintain_order=True).agg("row", "place")
        tables = [_read(self._shards[shard].read_bytes()).take(rows) for shard, rows, _ in by_shard.iter_rows()]
        found = pl.DataFrame(pyarrow.concat_tables([self._schema.empty_table(), *tables]))
        return found[by_shard["place"].explode().drop_nulls().arg_sort()]

    def prune(self, text_ids: pl.Series) -> None:
        """Keeps these texts. A shard goes once most of its rows are of others, and so do all other recipes."""
        index = self._index()
        is_live = are_shared(index[KEY].hash(), text_ids.hash())
        live = index.filter(is_live).group_by("shard", maintain_order=True).agg("row")
        sizes, kept = dict(index.group_by("shard").agg(pl.col("row").max() + 1).iter_rows()), []
        for shard, rows in zip(live["shard"], live["row"], strict=True):
            is_sparse = 2 * len(rows) < sizes[shard]
            kept.append(
                self._save(_read(self._shards[shard].read_bytes()).take(rows.to_arrow()))
                if is_sparse
                else self._shards[shard]
            )
        remove_all_but(self._folder, kept)
        remove_all_but(self._folder.parent, [self._folder])

    def _save(self, table: Any) -> Path:
        buffer = pyarrow.BufferOutputStream()
        pyarrow.parquet.write_table(table, buffer, compression="zstd", use_dictionary=False, write_statistics=False)
        content = buffer.getvalue().to_pybytes()
        with replacing(file := self._folder / _name(content)) as draft:
            draft.write_bytes(content)
        self._register(file, table)
        return file

    def _register(self, file: Path, table: Any) -> None:
        columns = pl.Series(table[KEY]), [len(self._shards)] * len(table), range(len(table))
        self._parts.append(pl.DataFrame(dict(zip(_INDEX, columns, strict=True)), _INDEX))
        self._shards.append(file)

    def _index(self) -> pl.DataFrame:
        if len(self._parts) > 1:
            # A run that dies while it prunes leaves some texts in two shards.
            index = pl.concat(self._parts, rechunk=True)
            if index.select(pl.col(KEY).hash().n_unique() <= pl.struct(KEY, "shard").hash().rle_id().max()).item():
                index = index.filter(pl.col("shard") == pl.col("shard").min().over(KEY))
            self._parts = [index]
        return self._parts[0]


def _placed(ids: pl.DataFrame) -> pl.DataFrame:
    """The index of rows that come shard after shard. No shard is empty."""
    rows = ids.select(KEY, shard=pl.col("file").rle_id())
    return rows.with_columns(row=pl.int_range(pl.len()).over("shard")).cast(_INDEX)


def _name(content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()[:32]}.parquet"


def _read(content: bytes) -> Any:
    return pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content)).read(use_threads=False)
