"""Writes a fitted network as a folder that `Model` can load."""

import io
import json
import logging
import warnings
from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from claimbase.reading.confidence import Calibration
from claimbase.reading.features import FEATURES_VERSION, Features
from claimbase.reading.model import NETWORK_NAME, SETTINGS_NAME, USAGE_NAME, VOCABULARY_NAME, load_onnxruntime
from claimbase.reading.outputs import Outputs
from claimbase.reading.vocabulary import Vocabulary
from claimbase.training.network import Batch, Network, probabilities

_VARYING_AXES = {
    "pieces": {0: "pieces"},
    "piece_features": {0: "pieces"},
    "word_starts": {0: "words"},
    "numbers": {0: "candidates"},
    "pair_features": {0: "candidates", 1: "words"},
    "is_claim": {0: "candidates"},
    "choices": {0: "candidates"},
    "pointers": {0: "candidates", 1: "words"},
}


class _OnePassage(nn.Module):
    """The network for a batch of one, with the embeddings of the kept pieces in int8."""

    def __init__(self, network: Network, kept: list[int]) -> None:
        super().__init__()
        self.network = network
        table = network.pieces[kept]
        self.scales = table.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        self.table = (table / self.scales).round().to(torch.int8)

    def forward(self, *features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pieces, piece_features, word_starts, numbers, pair_features = features
        embedded = (self.table[pieces].float() * self.scales[pieces])[None]
        batch = Batch(
            pieces[None],
            piece_features[None],
            word_starts[None],
            numbers,
            pair_features,
            passage_of=torch.zeros_like(numbers[:, 0]),
            piece_counts=torch.ones_like(pieces).sum(0, keepdim=True),
            word_counts=torch.ones_like(word_starts).sum(0, keepdim=True),
        )
        states = self.network.encode(embedded, batch, None)
        return probabilities(*self.network.read(embedded, states, batch, slice(None)))


def write_network(folder: Path, network: Network, vocabulary: Vocabulary, kept: list[int], sample: Features) -> None:
    """`kept` lists the pieces that stay in the vocabulary. `sample` is any passage, to trace the network with."""
    load_onnxruntime()
    from onnxruntime.quantization import QuantType, quantize_dynamic

    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _OnePassage(network, kept).eval(),
            tuple(map(torch.from_numpy, sample._replace(pieces=0 * sample.pieces))),
            traced,
            input_names=Features._fields,
            output_names=Outputs._fields,
            dynamic_axes=_VARYING_AXES,
            opset_version=20,
            dynamo=False,
        )
    # Its advice to pre-process the graph is meant for us, not for whoever trains.
    logging.getLogger().addFilter(lambda record: "pre-processing" not in record.getMessage())
    graph = onnx.load_from_string(traced.getvalue())
    quantize_dynamic(
        graph,
        folder / NETWORK_NAME,
        op_types_to_quantize=["MatMul"],
        # The heads stay in floating point, so that the numbers of one sentence cannot sway each other.
        nodes_to_quantize=[node.name for node in graph.graph.node if "/encoder/" in node.name],
        per_channel=True,
        reduce_range=True,  # 8-bit weights overflow on x86 processors without VNNI
        weight_type=QuantType.QInt8,
    )
    (folder / VOCABULARY_NAME).write_text("".join(f"{vocabulary.pieces[piece]}\n" for piece in kept), "utf-8")
    (folder / USAGE_NAME).write_text(json.dumps(vocabulary.usage, indent=0) + "\n", "utf-8")


def write_settings(folder: Path, calibration: Calibration, training: dict[str, object]) -> None:
    settings = {"features_version": FEATURES_VERSION, "calibration": asdict(calibration), "training": training}
    (folder / SETTINGS_NAME).write_text(json.dumps(settings, indent=2) + "\n", "utf-8")
