"""The fields of a reading and the values that each can take. docs/claims.md defines them."""

from itertools import accumulate
from typing import Literal, get_args

Role = Literal["level", "change"]
Direction = Literal["up", "down"]
Bound = Literal["exact", "up_to", "at_most", "at_least", "approx"]
Basis = Literal["absolute", "relative"]
Stance = Literal["result", "setting", "background"]
Owner = Literal["own", "other"]
Family = Literal["memory", "speed", "data", "size", "cost", "error", "quality", "share", "other"]

# A trained model's outputs stand in this order.
CHOICES: dict[str, tuple[str | None, ...]] = {
    "role": get_args(Role),
    "direction": (None, *get_args(Direction)),
    "bound": get_args(Bound),
    "basis": (None, *get_args(Basis)),
    "stance": get_args(Stance),
    "owner": get_args(Owner),
    "family": get_args(Family),
}
PHRASES = ("metric", "baseline", "benchmark")

CHOICE_COUNT = sum(map(len, CHOICES.values()))
CHOICE_COLUMNS = {
    field: slice(end - len(values), end)
    for (field, values), end in zip(CHOICES.items(), accumulate(map(len, CHOICES.values())), strict=True)
}
