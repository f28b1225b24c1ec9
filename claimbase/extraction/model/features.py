"""A passage as the model's input. A new feature goes last in its table, and raises `FEATURES_VERSION`."""

from bisect import bisect_right
from collections.abc import Container
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from claimbase.extraction.model.cues import CUE_COUNTS, bound_cue, word_cues
from claimbase.extraction.model.passages import Passage, Surroundings
from claimbase.extraction.model.sections import SECTION_COUNT
from claimbase.extraction.model.usage import USAGE_COUNT, stem
from claimbase.extraction.model.vocabulary import Vocabulary
from claimbase.extraction.numbers.quantities import Quantity
from claimbase.schema.values import Kind

FEATURES_VERSION = 2
Integers = NDArray[np.int64]

# Each feature has a stretch of its own in one embedding table. For the first four, 0 is "unknown".
_WORD_FEATURES = {"mention": 6, "stage": 9, "proposal": 10, "study": 5, "usage": USAGE_COUNT, "shape": 9, "joined": 2}
_WORD_FEATURES |= {"kind": 6, "magnitude": 9, **{cue: CUE_COUNTS[cue] for cue in ("topic", "movement", "name")}}
_WORD_FEATURES |= {"section": SECTION_COUNT, "verdict": 3, "stands_in": 2, "sign": 5}
_PAIR_FEATURES = {"distance": 29, "numbers_between": 9, "list_item": 6, "place": 16, "bound": CUE_COUNTS["bound"]}
_PAIR_FEATURES |= {"clauses_between": 9, "brackets": 5, "rank": 5}
_PAIR_FEATURES |= {"kinship": 6}
_CONTEXT_FEATURES = {"usage": USAGE_COUNT, "shape": 9, "name": CUE_COUNTS["name"], "joined": 2, "mention": 6}
_CONTEXT_FEATURES |= {"is_repeat": 2, "section": SECTION_COUNT, "sentences_away": 11, "is_in_sentence": 2}
CONTEXT_OFFSETS = np.array([0, *accumulate(_CONTEXT_FEATURES.values())])
WORD_OFFSETS = np.array([0, *accumulate(_WORD_FEATURES.values())])
PAIR_OFFSETS = np.array([0, *accumulate(_PAIR_FEATURES.values())])
ACCEPTED_WORD = WORD_OFFSETS[list(_WORD_FEATURES).index("verdict")] + 2
"""The feature of a number that a rule has accepted."""
FROM_ABSTRACT = slice(0, 4)
"""The word features that a sentence given by itself lacks."""
FEATURE_COUNTS = {1: (12, 8), FEATURES_VERSION: (len(_WORD_FEATURES), len(_PAIR_FEATURES))}
"""How many of the word and the pair features a model of each version takes."""

_MAGNITUDES = (1, 2, 5, 15, 40, 70, 100.01)
_DISTANCES = np.array([1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 22, 28, 36, 48])
_KINDS = get_args(Kind)
_SEPARATORS = frozenset([",", "and", "/", "&", "or"])
_CLAUSE_BREAKS = frozenset([",", ";", "and", "while", "whereas", "but"])
_NEIGHBOUR_CHARACTERS = 30
_LIST_OPENERS = frozenset(
    ["on", "in", "for", "over", "than", "to", "with", "across", "of", "by", "against", "as", "including", ":", ";"]
)


class Features(NamedTuple):
    """Word 0 stands before the sentence: pointing at it means that there is no such phrase."""

    pieces: Integers  # [piece]
    piece_features: Integers  # [piece, feature]
    word_starts: Integers  # [word]: its first piece
    numbers: Integers  # [candidate, 2]: its first and last word
    pair_features: Integers  # [candidate, word, feature]
    context_pieces: Integers = np.zeros((1, 2), np.int64)  # [word, 2]: its first and last piece. Word 0 is none
    context_features: Integers = CONTEXT_OFFSETS[None, :-1]  # [word, feature]


def featurize(passage: Passage, vocabulary: Vocabulary, *, with_context: bool = True) -> Features:
    words = passage.texts
    pieces = list(map(vocabulary.split, words))
    counts = np.array([1, *map(len, pieces)])
    numbers = np.array([passage.word_range(c.quantity.start, c.quantity.end) for c in passage.candidates]) + 1

    table = np.zeros((len(words) + 1, len(_WORD_FEATURES)), np.int64)
    stems, table[1:, 5], table[1:, 9], table[1:, 10], table[1:, 11] = zip(*map(_traits, words), strict=True)
    table[1:, 4] = [vocabulary.usage.get(name, 0) for name in stems]
    table[2:, 6] = [left[1] == right[0] for left, right in zip(passage.words, passage.words[1:], strict=False)]
    for candidate, (first, last) in zip(passage.candidates, numbers, strict=True):
        magnitude = bisect_right(_MAGNITUDES, float(candidate.quantity.value))
        table[first : last + 1, 7:9] = 1 + _KINDS.index(candidate.kind), 1 + magnitude
        table[first : last + 1, 13], table[first : last + 1, 15] = 1 + candidate.is_accepted, _sign(candidate.quantity)
    table[:, 12] = passage.surroundings.sections[passage.index]
    table[1:, 14] = [start in passage.stand_ins for start, _ in passage.words]
    if len(passage.surroundings.spans) > 2:
        table[1:, 0] = _mentions(passage.surroundings, words)
        table[:, 1 : FROM_ABSTRACT.stop] = _stage(passage), _proposal(passage), _study(passage)
    features = Features(
        pieces=np.array([vocabulary.ids["[CLS]"], *(piece for word in pieces for piece in word)]),
        piece_features=np.repeat(table + WORD_OFFSETS[:-1], counts, axis=0),
        word_starts=np.cumsum(counts) - counts,
        numbers=numbers,
        pair_features=_pair_features(passage, words, numbers),
    )
    return in_context(features, passage, vocabulary) if with_context else features


def in_context(features: Features, passage: Passage, vocabulary: Vocabulary) -> Features:
    texts, table = _abstract_words(passage.surroundings, vocabulary)
    in_sentence = {word for word in passage.texts if len(word) > 3 or word.isupper()}
    rows = np.zeros((len(passage.context) + 1, table.shape[1]), np.int64)
    rows[1:] = table[passage.context]
    rows[0, :2] = vocabulary.ids["[CLS]"]
    rows[1:, -2] = 5 + _within(rows[1:, -2] - passage.index, 5)
    rows[1:, -1] = [texts[word] in in_sentence for word in passage.context]
    return features._replace(context_pieces=rows[:, :2], context_features=rows[:, 2:] + CONTEXT_OFFSETS[:-1])


@lru_cache(maxsize=1)
def _abstract_words(surroundings: Surroundings, vocabulary: Vocabulary) -> tuple[list[str], Integers]:
    """Each word, with its two pieces and what of its features holds for all passages."""
    texts = [surroundings.text[start:end] for start, end in surroundings.words]
    table = np.zeros((len(texts), 2 + len(_CONTEXT_FEATURES)), np.int64)
    starts, ends = np.array(surroundings.words).T
    firsts: dict[str, int] = {}
    table[:, :5] = [_word_alone(text, vocabulary) for text in texts]
    table[1:, 5] = starts[1:] == ends[:-1]
    table[:, 6] = _mentions(surroundings, texts)
    table[:, 7] = [firsts.setdefault(text, number) < number for number, text in enumerate(texts)]
    table[:, 9] = np.searchsorted([end for _, end in surroundings.spans], starts, side="right")
    table[:, 8] = np.array(surroundings.sections)[table[:, 9]]
    return texts, table


@lru_cache(maxsize=1 << 16)
def _word_alone(word: str, vocabulary: Vocabulary) -> tuple[int, ...]:
    pieces, (name, shape, _, _, looks) = vocabulary.split(word), _traits(word)
    return pieces[0], pieces[-1], vocabulary.usage.get(name, 0), shape, looks


def _sign(quantity: Quantity) -> int:
    return 1 + quantity.negative + 2 * (quantity.value_high is not None)


def _study(passage: Passage) -> int:
    return 1 + min(passage.surroundings.observations, 3)


@lru_cache(maxsize=1 << 16)
def _traits(word: str) -> tuple[str, int, int, int, int]:
    return stem(word), _shape(word), *word_cues(word)


def _shape(word: str) -> int:
    if word[0].isdigit():
        return 1 if word.isdigit() else 2 if word[-1].isdigit() else 3
    if not word.isalpha():
        return 4 if word.isalnum() else 0
    return 5 if word.islower() else 6 if word.istitle() else 7 if word.isupper() else 8


def _mentions(surroundings: Surroundings, words: list[str]) -> list[int]:
    """A name that an abstract introduces or repeats is likely its own; one that it drops once, a rival's."""
    introduced, counts = surroundings.introduced_names, surroundings.mentions
    return [5 if word in introduced else 1 + min(counts[word], 3) if word in counts else 1 for word in words]


def _stage(passage: Passage) -> int:
    spans = passage.surroundings.spans
    return 1 + 4 * passage.index // len(spans) + 4 * (passage.surroundings.authors_enter < spans[passage.index][1])


def _proposal(passage: Passage) -> int:
    """What the authors last offered up to this sentence, and what they offer after it: nothing, data or a method."""
    end, proposals = passage.surroundings.spans[passage.index][1], passage.surroundings.proposals
    before = [1 + is_method for position, is_method in proposals if position < end]
    after = [1 + is_method for position, is_method in proposals if position >= end]
    return 1 + 3 * (before[-1] if before else 0) + max(after, default=0)


def _pair_features(passage: Passage, words: list[str], numbers: Integers) -> Integers:
    """Where each word stands as seen from each number."""
    positions = np.arange(len(words) + 1)
    first, last = numbers[:, :1], numbers[:, 1:]
    offset = np.minimum(positions - first, 0) + np.maximum(positions - last, 0)
    passed = np.searchsorted(numbers[:, 0], positions, side="right") - 1 - np.arange(len(numbers))[:, None]
    place, length = np.array([(c.place, c.list_length) for c in passage.candidates]).T[:, :, None]

    table = np.empty((*offset.shape, len(_PAIR_FEATURES)), np.int64)
    table[..., 0] = len(_DISTANCES) + np.sign(offset) * np.searchsorted(_DISTANCES, np.abs(offset), side="right")
    table[..., 1] = 4 + _within(passed, 4)
    table[..., 2] = np.where(length > 1, 3 + _within(_list_items(words) - place, 2), 0) if length.max() > 1 else 0
    table[..., 3] = 4 * np.minimum(place, 3) + np.minimum(length - 1 - place, 3)
    table[..., 4] = np.array(_bound_cues(passage))[:, None]
    clause = _running_count(words, _CLAUSE_BREAKS)
    table[..., 5] = 4 + _within(clause - clause[first], 4)
    bracket = _brackets(words)
    table[..., 6] = (bracket > 0) + 2 * (bracket[first] > 0) + ((bracket > 0) & (bracket == bracket[first]))
    table[..., 7] = np.array(_ranks(passage))[:, None]
    table[..., 8] = 0
    table[:, numbers[:, 0], 8] = _kinships(passage)
    return np.asarray(table + PAIR_OFFSETS[:-1])


def _kinships(passage: Passage) -> Integers:
    """For each two numbers: have they one unit, and if so, are they of like size, and which is larger?"""
    names = [(c.kind, c.quantity.unit and c.quantity.unit.name) for c in passage.candidates]
    units, values = (
        np.array(list(map(names.index, names))),
        np.array([float(c.quantity.value) for c in passage.candidates]),
    )
    is_near = (values < 3 * values[:, None]) & (values[:, None] < 3 * values)
    return np.where(units == units[:, None], 2 + is_near + 2 * (values > values[:, None]), 1)


def _within(values: Integers, limit: int) -> Integers:
    """On arrays this small, `np.clip` takes several times as long."""
    return np.minimum(np.maximum(values, -limit), limit)


def _running_count(words: list[str], counted: Container[str]) -> Integers:
    return np.fromiter(accumulate(map(counted.__contains__, words), initial=0), np.int64, len(words) + 1)


def _bound_cues(passage: Passage) -> list[int]:
    """A cue covers a bare list: "up to 3% and 5%"."""
    cues: list[int] = []
    for candidate in passage.candidates:
        cues.append(
            bound_cue(passage.sentence, candidate.quantity.start) or (cues[-1] if candidate.place and cues else 0)
        )
    return cues


def _brackets(words: list[str]) -> Integers:
    """For each word, which pair of brackets it stands in, from 1, or else 0."""
    opened, closed = _running_count(words, {"("}), _running_count(words, {")"})
    return np.where(opened > closed, opened, 0)


def _ranks(passage: Passage) -> list[int]:
    """Whether each number is above or below its neighbours of the same kind. A paper's own is mostly the better."""
    ranks = []
    for index, candidate in enumerate(passage.candidates):
        ranks.append(0)
        for side, other in enumerate(passage.candidates[max(0, index - 1) : index + 2], int(index == 0)):
            gap = max(other.quantity.start - candidate.quantity.end, candidate.quantity.start - other.quantity.end)
            if other is not candidate and other.kind == candidate.kind and gap < _NEIGHBOUR_CHARACTERS:
                ranks[-1] = ranks[-1] or 1 + side + (candidate.quantity.value > other.quantity.value)
    return ranks


def _list_items(words: list[str]) -> Integers:
    """For each word, a guess at which item of an enumeration it belongs to."""
    items, item, previous = [0], 0, ""
    for word in words:
        if word in _LIST_OPENERS or word == "%":
            item = 0
        elif word in _SEPARATORS and previous not in _SEPARATORS:
            item += 1
        items.append(item)
        previous = word
    return np.array(items)
