"""A weighted total of the rates of several cells, such as the environments of a suite."""

from collections.abc import Sequence
from math import fsum, hypot, inf
from typing import NamedTuple

from warehouse.stats.error_terms import Limits, widened_total
from warehouse.stats.rates import INTERVALS, SampleSummary


class TotalEstimate(NamedTuple):
    rate: float
    ci_low: float
    ci_high: float
    sem: float | None


def estimate_total(
    cells: Sequence[SampleSummary],
    weights: Sequence[float],
    confidence: float = 0.95,
    method: str = "exact",
) -> TotalEstimate:
    """Estimate the weighted mean of the cells' rates. The weights sum to 1."""
    rates = [cell.mean for cell in cells]
    most = 1.0 if cells[0].cap is None else inf
    total = min(most, round(fsum(w * rate for w, rate in zip(weights, rates, strict=True)), 14))
    plain = [cell.plain.interval(confidence, method) for cell in cells]
    if any(cell.is_graded for cell in cells):  # the cells' own limits are combined, as in MOVER
        below, above = (
            hypot(*(w * (its[end] - r) for w, its, r in zip(weights, plain, rates, strict=True)))
            for end in (0, 1)
        )
        low, high = total - below, total + above
    else:
        low, high = _of_successes(cells, weights, total, confidence, method)
    if any(cell != cell.plain for cell in cells):
        wide = [cell.interval(confidence, method) for cell in cells]
        parts = list(zip(rates, plain, wide, strict=True))
        low, high = widened_total((total, (low, high)), parts, weights)
    errors = [
        w * e
        for w, cell in zip(weights, cells, strict=True)
        if (e := cell.standard_error()) is not None
    ]
    sem = hypot(*errors) if len(errors) == len(cells) else None
    return TotalEstimate(total, max(0.0, low), min(most, high), sem)


def _of_successes(
    cells: Sequence[SampleSummary],
    weights: Sequence[float],
    total: float,
    confidence: float,
    method: str,
) -> Limits:
    """Return the interval of the same rate in a sample of the total's effective size, after Korn
    and Graubard."""
    parts = [
        (weight, *cell.plain.proportion(confidence))
        for weight, cell in zip(weights, cells, strict=True)
    ]
    size = 1 / sum(weight**2 / n for weight, _, n in parts)
    if variance := sum(weight**2 * rate * (1 - rate) / n for weight, rate, n in parts):
        size = min(size, total * (1 - total) / variance)
    return INTERVALS[method](total * size, size, confidence)
