"""A weighted total of the rates of several cells, such as the environments of a suite."""

from collections.abc import Sequence
from math import fsum, sqrt

from warehouse.stats.rates import INTERVALS, Rate, estimate_rate
from warehouse.stats.sample import Clusters, effective, summarise


def estimate_total(
    cells: Sequence[Clusters],
    weights: Sequence[float],
    confidence: float = 0.95,
    method: str = "exact",
) -> Rate:
    """Estimate the weighted mean of the cells' rates. The weights sum to 1, and no cell is empty.

    The interval is that of the same rate in a sample of the total's effective size, after Korn and
    Graubard. `n` and `successes` are plain sums, so with unequal cells their ratio is not the rate.
    """
    rates = [estimate_rate(cell, confidence, method) for cell in cells]
    if len(cells) == 1:
        return rates[0]
    parts = [
        (weight, *effective(summarise(cell), confidence))
        for weight, cell in zip(weights, cells, strict=True)
    ]
    total = min(1.0, round(fsum(weight * rate for weight, rate, _ in parts), 14))
    size = 1 / sum(weight**2 / n for weight, _, n in parts)
    if variance := sum(weight**2 * rate * (1 - rate) / n for weight, rate, n in parts):
        size = min(size, total * (1 - total) / variance)
    errors = [w * its.sem for w, its in zip(weights, rates, strict=True) if its.sem is not None]
    return Rate(
        sum(its.n for its in rates),
        sum(its.successes for its in rates),
        total,
        *INTERVALS[method](total * size, size, confidence),
        sqrt(sum(error**2 for error in errors)) if len(errors) == len(cells) else None,
    )
