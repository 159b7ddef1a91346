"""One success rate with an interval that allows for repeated scenarios."""

from math import sqrt
from typing import NamedTuple

from warehouse.stats.binomial import clopper_pearson, wilson
from warehouse.stats.distributions import tail_probability
from warehouse.stats.sample import Clusters, effective_size, summarise

INTERVALS = {"exact": clopper_pearson, "wilson": wilson}


class Rate(NamedTuple):
    """A success rate with its confidence interval and standard error.

    All four floats are None if there are no episodes. `sem` is also None if there is only one
    cluster.
    """

    n: int
    successes: int
    rate: float | None
    ci_low: float | None
    ci_high: float | None
    sem: float | None


def estimate_rate(clusters: Clusters, confidence: float = 0.95, method: str = "exact") -> Rate:
    """Estimate a success rate, with a Clopper-Pearson ("exact") or a "wilson" interval.

    If every cluster has one episode, the interval is the textbook one and `sem` has ddof=1.
    Otherwise the interval uses the effective sample size, and `sem` is cluster-robust.
    """
    if method not in INTERVALS:
        raise ValueError(f"method must be one of {', '.join(INTERVALS)}; found {method!r}")
    tail_probability(confidence)
    sample = summarise(clusters)
    if sample.n == 0:
        return Rate(0, 0, None, None, None, None)
    size = effective_size(sample, confidence)
    successes = sample.successes if size == sample.n else sample.rate * size
    low, high = INTERVALS[method](successes, size, confidence)
    sem = None
    if sample.clusters > 1:
        sem = sqrt(sample.variance * sample.clusters / (sample.clusters - 1))
    return Rate(sample.n, sample.successes, sample.rate, low, high, sem)
