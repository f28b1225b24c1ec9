"""Fits a network to examples, and has a fitted one label more."""

import logging
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from claimbase.extraction.model.features import FROM_ABSTRACT, WORD_OFFSETS, Features
from claimbase.extraction.model.outputs import CHOICE_COLUMNS, INSIDE, START, Outputs
from claimbase.training.examples import Example
from claimbase.training.network import Batch, Network, probabilities

logger = logging.getLogger(__name__)

_HIDDEN_PIECES = 0.04
_SENTENCES_ALONE = 0.12
_WARM_UP = 0.06


@dataclass(frozen=True, slots=True)
class Schedule:
    epochs: int
    encoder_rate: float
    head_rate: float = 1.5e-3
    batch_size: int = 12


def fit(network: Network, examples: Sequence[Example], schedule: Schedule, mask_piece: int, seed: int) -> None:
    shuffler = random.Random(seed)
    encoder = [p for p in network.encoder.parameters() if p.requires_grad]
    heads = [p for name, p in network.named_parameters() if p.requires_grad and not name.startswith("encoder.")]
    optimizer = torch.optim.AdamW(
        [{"params": encoder, "lr": schedule.encoder_rate}, {"params": heads, "lr": schedule.head_rate}],
        betas=(0.9, 0.98),
        weight_decay=0.05,
        fused=True,
    )
    steps = schedule.epochs * -(-len(examples) // schedule.batch_size)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1)
    )
    network.train()
    for epoch in range(1, schedule.epochs + 1):
        started, losses = time.monotonic(), []
        # Passages of like length share a batch, which spares the padding.
        ordered = sorted(examples, key=lambda example: len(example.features.pieces) + 4 * shuffler.random())
        batches = [
            ordered[start : start + schedule.batch_size] for start in range(0, len(ordered), schedule.batch_size)
        ]
        shuffler.shuffle(batches)
        for members in batches:
            batch = _with_noise(collate([example.features for example in members]), mask_piece)
            loss = _loss(network, batch, [example.targets for example in members]) / schedule.batch_size
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_([*encoder, *heads], 5.0)
            optimizer.step()
            rates.step()
            losses.append(loss.item())
        logger.info(
            "Epoch %d of %d: loss %.2f, %.0f s", epoch, schedule.epochs, np.mean(losses), time.monotonic() - started
        )
    network.eval()


def _with_noise(batch: Batch, mask_piece: int) -> Batch:
    """Hides some words, and for some sentences the abstract, so that the model leans on no single cue."""
    batch.pieces[:, 1:][torch.rand(batch.pieces[:, 1:].shape) < _HIDDEN_PIECES] = mask_piece
    alone = torch.rand(len(batch.pieces)) < _SENTENCES_ALONE
    batch.piece_features[alone, :, FROM_ABSTRACT] = torch.from_numpy(WORD_OFFSETS[FROM_ABSTRACT])
    return batch


def _loss(network: Network, batch: Batch, targets: list[Outputs]) -> Tensor:
    wanted_claim = torch.from_numpy(np.concatenate([target.is_claim for target in targets]))
    rows = torch.nonzero(wanted_claim >= min(0.5, float(wanted_claim.max())))[:, 0]
    wanted_choices = torch.from_numpy(np.concatenate([target.choices for target in targets]))[rows]
    wanted_pointers = _padded([row for target in targets for row in target.pointers])[rows]

    is_claim, choices, pointers = network(batch, rows)
    loss = binary_cross_entropy_with_logits(is_claim, wanted_claim, reduction="sum")
    for columns in CHOICE_COLUMNS.values():
        loss = loss - (wanted_choices[:, columns] * choices[:, columns].log_softmax(1)).sum()
    loss = loss - 0.5 * (wanted_pointers[..., :INSIDE] * pointers[..., :INSIDE].log_softmax(1)).sum()
    is_known = wanted_pointers[..., START].sum(1, keepdim=True)
    inside = binary_cross_entropy_with_logits(pointers[..., INSIDE], wanted_pointers[..., INSIDE], reduction="none")
    return loss + 0.2 * (is_known * inside).sum()


@torch.inference_mode()
def predict(network: Network, passages: Sequence[Features], batch_size: int = 24) -> list[Outputs]:
    order = sorted(range(len(passages)), key=lambda index: len(passages[index].pieces))
    outputs: dict[int, Outputs] = {}
    for start in range(0, len(order), batch_size):
        members = order[start : start + batch_size]
        batch = collate([passages[index] for index in members])
        is_claim, choices, pointers = (tensor.numpy() for tensor in probabilities(*network(batch)))
        for position, index in enumerate(members):
            rows, words = batch.passage_of.numpy() == position, len(passages[index].word_starts)
            outputs[index] = Outputs(is_claim[rows], choices[rows], pointers[rows, :words])
    return [outputs[index] for index in range(len(passages))]


def collate(passages: Sequence[Features]) -> Batch:
    return Batch(
        pieces=_padded([passage.pieces for passage in passages]),
        piece_features=_padded([passage.piece_features for passage in passages]),
        word_starts=_padded([passage.word_starts for passage in passages]),
        numbers=torch.from_numpy(np.concatenate([passage.numbers for passage in passages])),
        pair_features=_padded([row for passage in passages for row in passage.pair_features]),
        passage_of=torch.tensor([index for index, passage in enumerate(passages) for _ in passage.numbers]),
        piece_counts=torch.tensor([len(passage.pieces) for passage in passages]),
        word_counts=torch.tensor([len(passage.word_starts) for passage in passages]),
    )


def _padded(arrays: list[NDArray[Any]]) -> Tensor:
    return pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True)
