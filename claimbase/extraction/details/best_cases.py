"""Which numbers an "up to" governs: in "up to 3x faster and 2x smaller", both."""

from collections.abc import Iterator

from claimbase.extraction.details.stated import Found, Sentence, Stated
from claimbase.extraction.numbers.lexicon import pattern

_NEXT_ITEM = pattern(
    r"(?:(?!\b(?:while|whereas|but|averag\w+|mean)\b)[^;]){0,90}?(?:,| and| or| as well as|/| ?\() ?(?:an? )?[-+]?"
)
_TYPICAL = pattern(r" (?:(?!and\b)[\w-]+ ){0,2}?(?:on )?(?:average|avg|mean|overall)\b")


def best_cases(sentence: Sentence) -> Iterator[Stated]:
    governing: Found | None = None
    for claim in sentence.claims:
        text, quantity = sentence.text, claim.quantity
        goes_on = (
            governing
            and claim.choices.bound == "exact"
            and claim.choices.role == governing.choices.role
            and not claim.choices.is_reference
            and _NEXT_ITEM.fullmatch(text, governing.quantity.end, quantity.start)
            and not _TYPICAL.match(text, quantity.end)
        )
        governing = claim if claim.choices.bound == "up_to" or goes_on else None
        yield claim, {"best_case": bool(governing)}
