"""What the model returns for a passage."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
START, END, INSIDE = range(3)


class Outputs(NamedTuple):
    """Probabilities, with a row for each candidate."""

    is_claim: Floats  # [candidate]
    choices: Floats  # [candidate, choice]: see `CHOICE_COLUMNS`
    pointers: Floats  # [candidate, word, phrase, START | END | INSIDE]
