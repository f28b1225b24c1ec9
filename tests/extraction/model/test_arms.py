"""Telling a trial's treatment from its control, with the packaged model."""

import pytest

import claimbase

TRIALS = {
    "the control is named first": (
        "We randomly assigned 300 patients to placebo or zolamide. "
        "Relapse occurred in 31% of the placebo group and 12% of the zolamide group.",
        [(31, "other", 1, True), (12, "own", 1, False)],
    ),
    "a bare pair has the arms of the pair before it": (
        "We randomly assigned 300 patients to placebo or zolamide. "
        "Relapse occurred in 31% of the placebo group and 12% of the zolamide group. Nausea occurred in 4% versus 9%.",
        [(31, "other", 1, True), (12, "own", 1, False), (4, "other", 2, True), (9, "own", 2, False)],
    ),
    "the arm that adds something is the treatment": (
        "We randomized women to yoga plus diet or to diet. Remission was 20% with diet and 45% with yoga plus diet.",
        [(20, "other", 1, True), (45, "own", 1, False)],
    ),
    "usual care is the control": (
        "In this trial, patients received usual care or telemonitoring. "
        "The readmission rate was 28% with usual care and 15% with telemonitoring.",
        [(28, "other", 1, True), (15, "own", 1, False)],
    ),
}


@pytest.mark.parametrize(("text", "wanted"), TRIALS.values(), ids=TRIALS)
def test_arms(text, wanted):
    assert [(c.value, c.owner, c.comparison, c.is_reference) for c in claimbase.extract(text)] == wanted


def test_a_bare_pair_names_its_arms():
    text, _ = TRIALS["a bare pair has the arms of the pair before it"]
    first, second, *bare = (claim.subject for claim in claimbase.extract(text))
    assert bare == [first, second]
    assert "placebo" in first
    assert "zolamide" in second
