"""What the model returns for a passage, and how an older model's outputs are put in today's order."""

from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from claimbase.schema.claim import PHRASES
from claimbase.schema.values import Basis, Bound, Direction, Family, Owner, Role, Stance, Statistic

Floats = NDArray[np.float32]
START, END, INSIDE = range(3)

CHOICES: dict[str, tuple[str | bool | None, ...]] = {
    "role": get_args(Role),
    "direction": (None, *get_args(Direction)),
    "bound": get_args(Bound),
    "basis": (None, *get_args(Basis)),
    "stance": get_args(Stance),
    "owner": get_args(Owner),
    "family": get_args(Family),
    "statistic": (None, *get_args(Statistic)),
    "is_reference": (None, False, True),
}
"""A model that lacks a field gives its first value."""
CHOICE_COUNT = sum(map(len, CHOICES.values()))
CHOICE_COLUMNS = {
    field: slice(end - len(values), end)
    for (field, values), end in zip(CHOICES.items(), accumulate(map(len, CHOICES.values())), strict=True)
}

FORMAT_1_OUTPUTS: dict[str, Any] = {
    "choices": {
        "role": ["level", "change"],
        "direction": [None, "up", "down"],
        "bound": ["exact", "up_to", "at_most", "at_least", "approx"],
        "basis": [None, "absolute", "relative"],
        "stance": ["result", "setting", "background"],
        "owner": ["own", "other"],
        "family": ["memory", "speed", "data", "size", "cost", "error", "quality", "share", "other"],
    },
    "phrases": ["metric", "baseline", "benchmark"],
}
"""Those of a model whose model.json does not name any. This never changes."""


class Outputs(NamedTuple):
    """Probabilities, with a row for each candidate."""

    is_claim: Floats  # [candidate]
    choices: Floats  # [candidate, choice]: see `CHOICE_COLUMNS`
    pointers: Floats  # [candidate, word, phrase, START | END | INSIDE]: the passage's words, then its context's
    links: Floats = np.zeros((0, 0, 2), np.float32)  # [candidate, candidate, apart | compared]; empty if unknown


def in_todays_order(names: Mapping[str, Any]) -> Callable[[Outputs], Outputs]:
    """`names` is `outputs` of a model.json. What the model lacks or never saw labelled, it never finds."""

    def positions(stored: list[tuple[str, object]], wanted: list[tuple[str, object]]) -> list[int]:
        known = {output: at for at, output in enumerate(stored) if output[0] not in names.get("unlabelled", ())}
        return [known.get(output, len(stored)) for output in wanted]

    stored_choices, choices = ([(f, v) for f in fields for v in fields[f]] for fields in (names["choices"], CHOICES))
    columns = positions(stored_choices, choices)
    phrases = positions([(name, None) for name in names["phrases"]], [(name, None) for name in PHRASES])

    def rearranged(outputs: Outputs) -> Outputs:
        pointers = np.pad(outputs.pointers, [(0, 0), (0, 0), (0, 1), (0, 0)])
        pointers[:, 0, -1, :INSIDE] = 1
        choices = np.pad(outputs.choices, [(0, 0), (0, 1)])[:, columns]
        links = outputs.links[:0, :0] if "comparison" in names.get("unlabelled", ()) else outputs.links
        return Outputs(outputs.is_claim, choices, pointers[:, :, phrases], links)

    is_todays = (stored_choices, tuple(names["phrases"])) == (choices, PHRASES) and not names.get("unlabelled")
    return (lambda outputs: outputs) if is_todays else rearranged
