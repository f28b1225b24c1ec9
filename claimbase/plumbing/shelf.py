"""Arrays and texts that wait on disk, so that memory holds only those in use."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

_VISITS_FOR_SOME_TEXTS = 2
_BATCH_TEXTS = 10_000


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
        return _gathered(self.descriptor, self.bounds[positions], self.bounds[positions + 1])


class TextsOnDemand:
    """Texts that `read` gives by their positions, slowly and block by block. Each is shelved when first wanted."""

    def __init__(self, shelf: "Shelf", blocks: NDArray[Any], read: Callable[[NDArray[Any]], pl.Series]) -> None:
        """`blocks` has the number of each text's block."""
        self._shelf, self._blocks, self._read, self._lock = shelf, blocks, read, threading.Lock()
        self._starts, self._ends = np.full((2, len(blocks)), -1)
        self._visits = np.zeros(blocks.max(initial=0) + 1, int)

    def __len__(self) -> int:
        return len(self._blocks)

    def gather(self, positions: NDArray[Any]) -> pl.Series:
        with self._lock:
            self._shelve(positions[self._starts[positions] < 0])
        return _gathered(self._shelf.file.fileno(), self._starts[positions], self._ends[positions])

    def _shelve(self, positions: NDArray[Any]) -> None:
        """A block that is asked for again and again is taken whole."""
        visited = np.unique(self._blocks[positions])
        self._visits[visited] += 1
        is_wanted = (self._visits > _VISITS_FOR_SOME_TEXTS)[self._blocks] & (self._starts < 0)
        is_wanted[positions] = True
        wanted = np.flatnonzero(is_wanted)
        batches = (wanted[start : start + _BATCH_TEXTS] for start in range(0, len(wanted), _BATCH_TEXTS))
        bounds = self._shelf.put_texts(map(self._read, batches)).bounds
        self._starts[wanted], self._ends[wanted] = bounds[:-1], bounds[1:]


Texts = pl.Series | ShelvedTexts | TextsOnDemand


def _gathered(descriptor: int, starts: NDArray[Any], ends: NDArray[Any]) -> pl.Series:
    spans = zip((ends - starts).tolist(), starts.tolist(), strict=True)
    return pl.Series("text", [os.pread(descriptor, *span) for span in spans], pl.Binary).cast(pl.String)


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
