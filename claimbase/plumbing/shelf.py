"""Arrays and texts that wait on disk, so that memory holds only those in use."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class ShelvedArray:
    descriptor: int
    offset: int
    length: int
    dtype: np.dtype[Any]

    def read(self, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        size, count = self.dtype.itemsize, (self.length if stop is None else stop) - start
        return np.frombuffer(os.pread(self.descriptor, count * size, self.offset + start * size), self.dtype, count)


@dataclass(frozen=True, slots=True)
class ShelvedTexts:
    descriptor: int
    bounds: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def gather(self, positions: NDArray[Any]) -> pl.Series:
        starts, ends = self.bounds[positions], self.bounds[positions + 1]
        spans = zip((ends - starts).tolist(), starts.tolist(), strict=True)
        return pl.Series("text", [os.pread(self.descriptor, *span) for span in spans], pl.Binary).cast(pl.String)


Texts = pl.Series | ShelvedTexts


@dataclass(frozen=True, slots=True)
class Shelf:
    file: IO[bytes]

    def put(self, array: NDArray[Any]) -> ShelvedArray:
        return ShelvedArray(self.file.fileno(), self._append(array.tobytes()), len(array), array.dtype)

    def put_texts(self, batches: Iterable[pl.Series]) -> ShelvedTexts:
        lengths = [np.array([self.file.tell()])]
        for batch in batches:
            self._append(b"".join(batch.cast(pl.Binary).to_list()))
            lengths.append(batch.str.len_bytes().to_numpy())
        return ShelvedTexts(self.file.fileno(), np.concatenate(lengths).cumsum())

    def _append(self, content: bytes) -> int:
        offset = self.file.tell()
        self.file.write(content)
        self.file.flush()
        return offset


@contextmanager
def open_shelf(folder: Path | None = None) -> Iterator[Shelf]:
    """Its file has no name, so even a killed run leaves nothing behind."""
    with tempfile.TemporaryFile(dir=folder) as file:
        yield Shelf(file)
