"""A Parquet file as a row of groups, each of which can pass into another file without being decoded."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import polars as pl
import pyarrow.parquet

from claimbase.cache import footers
from claimbase.schema.columns import Table

_MAGIC = b"PAR1"
# The numbers of fields in parquet.thrift: of FileMetaData, of RowGroup, of ColumnChunk and of ColumnMetaData.
_ROWS, _GROUPS = 3, 4
_COLUMNS, _GROUP_ROWS, _START, _SIZE, _ORDINAL = 1, 3, 5, 6, 7
_COLUMN = 3
_PAGE_STARTS = (9, 11)


@dataclass(frozen=True, slots=True)
class RowGroup:
    file: IO[bytes]
    entry: footers.Struct
    """What the footer says of it."""

    @property
    def height(self) -> int:
        return int(self.entry[_GROUP_ROWS][1])

    def append_to(self, file: IO[bytes], ordinal: int) -> footers.Struct:
        """Gives its entry for that file's footer."""
        start = self.entry[_START][1]
        self.file.seek(start)
        shift, columns = file.tell() - start, self.entry[_COLUMNS][1]
        file.write(self.file.read(self.entry[_SIZE][1]))
        chunks = [chunk | {_COLUMN: _shifted(chunk[_COLUMN], shift)} for chunk in columns[1]]
        changes = {_COLUMNS: [columns[0], chunks], _START: start + shift, _ORDINAL: ordinal}
        return {field: [kind, changes.get(field, value)] for field, (kind, value) in self.entry.items()}


def _shifted(column: list[footers.Struct], shift: int) -> list[object]:
    kind, fields = column
    return [kind, fields | {at: [fields[at][0], fields[at][1] + shift] for at in _PAGE_STARTS if at in fields}]


def groups_of(file: IO[bytes]) -> list[RowGroup]:
    return [RowGroup(file, entry) for entry in _footer(file)[_GROUPS][1][1]]


def as_group(table: Table, rows: pl.DataFrame) -> RowGroup:
    """`rows` conform to the table, and are at least one."""
    (group,) = groups_of(_encoded(table, rows))
    return group


def write_groups(path: Path, table: Table, groups: Iterable[RowGroup]) -> None:
    footer = _footer(_encoded(table, pl.DataFrame(schema=table.schema)))
    with path.open("wb") as file:
        file.write(_MAGIC)
        entries = [group.append_to(file, ordinal) for ordinal, group in enumerate(groups)]
        footer[_ROWS][1] = sum(entry[_GROUP_ROWS][1] for entry in entries)
        if entries:
            footer[_GROUPS][1][1] = entries
        size = file.write(footers.encode(footer))
        file.write(size.to_bytes(4, "little") + _MAGIC)


def group_spans(parquet: pyarrow.parquet.ParquetFile) -> Iterator[tuple[int, int]]:
    """The start and length of each group's rows."""
    start, metadata = 0, parquet.metadata
    for number in range(metadata.num_row_groups):
        yield start, (length := metadata.row_group(number).num_rows)
        start += length


def _encoded(table: Table, rows: pl.DataFrame) -> IO[bytes]:
    repetitive = [c.name for c in table.columns if not (c.is_prose or c.name.endswith("_id"))]
    arrow, buffer = rows.rechunk().to_arrow(), pyarrow.BufferOutputStream()
    with pyarrow.parquet.ParquetWriter(
        buffer,
        arrow.schema,
        compression="zstd",
        compression_level=3 if table.is_published else 1,
        use_dictionary=repetitive,
        write_statistics=repetitive,
        write_page_index=False,  # it would lie outside the group
    ) as writer:
        if rows.height:
            writer.write_table(arrow, rows.height)
    return io.BytesIO(buffer.getvalue())


def _footer(file: IO[bytes]) -> footers.Struct:
    end = file.seek(-4 - len(_MAGIC), io.SEEK_END)
    size = int.from_bytes(file.read(4), "little")
    file.seek(end - size)
    return footers.decode(file.read(size))
