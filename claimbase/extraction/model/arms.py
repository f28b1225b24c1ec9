"""Which arm of a trial a level belongs to. A sentence seldom tells treatment from control, but the abstract does."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from statistics import fmean
from typing import Any

from claimbase.extraction.model.verdicts import Verdict
from claimbase.extraction.numbers.lexicon import pattern

Arm = frozenset[str]
"""The words that tell a subject from the others."""
Pair = tuple[int, int]

_TRIAL, _PEOPLE, _CONTROL = pattern(r"\b{trial}\b"), pattern(r"\b{people}\b"), pattern(r"\b{control}\b")
_WORD = pattern(r"\b(?!(?:{people}|{arm_filler})\b)([^\W_]+?)(?:(?<=[a-z]{3})s)?\b")
_NAMES = [(pattern(r"\b{treatment}\b"), 3), (_CONTROL, -5), (pattern(r"\b{usual_care}\b"), -4.5)]
_ADDS, _LEADS = 2, 1
"""Other signs of the treatment: "A plus B" beside "A", and being named first in the aim or the conclusion."""


def with_arms(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """`verdicts` are those of one abstract."""
    text = verdicts[0].passage.surroundings.text if verdicts else ""
    if not (_TRIAL.search(text) and _PEOPLE.search(text)):
        return list(verdicts)
    trial = _Trial(verdicts)
    trial.settle()
    settled = [replace(verdict, reading=trial.results.get(at, verdict.reading)) for at, verdict in enumerate(verdicts)]
    return list(_renumbered(settled))


def _renumbered(verdicts: list[Verdict]) -> Iterator[Verdict]:
    """In the order of the text, since the comparisons that `_Trial` adds have numbers below zero."""
    numbers: dict[int, int] = {}
    for verdict in verdicts:
        if (reading := verdict.reading) and reading.comparison:
            reading = replace(reading, comparison=numbers.setdefault(reading.comparison, len(numbers) + 1))
        yield replace(verdict, reading=reading)


class _Trial:
    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        self.verdicts, abstract = verdicts, verdicts[0].passage.surroundings
        self.sentences = [_WORD.findall(abstract.text[start:end].lower()) for start, end in abstract.spans]
        self.results = {at: r for at, v in enumerate(verdicts) if (r := v.reading) and r.choices.stance == "result"}
        self.levels = [at for at, r in self.results.items() if r.choices.role == "level" and not r.choices.statistic]

    def settle(self) -> None:
        pairs = self._linked_pairs()
        pairs += self._unlinked_pairs({frozenset(map(self._arm, pair)) for pair in pairs})
        votes = self._votes()
        sides: dict[Arm, set[bool]] = defaultdict(set)
        for one, other in pairs:
            control = other if self._standing(one, other, votes) >= self._standing(other, one, votes) else one
            self._set_control((one, other), control)
            for at in (one, other):
                sides[self._arm(at)].add(at == control)
        for at in self.levels:
            side = {True} if _CONTROL.search(self._subject(at)) else sides[self._arm(at)]
            if len(side) == 1:
                self._change(at, {}, owner="other" if True in side else "own")

    def _linked_pairs(self) -> list[Pair]:
        """The comparisons of two arms. A bare "9% vs 1%" has the arms of the last pair before it."""
        groups: dict[int | None, list[int]] = defaultdict(list)
        for at in self.levels:
            groups[self.results[at].comparison].append(at)
        pairs: list[Pair] = []
        for one, other in (rows for number, rows in groups.items() if number and len(rows) == 2):
            if not self._are_two_arms(one, other):
                if not pairs or self.results[one].choices.is_reference:  # as in "from 9% to 1%"
                    continue
                for at, earlier in zip((one, other), pairs[-1], strict=True):
                    self._change(at, {"subject": self._subject(earlier)})
            pairs.append((one, other))
        return pairs

    def _unlinked_pairs(self, known: set[frozenset[Arm]]) -> Iterator[Pair]:
        """Links neighbours that give one outcome for arms that are compared elsewhere, or for an arm and a control."""
        for pair in pairwise(self.levels):
            outcomes = {
                (id(self.verdicts[at].passage), self.verdicts[at].candidate.kind, self.results[at].metric)
                for at in pair
            }
            is_free = not any(self.results[at].comparison for at in pair)
            has_control = sum(bool(_CONTROL.search(self._subject(at))) for at in pair) == 1
            is_known = frozenset(map(self._arm, pair)) in known or has_control
            if len(outcomes) == 1 and is_free and is_known and self._are_two_arms(*pair):
                self.results |= {at: replace(self.results[at], comparison=-pair[1]) for at in pair}
                yield pair

    def _votes(self) -> dict[Arm, float]:
        """Above 0 for an arm that the model mostly takes for the treatment."""
        votes = defaultdict(list)
        for at, reading in self.results.items():
            votes[self._arm(at)].append(1 if reading.choices.owner == "own" else -1)
            if not reading.comparison or reading.choices.statistic:
                votes[_arm(reading.baseline or "")].append(-1)
        return {arm: fmean(cast) for arm, cast in votes.items()}

    def _standing(self, at: int, rival: int, votes: dict[Arm, float]) -> float:
        arm, other = self._arm(at), self._arm(rival)
        named = next((weight for words, weight in _NAMES if words.search(self._subject(at))), 0)
        mentions = [found for words in self.sentences if (found := [w in arm for w in words if w in arm ^ other])]
        aims = [found for found in mentions if len(set(found)) == 2]
        leads = sum(found[0] for found in aims[:1] + mentions[-1:])
        return named + votes[arm] + _ADDS * (arm > other) + _LEADS * leads

    def _set_control(self, pair: Pair, control: int) -> None:
        name = self._subject(control)
        for at in pair:
            if self.results[at].choices.is_reference != (at == control):
                baseline = name if name in self.verdicts[at].passage.sentence else None
                self._change(at, {"baseline": baseline}, is_reference=at == control)

    def _are_two_arms(self, one: int, other: int) -> bool:
        return len({self._arm(one), self._arm(other), frozenset()}) == 3

    def _subject(self, at: int) -> str:
        return self.results[at].phrases["subject"] or ""

    def _arm(self, at: int) -> Arm:
        return _arm(self._subject(at))

    def _change(self, at: int, phrases: dict[str, str | None], **choices: Any) -> None:
        old = self.results[at]
        phrases = {**old.phrases, **phrases}
        self.results[at] = replace(
            old, choices=replace(old.choices, **choices), phrases=phrases, baseline=phrases["baseline"]
        )


@lru_cache(maxsize=1 << 8)
def _arm(subject: str) -> Arm:
    return frozenset(_WORD.findall(subject.lower()))
