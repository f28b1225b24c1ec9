"""What holds whatever the model says. Its outputs are made up here."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimbase.extraction.model.abstracts import as_one_abstract
from claimbase.extraction.model.outputs import CHOICE_COUNT, END, INSIDE, START, Outputs
from claimbase.extraction.model.passages import MAX_WORDS, find_passages
from claimbase.extraction.model.verdicts import judge
from claimbase.schema.claim import PHRASES


def pointing_at(sentence, is_claim=1.0, **phrases):
    """The verdicts of a model that points at the same phrases for every number."""
    (passage,) = find_passages(sentence)
    count = len(passage.candidates)
    pointers = np.zeros((count, len(passage.words) + 1, len(PHRASES), 3), np.float32)
    for column, field in enumerate(PHRASES):
        first = last = 0
        if phrase := phrases.get(field):
            start = sentence.index(phrase)
            first, last = (word + 1 for word in passage.word_range(start, start + len(phrase)))
        pointers[:, first, column, START] = pointers[:, last, column, END] = 1
        pointers[:, first : last + 1, column, INSIDE] = 1
    chances = np.array([is_claim * (c.quantity.form != "integer" or c.is_accepted) for c in passage.candidates])
    return judge(passage, Outputs(chances, np.ones((count, CHOICE_COUNT), np.float32), pointers))


@pytest.mark.parametrize(
    ("sentence", "pointed", "benchmarks"),
    [
        ("It gets 5% on ImageNet-C.", "ImageNet", ["ImageNet-C"]),
        ("It gets 5% on Tiny-ImageNet.", "ImageNet", ["Tiny-ImageNet"]),
        ("It gets 5% on HumanEval+ today.", "HumanEval", ["HumanEval+"]),
        ("It gets 5% on ImageNet-trained models.", "ImageNet", ["ImageNet"]),
        ("It gets 5% on the Reef (RF) set.", "the Reef (RF)", ["Reef (RF)"]),
        ("On Reef, Dune and Moor it gets 3, 5 and 7%.", "Reef, Dune and Moor", ["Reef", "Dune", "Moor"]),
        ("It gets 3% and 5% on Reef and Dune, respectively.", "Reef", ["Reef", "Dune"]),
        ("It gets 3.1/5.2% on Reef/Dune.", "Reef/Dune", ["Reef", "Dune"]),
        ("It gets 3% and 5% on Reef, Dune and Moor.", "Reef, Dune and Moor", ["Reef, Dune and Moor"] * 2),
        ("It rises from 3% to 5% on Reef and Dune.", "Reef and Dune", ["Reef and Dune"] * 2),
        ("It gets 5% vs. 3% on Reef and Dune.", "Reef and Dune", ["Reef and Dune"] * 2),
    ],
)
def test_names_are_whole_and_lists_pair_in_order(sentence, pointed, benchmarks):
    assert [v.reading.benchmark for v in pointing_at(sentence, benchmark=pointed) if v.reading] == benchmarks


@pytest.mark.parametrize(
    ("sentence", "probability", "is_claim"),
    [
        ("It gains 5%.", 0.1, True),
        ("The FID is 1.9.", 0.3, True),
        ("The FID is 1.9.", 0.001, False),
        ("The rod shows 3.5 cm.", 0.3, False),
        ("The rod shows 3.5 cm.", 0.9, True),
    ],
)
def test_the_model_overrules_a_rule_only_when_sure(sentence, probability, is_claim):
    assert [bool(verdict.reading) for verdict in pointing_at(sentence, probability)] == [is_claim]


@pytest.mark.parametrize(
    ("owner", "comparison", "baseline", "subject"),
    [
        ("own", 1, "Heron", "Zip"),
        ("other", 1, "Heron", "Heron"),
        ("other", 1, None, None),
        ("other", 1, "Zip", None),
        ("other", None, "Heron", None),
    ],
)
def test_a_rivals_level_is_never_the_methods(owner, comparison, baseline, subject):
    (verdict,) = pointing_at("Zip beats Heron, whose accuracy is 54%.", method="Zip", subject="Zip")
    choices = replace(verdict.reading.choices, owner=owner, role="level")
    reading = replace(verdict.reading, choices=choices, comparison=comparison, baseline=baseline)
    (agreed,) = as_one_abstract([[replace(verdict, reading=reading)]])
    assert agreed.reading.phrases["subject"] == subject
    assert (agreed.row_certainty < verdict.row_certainty) == (owner == "other")


def test_the_model_has_no_say_in_a_confidence_interval():
    verdicts = pointing_at("The odds ratio was 0.62 (95% CI 0.44-0.87).")
    assert [float(verdict.candidate.quantity.value) for verdict in verdicts] == [0.62]


@given(st.integers(0, 2**32))
def test_any_outputs_give_a_lawful_reading(seed):
    sentence = "On Reef (a set) it is 3x faster, gains 2 points, and gets 40% and 50% in the end."
    (passage,) = find_passages(sentence)
    chance, count = np.random.default_rng(seed), len(passage.candidates)
    pointers = chance.random((count, len(passage.words) + 1, len(PHRASES), 3))
    verdicts = judge(passage, Outputs(np.ones(count), chance.random((count, CHOICE_COUNT)), pointers))
    multiplier, points, *_ = (verdict.reading.choices for verdict in verdicts)
    assert (multiplier.role, multiplier.basis, points.role, points.basis) == (
        "change",
        "relative",
        "change",
        "absolute",
    )
    for reading in (verdict.reading for verdict in verdicts):
        assert reading.choices.role == "change" or reading.choices.direction is None
        assert (reading.choices.stance == "result") == (reading.choices.owner is not None)
        for phrase in filter(None, reading.phrases.values()):
            assert phrase in sentence and phrase.count("(") == phrase.count(")")


@given(st.lists(st.sampled_from(["word ", "gains 5% ", ", "]), max_size=12).map("".join), st.integers(1, 40))
def test_windows_of_a_long_sentence_hold_each_number_once(piece, repeats):
    sentence = "It " + piece * repeats
    starts = []
    for passage in find_passages(sentence):
        assert len(passage.words) <= MAX_WORDS
        for candidate in passage.candidates:
            assert passage.words[0][0] <= candidate.quantity.start < candidate.quantity.end <= passage.words[-1][1]
            starts.append(candidate.quantity.start)
    assert starts == [index for index, character in enumerate(sentence) if character == "5"]
