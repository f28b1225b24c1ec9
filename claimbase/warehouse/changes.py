"""The few rows in which a release differs from the one before, so that publishing can pass over the rest."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from claimbase.cache.batches import rows_at
from claimbase.schema.columns import Table
from claimbase.schema.tables import ABSTRACTS


@dataclass(frozen=True)
class Side:
    folder: Path
    own: dict[str, pl.Series]
    """By table, the positions of the rows that the other release lacks. A row that has changed is on both sides."""

    def rows(self, table: Table, *columns: str) -> pl.DataFrame:
        return rows_at(self.folder / f"{table.name}.parquet", self.own[table.name].to_numpy(), columns or None)


@dataclass(frozen=True)
class Changes:
    """Both releases have today's tables, and their Parquet files are intact."""

    old: Side
    new: Side

    def rows(self, folder: Path, table: Table) -> pl.DataFrame:
        """Of `abstracts`, all versions of each paper that has changed, without their texts."""
        side = self.old if folder == self.old.folder else self.new
        return self._versions[folder] if table is ABSTRACTS else side.rows(table)

    @cached_property
    def _versions(self) -> dict[Path, pl.DataFrame]:
        papers, found = pl.concat(side.rows(ABSTRACTS, "paper_id") for side in (self.old, self.new)).to_series(), {}
        for folder in (self.old.folder, self.new.folder):
            file = folder / f"{ABSTRACTS.name}.parquet"
            is_changed = pl.read_parquet(file, columns=["paper_id"], glob=False).to_series().is_in(papers.implode())
            found[folder] = rows_at(
                file, is_changed.arg_true().to_numpy(), [n for n in ABSTRACTS.schema if n != "text"]
            )
        return found
