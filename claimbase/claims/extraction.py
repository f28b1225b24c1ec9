"""From an abstract to its claims."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from claimbase import ids
from claimbase.claims.groups import group_quantities
from claimbase.claims.lexicon import pattern
from claimbase.claims.quantities import Quantity, find_quantities
from claimbase.claims.rulebook import Rule, closed_regions, deciding_rule
from claimbase.claims.units import Kind
from claimbase.text.mapped import MappedText
from claimbase.text.normalize import normalize
from claimbase.text.sentences import sentence_spans

# Most sentences hold no number; this spares them the full search.
_FREE_DIGIT = re.compile(r"[\d%½⅓⅔¼¾⅕⅛](?<![a-wyz_^]\d)")
_NUMBER_WORD_STEMS = (
    *("half", "halv", "twice", "thrice", "doubl", "tripl", "quadrupl", "fold", "times", "magnitude", "factor"),
    *("third", "quarter", "fourth", "fifth", "sixth", "eighth", "nth", "twelfth", "tieth", "hundredth"),
    *("percent", "per cent", "point", "second", "minute", "hour", "day", "week", "month"),
)
_SIGNED_LEVEL = pattern(
    r"(?<!\bby)(?:[:→]|\b(?:of|to|from|is|was|were|at|vs\.?|versus|and)) ?(?:[-–]|minus |negative )$"
)
_STATISTIC = pattern(r"(?:(?<!Δ)(?<!Δ )[=≈]|\b(?:correlations?|coefficients?) (?:of|was|is)) ?[-–]$")
_CHANGE = pattern(r"\b(?:{change_noun}|changes?|by|BD-rate)\b(?!.*\b(?<!relative )(?<!compared )(?:to|from)\b)")
_OPEN_EXPONENT = re.compile(r"\^\{[^{}]*$")
_LARGEST_EXPONENT = 100


@dataclass(frozen=True, slots=True)
class Claim:
    """One number or range that an abstract states. The fields are columns of the `claims` table."""

    claim_id: str
    raw_start: int
    raw_end: int
    raw_text: str
    sentence: str
    kind: Kind
    value: float
    value_high: float | None
    uncertainty: float | None
    unit: str | None
    rule: str


def extract(text: str) -> list[Claim]:
    """The claims of one abstract, in order. `text` may hold markup; offsets point into it."""
    return find_claims(text, normalize(text))


def find_claims(raw_text: str, plain: MappedText) -> list[Claim]:
    claims = []
    for start, end in sentence_spans(plain.text):
        sentence = plain.text[start:end]
        lowered = sentence.lower()
        if not (_FREE_DIGIT.search(lowered) or any(stem in lowered for stem in _NUMBER_WORD_STEMS)):
            continue
        for quantity, rule in judge_quantities(sentence):
            if not (rule and rule.is_claim and (values := _values(sentence, quantity))):
                continue
            raw_start, raw_end = plain.raw_span(start + quantity.start, start + quantity.end)
            if raw_text.startswith("}", raw_end) and _OPEN_EXPONENT.search(raw_text, raw_start, raw_end):
                raw_end += 1
            claims.append(
                Claim(
                    claim_id=ids.claim_id(ids.abstract_id(raw_text), raw_start, raw_end),
                    raw_start=raw_start,
                    raw_end=raw_end,
                    raw_text=raw_text[raw_start:raw_end],
                    sentence=sentence,
                    kind=rule.kind or quantity.kind,
                    value=values[0],
                    value_high=values[1] if len(values) > 1 else None,
                    uncertainty=None if quantity.uncertainty is None else float(quantity.uncertainty),
                    unit=quantity.unit.name if quantity.unit else None,
                    rule=rule.name,
                )
            )
    # Markup that yields several numbers at once cannot be traced to any one of them.
    return list({claim.claim_id: claim for claim in claims}.values())


def judge_quantities(sentence: str) -> Iterator[tuple[Quantity, Rule | None]]:
    """Each quantity of a plain sentence with the rule that decided on it. Without a rule it is no claim."""
    quantities = find_quantities(sentence)
    if not quantities:
        return
    closed_by: dict[int, Rule] = {}
    for start, end, rule in closed_regions(sentence):
        closed_by |= dict.fromkeys(range(start, end), rule)
    yield from ((quantity, closed_by[quantity.start]) for quantity in quantities if quantity.start in closed_by)
    for group in group_quantities(sentence, [quantity for quantity in quantities if quantity.start not in closed_by]):
        for quantity in group:
            yield quantity, deciding_rule(sentence, quantity, group)


def _values(sentence: str, quantity: Quantity) -> list[float]:
    """The value, or the ends of the range from low to high. A change is unsigned unless it crosses zero."""
    ends = [(quantity.value, quantity.negative)]
    if quantity.value_high is not None:
        ends.append((quantity.value_high, quantity.high_negative))
    crosses_zero = len({negative for _, negative in ends}) == 2
    before = sentence[max(0, quantity.start - 70) : quantity.start]
    signed = crosses_zero or _STATISTIC.search(before) or (_SIGNED_LEVEL.search(before) and not _CHANGE.search(before))
    signed = signed and quantity.kind != "multiplier"
    values = [-value if negative and signed else value for value, negative in ends]
    if quantity.unit and quantity.unit.is_exponent:
        if max(values) > _LARGEST_EXPONENT:
            return []
        values = [Decimal(10) ** value for value in values]
    return sorted({float(value * (quantity.unit.factor if quantity.unit else 1)) + 0.0 for value in values})
