"""Fits a network to examples, and has a fitted one label more. Both use a GPU if PyTorch finds one."""

import logging
import random
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from claimbase.extraction.model.features import Features
from claimbase.extraction.model.outputs import CHOICE_COLUMNS, INSIDE, START, Outputs
from claimbase.plumbing.disk import replacing
from claimbase.training.examples import UNKNOWN, Example
from claimbase.training.network import Batch, Network, probabilities

logger = logging.getLogger(__name__)

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_WARM_UP = 0.06
_LIKELY_CLAIM = 0.3
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Schedule:
    epochs: int
    encoder_rate: float
    head_rate: float = 1.5e-3
    batch_size: int = 12
    hidden_pieces: float = 0.04
    """The share of the words that are masked, so that the model leans on no single one."""


def fit(
    network: Network,
    examples: Sequence[Example],
    schedule: Schedule,
    mask_piece: int,
    seed: int,
    checkpoint: Path | None = None,
) -> None:
    """Saves each epoch to `checkpoint`, and goes on from the one that it finds there."""
    network.to(DEVICE).train()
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
    parts: list[Any] = [network, optimizer, rates]
    finished, states = torch.load(checkpoint, DEVICE) if checkpoint and checkpoint.exists() else (0, [])
    for part, state in zip(parts, states, strict=False):
        part.load_state_dict(state)
    for epoch in range(finished + 1, schedule.epochs + 1):
        started, losses = time.monotonic(), []
        torch.manual_seed(1000 * seed + epoch)
        batches = _batches(
            [example.features for example in examples], schedule.batch_size, random.Random(f"{seed} {epoch}")
        )
        for batch, targets in _loaded(examples, batches, _lesson):
            batch = _with_noise(Batch(*_moved(batch)), mask_piece, schedule.hidden_pieces)
            loss = _loss(network, batch, *_moved(targets)) / schedule.batch_size
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_([*encoder, *heads], 5.0)
            optimizer.step()
            rates.step()
            losses.append(loss.detach())
        mean, seconds = torch.stack(losses).mean(), time.monotonic() - started
        logger.info("Epoch %d of %d: loss %.2f, %.0f s", epoch, schedule.epochs, mean, seconds)
        if checkpoint:
            with replacing(checkpoint) as draft:
                torch.save((epoch, [part.state_dict() for part in parts]), draft)
    network.eval()


def _batches(passages: Sequence[Features], size: int, chance: random.Random) -> list[list[int]]:
    """Passages of like length share a batch, which spares the padding."""
    lengths = [(len(p.context_pieces) > 1, len(p.pieces) + 8 * chance.random()) for p in passages]
    order = sorted(range(len(passages)), key=lengths.__getitem__)
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    chance.shuffle(batches)
    return batches


def _loaded(items: Any, batches: list[list[int]], gather: Callable[[Any], _T]) -> Iterable[_T]:
    """A GPU would wait for a single process that pads its batches."""
    is_gpu = DEVICE == "cuda"
    return DataLoader(items, batch_sampler=batches, collate_fn=gather, num_workers=3 * is_gpu, pin_memory=is_gpu)


def _moved(tensors: Iterable[Tensor]) -> list[Tensor]:
    return [tensor.to(DEVICE, non_blocking=True) for tensor in tensors]


def _with_noise(batch: Batch, mask_piece: int, share: float) -> Batch:
    for pieces in (batch.pieces[:, 1:, None], batch.context_pieces[:, 1:]):
        pieces.masked_fill_(torch.rand(*pieces.shape[:2], 1, device=pieces.device) < share, mask_piece)
    return batch


def _lesson(examples: Sequence[Example]) -> tuple[Batch, tuple[Tensor, ...]]:
    """A batch, the rows of its likely claims, and the targets, of which all but the first are for those rows."""
    is_claim = np.concatenate([example.targets.is_claim for example in examples])
    rows = np.flatnonzero(is_claim >= min(_LIKELY_CLAIM, is_claim.max()))
    batch = collate([example.features for example in examples])
    owners = [(example, row) for example in examples for row in range(len(example.targets.is_claim))]
    words = batch.word_starts.shape[1]
    pointers = np.zeros(
        (len(rows), words + batch.context_pieces.shape[1], *examples[0].targets.pointers.shape[2:]), np.float16
    )
    links = np.zeros((len(rows), batch.number_words.shape[1], 2), np.float32)
    for at, (example, row) in enumerate(owners[row] for row in rows):
        near, far = np.split(example.targets.pointers[row], [len(example.features.word_starts)])
        pointers[at, : len(near)], pointers[at, words : words + len(far)] = near, far
        links[at, : len(example.targets.links)] = example.targets.links[row]
    choices = np.concatenate([example.targets.choices for example in examples])[rows]
    return batch, tuple(map(torch.from_numpy, (rows, is_claim, choices, pointers, links)))


def _loss(network: Network, batch: Batch, rows: Tensor, *targets: Tensor) -> Tensor:
    wanted_claim, wanted_choices, wanted_pointers, wanted_links = (target.float() for target in targets)
    is_claim, choices, pointers, links = network(batch, rows)
    is_labelled = (wanted_claim != UNKNOWN).float()
    loss = binary_cross_entropy_with_logits(is_claim, wanted_claim * is_labelled, is_labelled, reduction="sum")
    likelihoods = torch.cat([choices[:, columns].log_softmax(1) for columns in CHOICE_COLUMNS.values()], 1)
    loss = loss - (wanted_choices * likelihoods).sum() - 0.5 * (wanted_links * links.log_softmax(2)).sum()
    loss = loss - 0.5 * (wanted_pointers[..., :INSIDE] * pointers[..., :INSIDE].log_softmax(1)).sum()
    is_known = wanted_pointers[..., START].sum(1, keepdim=True)
    inside = binary_cross_entropy_with_logits(pointers[..., INSIDE], wanted_pointers[..., INSIDE], reduction="none")
    return loss + 0.1 * (is_known * inside).sum()


@torch.inference_mode()
def predict(network: Network, passages: Sequence[Features], batch_size: int = 48) -> list[Outputs]:
    network.to(DEVICE)
    batches, outputs = _batches(passages, batch_size, random.Random(0)), {}
    for members, batch in zip(batches, _loaded(passages, batches, collate), strict=True):
        is_claim, choices, pointers, links = probabilities(*network(Batch(*_moved(batch))))
        arrays = [tensor.cpu().numpy() for tensor in (is_claim, choices, pointers.half(), links)]
        first, words = 0, batch.word_starts.shape[1]
        for index in members:
            passage = passages[index]
            real = [*range(len(passage.word_starts)), *range(words, words + len(passage.context_pieces))]
            own = [array[first : first + len(passage.numbers)] for array in arrays]
            outputs[index] = Outputs(own[0], own[1], own[2][:, real], own[3][:, : len(passage.numbers)])
            first += len(passage.numbers)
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
        context_pieces=_padded([passage.context_pieces for passage in passages]),
        context_features=_padded([passage.context_features for passage in passages]),
        context_counts=torch.tensor([len(passage.context_pieces) for passage in passages]),
        number_words=_padded([passage.numbers[:, 0] for passage in passages]),
    )


def _padded(arrays: list[NDArray[Any]]) -> Tensor:
    return pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True)
