"""Where the stages leave their tables for each other, until they are published."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import polars as pl
from pydantic import BaseModel, ValidationError

from claimbase.batches import height_of, write_parquet
from claimbase.disk import sha256_of, write_text
from claimbase.errors import ClaimbaseError
from claimbase.home import Home
from claimbase.provenance import code_digest
from claimbase.tables import TABLES, Table

Note = TypeVar("Note", bound=BaseModel)


class ExpectationResult(BaseModel):
    expectation: str
    success: bool
    failing_rows: int | None = None


class Validation(BaseModel):
    """The outcome of one table's suite, tied to the bytes that it saw."""

    table: str
    sha256: dict[str, str]
    """Of this table and of those that it was checked against."""
    code: str
    """Stands for the suite and all that ran it."""
    results: list[ExpectationResult]

    @property
    def success(self) -> bool:
        return bool(self.results) and all(result.success for result in self.results)

    @property
    def failure_message(self) -> str:
        failures = [
            result.expectation + (f" (fails for {result.failing_rows:,} of the rows)" if result.failing_rows else "")
            for result in self.results
            if not result.success
        ]
        return f"The table {self.table} failed validation. Expected: {'; '.join(failures)}."


class Lineage(BaseModel):
    sha256: str | None
    built_from: dict[str, str | None]
    """The hash of each table that this one was computed from."""
    code: str
    settings: str


@dataclass(frozen=True, slots=True)
class Staging:
    folder: Path

    @classmethod
    def of(cls, home: Home) -> "Staging":
        folder = home.cache / "staging"
        folder.mkdir(parents=True, exist_ok=True)
        return cls(folder)

    def path(self, table: Table) -> Path:
        return self.folder / f"{table.name}.parquet"

    def write(
        self, table: Table, batches: Iterable[pl.DataFrame], built_from: Iterable[Table] = (), settings: str = ""
    ) -> None:
        """`settings` stands for all that the rows depend on besides those tables and the code."""
        self._note_path(table, Lineage).unlink(missing_ok=True)
        for draft in self.folder.glob(".*.draft"):  # of a run that was killed
            draft.unlink()
        write_parquet(self.path(table), table, batches)
        self.save(table, self._lineage(table, {source.name: self.sha256(source) for source in built_from}, settings))

    def is_fresh(self, tables: Iterable[Table], built_from: Iterable[Table], settings: str = "") -> bool:
        """Whether writing the tables would change nothing. Raises `ClaimbaseError` if they cannot be built yet."""
        sources = {source.name: self.demand_sound(source) for source in built_from}
        return all(self.load(table, Lineage) == self._lineage(table, sources, settings) for table in tables)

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

    def height(self, table: Table) -> int:
        return height_of(self.scan(table))

    def _lineage(self, table: Table, sources: dict[str, str | None], settings: str) -> Lineage:
        return Lineage(sha256=sha256_of(self.path(table)), built_from=sources, code=code_digest(), settings=settings)

    def demand_sound(self, table: Table) -> str | None:
        """Its hash. Rows from a damaged or outdated table would stay in the cache long after it was mended."""
        lineage = self.load(table, Lineage)
        if not lineage or lineage.sha256 != sha256_of(self.path(table)):
            raise _missing(table)
        sources = {name: self.sha256(TABLES[name]) for name in lineage.built_from}
        if lineage.code != code_digest() or lineage.built_from != sources:
            raise ClaimbaseError(f"The table {table.name} is out of date. Materialize all assets.")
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
    except (FileNotFoundError, pl.exceptions.PolarsError) as error:
        raise _missing(table) from error


def _missing(table: Table) -> ClaimbaseError:
    return ClaimbaseError(f"The table {table.name} is missing or damaged. Materialize all assets.")
