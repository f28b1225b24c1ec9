"""The values that a quantity is stored with."""

from decimal import Decimal

from claimbase.extraction.numbers.quantities import Quantity

_LARGEST_EXPONENT = 100


def stored_values(quantity: Quantity, *, is_change: bool) -> list[float]:
    """The value, or the ends of the range from low to high. A change is unsigned unless it crosses zero.

    Empty for a power of ten too large to mean anything.
    """
    ends = [(quantity.value, quantity.negative)]
    if quantity.value_high is not None:
        ends.append((quantity.value_high, quantity.high_negative))
    signed = (quantity.crosses_zero or not is_change) and quantity.kind != "multiplier"
    values = [-value if negative and signed else value for value, negative in ends]
    if quantity.unit and quantity.unit.is_exponent:
        if max(values) > _LARGEST_EXPONENT:
            return []
        values = [Decimal(10) ** value for value in values]
    return sorted({float(value * (quantity.unit.factor if quantity.unit else 1)) + 0.0 for value in values})
