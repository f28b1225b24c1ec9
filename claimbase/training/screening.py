"""Fits a model's screen to what its network says."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from claimbase.extraction.model.features import WORD_OFFSETS, Features
from claimbase.extraction.model.outputs import Floats
from claimbase.extraction.model.runtime import SCREEN_NAME
from claimbase.extraction.model.screen import PLACES, shares
from claimbase.extraction.model.verdicts import NEEDED_IF_UNDECIDED

_FEWEST_PASSAGES = 500
"""With a claim. From fewer, the screen's losses cannot be told."""
_LOST = 0.005
"""The share of the doubtful passages with a claim that the screen may turn away."""
_FOLDS = 4
_RIDGE = 4.0
_SUREST = 0.002


def write_screen(
    folder: Path, pieces: Floats, kept: list[int], passages: Sequence[Features], chances: Sequence[Floats]
) -> None:
    """`pieces` are the embeddings, of which the model has `kept`. `chances` has each passage's `is_claim`."""
    (folder / SCREEN_NAME).unlink(missing_ok=True)
    has_claim = np.array([found.max() >= NEEDED_IF_UNDECIDED for found in chances])
    if has_claim.sum() < _FEWEST_PASSAGES:
        return
    values = np.eye(WORD_OFFSETS[-1], dtype=np.float32)
    given = np.concatenate(
        [shares(one) @ np.hstack([pieces[one.pieces], values[one.piece_features].sum(1)]) for one in passages]
    )
    given, wanted = given.reshape(len(given), -1), np.concatenate(chances).clip(_SUREST, 1 - _SUREST)
    wanted, owners = np.log(wanted / (1 - wanted)), np.repeat(np.arange(len(passages)), list(map(len, chances)))
    squares, products = given.T @ given + _RIDGE * np.eye(given.shape[1], dtype=np.float32), given.T @ wanted

    # The threshold is set on passages that were left out, a run of them at a time, as neighbours share an abstract.
    best = np.full(len(passages), -np.inf)
    for rows in np.array_split(np.arange(len(given)), _FOLDS):
        left = given[rows]
        weights = np.linalg.solve(squares - left.T @ left, products - left.T @ wanted[rows])
        np.maximum.at(best, owners[rows], left @ weights)
    of_embedding, of_features = np.split(
        np.linalg.solve(squares, products).reshape(len(PLACES), -1).T, [pieces.shape[1]]
    )
    least = min(0, np.quantile(best[has_claim], _LOST))
    np.savez(
        folder / SCREEN_NAME,
        of_pieces=(pieces[kept] @ of_embedding).astype(np.float16),
        of_features=of_features,
        least=least,
    )
