"""Where shards are computed: in this process, or in one for each core."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from itertools import chain, islice
from typing import Any, Self, TypeVar

import loky

from claimbase.plumbing.errors import ClaimbaseError
from claimbase.plumbing.lookahead import submitted_ahead

SHARD_TEXTS = 400
"""About a second of extraction."""
RESUME_HINT = "Run again: finished shards are kept."
_FEWEST_SHARDS_FOR_PROCESSES = 3
SHARDS_AHEAD = 3
"""Per worker. They keep it busy, and bound the memory that waiting shards take."""
# One core each, and no module from the user's current folder.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers:
    """Processes on this machine, started once there is enough to do. A `count` of 0 is one for each core."""

    def __init__(self, count: int = 0) -> None:
        self.count = count or loky.cpu_count()
        self._pool: Any = None
        self._pool_size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.dismiss()

    def dismiss(self) -> None:
        """Ends the processes, for their memory's sake. More work would start new ones."""
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool, self._pool_size = None, 0

    def prepare(self, texts: int, warm_up: Callable[[], object]) -> None:
        """Gets ready for about so many texts while the run does other things. Raises `ClaimbaseError` if it cannot."""
        self._grow(texts // SHARD_TEXTS)
        for _ in range(self._pool_size):
            self._pool.submit(warm_up)

    def _grow(self, shards: int) -> None:
        size = min(self.count, shards)
        if shards >= _FEWEST_SHARDS_FOR_PROCESSES and size > max(1, self._pool_size):
            self.dismiss()
            self._pool, self._pool_size = _start_pool(size), size

    def map(self, function: Callable[..., Result], items: Iterable[Item], *common: object) -> Iterator[Result]:
        """`function(shard, *common)` for each shard of the items, in order."""
        return self.map_shards(function, shards_of(items), *common)

    def map_shards(self, function: Callable[..., Result], shards: Iterator[Item], *common: object) -> Iterator[Result]:
        first = list(islice(shards, max(self.count, _FEWEST_SHARDS_FOR_PROCESSES)))
        self._grow(len(first))
        if not self._pool:
            yield from (function(shard, *common) for shard in chain(first, shards))
            return
        try:
            futures = (self._pool.submit(function, shard, *common) for shard in chain(first, shards))
            yield from (future.result() for future in submitted_ahead(futures, lambda: SHARDS_AHEAD * self.count))
        except BrokenExecutor as error:
            raise ClaimbaseError(
                f"A worker process died, perhaps for lack of memory. {RESUME_HINT} A lower --workers needs less."
            ) from error


def shards_of(items: Iterable[Item]) -> Iterator[list[Item]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, SHARD_TEXTS)), [])


def _start_pool(size: int) -> Any:
    # loky's own `env` would not reach the helper processes that it starts beside the workers.
    before = {name: os.environ.get(name) for name in _ENVIRONMENT}
    os.environ.update(_ENVIRONMENT)
    try:
        pool = loky.ProcessPoolExecutor(size, initializer=_follow_parent, initargs=(os.getpid(),))
        pool.submit(int)  # starts them
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
    return pool


def _follow_parent(parent: int) -> None:
    """A worker leaves Ctrl-C to the run, and ends with it even if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
