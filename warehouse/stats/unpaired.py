"""Two sides compared on different scenarios."""

from math import floor, hypot, sqrt

from warehouse.stats.binomial import wilson
from warehouse.stats.difference import Difference
from warehouse.stats.distributions import hypergeometric_mid_cdf
from warehouse.stats.power import Errors, detectable_difference, needed_scenarios
from warehouse.stats.sample import Clusters, effective_size, summarise


def compare_unpaired(
    clusters_a: Clusters, clusters_b: Clusters, confidence: float = 0.95
) -> Difference:
    """A minus B with Newcombe's hybrid score interval and the mid-p Fisher test.

    A side with repeats enters with its effective sample size. When the result is inconclusive,
    `needed` exceeds the scenarios of the smaller side. Raises ValueError if a side is empty.
    """
    a, b = summarise(clusters_a), summarise(clusters_b)
    if a.n == 0 or b.n == 0:
        raise ValueError("an unpaired comparison needs at least one episode on each side")
    size_a, size_b = effective_size(a, confidence), effective_size(b, confidence)
    difference = a.rate - b.rate

    low_a, high_a = wilson(a.effective_successes(size_a), size_a, confidence)
    low_b, high_b = wilson(b.effective_successes(size_b), size_b, confidence)
    low = max(-1.0, difference - hypot(a.rate - low_a, high_b - b.rate))
    high = min(1.0, difference + hypot(high_a - a.rate, b.rate - low_b))

    n_a, n_b = round(size_a), round(size_b)
    p_value = _fisher_mid_p(a.effective_successes(n_a), n_a, b.effective_successes(n_b), n_b)
    alpha = 1 - confidence

    detectable = needed = None
    if _fisher_mid_p(n_a, n_a, 0, n_b) < alpha:
        detectable = _detectable(a.rate, size_a, b.rate, size_b, confidence)
    if difference:
        errors_of_one = _errors(a.rate, size_a / a.clusters, b.rate, size_b / b.clusters)
        needed = needed_scenarios(difference, errors_of_one, confidence)
        if p_value >= alpha or low <= 0 <= high:
            needed = max(needed, min(a.clusters, b.clusters) + 1)

    method = "unpaired: Newcombe interval, mid-p Fisher test"
    if a.n > a.clusters or b.n > b.clusters:
        method += ", on effective sample sizes"
    return Difference(a.rate, b.rate, difference, low, high, p_value, method, detectable, needed)


def _fisher_mid_p(successes_a: float, n_a: int, successes_b: float, n_b: int) -> float:
    """Twice the smaller mid-p tail, interpolated between whole numbers of successes."""
    lower = upper = 0.0
    for a, weight_a in _neighbours(successes_a):
        for b, weight_b in _neighbours(successes_b):
            lower += weight_a * weight_b * hypergeometric_mid_cdf(a, n_a - a, b, n_b - b)
            upper += weight_a * weight_b * hypergeometric_mid_cdf(n_a - a, a, n_b - b, b)
    return min(1.0, 2 * lower, 2 * upper)


def _neighbours(count: float) -> list[tuple[int, float]]:
    """The whole numbers around a count, with the weights that average to it."""
    below = floor(count)
    share = count - below
    return [(below, 1 - share), (below + 1, share)] if share else [(below, 1.0)]


def _errors(rate_a: float, size_a: float, rate_b: float, size_b: float) -> Errors:
    pooled = (rate_a * size_a + rate_b * size_b) / (size_a + size_b)
    return (
        sqrt(pooled * (1 - pooled) * (1 / size_a + 1 / size_b)),
        sqrt(rate_a * (1 - rate_a) / size_a + rate_b * (1 - rate_b) / size_b),
    )


def _detectable(
    rate_a: float, size_a: float, rate_b: float, size_b: float, confidence: float
) -> float | None:
    """The difference with 80% power whichever side is ahead, around the pooled rate."""
    pooled = (rate_a * size_a + rate_b * size_b) / (size_a + size_b)

    def in_favour(size_ahead: float, size_behind: float) -> float | None:
        def errors_at(difference: float) -> Errors:
            behind = pooled - difference * size_ahead / (size_a + size_b)
            behind = min(max(behind, 0.0), 1 - difference)
            return _errors(min(1.0, behind + difference), size_ahead, behind, size_behind)

        return detectable_difference(errors_at, confidence)

    a_ahead, b_ahead = in_favour(size_a, size_b), in_favour(size_b, size_a)
    return None if a_ahead is None or b_ahead is None else max(a_ahead, b_ahead)
