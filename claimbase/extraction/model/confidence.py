"""From the model's probabilities to the chance that a claim is found and read right."""

import math
from dataclasses import dataclass

CALIBRATED_FIELDS = ("role", "direction", "bound", "stance", "family")
CALIBRATED_PHRASES = ("metric", "baseline", "benchmark", "subject")
"""`row_confidence` covers these too."""


@dataclass(frozen=True, slots=True)
class Calibration:
    """Platt scaling, fitted on claims that the model did not learn from."""

    slope: float = 1
    intercept: float = 0

    def confidence(self, probability: float) -> float:
        # Rounded down, so that no claim is ever shown as certain.
        return math.floor(1000 / (1 + math.exp(-self.slope * log_odds(probability) - self.intercept))) / 1000


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-5), 1 - 1e-5)
    return math.log(bounded / (1 - bounded))
