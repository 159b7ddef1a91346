"""How many independent episodes a clustered sample is worth."""

from collections.abc import Mapping
from typing import NamedTuple

from warehouse.stats.distributions import t_critical

Clusters = Mapping[tuple[int, int], int]
"""(successes, size) of a cluster -> how many clusters are like that."""


class Sample(NamedTuple):
    """The sums over clusters on which every estimate depends."""

    clusters: int
    n: int
    successes: int
    squared_sizes: int
    squared_successes: int
    successes_by_size: int

    @property
    def rate(self) -> float:
        return self.successes / self.n

    @property
    def variance(self) -> float:
        """The cluster-robust (sandwich) variance of the rate, with ddof=0."""
        squared_residuals = (
            self.n**2 * self.squared_successes
            - 2 * self.n * self.successes * self.successes_by_size
            + self.successes**2 * self.squared_sizes
        )
        return squared_residuals / self.n**4


class Proportion(NamedTuple):
    """A rate among a number of independent episodes, which may be fractional."""

    rate: float
    size: float

    @property
    def successes(self) -> float:
        return self.rate * self.size


def check_cluster(successes: int, size: int, count: int) -> None:
    """Raise ValueError unless this can be an entry of a histogram of clusters."""
    if size < 1 or not 0 <= successes <= size:
        raise ValueError(
            "a cluster needs a size of at least 1 and between 0 and that many successes; "
            f"found {successes} of {size}"
        )
    if count < 0:
        raise ValueError(f"a number of clusters cannot be negative; found {count}")


def summarise(clusters: Clusters) -> Sample:
    """Reduce a histogram of clusters to its sums, which are exact integers."""
    total = n = hits = squared_sizes = squared_successes = successes_by_size = 0
    for (successes, size), count in clusters.items():
        check_cluster(successes, size, count)
        total += count
        n += count * size
        hits += count * successes
        squared_sizes += count * size * size
        squared_successes += count * successes * successes
        successes_by_size += count * successes * size
    return Sample(total, n, hits, squared_sizes, squared_successes, successes_by_size)


def effective(sample: Sample, confidence: float) -> Proportion:
    """The independent episodes that a non-empty sample is worth."""
    return Proportion(sample.rate, effective_size(sample, confidence))


def effective_size(sample: Sample, confidence: float) -> float:
    """Korn and Graubard's effective sample size: never above n, and n itself without repeats."""
    n = sample.n
    if sample.clusters == n:
        return float(n)
    # Kish's size for repeats that always agree: the assumption where the data cannot tell.
    if_identical = n * n / sample.squared_sizes
    if sample.successes in (0, n) or sample.clusters == 1:
        return if_identical

    episode_variance = sample.successes * (n - sample.successes) / n**2
    sandwich_effect = sample.variance * n / episode_variance
    # The sandwich is too small when the few successes happen to fall in small clusters. Kish's
    # design effect, from the correlation within clusters, is not.
    disagreement = (sample.successes_by_size - sample.squared_successes) / (
        sample.squared_sizes - n
    )
    # A small sample often lacks the rare cluster that always succeeds (or fails). Allowing for
    # half of one pulls the correlation towards 1, less so as the successes grow.
    correlation = 1 - disagreement / (episode_variance + 0.5 / sample.clusters)
    kish_effect = 1 + (sample.squared_sizes / n - 1) * correlation

    estimated = n / max(1.0, sandwich_effect, kish_effect)
    few_clusters = t_critical(confidence, n - 1) / t_critical(confidence, sample.clusters - 1)
    # The penalty for an uncertain design effect stops at the worst case.
    return max(estimated * few_clusters**2, min(estimated, if_identical))
