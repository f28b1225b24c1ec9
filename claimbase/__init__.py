"""Numeric claims from research-paper abstracts."""

from typing import TYPE_CHECKING

from claimbase.moves import keep_old_paths

if TYPE_CHECKING:
    from claimbase.extraction.extractor import Extractor, extract
    from claimbase.schema.claim import Claim
    from claimbase.warehouse.query import open_dataset as open  # noqa: F401

__all__ = ["Claim", "Extractor", "__version__", "extract"]  # `import *` must not replace Python's own `open`
__version__ = "0.1.0"

keep_old_paths()


def __getattr__(name: str) -> object:
    # These are loaded on first use, so that `claimbase --help` answers at once.
    if name in ("Claim", "Extractor", "extract"):
        from claimbase.extraction import extractor

        return getattr(extractor, name)
    if name == "open":
        from claimbase.warehouse.query import open_dataset

        return open_dataset
    raise AttributeError(f"module 'claimbase' has no attribute {name!r}")
