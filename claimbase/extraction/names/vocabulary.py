"""The metrics of vocabulary.toml."""

import tomllib
from pathlib import Path

_FILE: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_ROWS = [
    (key, side, scale) for side in ("higher", "lower") for scale in _FILE[side] for key in _FILE[side][scale].split()
]

BETTER_SIDES = {key: side for key, side, _ in _ROWS}
SCALES = {key: scale for key, _, scale in _ROWS}
USUAL_METRICS = {benchmark: key for key, benchmarks in _FILE["usual"].items() for benchmark in benchmarks.split()}
HARMLESS_WORDS = _FILE["words"]["harmless"].split()
