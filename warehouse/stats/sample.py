"""The effective sample size: how many independent episodes would give the same precision."""

from collections.abc import Mapping
from typing import NamedTuple

from warehouse.stats.distributions import t_critical

Clusters = Mapping[tuple[int, int], int]
"""Maps (successes, size) to the number of clusters with those counts."""


class ClusterSums(NamedTuple):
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
    """Raise ValueError unless `count` clusters can each have `successes` out of `size`."""
    if size < 1 or not 0 <= successes <= size:
        raise ValueError(
            "a cluster needs a size of at least 1 and between 0 and that many successes; "
            f"found {successes} of {size}"
        )
    if count < 0:
        raise ValueError(f"a number of clusters cannot be negative; found {count}")


def summarise(clusters: Clusters) -> ClusterSums:
    """Reduce a histogram of clusters to its sums, which are exact integers."""
    total = n = total_successes = squared_sizes = squared_successes = successes_by_size = 0
    for (successes, size), count in clusters.items():
        check_cluster(successes, size, count)
        total += count
        n += count * size
        total_successes += count * successes
        squared_sizes += count * size * size
        squared_successes += count * successes * successes
        successes_by_size += count * successes * size
    return ClusterSums(
        total, n, total_successes, squared_sizes, squared_successes, successes_by_size
    )


def effective(sample: ClusterSums, confidence: float) -> Proportion:
    """Return the rate of a sample, which must not be empty, with its effective size."""
    return Proportion(sample.rate, effective_size(sample, confidence))


def effective_size(sample: ClusterSums, confidence: float) -> float:
    """Return Korn and Graubard's effective sample size.

    It never exceeds the number of episodes, and it equals that number if no scenario is repeated.
    """
    n = sample.n
    if sample.clusters == n:
        return float(n)
    # This is Kish's effective size if the repeats of a scenario always agree. It is the cautious
    # answer when the data cannot show how strongly they agree.
    size_if_repeats_agree = n * n / sample.squared_sizes
    if sample.successes in (0, n) or sample.clusters == 1:
        return size_if_repeats_agree

    episode_variance = sample.successes * (n - sample.successes) / n**2
    sandwich_effect = sample.variance * n / episode_variance
    # The sandwich variance is too small when the few successes happen to fall in small clusters.
    # Kish's design effect comes from the correlation within clusters and does not have that
    # weakness, so the larger of the two effects is used.
    disagreement = (sample.successes_by_size - sample.squared_successes) / (
        sample.squared_sizes - n
    )
    # A small sample often lacks the rare cluster that always succeeds, or always fails. Adding
    # half of such a cluster pulls the correlation towards 1. The pull fades as successes grow.
    correlation = 1 - disagreement / (episode_variance + 0.5 / sample.clusters)
    kish_effect = 1 + (sample.squared_sizes / n - 1) * correlation

    estimated = n / max(1.0, sandwich_effect, kish_effect)
    few_clusters_penalty = t_critical(confidence, n - 1) / t_critical(
        confidence, sample.clusters - 1
    )
    # With few clusters the design effect is uncertain, so the size is reduced. The reduction stops
    # at the worst case, in which repeats always agree.
    return max(estimated * few_clusters_penalty**2, min(estimated, size_if_repeats_agree))
