"""Intervals and tests for an amount, such as a cost, from its mean on each task.

An amount has no upper bound. So it is divided by one that the data suggest, treated as a score, and
multiplied back.
"""

import numpy as np
from numpy.typing import ArrayLike

from warehouse.stats.error_terms import Limits
from warehouse.stats.pair_tests import PairTest
from warehouse.stats.paired import GapSums, bonett_price, paired_p_value
from warehouse.stats.scores import beta_interval


def cap_of(means: ArrayLike) -> float:
    """Return twice the largest value. Raises ValueError if one is negative, or not finite."""
    values = np.asarray(means, float)
    if len(wrong := values[~(np.isfinite(values) & (values >= 0))]):
        raise ValueError(f"an amount must be a finite number of at least 0; found {wrong[0]}")
    return 2 * float(values.max(initial=0))


def amount_interval(means: ArrayLike, confidence: float = 0.95) -> Limits | None:
    """Return the interval for the mean of the tasks' amounts, or None if none is above 0."""
    if not (cap := cap_of(means)):
        return None
    shares = np.asarray(means, float) / cap
    low, high = beta_interval(len(shares), float(shares.mean()), float(shares.var()), confidence)
    return low * cap, high * cap


def scaled_gaps(means_a: ArrayLike, means_b: ArrayLike) -> tuple[GapSums, float]:
    """Return the sums of the gaps as shares of the largest absolute gap, and that gap.

    Both sides list the same tasks in the same order. Raises ValueError if there are none.
    """
    a, b = np.asarray(means_a, float), np.asarray(means_b, float)
    if not len(a) or a.shape != b.shape:
        raise ValueError("a paired comparison needs the same tasks on both sides, and at least one")
    gaps = np.where(np.isclose(a, b, rtol=1e-12, atol=0), 0, a - b)  # rounding is no gap
    largest = float(np.abs(gaps).max())
    shares = gaps / (largest or 1)
    total, squared = round(float(shares.sum()), 9) + 0.0, float((shares**2).sum())
    return GapSums(len(gaps), total, float(np.abs(shares).sum()), squared, squared, True), largest


def compare_amounts(means_a: ArrayLike, means_b: ArrayLike, confidence: float = 0.95) -> PairTest:
    """Estimate A minus B on shared tasks, with Bonett and Price's interval and its test.

    If the sides agree on every task, the interval is just 0 and the p-value is 1.
    """
    gaps, largest = scaled_gaps(means_a, means_b)
    figures = (share * largest + 0.0 for share in (gaps.mean, *bonett_price(gaps, confidence)))
    difference, low, high = figures
    return PairTest(difference, low, high, paired_p_value(gaps))
