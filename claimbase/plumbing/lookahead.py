"""Keeping threads and processes busy without queueing all of the work in memory."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

Future = TypeVar("Future")


def submitted_ahead(futures: Iterator[Future], ahead: Callable[[], int]) -> Iterator[Future]:
    """The futures in order, each once `ahead()` more have been submitted."""
    waiting: deque[Future] = deque()
    for future in futures:
        waiting.append(future)
        if len(waiting) > ahead():
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()
