"""What the columns of one claim must satisfy together. The suite holds all rows to it, and corrections their own."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from claimbase.schema.claim import PHRASES
from claimbase.schema.tables import CLAIMS

Test = tuple[str, str, Any]
"""A column, one of `_OPERATORS`, and a value."""
Rule = tuple[Test, *tuple[Test, ...]]
"""The first test must hold in the rows that pass the others. As in Great Expectations, only `null` looks at nulls."""

_OPERATORS: dict[str, Callable[[pl.Expr, Any], pl.Expr]] = {
    "==": pl.Expr.eq,
    "!=": pl.Expr.ne,
    ">=": pl.Expr.ge,
    "<=": pl.Expr.le,
    "null": lambda column, wanted: column.is_null() == wanted,
    "above": lambda column, other: column > pl.col(other),
}


def null(column: str, wanted: bool = True) -> Test:
    return column, "null", wanted


def null_just_if(column: str, test: Test) -> list[Rule]:
    other, operator, value = test
    opposite = null(other, not value) if operator == "null" else (other, {"==": "!=", "!=": "=="}[operator], value)
    return [(null(column), test), (null(column, False), opposite)]


def _is_change(kind: str, basis: str) -> list[Rule]:
    tests = [("role", "==", "change"), null("basis", False), ("basis", "==", basis)]
    return [(test, ("kind", "==", kind)) for test in tests]


RULES: dict[str, list[Rule]] = {
    "a range runs from low to high": [(("value_high", "above", "value"),)],
    "uncertainty is not negative": [(("uncertainty", ">=", 0),)],
    "measures have a unit, and other kinds have none": null_just_if("unit", ("kind", "!=", "measure")),
    "a level has no direction": [(null("direction"), ("role", "==", "level"))],
    "a multiplier is a relative change": _is_change("multiplier", "relative"),
    "points are an absolute change": _is_change("points", "absolute"),
    "a change is unsigned unless it crosses zero": [
        (("value", ">=", 0), ("role", "==", "change"), null("value_high")),
        (("value_high", ">=", 0), ("role", "==", "change")),
    ],
    "results have an owner, and other claims have none": null_just_if("owner", ("stance", "!=", "result")),
    "favourable needs a direction": [(null("favourable"), null("direction"))],
    "only results have a subject": [(null("subject"), ("stance", "!=", "result"))],
    "context_benchmark is null where benchmark is not": [(null("context_benchmark"), null("benchmark", False))],
    "claims in a comparison have is_reference, and no others": null_just_if("is_reference", null("comparison")),
    "comparisons count from 1": [(("comparison", ">=", 1),)],
    "an interval has both ends and a level": [
        rule for column in ("ci_high", "ci_level") for rule in null_just_if(column, null("ci_low"))
    ],
    "ci_level is a percentage": [(("ci_level", ">=", 1),), (("ci_level", "<=", 100),)],
    "p_value and p_bound go together": null_just_if("p_bound", null("p_value")),
    "p_value lies between 0 and 1": [(("p_value", ">=", 0),), (("p_value", "<=", 1),)],
    "count and total go together": null_just_if("total", null("count")),
    "a count is not negative, and has a total above 0": [(("count", ">=", 0),), (("total", ">=", 1),)],
    "only percentages have a count": [(null("count"), ("kind", "!=", "percent"))],
    "si_value and si_unit go together, and need a unit": [
        *null_just_if("si_unit", null("si_value")),
        (null("si_value"), null("unit")),
    ],
    **{f"{p}_key needs a {p}": [(null(f"{p}_key"), null(p))] for p in PHRASES if f"{p}_key" in CLAIMS.schema},
}


def _is_key(key: pl.Expr) -> pl.Expr:
    return (key != "") & (key == key.str.to_lowercase().str.strip_chars())


KEY_CONSTRAINTS = {
    f"{name} is in lower case": _is_key(pl.col(name)).fill_null(True) for name in CLAIMS.schema if name.endswith("_key")
} | {
    description: condition
    for phrase, keys in [(p, pl.col(f"{p}_keys").list) for p in PHRASES if f"{p}_keys" in CLAIMS.schema]
    for description, condition in {
        f"{phrase}_keys need a {phrase}": (keys.len() == 0) | pl.col(phrase).is_not_null(),
        f"{phrase}_keys are distinct and in lower case": keys.eval(_is_key(pl.element()).fill_null(False)).list.all()
        & (keys.n_unique() == keys.len()),
    }.items()
}
"""Great Expectations can neither look into a list nor tell letter case."""


def _holds(rule: Rule) -> pl.Expr:
    wanted, *conditions = (_OPERATORS[operator](pl.col(column), value) for column, operator, value in rule)
    return (wanted | ~pl.all_horizontal(True, *conditions)).fill_null(True)


CONSTRAINTS = {name: pl.all_horizontal(map(_holds, rules)) for name, rules in RULES.items()} | KEY_CONSTRAINTS


def broken_constraints(claim: Mapping[str, Any]) -> list[str]:
    verdicts = pl.from_dicts([dict(claim)], CLAIMS.schema).select(**CONSTRAINTS).row(0, named=True)
    return [description for description, holds in verdicts.items() if not holds]
