"""Signs that a release rests on the wrong input, or on a broken extractor."""

from dataclasses import dataclass

_FEWEST_PAPERS = 0.8
_WIDEST_RATE = 1.5
_FEWEST_ODD_CLAIMS = 10
"""In a handful of papers, any rate is chance."""


@dataclass(frozen=True, slots=True)
class Size:
    papers: int
    claims: int
    """In primary versions."""

    @property
    def rate(self) -> float:
        return self.claims / self.papers


def drift_warnings(before: Size, after: Size) -> list[str]:
    warnings = []
    if after.papers < _FEWEST_PAPERS * before.papers:
        warnings.append(f"It has far fewer papers than the release before: {after.papers:,} against {before.papers:,}.")
    low, high = sorted([before.rate, after.rate])
    if high > _WIDEST_RATE * low and (high - low) * min(before.papers, after.papers) >= _FEWEST_ODD_CLAIMS:
        warnings.append(
            f"It has a very different rate of claims than the release before: {after.rate:.2f} a paper against "
            f"{before.rate:.2f}."
        )
    return warnings
