"""Where the stages leave their tables for each other, until they are published."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import polars as pl
import pyarrow.parquet
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from claimbase.cache.batches import evened, height_of, rows_at
from claimbase.cache.parts import Ledger, Part
from claimbase.cache.row_groups import group_spans
from claimbase.home import Home
from claimbase.plumbing.disk import sha256_once, write_text
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.columns import Table
from claimbase.stages.graph import STAGE_OF, STAGES

Note = TypeVar("Note", bound=BaseModel)


class Lineage(BaseModel):
    sha256: str | None
    built_from: dict[str, str | None]
    """The hash of each table that this one was computed from."""
    code: str
    settings: str

    def is_current(self, table: Table, sha256: Mapping[str, str | None]) -> bool:
        """Whether today's code made it, from tables that have these hashes."""
        return self.code == STAGE_OF[table.name].code_version and self.built_from.items() <= sha256.items()


@dataclass(frozen=True, slots=True)
class Staging:
    folder: Path

    @classmethod
    def of(cls, home: Home) -> "Staging":
        folder = home.cache / "staging"
        folder.mkdir(parents=True, exist_ok=True)
        return cls(folder)

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.folder.with_name("ledger"))

    def path(self, table: Table) -> Path:
        return self.folder / f"{table.name}.parquet"

    def write(
        self, table: Table, batches: Iterable[pl.DataFrame], built_from: Iterable[Table] = (), settings: str = ""
    ) -> None:
        """`built_from` is by default what its stage reads. `settings` stands for all else besides the code."""
        parts = (Part(None, partial(pl.DataFrame.clone, rows)) for rows in evened(map(table.conform, batches)))
        self.write_parts(table, parts, built_from, settings)

    def write_parts(
        self, table: Table, parts: Iterable[Part], built_from: Iterable[Table] = (), settings: str = ""
    ) -> None:
        """As `write`. A part whose key the table had before is copied from there."""
        self._note_path(table, Lineage).unlink(missing_ok=True)
        for draft in self.folder.glob(".*.draft"):  # of a run that was killed
            draft.unlink()
        self.ledger.write(self.path(table), table, parts, STAGE_OF[table.name].code_version)
        sources = {source.name: self.sha256(source) for source in built_from or STAGE_OF[table.name].reads}
        self.save(table, self._lineage(table, sources, settings))

    def is_fresh(self, tables: Iterable[Table], built_from: Iterable[Table], settings: str = "") -> bool:
        """Whether writing the tables would change nothing. Raises `ClaimbaseError` if they cannot be built yet."""
        sources = {source.name: self.demand_sound(source) for source in built_from}
        return all(self.load(table, Lineage) == self._lineage(table, sources, settings) for table in tables)

    def is_done(self, stage: str, settings: str = "") -> bool:
        return self.is_fresh(STAGES[stage].writes, STAGES[stage].reads, settings)

    def sha256(self, table: Table) -> str | None:
        """Of the table as it was written."""
        return lineage.sha256 if (lineage := self.load(table, Lineage)) else None

    def scan(self, table: Table) -> pl.LazyFrame:
        return pl.scan_parquet(self.path(table), glob=False)

    def read(
        self, table: Table, columns: Sequence[str] | None = None, start: int = 0, length: int | None = None
    ) -> pl.DataFrame:
        with damage_reported(table):
            return self.scan(table).select(columns or pl.all()).slice(start, length).collect()

    def rows_at(self, table: Table, positions: NDArray[Any], columns: Sequence[str] | None = None) -> pl.DataFrame:
        with damage_reported(table):
            return rows_at(self.path(table), positions, columns)

    def row_hashes(self, table: Table) -> pl.Series:
        with damage_reported(table):
            return self.ledger.row_hashes(self.path(table))

    def spans(self, table: Table) -> list[tuple[int, int]]:
        """The start and length of each of its parts."""
        with damage_reported(table), pyarrow.parquet.ParquetFile(self.path(table)) as parquet:
            return list(group_spans(parquet))

    def positions(self, table: Table, wanted: pl.Series) -> pl.Series:
        """Of the rows that have these keys; null where there is none."""
        keys = self.read(table, [table.key]).with_row_index("position")
        if not keys[table.key].equals(wanted):
            keys = wanted.to_frame(table.key).join(keys, on=table.key, how="left", maintain_order="left")
        return keys["position"]

    def height(self, table: Table) -> int:
        return height_of(self.scan(table))

    def _lineage(self, table: Table, sources: dict[str, str | None], settings: str) -> Lineage:
        code = STAGE_OF[table.name].code_version
        return Lineage(sha256=sha256_once(self.path(table)), built_from=sources, code=code, settings=settings)

    def demand_sound(self, table: Table) -> str | None:
        """Its hash. Rows from a damaged or outdated table would stay in the cache long after it was mended."""
        lineage = self.load(table, Lineage)
        if not lineage or lineage.sha256 != sha256_once(self.path(table)):
            raise _missing(table)
        if not lineage.is_current(table, {source.name: self.sha256(source) for source in STAGE_OF[table.name].reads}):
            raise ClaimbaseError(f"The table {table.asset} is out of date. Materialize all assets.")
        return lineage.sha256

    def save(self, table: Table, note: BaseModel) -> None:
        """Keeps a note beside the table: one of each type."""
        write_text(self._note_path(table, type(note)), note.model_dump_json(indent=1))

    def load(self, table: Table, note_type: type[Note]) -> Note | None:
        try:
            return note_type.model_validate_json(self._note_path(table, note_type).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def _note_path(self, table: Table, note_type: type[BaseModel]) -> Path:
        return self.folder / f"{table.name}.{note_type.__name__.lower()}.json"


@contextmanager
def damage_reported(table: Table) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, pl.exceptions.PolarsError, pyarrow.ArrowInvalid) as error:
        raise _missing(table) from error


def _missing(table: Table) -> ClaimbaseError:
    return ClaimbaseError(f"The table {table.asset} is missing or damaged. Materialize all assets.")
