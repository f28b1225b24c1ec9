"""What the rules of this package share."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from claimbase.extraction.model.choices import Choices
from claimbase.extraction.numbers.numerals import find_numbers
from claimbase.extraction.numbers.quantities import Quantity
from claimbase.extraction.numbers.rulebook import found_regions

_MINUS = re.compile(r"\(?(?:[-–]|minus)|\D*[$£€]-")


@dataclass(frozen=True, slots=True)
class Found:
    """A claim, as far as the model has read it."""

    quantity: Quantity
    choices: Choices
    comparison: int | None


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    before: str
    """The abstract up to it."""
    claims: Sequence[Found]

    def regions_with(self, group: str) -> list[re.Match[str]]:
        """Those of regions.toml in which this named group matched."""
        return [region for region, _ in found_regions(self.text) if region.groupdict().get(group)]

    def claims_before(self, position: int, count: int) -> Sequence[Found]:
        """The last few that start before this place."""
        last = bisect_left(self.claims, position, key=lambda claim: claim.quantity.start)
        return self.claims[max(0, last - count) : last]


Stated = tuple[Found, dict[str, object]]
"""A claim, and values for some of its columns."""


def figure_of(text: str) -> float | None:
    """The value of what the lexicon calls `signed`. None if it has too many digits to be read."""
    if not (numbers := find_numbers(text)):
        return None
    return 0 - float(numbers[0].value) if _MINUS.match(text) else float(numbers[0].value)
