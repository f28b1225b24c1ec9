"""Runs the examples that stand beside each rule."""

import pytest

from claimbase.extraction.numbers.candidates import find_candidates
from claimbase.extraction.numbers.rulebook import all_rules


def deciding_rule(example):
    start, end = example.index("«"), example.index("»") - 1
    sentence = example.replace("«", "").replace("»", "")
    return next(c.rule for c in find_candidates(sentence) if c.quantity.start < end and start < c.quantity.end)


@pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.name)
def test_examples(rule):
    assert rule.examples
    for example in rule.examples:
        assert getattr(deciding_rule(example), "name", None) == rule.name, example
    for example in rule.counterexamples:
        assert getattr(deciding_rule(example), "is_claim", False) != rule.is_claim, example
