"""Which texts have which 3-grams, kept on disk from run to run. candidates.py says what keys and pairs are."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from claimbase.dedup.versions.candidates import MOST_TEXTS, TEXT_BITS, halves, phrase_keys
from claimbase.plumbing.disk import remove_all_but, replacing
from claimbase.plumbing.lookahead import in_threads
from claimbase.plumbing.progress import Progress
from claimbase.plumbing.shelf import Texts

_SEGMENT_TEXTS = 10_000
_NO_KEYS = np.empty(0, np.uint64)


class DamagedIndexError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class PhraseIndex:
    folder: Path
    segments: list[str]
    """The files, each with the sorted keys of so many texts. A text keeps its number, and no other gets it."""

    def add(self, texts: Texts, positions: np.ndarray, first_number: int) -> None:
        progress = Progress("texts indexed", len(positions))
        numbers = first_number + np.arange(len(positions))
        for segment in _segments_of(numbers):
            is_here = numbers // _SEGMENT_TEXTS == segment
            before = self._load(segment) if segment < len(self.segments) else _NO_KEYS
            keys = phrase_keys(texts.gather(positions[is_here]), int(numbers[is_here][0]))
            self._save(segment, np.sort(np.concatenate([before, *keys])))
            progress.advance(int(is_here.sum()))

    def remove(self, numbers: np.ndarray) -> None:
        for segment in _segments_of(numbers):
            keys = self._load(segment)
            self._save(segment, keys[~are_of(keys, numbers)])

    def keys_of(self, numbers: np.ndarray) -> np.ndarray:
        def found(segment: int) -> np.ndarray:
            keys = self._load(segment)
            return np.compress(are_of(keys, numbers), keys)

        return np.concatenate([_NO_KEYS, *in_threads(found, _segments_of(numbers))])

    def all_keys(self) -> Iterator[np.ndarray]:
        return in_threads(self._load, range(len(self.segments)))

    def sharing(self, keys: np.ndarray) -> np.ndarray:
        """All keys with the 3-grams of these, unless too many texts would have one even without these."""
        phrases, room = np.unique(halves(keys)[0] << TEXT_BITS, return_counts=True)
        found, room = [_NO_KEYS], room + MOST_TEXTS
        for segment in self.all_keys() if len(keys) else ():
            starts = segment.searchsorted(phrases)
            sizes = segment.searchsorted(phrases | ((1 << TEXT_BITS) - 1), side="right") - starts
            phrases, starts, sizes, room = (array[room >= sizes] for array in (phrases, starts, sizes, room - sizes))
            found.append(segment[np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())])
        shared = np.concatenate(found)
        return np.compress(are_among(halves(shared)[0] << TEXT_BITS, phrases), shared)

    def prune(self) -> None:
        if self.folder.is_dir():
            remove_all_but(self.folder, (self.folder / name for name in self.segments))

    def _save(self, segment: int, keys: np.ndarray) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self.folder / _name(keys)) as draft:
            draft.write_bytes(keys.data)
        self.segments[segment : segment + 1] = [_name(keys)]

    def _load(self, segment: int) -> np.ndarray:
        try:
            keys = np.fromfile(self.folder / self.segments[segment], np.uint64)
        except OSError as error:
            raise DamagedIndexError from error
        if _name(keys) != self.segments[segment]:
            raise DamagedIndexError
        return keys


def are_among(numbers: np.ndarray, among: np.ndarray) -> np.ndarray:
    """As `np.isin`, which would sort both."""
    return pl.Series(numbers).is_in(pl.Series(among).cast(pl.UInt64).implode()).to_numpy()


def are_of(keys: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    return are_among(halves(keys)[1], numbers)


def _segments_of(numbers: np.ndarray) -> list[int]:
    return list(map(int, np.unique(numbers // _SEGMENT_TEXTS)))


def _name(keys: np.ndarray) -> str:
    """A sum shows damage, in a fraction of the time that a hash would take."""
    return f"{len(keys)}-{keys.sum():016x}.keys"
