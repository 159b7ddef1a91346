"""What a comparison could detect and how many scenarios it needs, by normal approximation."""

from collections.abc import Callable
from math import ceil
from statistics import NormalDist

from warehouse.stats.distributions import normal_critical

POWER = 0.8
_Z_POWER = NormalDist().inv_cdf(POWER)

Errors = tuple[float, float]
"""The standard error of a difference as the test assumes it (the null), and as it truly is."""


def detectable_difference(errors_at: Callable[[float], Errors], confidence: float) -> float | None:
    """The smallest difference that has 80% power, given the errors at each; None if 1 has not."""

    def has_power(difference: float) -> bool:
        return difference >= _threshold(errors_at(difference), confidence)

    low, high = 0.0, 1.0
    if not has_power(high):
        return None
    while high - low > 1e-6 * high:
        middle = (low + high) / 2
        low, high = (low, middle) if has_power(middle) else (middle, high)
    return high


def needed_scenarios(difference: float, errors_of_one: Errors, confidence: float) -> int:
    """The scenarios that give a nonzero difference 80% power, from the errors of one scenario."""
    return ceil((_threshold(errors_of_one, confidence) / difference) ** 2)


def _threshold(errors: Errors, confidence: float) -> float:
    under_null, under_alternative = errors
    return normal_critical(confidence) * under_null + _Z_POWER * under_alternative
