"""Small results that a later run can use again. A damaged or outdated one counts as missing."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from claimbase.plumbing.disk import replacing
from claimbase.plumbing.hashes import are_first, are_shared

_KEY = "memo_key"


@dataclass(frozen=True, slots=True)
class Memos:
    folder: Path
    recipe: str = ""
    """Stands for all that the results depend on, besides their names and keys."""

    def save(self, name: str, frame: pl.DataFrame) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        content = frame.write_ipc(None).getbuffer()
        with replacing(self.path(name)) as draft, draft.open("wb") as file:
            file.writelines([self._seal(name, content), content])

    def load(self, name: str) -> pl.DataFrame | None:
        try:
            with self.path(name).open("rb") as file:
                seal, content = file.read(hashlib.sha256().digest_size), file.read()
        except OSError:
            return None
        return pl.read_ipc(content) if seal == self._seal(name, content) else None

    def recall(self, name: str, keys: pl.Series, compute: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
        """A row for each of `keys`, which are hashes. `compute` gives those at the positions that it gets.

        Rows of other keys are forgotten.
        """
        keys, known = keys.alias(_KEY), self.load(name)
        is_new = are_first(keys) & (known is None or ~are_shared(keys, known[_KEY]))
        if known is None or is_new.any():
            new = compute(is_new.arg_true()).with_columns(keys.filter(is_new))
            known = new if known is None else pl.concat([known, new], how="vertical_relaxed")
        is_used = are_shared(known[_KEY], keys)
        if is_new.any() or not is_used.all():
            self.save(name, known := known.filter(is_used))
        return keys.to_frame().join(known, on=_KEY, how="left", maintain_order="left").drop(_KEY)

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.memo"

    def _seal(self, name: str, content: bytes | memoryview) -> bytes:
        # Polars promises the same hashes neither in its next version nor on another kind of machine.
        seal = hashlib.sha256(repr((name, self.recipe, pl.__version__, pl.Series([name]).hash()[0])).encode())
        seal.update(content)
        return seal.digest()
