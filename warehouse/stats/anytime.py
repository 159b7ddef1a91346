"""Tests and intervals for a mean that stay valid however often they are asked.

The evidence that a mean exceeds m is what a gambler would have made of one unit by staking a fixed
share of it on each value in turn, at odds that are fair if the mean is m. If the mean is at most m,
the chance that this ever reaches 1/alpha is at most alpha (Ville's inequality). The values must lie
in a range that is known beforehand, and must arrive in an order that does not depend on them.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warehouse.stats.pair_tests import PairTest

Histogram = Mapping[float, int]  # how many tasks have each value
Range = tuple[float, float]

RATES: Range = (0.0, 1.0)
GAPS: Range = (-1.0, 1.0)

_STAKES = np.array([0.05, 0.1, 0.2, 0.4, 0.6, 0.8])
_LARGEST_EXPONENT = 700.0  # a float overflows a little above it
_HALVINGS = 44


def decisive_evidence(confidence: float) -> float:
    """Return the evidence that settles one direction, which is 40 at the 95% level."""
    return 2 / (1 - confidence)


def log_gains(values: ArrayLike, mean: float, low: float) -> NDArray[np.float64]:
    """Return the logarithm of each value's factor. A last axis is added for the stakes."""
    ratios = (np.asarray(values, float)[..., None] - low) / (mean - low)
    return np.asarray(np.log1p(_STAKES * (ratios - 1)))


def evidence_of(summed_gains: NDArray[np.float64]) -> Any:
    """Return the evidence, given `log_gains` that are summed over the tasks."""
    return np.exp(np.minimum(summed_gains, _LARGEST_EXPONENT)).mean(-1)


def evidence_above(values: Histogram, mean: float, limits: Range) -> float:
    """Return the evidence that the true mean exceeds `mean`, which lies inside the limits."""
    counts = np.array(list(values.values()), float)
    return float(evidence_of(counts @ log_gains(list(values), mean, limits[0])))


def evidence_below(values: Histogram, mean: float, limits: Range) -> float:
    """Return the evidence that the true mean is less than `mean`."""
    return evidence_above(_negated(values), -mean, (-limits[1], -limits[0]))


def live_interval(values: Histogram, limits: Range, confidence: float) -> tuple[float, float]:
    """Return the means that the evidence does not rule out. Without values, that is all of them."""
    low, high = limits
    upper = -_lower_limit(_negated(values), (-high, -low), confidence)
    return _lower_limit(values, limits, confidence), upper


def live_p_value(gaps: Histogram) -> float:
    """Return the two-sided p-value for a mean gap of 0.

    If that is the true gap, the chance that it ever falls below alpha is at most alpha.
    """
    return min(1.0, 2 / max(evidence_above(gaps, 0, GAPS), evidence_below(gaps, 0, GAPS), 1))


def live_test(gaps: Histogram, confidence: float) -> PairTest:
    """Test paired gaps. The interval excludes 0 just when the p-value is below the level."""
    mean = sum(gap * count for gap, count in gaps.items()) / max(1, sum(gaps.values()))
    return PairTest(round(mean, 13), *live_interval(gaps, GAPS, confidence), live_p_value(gaps))


def _negated(values: Histogram) -> Histogram:
    return {-value: count for value, count in values.items()}


def _lower_limit(values: Histogram, limits: Range, confidence: float) -> float:
    ruled_out, possible = limits
    for _ in range(_HALVINGS):
        middle = (ruled_out + possible) / 2
        if evidence_above(values, middle, limits) >= decisive_evidence(confidence):
            ruled_out = middle
        else:
            possible = middle
    return ruled_out
