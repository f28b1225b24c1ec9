"""Fits `confidence` on labelled passages that the model has not learned from."""

from collections.abc import Sequence

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from claimbase.extraction.model.confidence import CALIBRATED_FIELDS, Calibration, log_odds
from claimbase.extraction.model.runtime import Model
from claimbase.extraction.model.verdicts import judge
from claimbase.training.examples import LabelledPassage


def calibrate(model: Model, held_out: Sequence[LabelledPassage]) -> Calibration:
    odds, is_right = [], []
    for passage, labels in held_out:
        for verdict, label in zip(judge(passage, model.read(passage)), labels, strict=True):
            if verdict.reading:
                choices = verdict.reading.choices
                odds.append(log_odds(verdict.certainty))
                is_right.append(
                    bool(label) and all(getattr(label, f) == getattr(choices, f) for f in CALIBRATED_FIELDS)
                )
    return platt_scaling(odds, is_right)


def platt_scaling(odds: Sequence[float], is_right: Sequence[bool]) -> Calibration:
    given, wanted = torch.tensor(odds, dtype=torch.float64), torch.tensor(is_right, dtype=torch.float64)
    unscaled = torch.tensor([1.0, 0.0], dtype=torch.float64)
    line = unscaled.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = binary_cross_entropy_with_logits(line[0] * given + line[1], wanted, reduction="sum")
        total = total + (line - unscaled).square().sum()  # a handful of claims must not bend the line far
        total.backward()
        return total

    optimizer.step(loss)
    return Calibration(*(round(value, 4) for value in line.tolist()))
