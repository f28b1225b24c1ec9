"""A trained model, run with ONNX Runtime. weights/README.md describes the one in the package."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from claimbase.extraction.model.confidence import Calibration
from claimbase.extraction.model.features import FEATURE_COUNTS, Integers, featurize, in_context
from claimbase.extraction.model.outputs import FORMAT_1_OUTPUTS, Outputs, in_todays_order
from claimbase.extraction.model.passages import Passage
from claimbase.extraction.model.screen import Screen, is_doubtful
from claimbase.extraction.model.vocabulary import Vocabulary
from claimbase.plumbing.errors import ClaimbaseError

NETWORK_NAME = "network.onnx"
VOCABULARY_NAME = "vocabulary.txt"
USAGE_NAME = "names.json"
SETTINGS_NAME = "model.json"
SCREEN_NAME = "screen.npz"
"""A model need not have one."""
_NAMES = (SETTINGS_NAME, VOCABULARY_NAME, USAGE_NAME, NETWORK_NAME)


@dataclass(frozen=True, slots=True)
class ModelFiles:
    """A model in a form that can be sent to another machine."""

    folder: Path
    digest: str
    contents: dict[str, bytes] = field(compare=False, repr=False)

    @classmethod
    def read(cls, folder: Path) -> "ModelFiles":
        try:
            names = [*_NAMES, SCREEN_NAME] if (folder / SCREEN_NAME).exists() else _NAMES
            contents = {name: (folder / name).read_bytes() for name in names}
        except OSError as error:
            raise ClaimbaseError(f"Cannot use {folder} as a model: {error}") from error
        return cls(folder, hashlib.sha256(b"\0".join(contents.values())).hexdigest(), contents)


class Model:
    def __init__(self, source: Path | ModelFiles) -> None:
        files = ModelFiles.read(source) if isinstance(source, Path) else source
        try:
            settings = json.loads(files.contents[SETTINGS_NAME])
            if settings["features_version"] not in FEATURE_COUNTS:
                raise ValueError("it was trained for another version of claimbase; train it again")
            self._feature_counts = FEATURE_COUNTS[settings["features_version"]]
            self.is_of_format_1 = settings["features_version"] == 1
            self.calibration = Calibration(**settings["calibration"])
            self.row_calibration = (found := settings.get("row_calibration")) and Calibration(**found)
            self._rearranged = in_todays_order(settings.get("outputs", FORMAT_1_OUTPUTS))
            pieces = files.contents[VOCABULARY_NAME].decode().splitlines()
            self._vocabulary = Vocabulary(pieces, json.loads(files.contents[USAGE_NAME]))
            screen = None if self.is_of_format_1 else files.contents.get(SCREEN_NAME)
            self._screen = Screen.load(screen) if screen else None
            self._session = _open_session(files.contents[NETWORK_NAME])
            self._input_names = [wanted.name for wanted in self._session.get_inputs()]
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise ClaimbaseError(f"Cannot use {files.folder} as a model: {error}") from error

    def read(self, passage: Passage) -> Outputs:
        return self.read_all([passage])[0]

    def read_all(self, passages: Sequence[Passage]) -> list[Outputs]:
        """One passage per call, always: int8 arithmetic scales by its whole input, so a batch would sway results."""
        return [
            found if isinstance(found, Outputs) else self._rearranged(Outputs(*self._session.run(None, found)))
            for found in list(map(self._prepared, passages))
        ]

    def _prepared(self, passage: Passage) -> dict[str, Integers] | Outputs:
        """The network's input, unless the screen has turned the passage away."""
        features = featurize(passage, self._vocabulary, with_context=False)
        if (
            self._screen
            and is_doubtful(features)
            and (odds := self._screen.log_odds(features)).max() < self._screen.least
        ):
            return Outputs(1 / (1 + np.exp(-odds)), *np.zeros((2, len(odds), 0), np.float32))
        features = features if self.is_of_format_1 else in_context(features, passage, self._vocabulary)
        of_words, of_pairs = self._feature_counts
        features = features._replace(
            piece_features=features.piece_features[:, :of_words], pair_features=features.pair_features[..., :of_pairs]
        )
        return {name: getattr(features, name) for name in self._input_names}


@cache
def packaged_model() -> Model:
    return Model(Path(__file__).with_name("weights"))


def _open_session(network: bytes) -> Any:
    # ONNX Runtime reports to its maker unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for a program that had loaded it already
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a sentence is too little work to share
    options.log_severity_level = 3
    # The graph comes fused, and the runtime's own fusions and its plans for each input shape only slow it down.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
