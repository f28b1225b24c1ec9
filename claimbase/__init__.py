"""Numeric claims from research-paper abstracts."""

from typing import TYPE_CHECKING

from claimbase.moves import keep_old_paths

if TYPE_CHECKING:
    from claimbase.extraction.extractor import Extractor, extract
    from claimbase.schema.claim import Claim

__all__ = ["Claim", "Extractor", "__version__", "extract"]
__version__ = "0.1.0"

keep_old_paths()


def __getattr__(name: str) -> object:
    # The extractor is loaded on first use, so that `claimbase --help` answers at once.
    if name in ("Claim", "Extractor", "extract"):
        from claimbase.extraction import extractor

        return getattr(extractor, name)
    raise AttributeError(f"module 'claimbase' has no attribute {name!r}")
