"""Candidates: the quantities of a sentence, each with what the rules made of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from claimbase.extraction.numbers.groups import group_quantities
from claimbase.extraction.numbers.numerals import holds_any
from claimbase.extraction.numbers.quantities import Quantity, find_quantities
from claimbase.extraction.numbers.rulebook import Rule, closed_regions, deciding_rule
from claimbase.schema.values import Kind

# Most sentences hold no number; this spares them the full search.
_FREE_DIGIT = re.compile(r"[\d%½⅓⅔¼¾⅕⅛](?<![a-wyz_^]\d)")
_NUMBER_WORD_STEMS = (
    *("half", "halv", "twice", "thrice", "doubl", "tripl", "quadrupl", "fold", "times", "magnitude", "factor"),
    *("third", "quarter", "fourth", "fifth", "sixth", "eighth", "nth", "twelfth", "tieth", "hundredth"),
    *("percent", "per cent", "point", "second", "minute", "hour", "day", "week", "month"),
)


@dataclass(frozen=True, slots=True)
class Candidate:
    quantity: Quantity
    rule: Rule | None
    place: int = 0
    list_length: int = 1
    """In "3, 5 and 7%", the 5 has place 1 in a list of three."""

    @property
    def kind(self) -> Kind:
        return (self.rule and self.rule.kind) or self.quantity.kind

    @property
    def is_accepted(self) -> bool:
        return bool(self.rule and self.rule.is_claim)

    @property
    def is_open(self) -> bool:
        """Whether the model sees it as a number. What a rule has rejected is just text."""
        return self.is_accepted or (not self.rule and self.kind in ("measure", "score"))

    @property
    def is_worth_reading(self) -> bool:
        """Whether it looks enough like a claim to make its sentence a passage. A bare whole number does not."""
        is_bare = self.kind == "score" and self.quantity.form == "integer" and not self.quantity.uncertainty
        return self.is_accepted or (self.is_open and not is_bare)


def may_hold_number(sentence: str) -> bool:
    return bool(_FREE_DIGIT.search(sentence.lower())) or holds_any(sentence, _NUMBER_WORD_STEMS)


def find_candidates(sentence: str) -> list[Candidate]:
    """Each quantity of a plain sentence, in order."""
    quantities = find_quantities(sentence)
    return sorted(_judged(sentence, quantities), key=lambda found: found.quantity.start) if quantities else []


def _judged(sentence: str, quantities: list[Quantity]) -> Iterator[Candidate]:
    closed_by: dict[int, Rule] = {}
    for start, end, rule in reversed(closed_regions(sentence)):  # the first rule has the last word
        closed_by |= dict.fromkeys(range(start, end), rule)
    yield from (
        Candidate(quantity, closed_by[quantity.start]) for quantity in quantities if quantity.start in closed_by
    )
    for group in group_quantities(sentence, [quantity for quantity in quantities if quantity.start not in closed_by]):
        for place, quantity in enumerate(group):
            yield Candidate(quantity, deciding_rule(sentence, quantity, group), place, len(group))
