"""The named rules in rules/, which say whether a quantity is a claim. rules/README.md gives their fields."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, get_args

from claimbase.extraction.numbers.lexicon import pattern
from claimbase.extraction.numbers.quantities import Quantity
from claimbase.schema.values import Kind

CONTEXT_LENGTH = 120
_ANCHORS = {
    "text": "^(?:%s)$",
    "unit": "^(?:%s)",
    "after": "^(?:%s)",
    "before": "(?:%s)$",
    "near": "%s",
    "region": "%s",
}


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    why: str
    is_claim: bool
    kind: Kind | None
    forms: tuple[str, ...]
    conditions: dict[str, re.Pattern[str]]
    examples: tuple[str, ...]
    counterexamples: tuple[str, ...]
    needs: tuple[str, ...] = ()
    read_as: str = ""

    def matches(self, form: str, context: dict[str, str]) -> bool:
        return (not self.forms or form in self.forms) and all(
            condition.search(context[part]) for part, condition in self.conditions.items()
        )


@cache
def rules(book: str) -> tuple[Rule, ...]:
    """The rules of one kind of claim, or of "regions", in the order in which they are tried."""
    entries = tomllib.loads(files(__package__).joinpath(f"rules/{book}.toml").read_text("utf-8"))
    return tuple(_rule(f"{book}.{name}", **entry) for name, entry in entries.items())


def all_rules() -> list[Rule]:
    return [rule for book in ("regions", *get_args(Kind)) for rule in rules(book)]


def _rule(name: str, *, why: str, claim: bool, examples: list[str], kind: Kind | None = None, **fields: Any) -> Rule:
    forms, counterexamples, needs = (tuple(fields.pop(field, ())) for field in ("forms", "counterexamples", "needs"))
    # Anchored at the start, a pattern fails fastest, so `_ANCHORS` sets the order.
    sources = {part: re.sub(r"(?:^|\n) +|\n", "", fields.pop(part)) for part in _ANCHORS if part in fields}
    conditions = {part: pattern(_ANCHORS[part] % source) for part, source in sources.items()}
    read_as = fields.pop("read_as", "")
    if fields:
        raise ValueError(f"rule {name} has unknown fields: {', '.join(fields)}")
    return Rule(name, why, claim, kind, forms, conditions, tuple(examples), counterexamples, needs, read_as)


def closed_regions(sentence: str) -> list[tuple[int, int, Rule]]:
    """The stretches in which no number is a claim, such as URLs and confidence intervals."""
    return [(*closed_span(region), rule) for region, rule in found_regions(sentence)]


@lru_cache(maxsize=1 << 6)
def found_regions(sentence: str) -> list[tuple[re.Match[str], Rule]]:
    holds = (sentence + sentence.lower()).__contains__
    possible = [rule for rule in rules("regions") if not rule.needs or any(map(holds, rule.needs))]
    return [(region, rule) for rule in possible for region in rule.conditions["region"].finditer(sentence)]


def closed_span(region: re.Match[str]) -> tuple[int, int]:
    return region.span("closed" if "closed" in region.re.groupindex else 0)


def deciding_rule(sentence: str, quantity: Quantity, group: list[Quantity]) -> Rule | None:
    """The first rule that matches. The members of a list share the words before and after it."""
    before, after = group[0].before(sentence, CONTEXT_LENGTH), group[-1].after(sentence, CONTEXT_LENGTH)
    context = {
        "text": sentence[quantity.start : quantity.end],
        "unit": (quantity.unit and quantity.unit.name) or "",
        "before": before,
        "after": after,
        "near": f"{before}#{after}",
    }
    return next((rule for rule in rules(quantity.kind) if rule.matches(quantity.form, context)), None)
