"""Keeping threads and processes busy without queueing all of the work in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Future = TypeVar("Future")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_THREADS = 2


def submitted_ahead(futures: Iterator[Future], ahead: Callable[[], int]) -> Iterator[Future]:
    """The futures in order, each once `ahead()` more have been submitted."""
    waiting: deque[Future] = deque()
    for future in futures:
        waiting.append(future)
        if len(waiting) > ahead():
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


def in_threads(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """As `map`, for work that is spent outside Python, where threads run side by side."""
    with ThreadPoolExecutor(_THREADS) as pool:
        futures = (pool.submit(work, item) for item in items)
        yield from (future.result() for future in submitted_ahead(futures, lambda: _THREADS))
