"""Confidence intervals for one proportion.

The counts may be fractional, because an effective sample size usually is.
"""

from math import sqrt

from warehouse.stats.distributions import beta_quantile, normal_critical, tail_probability


def clopper_pearson(successes: float, n: float, confidence: float = 0.95) -> tuple[float, float]:
    """Return Clopper and Pearson's exact interval, which is (0, 1) when n is 0."""
    _check_counts(successes, n)
    tail = tail_probability(confidence)
    failures = n - successes
    low = beta_quantile(tail, successes, failures + 1) if successes else 0.0
    high = 1 - beta_quantile(tail, failures, successes + 1) if failures else 1.0
    return low, high


def wilson(successes: float, n: float, confidence: float = 0.95) -> tuple[float, float]:
    """Return Wilson's score interval without continuity correction, or (0, 1) when n is 0."""
    _check_counts(successes, n)
    z = normal_critical(confidence)
    if n == 0:
        return 0.0, 1.0
    failures = n - successes
    centre = successes + z * z / 2
    margin = z * sqrt(successes * failures / n + z * z / 4)
    low = max(0.0, (centre - margin) / (n + z * z)) if successes else 0.0
    high = min(1.0, (centre + margin) / (n + z * z)) if failures else 1.0
    return low, high


def _check_counts(successes: float, n: float) -> None:
    if not 0 <= successes <= n:
        raise ValueError(f"successes must be between 0 and n; found {successes} of {n}")
