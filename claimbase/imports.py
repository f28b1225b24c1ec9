"""Loading large libraries quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting_objects() -> Iterator[None]:
    """For imports that make a million objects, which live for ever. Sparing the collector them saves a quarter."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
