"""Numeric claims from research-paper abstracts."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from claimbase.claims.claim import Claim
    from claimbase.claims.extraction import Extractor, extract

__all__ = ["Claim", "Extractor", "__version__", "extract"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # The extractor is loaded on first use, so that `claimbase --help` answers at once.
    if name in ("Claim", "Extractor", "extract"):
        from claimbase.claims import extraction

        return getattr(extraction, name)
    raise AttributeError(f"module 'claimbase' has no attribute {name!r}")
