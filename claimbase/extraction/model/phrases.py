"""The phrases of a claim, as spans of its sentence or of the rest of the abstract."""

import math
import re
from collections import defaultdict
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from claimbase.extraction.model.outputs import END, INSIDE, START, Floats
from claimbase.extraction.model.passages import Passage
from claimbase.schema.claim import PHRASES

Positions = NDArray[np.intp]
Span = tuple[int, int]
"""From the start of the sentence."""
Phrases = dict[str, Span | None]
Supports = dict[str, float]
"""For each phrase, the model's belief in it, or in there being none."""

_MOST_WORDS = 40
_LEAST_SUPPORTS = defaultdict(lambda: 0.4, metric=0.6, baseline=0.5, benchmark=0.6, method=0.5)
"""The phrases that people quote must be likelier than those that only say more about a number."""
_INSIDE_WEIGHT = 0.15
_SURE = 0.85
_CHOICES_PER_END = 5
_LEAST_CHANCE = 0.02
_LEAST_NEXT = 0.1
MOST_IF_OVERRULED = 0.5
"""The most support of a phrase that takes the place of the model's first choice."""
_LINKS = "the|a|an|and|or|of|on|in|to|for|with|by|than"
_WITHOUT_LOOSE_ENDS = re.compile(rf"(?:(?:{_LINKS}) )*(.*?)(?:,? (?:{_LINKS}))*")
_WORDS = re.compile(r"[^\W_]+")
_NAME_BEFORE = re.compile(r"(?:[^\W_]+(?:-|(?<=\d)\.))+$")
_NAME_AFTER = re.compile(
    r"(?:-(?![a-z]+ed\b|(?:style|like|level|only|specific|scale|class|free)\b)[^\W_]+|\.\d[^\W_]*)*\+*(?!\d)"
)
_SPECIES = re.compile(r"(?<![^\s(])[A-Z]\. ([a-z]{4,})\b")
_NAMES = frozenset(["baseline", "benchmark", "method", "subject", "backbone", "hardware", "context_benchmark"])


def point_at_phrases(passage: Passage, rows: list[int], pointers: Floats) -> dict[int, Phrases]:
    """The phrases of the candidates in `rows`. None of them holds its own number."""
    return weigh_phrases(passage, rows, pointers)[0]


def weigh_phrases(
    passage: Passage, rows: list[int], pointers: Floats
) -> tuple[dict[int, Phrases], dict[int, Supports]]:
    phrases: dict[int, Phrases] = {row: {} for row in rows}
    supports: dict[int, Supports] = {row: {} for row in rows}
    for row in rows:
        ends = pointers[row, :, :, :INSIDE]
        nones, likeliest, chances = ends[0].mean(1).tolist(), ends.argmax(0).tolist(), ends.max(0).min(1).tolist()
        for column, field in enumerate(PHRASES):
            span, support = None, chances[column]
            if nones[column] < 1 - _LEAST_SUPPORTS[field]:
                span = _span(passage, row, *likeliest[column]) if support > _SURE else None
                if not span:
                    span, support = _elected(passage, row, pointers[row, :, column], nones[column])
            if not span or support < _LEAST_SUPPORTS[field]:
                span, support = None, nones[column]
            phrases[row][field] = _whole_names(passage, *span) if span and field in _NAMES else span
            supports[row][field] = support
    return phrases, supports


def next_best(passage: Passage, row: int, field: str, pointers: Floats, taken: str) -> tuple[Span | None, float]:
    """The field's phrase among those other than `taken`, with a support that stays low. `pointers` are the row's."""
    own = pointers[:, PHRASES.index(field)]
    votes = _votes(passage, row, own)
    chances = {span: vote**0.5 for span, vote in votes.items() if not is_same_phrase(passage.text_at(span), taken)}
    best, none = max(chances, key=chances.__getitem__, default=None), float(own[0, :INSIDE].mean())
    if best and chances[best] > max(none, _LEAST_NEXT):
        return _whole_names(passage, *best) if field in _NAMES else best, min(chances[best], MOST_IF_OVERRULED)
    return None, MOST_IF_OVERRULED


def _elected(passage: Passage, row: int, pointers: Floats, none: float) -> tuple[Span | None, float]:
    """Spans that share half their words vote for each other."""
    votes = _votes(passage, row, pointers)
    if not votes:
        return None, 0
    texts = {span: passage.text_at(span) for span in votes}
    scale = (1 - none) / sum(votes.values())
    support = {
        span: scale * sum(vote for other, vote in votes.items() if is_same_phrase(texts[span], texts[other]))
        for span in votes
    }
    winner = max(votes, key=lambda span: support[span] + scale * votes[span])
    return winner, support[winner]


def _votes(passage: Passage, row: int, pointers: Floats) -> dict[Span, float]:
    best = (1 + (-pointers[1:, :INSIDE]).argsort(0, kind="stable")[:_CHOICES_PER_END]).T.tolist()
    firsts, lasts = ([word for word in best[end] if pointers[word, end] > _LEAST_CHANCE] for end in (START, END))
    inside = pointers[:, INSIDE].clip(1e-6, 1 - 1e-6)
    evidence = [0, *(_INSIDE_WEIGHT * np.log(inside / (1 - inside))).cumsum().tolist()]
    votes: dict[Span, float] = defaultdict(float)
    for first, last in product(firsts, lasts):
        if span := _span(passage, row, first, last):
            chance = float(pointers[first, START] * pointers[last, END])
            votes[span] += chance * math.exp(evidence[last + 1] - evidence[first])
    return votes


def is_same_phrase(first: str, second: str) -> bool:
    """Whether they share half their words."""
    return 4 * len(_words(first) & _words(second)) >= len(_words(first)) + len(_words(second))


@lru_cache(maxsize=1 << 8)
def _words(phrase: str) -> frozenset[str]:
    return frozenset(_WORDS.findall(phrase.lower()))


def _span(passage: Passage, row: int, first: int, last: int) -> Span | None:
    """Of these words, without loose ones at the ends, if they close their brackets and hold no statistic."""
    count, quantity = len(passage.words), passage.candidates[row].quantity
    if not 0 <= last - first < _MOST_WORDS:
        return None
    if 0 < first <= last <= count:
        start, end = passage.words[first - 1][0], passage.words[last - 1][1]
        if start <= quantity.start < end or any(start <= at < end for at in passage.stand_ins):
            return None
    elif first > count + 1:
        numbers, words = passage.context[first - count - 2 : last - count - 1], passage.surroundings.words
        start, end = words[numbers[0]][0], words[numbers[-1]][1]
        if numbers[-1] - numbers[0] != last - first or any(start < at <= end for at, _ in passage.surroundings.spans):
            return None
        start, end = start - passage.start, end - passage.start
    else:
        return None
    core = _WITHOUT_LOOSE_ENDS.fullmatch(passage.text_at((start, end)))
    if not core or not (text := core[1]) or text in _LINKS.split("|") or text.count("(") != text.count(")"):
        return None
    has_ends = (text[0].isalnum() or text[0] in "<>≤≥") and (text[-1].isalnum() or text[-1] in ")+*%°")
    return _whole_species(passage, start + core.start(1), start + core.end(1)) if has_ends else None


def _whole_species(passage: Passage, start: int, end: int) -> Span:
    """The model takes the full stop of "E. coli" for the end of a phrase."""
    text, at = passage.surroundings.text, passage.start
    before, after = _SPECIES.match(text, max(0, at + start - 3)), _SPECIES.match(text, at + end - 1)
    return start - 3 if before and before.start(1) == at + start else start, after.end() - at if after else end


def _whole_names(passage: Passage, start: int, end: int) -> Span:
    """Half a name is another name: ImageNet-C is not ImageNet, nor GPT-4o-mini GPT-4o."""
    text, start, end = passage.surroundings.text, passage.start + start, passage.start + end
    before, after = _NAME_BEFORE.search(text, max(0, start - 60), start), _NAME_AFTER.match(text, end)
    return (before.start() if before else start) - passage.start, (after.end() if after else end) - passage.start
