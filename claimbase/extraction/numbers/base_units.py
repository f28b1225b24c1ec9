"""Measures in base units, by Pint. It is loaded for the first unit that it knows, since that takes half a second."""

import math
from functools import cache, lru_cache
from typing import Any

from claimbase.extraction.numbers.compound_units import read_terms
from claimbase.extraction.numbers.unit_names import OWN_DEFINITIONS, pint_name

_AMBIGUOUS = frozenset(["C", "G", "kt", "ton", "tons", "gal", "gallon", "gallons", "mil"])
"""A C is more often a degree, carbon or a charging rate than a coulomb, and Pint's kt is a knot."""
_AMBIGUOUS_ALONE = frozenset(["A", "F", "S"])
"""Databases write ångströms as A."""


def in_base_units(value: float, unit: str | None, *, is_change: bool) -> dict[str, Any]:
    """`si_value` and `si_unit`. A level of 25 °C is 298.15 K, and a change of 25 °C is 25 K."""
    if not (unit and (conversion := _conversion(unit))):
        return {"si_value": None, "si_unit": None}
    factor, offset, name = conversion
    return {"si_value": float(f"{value * factor + (0 if is_change else offset):.12g}"), "si_unit": name}


@lru_cache(maxsize=1 << 12)
def _conversion(unit: str) -> tuple[float, float, str] | None:
    terms, end = read_terms(unit)
    names = [term.name and pint_name(term.name) for term in terms]
    if not terms or end < len(unit) or not all(names) or _AMBIGUOUS & {*names} or unit in _AMBIGUOUS_ALONE:
        return None
    import pint

    try:
        units = _registry().parse_units("*".join(f"{name}**{t.power}" for name, t in zip(names, terms, strict=True)))
        zero, one, two = (_registry().Quantity(number, units).to_base_units() for number in (0.0, 1.0, 2.0))
    except pint.PintError:
        return None
    factor, name = one.magnitude - zero.magnitude, f"{one.units:~}"
    is_linear = math.isclose(two.magnitude - one.magnitude, factor)
    if not name or not is_linear or "." in name:  # Gaussian units have halves in their powers
        return None
    return factor / math.prod(term.amount for term in terms), zero.magnitude, name


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(on_redefinition="ignore")
    registry.load_definitions(OWN_DEFINITIONS)
    return registry
