"""Where the stages leave their tables for each other, until they are published."""

import hashlib
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import polars as pl
from pydantic import BaseModel, ValidationError

from claimbase.disk import replacing, sha256_of, write_text
from claimbase.errors import ClaimbaseError
from claimbase.home import Home
from claimbase.tables import Table

_ROW_GROUP_ROWS = 20_000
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
    built_from: dict[str, str | None]
    """The hash of each table that this one was computed from."""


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

    def write(self, table: Table, frame: pl.DataFrame, built_from: Iterable[Table] = ()) -> str:
        """Returns the file's hash, which depends on the rows alone."""
        self._note_path(table, Lineage).unlink(missing_ok=True)
        with replacing(self.path(table)) as draft:
            frame.rechunk().write_parquet(draft, row_group_size=_ROW_GROUP_ROWS)
        self.save(table, Lineage(built_from={source.name: sha256_of(self.path(source)) for source in built_from}))
        return str(sha256_of(self.path(table)))

    def read(self, table: Table) -> pl.DataFrame:
        return self._read(table)[0]

    def read_hashed(self, table: Table) -> tuple[pl.DataFrame, str]:
        """The rows, and the hash of the very bytes that they were read from."""
        frame, content = self._read(table)
        return frame, hashlib.sha256(content).hexdigest()

    def _read(self, table: Table) -> tuple[pl.DataFrame, bytes]:
        try:
            content = self.path(table).read_bytes()
            return pl.read_parquet(io.BytesIO(content)), content
        except (FileNotFoundError, pl.exceptions.PolarsError) as error:
            raise ClaimbaseError(f"The table {table.name} is missing or damaged. Materialize all assets.") from error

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
