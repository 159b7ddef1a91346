"""One rate or mean score, with an interval that allows for repeats, clusters and replicates."""

from math import hypot, sqrt
from typing import NamedTuple

from warehouse.stats.binomial import clopper_pearson, wilson
from warehouse.stats.distributions import normal_critical, t_critical, tail_probability
from warehouse.stats.error_terms import (
    ClusterError,
    ErrorTerm,
    Limits,
    ReplicateSpread,
    between_replicates,
)
from warehouse.stats.sample import Clusters, ClusterSums, Proportion, effective_size, summarise
from warehouse.stats.scores import beta_interval

INTERVALS = {"exact": clopper_pearson, "wilson": wilson}


class Rate(NamedTuple):
    """A success rate or a mean score, with its confidence interval and standard error.

    All four floats are None if there are no episodes. `sem` is also None if there is only one
    cluster. Ratings have no `successes`.
    """

    n: int
    successes: int | None
    rate: float | None
    ci_low: float | None
    ci_high: float | None
    sem: float | None


NO_RATE = Rate(0, 0, None, None, None, None)


class SampleSummary(NamedTuple):
    """All that an interval needs to know of one group of trials.

    `is_graded` says that the trials have scores from 0 to 1, and not just successes and failures.
    Amounts have a `cap`, and the other fields take that for 1. `mean`, `spread`, the interval and
    the standard error are in the amount's own units.
    """

    sums: ClusterSums
    is_graded: bool = False
    clusters: ClusterError | None = None
    replicates: ReplicateSpread | None = None
    cap: float | None = None

    @property
    def scale(self) -> float:
        return 1.0 if self.cap is None else self.cap

    @property
    def mean(self) -> float:
        return self.sums.rate * self.scale

    @property
    def spread(self) -> ReplicateSpread | None:
        if not self.replicates or self.cap is None:
            return self.replicates
        count, variance, noise = self.replicates
        return ReplicateSpread(count, variance * self.cap**2, noise * self.cap**2)

    @property
    def plain(self) -> "SampleSummary":
        """The same trials, with the tasks taken as independent and the replicates as repeats."""
        return SampleSummary(self.sums, self.is_graded, cap=self.cap)

    def proportion(self, confidence: float) -> Proportion:
        """Return the rate, with the number of independent trials that would be as precise."""
        rate, tasks = self.sums.rate, self.sums.clusters
        if not self.clusters:
            return Proportion(
                rate, tasks if self.is_graded else effective_size(self.sums, confidence)
            )
        variance, freedom = self.clusters.term
        penalty = normal_critical(confidence) / t_critical(confidence, max(1, freedom))
        size = rate * (1 - rate) / variance * penalty**2
        return Proportion(rate, min(tasks, max(self.clusters.effective_groups, size)))

    def standard_error(self) -> float | None:
        if (tasks := self.sums.clusters) == 1 or (self.clusters and self.clusters.groups == 1):
            return None
        variance = between_replicates(self.replicates).variance + self._of_tasks(tasks).variance
        return sqrt(variance) * self.scale

    def _of_tasks(self, tasks: int) -> ErrorTerm:
        """The error that comes from which tasks were drawn."""
        if self.clusters:
            return self.clusters.term._replace(variance=self.clusters.jackknife)
        noise = self.replicates.noise if self.replicates else 0.0
        variance = self.sums.variance * tasks / max(1, tasks - 1)
        return ErrorTerm(max(0.0, variance - noise), tasks - 1)

    def interval(self, confidence: float, method: str = "exact") -> Limits:
        """Return the interval. Replicates can widen it, but never narrow it."""
        rate = self.sums.rate
        if self.is_graded and not self.clusters:
            tasks = self.sums.clusters
            low, high = beta_interval(tasks, rate, self.sums.variance * tasks, confidence)
        else:
            size = self.proportion(confidence).size
            successes = round(rate * size) if size == self.sums.n else rate * size
            low, high = INTERVALS[method](successes, size, confidence)
        if not self.replicates:
            return low * self.scale, high * self.scale
        of_tasks = self.clusters.term if self.clusters else self._of_tasks(self.sums.clusters)
        terms = (between_replicates(self.replicates), of_tasks)
        half_width = hypot(*(term.half_width(confidence) for term in terms))
        low, high = max(0.0, min(low, rate - half_width)), max(high, rate + half_width)
        return (low, min(1.0, high)) if self.cap is None else (low * self.cap, high * self.cap)


def estimate_rate(clusters: Clusters, confidence: float = 0.95, method: str = "exact") -> Rate:
    """Estimate successes over episodes, with a Clopper-Pearson ("exact") or a "wilson" interval.

    If every cluster has one episode, the interval is the textbook one and `sem` has ddof=1.
    Otherwise the interval uses the effective sample size, and `sem` is cluster-robust.
    """
    if method not in INTERVALS:
        raise ValueError(f"method must be one of {', '.join(INTERVALS)}; found {method!r}")
    tail_probability(confidence)
    if not (sums := summarise(clusters)):
        return NO_RATE
    sample = SampleSummary(sums)
    limits = sample.interval(confidence, method)
    return Rate(sums.n, round(sums.rate * sums.n), sums.rate, *limits, sample.standard_error())
