"""Where shards are computed: in this process, or in one for each core."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from itertools import chain, islice
from typing import Any, Self, TypeVar

import loky

from claimbase.errors import ClaimbaseError

SHARD_TEXTS = 400
"""About a second of extraction."""
RESUME_HINT = "Run again: finished shards are kept."
_FEWEST_SHARDS_FOR_PROCESSES = 3
_SHARDS_AHEAD = 3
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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None

    def check(self) -> None:
        """Raises `ClaimbaseError` if the workers cannot be used."""

    def map(self, function: Callable[..., Result], items: Iterable[Item], *common: object) -> Iterator[Result]:
        """`function(shard, *common)` for each shard of the items, in order."""
        shards = shards_of(items)
        first = list(islice(shards, max(self.count, _FEWEST_SHARDS_FOR_PROCESSES)))
        if not self._pool and self.count > 1 and len(first) >= _FEWEST_SHARDS_FOR_PROCESSES:
            self._pool = loky.ProcessPoolExecutor(
                min(self.count, len(first)), initializer=_follow_parent, initargs=(os.getpid(),), env=_ENVIRONMENT
            )
        if not self._pool:
            yield from (function(shard, *common) for shard in chain(first, shards))
            return
        try:
            futures = (self._pool.submit(function, shard, *common) for shard in chain(first, shards))
            yield from (future.result() for future in submitted_ahead(futures, lambda: self.count))
        except BrokenExecutor as error:
            raise ClaimbaseError(
                f"A worker process died, perhaps for lack of memory. {RESUME_HINT} A lower --workers needs less."
            ) from error


def shards_of(items: Iterable[Item]) -> Iterator[list[Item]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, SHARD_TEXTS)), [])


def submitted_ahead(futures: Iterator[Item], worker_count: Callable[[], int]) -> Iterator[Item]:
    """The futures in order, each once some more have been submitted."""
    waiting: deque[Item] = deque()
    for future in futures:
        waiting.append(future)
        if len(waiting) > _SHARDS_AHEAD * worker_count():
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


def _follow_parent(parent: int) -> None:
    """A worker leaves Ctrl-C to the run, and ends with it even if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
