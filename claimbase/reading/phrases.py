"""The metric, baseline and benchmark of a claim, as spans of its sentence."""

import re

import numpy as np
from numpy.typing import NDArray

from claimbase.reading.fields import PHRASES
from claimbase.reading.outputs import END, INSIDE, START, Floats
from claimbase.reading.passages import Passage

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
    well_formed = _well_formed_spans(passage)
    first, last = np.indices((len(passage.words), len(passage.words)), sparse=True)
    found = {}
    for row in rows:
        quantity = passage.candidates[row].quantity
        number, _ = passage.word_range(quantity.start, quantity.end)
        found[row] = _phrases(passage, pointers[row], well_formed & ((last < number) | (number < first)))
    return found


def _phrases(passage: Passage, pointers: Floats, allowed: NDArray[np.bool_]) -> Phrases:
    spans: Phrases = dict.fromkeys(PHRASES)
    for column, field in enumerate(PHRASES):
        if words := _best_words(pointers[:, column], allowed):
            span = passage.words[words[0]][0], passage.words[words[1]][1]
            spans[field] = span if field == "metric" else _whole_names(passage.sentence, *span)
    return spans


def _well_formed_spans(passage: Passage) -> NDArray[np.bool_]:
    """By first and last word: it closes its brackets, and has no loose word at an end."""
    words = [passage.sentence[start:end] for start, end in passage.words]
    step = np.array([(word == "(") - (word == ")") for word in words])
    depth = np.cumsum(step)
    may_start = np.array([word[0].isalnum() and word not in _LINKS for word in words])
    may_end = may_start | np.array([word in ")+*%" for word in words])
    first, last = np.indices((len(words), len(words)), sparse=True)
    allowed = (first <= last) & (last - first < _MOST_WORDS)
    return np.asarray(allowed & may_start[first] & may_end[last] & (depth[first] == depth[last]))


def _best_words(pointers: Floats, allowed: NDArray[np.bool_]) -> Span | None:
    """Spans that share half their words vote for each other. A guess that wins too few votes is no phrase."""
    has_phrase = 1 - (pointers[0, START] + pointers[0, END]) / 2
    if has_phrase < _LEAST_SUPPORT or not allowed.any():
        return None
    bounded = np.clip(pointers[1:], 1e-6, 1 - 1e-6)
    logs = np.log(bounded)
    inside = _INSIDE_WEIGHT * (logs[:, INSIDE] - np.log1p(-bounded[:, INSIDE]))
    running = np.cumsum(inside)
    first, last = np.nonzero(allowed)
    scores = (logs[:, START] - running + inside)[first] + (logs[:, END] + running)[last]
    best = np.argsort(-scores, kind="stable")[:_VOTERS]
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
