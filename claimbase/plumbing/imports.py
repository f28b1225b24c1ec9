"""Loading large libraries quickly."""

import gc
import importlib.util
import sys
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


def postpone(name: str) -> None:
    """Importing the module will cost nothing until it is used."""
    if name not in sys.modules and (spec := importlib.util.find_spec(name)) and spec.loader:
        spec.loader = importlib.util.LazyLoader(spec.loader)
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        if "." in name:
            package, _, child = name.rpartition(".")
            setattr(sys.modules[package], child, module)
