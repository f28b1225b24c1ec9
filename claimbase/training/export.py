"""Writes a fitted network as a folder that `Model` can load."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import onnx

from claimbase.extraction.model.confidence import Calibration
from claimbase.extraction.model.features import FEATURES_VERSION
from claimbase.extraction.model.outputs import CHOICES
from claimbase.extraction.model.runtime import NETWORK_NAME, SETTINGS_NAME, USAGE_NAME, VOCABULARY_NAME
from claimbase.extraction.model.vocabulary import Vocabulary
from claimbase.schema.claim import PHRASES
from claimbase.training.graph import build_graph
from claimbase.training.network import Network


def write_network(folder: Path, network: Network, vocabulary: Vocabulary, kept: list[int]) -> None:
    """`kept` lists the pieces that stay in the vocabulary."""
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    graph = build_graph(weights | {"pieces": weights["pieces"][kept]}, network.encoder.config.num_attention_heads)
    onnx.save(graph, folder / NETWORK_NAME)
    (folder / VOCABULARY_NAME).write_text("".join(f"{vocabulary.pieces[piece]}\n" for piece in kept), "utf-8")
    (folder / USAGE_NAME).write_text(json.dumps(vocabulary.usage, indent=0) + "\n", "utf-8")


def write_settings(
    folder: Path,
    calibration: Calibration,
    training: dict[str, object],
    unlabelled: Sequence[str] = (),
    of_rows: Calibration | None = None,
) -> None:
    settings = {
        "features_version": FEATURES_VERSION,
        "outputs": {"choices": CHOICES, "phrases": PHRASES, "unlabelled": unlabelled},
        "calibration": asdict(calibration),
        "row_calibration": of_rows and asdict(of_rows),
        "training": training,
    }
    (folder / SETTINGS_NAME).write_text(json.dumps(settings, indent=2) + "\n", "utf-8")
