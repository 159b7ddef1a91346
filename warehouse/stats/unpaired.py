"""Two sides compared on different scenarios."""

from math import floor, hypot, isclose, sqrt

from warehouse.stats.binomial import wilson
from warehouse.stats.difference import Difference
from warehouse.stats.distributions import hypergeometric_mid_cdf
from warehouse.stats.power import Errors, detectable_difference, needed_scenarios
from warehouse.stats.sample import Clusters, Proportion, effective, summarise


def compare_unpaired(
    clusters_a: Clusters, clusters_b: Clusters, confidence: float = 0.95
) -> Difference:
    """A minus B with Newcombe's hybrid score interval and the mid-p Fisher test.

    A side with repeats enters with its effective sample size. When the result is inconclusive,
    `needed` exceeds the scenarios of the smaller side. Raises ValueError if a side is empty.
    """
    sample_a, sample_b = summarise(clusters_a), summarise(clusters_b)
    if sample_a.n == 0 or sample_b.n == 0:
        raise ValueError("an unpaired comparison needs at least one episode on each side")
    a, b = effective(sample_a, confidence), effective(sample_b, confidence)
    difference = a.rate - b.rate
    low, high = newcombe(a, b, confidence)
    p_value = fisher(a, b)
    alpha = 1 - confidence

    detectable = needed = None
    if fisher(Proportion(1.0, a.size), Proportion(0.0, b.size)) < alpha:
        detectable = _detectable(a, b, confidence)
    if difference:
        errors_of_one = _errors(
            Proportion(a.rate, a.size / sample_a.clusters),
            Proportion(b.rate, b.size / sample_b.clusters),
        )
        needed = needed_scenarios(difference, errors_of_one, confidence)
        if p_value >= alpha or low <= 0 <= high:
            needed = max(needed, min(sample_a.clusters, sample_b.clusters) + 1)

    method = "unpaired: Newcombe interval, mid-p Fisher test"
    if sample_a.n > sample_a.clusters or sample_b.n > sample_b.clusters:
        method += ", on effective sample sizes"
    return Difference(a.rate, b.rate, difference, low, high, p_value, method, detectable, needed)


def newcombe(a: Proportion, b: Proportion, confidence: float) -> tuple[float, float]:
    """The interval for A minus B from each side's Wilson limits, squared and added."""
    low_a, high_a = wilson(a.successes, a.size, confidence)
    low_b, high_b = wilson(b.successes, b.size, confidence)
    difference = a.rate - b.rate
    return (
        max(-1.0, difference - hypot(a.rate - low_a, high_b - b.rate)),
        min(1.0, difference + hypot(high_a - a.rate, b.rate - low_b)),
    )


def fisher(a: Proportion, b: Proportion) -> float:
    """Twice the smaller mid-p tail; sizes are rounded and fractional successes interpolated."""
    n_a, n_b = round(a.size), round(b.size)
    lower = upper = 0.0
    for hits_a, weight_a in _neighbours(a.rate * n_a):
        for hits_b, weight_b in _neighbours(b.rate * n_b):
            misses_a, misses_b = n_a - hits_a, n_b - hits_b
            weight = weight_a * weight_b
            lower += weight * hypergeometric_mid_cdf(hits_a, misses_a, hits_b, misses_b)
            upper += weight * hypergeometric_mid_cdf(misses_a, hits_a, misses_b, hits_b)
    return min(1.0, 2 * lower, 2 * upper)


def _neighbours(count: float) -> list[tuple[int, float]]:
    """The whole numbers around a count, with the weights that average to it."""
    if isclose(count, round(count), rel_tol=1e-14):
        return [(round(count), 1.0)]
    below = floor(count)
    return [(below, below + 1 - count), (below + 1, count - below)]


def _pooled_rate(a: Proportion, b: Proportion) -> float:
    return (a.successes + b.successes) / (a.size + b.size)


def _errors(a: Proportion, b: Proportion) -> Errors:
    pooled = _pooled_rate(a, b)
    return (
        sqrt(pooled * (1 - pooled) * (1 / a.size + 1 / b.size)),
        sqrt(a.rate * (1 - a.rate) / a.size + b.rate * (1 - b.rate) / b.size),
    )


def _detectable(a: Proportion, b: Proportion, confidence: float) -> float | None:
    """The difference with 80% power whichever side is ahead, around the pooled rate."""
    pooled = _pooled_rate(a, b)

    def in_favour(size_ahead: float, size_behind: float) -> float | None:
        def errors_at(difference: float) -> Errors:
            behind = pooled - difference * size_ahead / (size_ahead + size_behind)
            behind = min(max(behind, 0.0), 1 - difference)
            ahead = min(1.0, behind + difference)
            return _errors(Proportion(ahead, size_ahead), Proportion(behind, size_behind))

        return detectable_difference(errors_at, confidence)

    a_ahead, b_ahead = in_favour(a.size, b.size), in_favour(b.size, a.size)
    return None if a_ahead is None or b_ahead is None else max(a_ahead, b_ahead)
