"""The cost of one success, and the test that one side is both better and cheaper than another."""

from math import exp, log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from warehouse.stats.error_terms import Limits
from warehouse.stats.pair_tests import PairTest


class PerSuccess(NamedTuple):
    """The mean cost over the rate. Without a success, only the lower limit is known."""

    value: float | None
    low: float | None
    high: float | None


def correlation(costs: ArrayLike, rates: ArrayLike) -> float:
    """Return Pearson's r, or 0 if either is constant."""
    x, y = np.asarray(costs, float), np.asarray(rates, float)
    if any(np.ptp(its) <= 1e-12 * np.abs(its).max() for its in (x, y)):
        return 0.0
    return float(np.corrcoef(x / x.max(), y)[0, 1])


def per_success(
    costs: ArrayLike, rates: ArrayLike, cost_limits: Limits | None, rate_limits: Limits
) -> PerSuccess:
    """Combine the limits of the mean cost and of the rate, after Zou and Donner's MOVER.

    `costs` and `rates` are the means of the same tasks, failures included. Costs that are all 0
    have no limits, and then neither has the result.
    """
    cost, rate = float(np.mean(costs)), float(np.mean(rates))  # type: ignore[arg-type]
    if cost_limits is None:
        return PerSuccess(0.0 if rate else None, None, None)
    (cost_low, cost_high), (rate_low, rate_high) = cost_limits, rate_limits
    if not rate:
        return PerSuccess(None, cost_low / rate_high, None)
    ratio, r = cost / rate, correlation(costs, rates)

    def factor(of_cost: float, of_rate: float) -> float:
        u, v = log(of_cost), log(of_rate)
        return exp(sqrt(max(0.0, u**2 + v**2 - 2 * r * u * v)))

    # Replicates or clusters can widen an interval as far as 0.
    low = ratio / factor(cost / cost_low, rate_high / rate) if cost_low > 1e-12 * cost else 0.0
    high = ratio * factor(cost_high / cost, rate / rate_low) if rate_low > 1e-12 * rate else None
    return PerSuccess(ratio, low, high)


def domination(success: PairTest, cost: PairTest) -> PairTest:
    """Return the test that a side is both better and cheaper, given A minus B in each.

    It has the difference in success, and the larger of the p-values. That is 1 unless the side that
    succeeds more often also costs less.
    """
    is_one_sided = success.difference * cost.difference < 0
    return success._replace(p_value=max(success.p_value, cost.p_value) if is_one_sided else 1.0)
