"""How much of a stage's work a run had to do."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Effort:
    unit: str
    reused: int
    computed: int = 0
    is_rebuilt: bool = True
    """False if the staged tables were left as they were."""
