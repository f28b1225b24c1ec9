"""All of this package's rules, on the claims of one abstract."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from claimbase.extraction.details.best_cases import best_cases
from claimbase.extraction.details.counts import counts
from claimbase.extraction.details.intervals import intervals, spreads
from claimbase.extraction.details.significance import p_values
from claimbase.extraction.details.stated import Found, Sentence
from claimbase.extraction.model.verdicts import Verdict


def details_of(verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
    """Further columns for each verdict. Of two values for one column, the first in the sentence counts."""
    columns: dict[int, dict[str, Any]] = defaultdict(dict)
    for offset, group in groupby(verdicts, key=lambda verdict: verdict.passage.start):
        members = list(group)
        passage = members[0].passage
        claims = [Found(v.candidate.quantity, v.reading.choices, v.reading.comparison) for v in members if v.reading]
        sentence = Sentence(passage.sentence, passage.surroundings.text[:offset], claims)
        for rule in (best_cases, intervals, spreads, p_values, counts) if claims else ():
            for claim, values in rule(sentence):
                columns[offset + claim.quantity.start] = values | columns[offset + claim.quantity.start]
    return [columns[verdict.passage.start + verdict.candidate.quantity.start] for verdict in verdicts]
