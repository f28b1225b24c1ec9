"""A linear guess at the network's verdict, which spares it the passages that plainly hold no claim."""

import io
from dataclasses import dataclass

import numpy as np

from claimbase.extraction.model.features import ACCEPTED_WORD, FROM_ABSTRACT, WORD_OFFSETS, Features
from claimbase.extraction.model.outputs import Floats

PLACES = np.array([(-999, 999), (-8, -3), (-2, -2), (-1, -1), (0, 0), (1, 1), (2, 2), (3, 8)])
"""Stretches of words, counted from the number."""


@dataclass(frozen=True, slots=True)
class Screen:
    of_pieces: Floats  # [piece of the vocabulary, place]
    of_features: Floats  # [value of a word's feature, place]
    least: float
    """The log odds that some candidate must have."""

    @classmethod
    def load(cls, content: bytes) -> "Screen":
        arrays = np.load(io.BytesIO(content))
        return cls(arrays["of_pieces"].astype(np.float32), arrays["of_features"], float(arrays["least"]))

    def log_odds(self, features: Features) -> Floats:
        """That each candidate is a claim."""
        votes = self.of_pieces[features.pieces] + self.of_features[features.piece_features].sum(1)
        return np.asarray((shares(features) * votes.T).sum((1, 2)))


def is_doubtful(features: Features) -> bool:
    """What a rule has accepted always goes to the network, and so does a sentence that comes without an abstract."""
    is_in_abstract = (features.piece_features[0, FROM_ABSTRACT] != WORD_OFFSETS[FROM_ABSTRACT]).any()
    return bool(is_in_abstract) and ACCEPTED_WORD not in features.piece_features


def shares(features: Features) -> Floats:
    """[candidate, place, piece]: what each piece counts for in each place."""
    words = features.word_starts.searchsorted(np.arange(len(features.pieces)), side="right") - 1
    offsets = np.minimum(words - features.numbers[:, :1], 0) + np.maximum(words - features.numbers[:, 1:], 0)
    is_inside = (offsets[:, None] >= PLACES[:, :1]) & (offsets[:, None] <= PLACES[:, 1:])
    return np.asarray(is_inside / is_inside.sum(2, keepdims=True).clip(min=1), np.float32)
