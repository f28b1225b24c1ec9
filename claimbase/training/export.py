"""Writes a fitted network as a folder that `Model` can load."""

import json
from dataclasses import asdict
from pathlib import Path

import onnx

from claimbase.reading.confidence import Calibration
from claimbase.reading.features import FEATURES_VERSION
from claimbase.reading.model import NETWORK_NAME, SETTINGS_NAME, USAGE_NAME, VOCABULARY_NAME
from claimbase.reading.vocabulary import Vocabulary
from claimbase.training.graph import build_graph
from claimbase.training.network import Network


def write_network(folder: Path, network: Network, vocabulary: Vocabulary, kept: list[int]) -> None:
    """`kept` lists the pieces that stay in the vocabulary."""
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    graph = build_graph(weights | {"pieces": weights["pieces"][kept]}, network.encoder.config.num_attention_heads)
    onnx.save(graph, folder / NETWORK_NAME)
    (folder / VOCABULARY_NAME).write_text("".join(f"{vocabulary.pieces[piece]}\n" for piece in kept), "utf-8")
    (folder / USAGE_NAME).write_text(json.dumps(vocabulary.usage, indent=0) + "\n", "utf-8")


def write_settings(folder: Path, calibration: Calibration, training: dict[str, object]) -> None:
    settings = {"features_version": FEATURES_VERSION, "calibration": asdict(calibration), "training": training}
    (folder / SETTINGS_NAME).write_text(json.dumps(settings, indent=2) + "\n", "utf-8")
