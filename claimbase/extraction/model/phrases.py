"""The metric, baseline and benchmark of a claim, as spans of its sentence."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from claimbase.extraction.model.outputs import END, INSIDE, START, Floats
from claimbase.extraction.model.passages import Passage
from claimbase.schema.claim import PHRASES

Positions = NDArray[np.intp]
Span = tuple[int, int]
Phrases = dict[str, Span | None]

_MOST_WORDS = 40
_LEAST_SUPPORT = 0.6
_VOTERS = 16
_INSIDE_WEIGHT = 0.15
_LINKS = frozenset(["the", "a", "an", "and", "or", "of", "on", "in", "to", "for", "with", "by", "than"])
_NAME_BEFORE = re.compile(r"(?:[^\W_]+(?:-|(?<=\d)\.))+$")
_NAME_AFTER = re.compile(
    r"(?:-(?![a-z]+ed\b|(?:style|like|level|only|specific|scale|class|free)\b)[^\W_]+|\.\d[^\W_]*)*\+*(?!\d)"
)


def point_at_phrases(passage: Passage, rows: list[int], pointers: Floats) -> dict[int, Phrases]:
    """The phrases of the candidates in `rows`. None of them holds its own number."""
    first, last = _well_formed_spans(passage)
    found = {}
    for row in rows:
        quantity = passage.candidates[row].quantity
        number, _ = passage.word_range(quantity.start, quantity.end)
        is_apart = (last < number) | (number < first)
        found[row] = _phrases(passage, pointers[row], first[is_apart], last[is_apart])
    return found


def _phrases(passage: Passage, pointers: Floats, first: Positions, last: Positions) -> Phrases:
    spans: Phrases = dict.fromkeys(PHRASES)
    for column, field in enumerate(PHRASES):
        if words := _best_words(pointers[:, column], first, last):
            span = passage.words[words[0]][0], passage.words[words[1]][1]
            spans[field] = span if field == "metric" else _whole_names(passage.sentence, *span)
    return spans


def _well_formed_spans(passage: Passage) -> tuple[Positions, Positions]:
    """The first and last words of those that close their brackets, and have no loose word at an end."""
    words = [passage.sentence[start:end] for start, end in passage.words]
    depth = np.array([(word == "(") - (word == ")") for word in words]).cumsum()
    may_start = np.array([word[0].isalnum() and word not in _LINKS for word in words])
    may_end = may_start | np.array([word in ")+*%" for word in words])
    first, last = _short_spans(len(words))
    is_well_formed = may_start[first] & may_end[last] & (depth[first] == depth[last])
    return first[is_well_formed], last[is_well_formed]


@cache
def _short_spans(word_count: int) -> tuple[Positions, Positions]:
    first, last = np.triu_indices(word_count)
    return first[last - first < _MOST_WORDS], last[last - first < _MOST_WORDS]


def _best_words(pointers: Floats, first: Positions, last: Positions) -> Span | None:
    """Spans that share half their words vote for each other. A guess that wins too few votes is no phrase."""
    has_phrase = 1 - (pointers[0, START] + pointers[0, END]) / 2
    if has_phrase < _LEAST_SUPPORT or not len(first):
        return None
    bounded = np.minimum(np.maximum(pointers[1:], 1e-6), 1 - 1e-6)
    logs = np.log(bounded)
    inside = _INSIDE_WEIGHT * (logs[:, INSIDE] - np.log1p(-bounded[:, INSIDE]))
    running = inside.cumsum()
    scores = (logs[:, START] - running + inside)[first] + (logs[:, END] + running)[last]
    (best,) = (scores >= np.sort(scores)[-_VOTERS:][0]).nonzero()  # spares the slow stable sort all but a few
    best = best[(-scores[best]).argsort(kind="stable")[:_VOTERS]]
    first, last, votes = first[best], last[best], np.exp(scores[best] - scores[best[0]])
    votes *= has_phrase / votes.sum()
    lengths = last - first + 1
    shared = np.minimum(last, last[:, None]) - np.maximum(first, first[:, None]) + 1
    support = (4 * shared >= lengths + lengths[:, None]) @ votes
    winner = (support + votes).argmax()
    return (int(first[winner]), int(last[winner])) if support[winner] >= _LEAST_SUPPORT else None


def _whole_names(sentence: str, start: int, end: int) -> Span:
    """Half a name is another name: ImageNet-C is not ImageNet, nor GPT-4o-mini GPT-4o."""
    before, after = _NAME_BEFORE.search(sentence, max(0, start - 60), start), _NAME_AFTER.match(sentence, end)
    return before.start() if before else start, after.end() if after else end
