"""Distribution functions. SciPy is slow to import, so only a function that needs it loads it."""

from functools import cache, lru_cache
from math import exp, lgamma
from statistics import NormalDist
from typing import Any


@cache
def _special() -> Any:
    import scipy.special

    return scipy.special


def tail_probability(confidence: float) -> float:
    """The probability in each tail of a two-sided interval. Rejects a level outside (0, 1)."""
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must be between 0 and 1, like 0.95; found {confidence}")
    return (1 - confidence) / 2


@lru_cache(maxsize=16)
def normal_critical(confidence: float) -> float:
    """The two-sided critical value of the standard normal distribution."""
    return -NormalDist().inv_cdf(tail_probability(confidence))


@lru_cache(maxsize=1024)
def t_critical(confidence: float, degrees_of_freedom: int) -> float:
    """The two-sided critical value of Student's t distribution."""
    return -float(_special().stdtrit(degrees_of_freedom, tail_probability(confidence)))


def beta_cdf(x: float, a: float, b: float) -> float:
    """P(X <= x) for X ~ Beta(a, b)."""
    return float(_special().betainc(a, b, x))


def beta_quantile(probability: float, a: float, b: float) -> float:
    """The inverse of `beta_cdf`."""
    return float(_special().betaincinv(a, b, probability))


@lru_cache(maxsize=65536)
def hypergeometric_mid_cdf(a: int, b: int, c: int, d: int) -> float:
    """P(X < a) + P(X = a) / 2 for the first cell X of the table [[a, b], [c, d]], margins fixed.

    Sums the tail that leads away from the mean until its terms vanish, so the cost grows with
    the square root of the counts.
    """
    if a * d > b * c:
        return 1 - hypergeometric_mid_cdf(b, a, d, c)
    margins = sum(lgamma(count + 1) for count in (a + b, c + d, a + c, b + d))
    cells = sum(lgamma(count + 1) for count in (a, b, c, d, a + b + c + d))
    term = exp(margins - cells)
    total = term / 2
    while term > total * 1e-17:
        term *= a * d / ((b + 1) * (c + 1))
        a, b, c, d = a - 1, b + 1, c + 1, d - 1
        total += term
    return total
