"""Correction for making several comparisons at once."""

from collections.abc import Iterable


def holm(p_values: Iterable[float]) -> list[float]:
    """Return the p-values adjusted by Holm's step-down method, in the order given."""
    values = list(p_values)
    for value in values:
        if not 0 <= value <= 1:
            raise ValueError(f"a p-value must be between 0 and 1; found {value}")
    adjusted = [0.0] * len(values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(values)), key=values.__getitem__)):
        highest = max(highest, float((len(values) - rank) * values[index]))
        adjusted[index] = min(1.0, highest)
    return adjusted
