import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import claimbase
from tests.helpers import messy_text


def summary(text):
    """Each claim as "raw text = kind value..high ±uncertainty unit"."""
    return [
        f"{c.raw_text} = {c.kind} {c.value:g}"
        + (f"..{c.value_high:g}" if c.value_high is not None else "")
        + (f" ±{c.uncertainty:g}" if c.uncertainty is not None else "")
        + (f" {c.unit}" if c.unit else "")
        for c in claimbase.extract(text)
    ]


CLAIMS = {
    # Numbers
    "It is 1,200x faster.": ["1,200x = multiplier 1200"],
    "It is 45 000 times faster.": ["45 000 times = multiplier 45000"],
    "It is 2 million times cheaper.": ["2 million times = multiplier 2e+06"],
    "It gains 1,5% there.": ["1,5% = percent 1.5"],
    "Twenty-three percent agree.": ["Twenty-three percent = percent 23"],
    "It is one point five times faster.": ["one point five times = multiplier 1.5"],
    "It is a hundred times faster.": ["a hundred times = multiplier 100"],
    r"The error is $3\times10^{-4}$.": [r"3\times10^{-4} = score 0.0003"],
    "The loss is 2e-5, or an MSE of 10⁻³.": ["2e-5 = score 2e-05", "10⁻³ = score 0.001"],
    "It has 140% accuracy.": ["140% = percent 140"],
    # Uncertainty
    r"Accuracy is 71.2$\pm$0.3\%.": [r"71.2$\pm$0.3\% = percent 71.2 ±0.3"],
    "Accuracy is 71.2% +/- 0.3%.": ["71.2% +/- 0.3% = percent 71.2 ±0.3"],
    "The RMSE is (1.5 ± 0.2) × 10^-2.": ["1.5 ± 0.2) × 10^-2 = score 0.015 ±0.002"],
    # Ranges
    r"It gains 5--9\%.": [r"5--9\% = percent 5..9"],
    "It gains between 5 and 9%.": ["5 and 9% = percent 5..9"],
    "Gains range from 9% to 5%.": ["9% to 5% = percent 5..9"],
    "It is 2x-3x faster.": ["2x-3x = multiplier 2..3"],
    "It is two to three orders of magnitude faster.": ["two to three orders of magnitude = multiplier 100..1000"],
    "The change ranges from -2% to 4%.": ["2% to 4% = percent -2..4"],
    # Two levels
    "Recall increases from 40% to 55%.": ["40% = percent 40", "55% = percent 55"],
    "Recall rises from 40 to 55%.": ["40 = percent 40", "55% = percent 55"],
    "It helps on MNIST (73% to 76%).": ["73% = percent 73", "76% = percent 76"],
    r"FID improves ($4.1\to3.2$).": ["4.1 = score 4.1", "3.2 = score 3.2"],
    # Shared units
    "It gains 3, 5 and 7%.": ["3 = percent 3", "5 = percent 5", "7% = percent 7"],
    "It gains 1.2/3.4 points.": ["1.2 = points 1.2", "3.4 points = points 3.4"],
    "It shrinks by factors of 2 and 3.": ["factors of 2 = multiplier 2", "3 = multiplier 3"],
    "It has an F1 of 0.85 and 92% accuracy.": ["0.85 = score 0.85", "92% = percent 92"],
    "It gains 3% on AIME 2024 and 5% on MATH.": ["3% = percent 3", "5% = percent 5"],
    "It helps Llama 3 and 7% of the others.": ["7% = percent 7"],
    "It gets 5.1% on CIFAR-100-5, 4.6% on the rest.": ["5.1% = percent 5.1", "4.6% = percent 4.6"],
    # Signs
    "Accuracy changes by -3.5%.": ["3.5% = percent 3.5"],
    "The return falls to -3.5%.": ["3.5% = percent -3.5"],
    "Both correlate (r = −0.42).": ["0.42 = score -0.42"],
    # Words and fractions
    "It halves the cost with a third of the data.": ["halves = multiplier 2", "a third = percent 33.3"],
    r"It needs only $\frac{1}{8}$ of the memory.": ["1}{8 = percent 12.5"],
    "It is rated 4.2/5 for quality.": ["4.2 = score 4.2"],
    # Kinds
    "It gains 3 pp, or 2%p.": ["3 pp = points 3", "2%p = points 2"],
    "It scores 16 points.": ["16 points = score 16"],
    "It is 64.1 faster.": ["64.1 = multiplier 64.1"],
    "Latency is 12ms with 4 GB of memory.": ["12ms = measure 12 ms", "4 GB = measure 4 GB"],
    r"It costs \$3 and 90 GPU hours.": [r"\$3 = measure 3 $", "90 GPU hours = measure 90 GPU hours"],
}
NOT_CLAIMS = [
    "GPT-4o, Llama-3.1-8B and Gemini 2.5 achieve high accuracy with 7B parameters.",
    "We evaluate 14 models on 1,500 questions from 2019-2024, and win 9 of 12 tasks.",
    "We report pass@1 and top-5 accuracy of 4-bit models with 2:4 sparsity on V2X data.",
    "We report TPR@1% FPR, also for TPR @ 5% FPR.",
    "Code: https://example.org/v1.5/50%25/2x.",
    "It is faster on 80 cm × 30 cm panels and 100,000 x 100,000 images.",
    "It is orders of magnitude faster, with near-zero error.",
    "It is 900 orders of magnitude faster.",
    "",
]


@pytest.mark.parametrize("text", CLAIMS)
def test_claims(text):
    assert summary(text) == CLAIMS[text]


@pytest.mark.parametrize("text", NOT_CLAIMS)
def test_not_claims(text):
    assert summary(text) == []


def test_a_claim_carries_its_plain_sentence():
    (claim,) = claimbase.extract("We prune. Ours is **3$\\times$**\nfaster. It is free.")
    assert claim.sentence == "Ours is 3× faster."


def test_ids_are_fixed_by_raw_text_and_span():
    """Users store these ids, so the recipe must never change."""
    assert [claim.claim_id for claim in claimbase.extract("It gains 5% and 5%.")] == [
        "cb6dce4ccc3e52f10225d",
        "c6a8c527eb0d147ecf464",
    ]


@given(messy_text | st.text())
def test_any_text_gives_claims_that_pass_the_suite(text):
    claims = claimbase.extract(text)
    assert len({claim.claim_id for claim in claims}) == len(claims)
    for claim in claims:
        assert claim.raw_text == text[claim.raw_start : claim.raw_end] != ""
        assert math.isfinite(claim.value)
        assert claim.value_high is None or claim.value < claim.value_high < math.inf
        assert (claim.unit is not None) == (claim.kind == "measure")


@given(st.decimals(0, 9999, places=2), st.sampled_from(["{}%", r"${}\%$", r"\textbf{{{}}}\,\%", "**{} percent**"]))
def test_markup_does_not_change_a_value(value, template):
    (claim,) = claimbase.extract(f"It improves recall by {template.format(value)} overall.")
    assert (claim.kind, claim.value) == ("percent", float(value))
