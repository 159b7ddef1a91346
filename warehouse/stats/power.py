"""The difference that a comparison could detect, and the number of scenarios that it needs.

Both use the normal approximation.
"""

from collections.abc import Callable
from math import ceil
from statistics import NormalDist

from warehouse.stats.distributions import normal_critical

POWER = 0.8
_Z_POWER = NormalDist().inv_cdf(POWER)

StandardErrors = tuple[float, float]
"""The standard error of a difference under the null hypothesis, and under the alternative."""


def detectable_difference(
    errors_at: Callable[[float], StandardErrors], confidence: float
) -> float | None:
    """Find by bisection the smallest difference that has 80% power.

    `errors_at` returns the standard errors for a given true difference. The result is None if even
    a difference of 1 has less power.
    """

    def has_power(difference: float) -> bool:
        return difference >= _difference_with_power(errors_at(difference), confidence)

    low, high = 0.0, 1.0
    if not has_power(high):
        return None
    while high - low > 1e-6 * high:
        middle = (low + high) / 2
        low, high = (low, middle) if has_power(middle) else (middle, high)
    return high


def needed_scenarios(difference: float, errors_of_one: StandardErrors, confidence: float) -> int:
    """Return how many scenarios give 80% power at a difference, which must not be 0.

    `errors_of_one` holds the standard errors that a sample of one scenario would have.
    """
    return ceil((_difference_with_power(errors_of_one, confidence) / difference) ** 2)


def _difference_with_power(errors: StandardErrors, confidence: float) -> float:
    """Return the difference that has exactly 80% power at these standard errors."""
    under_null, under_alternative = errors
    return normal_critical(confidence) * under_null + _Z_POWER * under_alternative
