"""The rules for intervals, p-values, counts and best cases, on claims that are marked by hand.

«12%» is a level. Before the number, r marks a reference, c another member of its comparison, d a change, u "up to" and
s a ratio.
"""

import re

import pytest

from claimbase.extraction.details.best_cases import best_cases
from claimbase.extraction.details.counts import counts
from claimbase.extraction.details.intervals import intervals, spreads
from claimbase.extraction.details.significance import p_values
from claimbase.extraction.details.stated import Found, Sentence
from claimbase.extraction.model.choices import Choices
from claimbase.extraction.numbers.candidates import find_candidates

MARK = re.compile("«([rcdus]*)([^»]+)»")


def stated(rule, marked, before=""):
    """The values that the rule gives each claim, with spaces between them."""
    text, claims = MARK.sub(r"\2", marked), []
    for mark in MARK.finditer(marked):
        start, flags = len(MARK.sub(r"\2", marked[: mark.start()])), mark[1]
        (quantity,) = (c.quantity for c in find_candidates(text) if c.quantity.start == start and c.is_open)
        is_compared = "r" in flags or "c" in flags
        choices = Choices(
            *("change" if "d" in flags else "level", None, "up_to" if "u" in flags else "exact"),
            *(None, "result", "own", "other", 1, "hazard_ratio" if "s" in flags else None),
            "r" in flags if is_compared else None,
        )
        claims.append(Found(quantity, choices, 1 if is_compared else None))
    found = {claim.quantity.start: values for claim, values in rule(Sentence(text, before, claims))}
    shown = (found.get(claim.quantity.start, {}).values() for claim in claims)
    return [" ".join(f"{v:g}" if isinstance(v, float) else str(v) for v in values) for values in shown]


INTERVALS = {
    "Deaths fell (HR «s0.64», 95% CI 0.43 to 0.95).": ["0.43 0.95 95"],
    "Deaths fell (HR «s0·64», 95%CI: 0·43–0·95).": ["0.43 0.95 95"],
    "Deaths fell (HR «s0.64» [0.43, 0.95]).": ["0.43 0.95 95"],
    "Deaths fell (HR «s0.64»; 97.5% confidence interval [CI], 0.40--1.02).": ["0.4 1.02 97.5"],
    "Weight changed by «d1.2 kg» (95% CI -0.3 to 2.7).": ["-0.3 2.7 95"],
    "Weight changed by -«d1.2 kg» (90% CI -2.7--0.3).": ["-2.7 -0.3 90"],
    "It helped men (HR «s0.64»; 99% CI 0.43–0.95) and women («s0.71»; 0.55–0.92).": ["0.43 0.95 99", "0.55 0.92 99"],
    "Relapse was «c12%» and «r18%» (RR «s0.67», CI 0.5-0.9).": ["", "", "0.5 0.9 95"],
    "Relapse was «c12%» and «r18%» (95% CI for the difference, 1 to 20).": ["", ""],
    "The ratio was «s1.4» (p5-p95; 0.6 to 3.1; P < .01).": [""],
    "The ratio was «s1.4» (IQR, 0.9-2.2).": [""],
    "The odds rose (OR «s1.76», 95% CI 0.45-1.24).": ["0.45 1.24 95"],
    "Recall was «70%», and the ratio 2.5 (95% CI 1.1-3.3).": [""],
    "Recall was «90%» (76-97%).": [""],
    "The error was «1.73 [1.53, 1.96] kcal/mol», with its 95% CI.": [""],
}


@pytest.mark.parametrize("marked", INTERVALS)
def test_intervals(marked):
    assert stated(intervals, marked) == INTERVALS[marked]


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [("Weight did not change («d1.2»; -0.3, 2.7).", "-0.3 2.7 95"), ("The median stay was «4.5 days» (2-7).", "")],
)
def test_a_bare_interval_follows_a_named_one_unless_it_may_be_quartiles(marked, wanted):
    assert stated(intervals, marked, before="Pain fell (2.0; 95% CI 1.1, 2.9).") == [wanted]


def test_a_standard_deviation_is_an_uncertainty():
    assert stated(spreads, "Pain was «3.1» (SD 1.2) and «4.4» at 12 weeks (SE 0.3).") == ["1.2", ""]


P_VALUES = {
    "Deaths fell (HR «s0.64»; P=.03).": ["0.03 ="],
    "Deaths fell (HR «s0·64»; p<0·0001).": ["0.0001 <"],
    "It is linked (OR «s1.3», P = 3 × 10(-8)).": ["3e-08 ="],
    "It is not linked (OR «s1.1», p ≥ 0.05).": ["0.05 >"],
    "Relapse was «c12%» vs «r18%» (P = 0.02).": ["0.02 =", ""],
    "Relapse fell from «r18%» to «c12%» (P = 0.02).": ["", "0.02 ="],
    "Relapse was «c12%» vs «r18%» (RR «cs0.67»; P = 0.02).": ["", "", "0.02 ="],
    "It led to falls (p=0.01, OR=«s1.7») and pain (p=0.2, OR=«s1.1»).": ["0.01 =", "0.2 ="],
    "Pain fell by «d13%» and bloating by «d15%» (P = 0.02 and P = 0.01, respectively).": ["0.02 =", "0.01 ="],
    "Both fell, by «d35%» and «d43%» (P < 0.001).": ["0.001 <", "0.001 <"],
    "Risk rose (HR «s1.4»; P for trend = 0.01).": [""],
    "Risk rose (HR «s1.4»; P = 0.01 for interaction).": [""],
    "Risk rose (OR «s1.4»; I2 = 65%, p = 0.008).": [""],
    "Risk rose (HR «s1.4»; P = 0.2), as did pain (P = 0.01).": ["0.2 ="],
}


@pytest.mark.parametrize("marked", P_VALUES)
def test_p_values(marked):
    assert stated(p_values, marked) == P_VALUES[marked]


COUNTS = {
    "It healed in 31/46 («67%»).": ["31 46"],
    "It healed in 31 of 46 patients («67%»).": ["31 46"],
    "It healed in three («4·5%») of 66 patients.": ["3 66"],
    "It healed in «67.4%» (n = 31/46).": ["31 46"],
    "It healed (31/46, «67%» vs 10/40, «25%»).": ["31 46", "10 40"],
    "It healed in 1,200 out of the 4,800 wounds («25%»).": ["1200 4800"],
    "It healed in 31 of 46 («76%»).": ["31 46"],
    "Of 46 patients, 31 («67%») healed.": ["31 46"],
    "Of 46 patients, 31 («76%») healed.": [""],
    "Pain (60 [«c20%»] of 297 vs 90 [«r30%»] of 298) and rash (12 [«c4%»] vs 12 [«r4%»]) were rare.": [
        *("60 297", "90 298", "12 297", "12 298")
    ],
    "Few had grade 3/4 events («9%»).": [""],
    "Pain fell by «d50%» (23/46).": [""],
}


@pytest.mark.parametrize("marked", COUNTS)
def test_counts(marked):
    assert stated(counts, marked) == COUNTS[marked]


BEST_CASES = {
    "It is up to «du3x» faster and «d2x» smaller.": [True, True],
    "It gains up to «du5%» on Reef, «d7%» on Dune, and «d9%» on Moor.": [True, True, True],
    "It is «d2x» smaller and up to «du3x» faster.": [False, True],
    "It is up to «du3x» faster and cuts memory by «d40%».": [True, False],
    "It is up to «du3x» faster, and «d2x» on average.": [True, False],
    "It is up to «du3x» faster while staying small and «d2x» cheaper.": [True, False],
    "It is up to «du3x» faster, and «90%» accurate.": [True, False],
}


@pytest.mark.parametrize("marked", BEST_CASES)
def test_best_cases(marked):
    assert stated(best_cases, marked) == list(map(str, BEST_CASES[marked]))
