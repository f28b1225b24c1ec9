"""The claim as Python programs get it."""

from dataclasses import dataclass

from claimbase.claims.units import Kind
from claimbase.reading.fields import Basis, Bound, Direction, Family, Owner, Role, Stance


@dataclass(frozen=True, slots=True)
class Claim:
    """One number or range that an abstract states. The fields are columns of the `claims` table."""

    claim_id: str
    raw_start: int
    raw_end: int
    raw_text: str
    sentence: str

    kind: Kind
    value: float
    value_high: float | None
    uncertainty: float | None
    unit: str | None

    role: Role
    direction: Direction | None
    bound: Bound
    basis: Basis | None
    stance: Stance
    owner: Owner | None
    family: Family
    favourable: bool | None

    metric: str | None
    baseline: str | None
    benchmark: str | None
    metric_key: str | None
    baseline_keys: tuple[str, ...]
    benchmark_keys: tuple[str, ...]

    confidence: float
    rule: str
