"""What the passages of an abstract must agree on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from claimbase.extraction.model.arms import with_arms
from claimbase.extraction.model.phrases import MOST_IF_OVERRULED
from claimbase.extraction.model.verdicts import Reading, Verdict


def as_one_abstract(passages: Sequence[Sequence[Verdict]]) -> list[Verdict]:
    """The verdicts of all, with one method, and with the comparisons numbered on from passage to passage."""
    votes: dict[str | None, float] = defaultdict(float)
    for reading in (verdict.reading for verdicts in passages for verdict in verdicts if verdict.reading):
        votes[reading.phrases["method"]] += reading.supports["method"]
    method = max(votes, key=votes.__getitem__, default=None)
    agreed, earlier = [], 0
    for verdicts in passages:
        agreed += [replace(v, reading=v.reading and _with_method(v, v.reading, method, earlier)) for v in verdicts]
        earlier += max((verdict.reading.comparison or 0 for verdict in verdicts if verdict.reading), default=0)
    return with_arms(agreed)


def _with_method(verdict: Verdict, reading: Reading, method: str | None, earlier_comparisons: int) -> Reading:
    """An own result whose sentence names no subject is the method's, and a rival's or earlier level never is."""
    subject, support, choices = reading.phrases["subject"], reading.supports["subject"], reading.choices
    is_open = not subject or (subject not in verdict.passage.sentence and subject == reading.phrases["method"])
    subject = method if method and choices.owner == "own" and is_open else subject
    if method and subject == method and choices.owner == "other" and choices.role == "level":
        subject = reading.baseline if reading.comparison and reading.baseline != method else None
        support = min(support, MOST_IF_OVERRULED)
    backbone = None if reading.phrases["backbone"] == subject else reading.phrases["backbone"]
    return replace(
        reading,
        phrases={**reading.phrases, "method": method, "subject": subject, "backbone": backbone},
        supports={**reading.supports, "subject": support},
        comparison=reading.comparison and reading.comparison + earlier_comparisons,
    )
