"""Correction for making several comparisons at once."""

from collections.abc import Iterable


def holm(p_values: Iterable[float], untested: int = 0) -> list[float]:
    """Return the p-values adjusted by Holm's step-down method, in the order given.

    `untested` counts further members of the family, which are taken to have a p-value of 1.
    """
    import numpy as np  # imported late, since it is slow to import and many commands test nothing

    values = np.fromiter(p_values, float)
    if len(wrong := values[~((values >= 0) & (values <= 1))]):
        raise ValueError(f"a p-value must be between 0 and 1; found {wrong[0]}")
    order = np.argsort(values)
    factors = np.arange(len(values), 0, -1) + untested
    values[order] = np.minimum(1, np.maximum.accumulate(values[order] * factors))
    return list(values.tolist())
