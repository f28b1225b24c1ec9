"""Fits `confidence` and `row_confidence` on labelled passages that the model has not learned from."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from claimbase.extraction.model.abstracts import as_one_abstract
from claimbase.extraction.model.confidence import CALIBRATED_FIELDS, CALIBRATED_PHRASES, Calibration, log_odds
from claimbase.extraction.model.phrases import is_same_phrase
from claimbase.extraction.model.runtime import Model
from claimbase.extraction.model.verdicts import Verdict, judge
from claimbase.text.normalize import normalize
from claimbase.training.examples import LabelledPassage
from claimbase.training.labels import Label


def calibrate(model: Model, held_out: Sequence[LabelledPassage]) -> Calibration:
    return calibrations(model, held_out)[0]


def calibrations(model: Model, held_out: Sequence[LabelledPassage]) -> tuple[Calibration, Calibration | None]:
    """Of `confidence`, and of `row_confidence` unless the labels lack a phrase that it covers."""
    found = list(_found(model, held_out))
    of_readings = platt_scaling([log_odds(v.certainty) for v, _ in found], [_is_right(*pair) for pair in found])
    found = [(verdict, label) for verdict, label in found if not label or all(map(label.has, CALIBRATED_PHRASES))]
    odds, is_right = [log_odds(v.row_certainty) for v, _ in found], [_is_right(*p, CALIBRATED_PHRASES) for p in found]
    return of_readings, platt_scaling(odds, is_right) if any(label for _, label in found) else None


def _found(model: Model, held_out: Sequence[LabelledPassage]) -> Iterator[tuple[Verdict, Label | None]]:
    for _, members in groupby(held_out, key=lambda labelled: labelled[0].surroundings):
        passages, labels = zip(*members, strict=True)
        verdicts = as_one_abstract([judge(passage, model.read(passage)) for passage in passages])
        yield from (pair for pair in zip(verdicts, chain(*labels), strict=True) if pair[0].reading)


def _is_right(verdict: Verdict, label: Label | None, phrases: Sequence[str] = ()) -> bool:
    if not (label and (reading := verdict.reading)):
        return False
    pairs = [(reading.phrases[name], (wanted := getattr(label, name)) and normalize(wanted).text) for name in phrases]
    return all(getattr(label, name) == getattr(reading.choices, name) for name in CALIBRATED_FIELDS) and all(
        is_same_phrase(given, wanted) if given and wanted else not (given or wanted) for given, wanted in pairs
    )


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
