"""Numbers as journals, databases and converters write them, whatever the model makes of them."""

import pytest

from claimbase.extraction.numbers.candidates import find_candidates
from claimbase.extraction.numbers.values import stored_values
from claimbase.text.normalize import normalize

NOTATIONS = {
    "The AUC is 0,912 there.": "score 0.912",
    "Recall is 71,5 % there.": "percent 71.5",
    "They are linked (r = − 0.3).": "score -0.3",
    "It keeps <math><mfrac><mn>1</mn><mn>8</mn></mfrac></math> of the memory.": "percent 12.5",
    "It is 1¼ times faster.": "multiplier 1.25",
    "It is 2 1/2 times faster.": "multiplier 2.5",
    "We ran it in 2021—64% of the runs failed.": "percent 64",
    "The cost fell by $21 450.": "measure 21450",
    "It is 1.2E+003x faster.": "multiplier 1200",
    "The error is 4.5 x 10(-3).": "score 0.0045",
    "The error is 4.5 × 10 - 3 at most.": "score 0.0045",
    "Recall is 88 .5% there.": "percent 88.5",
    "Recall is 70.2 plus or minus 1.1% there.": "percent 70.2 ±1.1",
    "They are linked, r(98) = .31, p < .01.": "score 0.31",
    "It has an F1 of 0.72-a new record.": "score 0.72",
    "Latency is 8Â ms there.": "measure 8",
    "It trains in 2K A100 hours.": "measure 2000",
    "The ratio is $0.026^{+0.038}_{-0.013}$ there.": "score 0.026 ±0.038",
    r"The mass is $125.1 \pm 0.2 (stat) \pm 0.3 (syst)$ GeV.": "measure 125.1 ±0.3",
}


@pytest.mark.parametrize("text", NOTATIONS)
def test_notation(text):
    (found,) = (c for c in find_candidates(normalize(text).text) if c.is_worth_reading)
    (value,), error = stored_values(found.quantity, is_change=False), found.quantity.uncertainty
    assert f"{found.kind} {value:g}" + (f" ±{error:g}" if error else "") == NOTATIONS[text]
