"""Comparing two sides on the scenarios that both attempted.

The gap of a scenario is A's success rate on it minus B's. Without repeats it is -1, 0 or 1.
"""

from collections.abc import Mapping
from math import lcm, sqrt
from typing import NamedTuple

from warehouse.stats.difference import Difference
from warehouse.stats.distributions import beta_cdf, normal_critical
from warehouse.stats.power import StandardErrors, detectable_difference, needed_scenarios
from warehouse.stats.sample import check_cluster

Pairs = Mapping[tuple[int, int, int, int], int]
"""Maps (successes_a, size_a, successes_b, size_b) to the number of scenarios with those counts."""


class GapSums(NamedTuple):
    """The totals over all shared scenarios that the interval and the test need."""

    n: int  # the number of scenarios
    rate_a: float
    rate_b: float
    mean: float  # the mean gap
    absolute: float  # the sum of the gaps' absolute values
    squared: float  # the sum of their squares
    null_variance: float  # the variance of the gaps' sum if the sides are equally good
    has_repeats: bool


def compare_paired(pairs: Pairs, confidence: float = 0.95) -> Difference:
    """Estimate A minus B, with the Bonett-Price interval and the mid-p McNemar test.

    Repeats are averaged within each scenario, so every scenario has the same weight. When every
    average is 0 or 1, the results equal those of the textbook methods. Raises ValueError if there
    are no pairs.
    """
    gaps = sum_gaps(pairs)
    low, high = bonett_price(gaps, confidence)
    p_value = mcnemar(gaps)
    alpha = 1 - confidence

    detectable = needed = None
    if _mcnemar_mid_p(gaps.n, 0) < alpha:
        detectable = detectable_difference(
            lambda gap: _standard_errors(gaps, gap, gaps.n), confidence
        )
    if gaps.mean:
        needed = needed_scenarios(gaps.mean, _standard_errors(gaps, abs(gaps.mean), 1), confidence)
        if p_value >= alpha or low <= 0 <= high:
            needed = max(needed, gaps.n + 1)

    method = "paired: Bonett-Price interval, mid-p McNemar test"
    if gaps.has_repeats:
        method += ", on scenario averages"
    return Difference(
        gaps.rate_a, gaps.rate_b, gaps.mean, low, high, p_value, method, detectable, needed
    )


def sum_gaps(pairs: Pairs) -> GapSums:
    """Reduce a histogram of shared scenarios to the sums that the interval and test need."""
    for (successes_a, size_a, successes_b, size_b), count in pairs.items():
        check_cluster(successes_a, size_a, count)
        check_cluster(successes_b, size_b, count)
    n = sum(pairs.values())
    if n == 0:
        raise ValueError("a paired comparison needs at least one shared scenario")

    # Averages are added as integers over a common denominator, so that a tie is exactly 0.
    denominator = lcm(*{size for pair, count in pairs.items() if count for size in pair[1::2]})
    total_a = total_b = 0
    absolute = squared = shuffled_variance = 0.0
    for (successes_a, size_a, successes_b, size_b), count in pairs.items():
        total_a += count * successes_a * (denominator // size_a)
        total_b += count * successes_b * (denominator // size_b)
        gap = successes_a / size_a - successes_b / size_b
        absolute += count * abs(gap)
        squared += count * gap * gap
        successes, size = successes_a + successes_b, size_a + size_b
        shuffled_variance += count * successes * (size - successes) / ((size - 1) * size_a * size_b)

    # When the sides have different numbers of repeats, the gaps are skewed and their squares
    # understate the variance. The variance that comes from shuffling each scenario's episodes
    # between the sides (a hypergeometric variance) serves as a lower bound.
    null_variance = max(squared, shuffled_variance)
    # Many small gaps in favour of one side could be balanced by rare gaps of 1 in favour of the
    # other, which the sample happens to lack. To allow for that, Bonett and Price's two extra
    # scenarios are added here too. Their weight falls to 0 as the typical gap approaches 1.
    if absolute:
        null_variance += 2 * (1 - squared / absolute)

    scale = n * denominator
    return GapSums(
        n=n,
        rate_a=total_a / scale,
        rate_b=total_b / scale,
        mean=(total_a - total_b) / scale,
        absolute=absolute,
        squared=squared,
        null_variance=null_variance,
        has_repeats=denominator > 1,
    )


def bonett_price(gaps: GapSums, confidence: float) -> tuple[float, float]:
    """Return the Wald interval after adding two scenarios, one won by each side."""
    n = gaps.n + 2
    centre = gaps.mean * gaps.n / n
    margin = normal_critical(confidence) * sqrt(((gaps.squared + 2) / n - centre**2) / n)
    return max(-1.0, centre - margin), min(1.0, centre + margin)


def mcnemar(gaps: GapSums) -> float:
    """Return the p-value of McNemar's test, extended to gaps that are fractions.

    The test needs counts of wins and losses. The gaps are therefore replaced by wins and losses of
    one common size, chosen to have the same sum and variance.
    """
    if gaps.mean == 0:
        return 1.0
    typical_gap = gaps.squared / gaps.absolute
    discordant = gaps.null_variance / typical_gap**2
    lead = abs(gaps.mean) * gaps.n / typical_gap
    return _mcnemar_mid_p((discordant + lead) / 2, (discordant - lead) / 2)


def _mcnemar_mid_p(more: float, fewer: float) -> float:
    """Return P(X <= fewer) + P(X < fewer) for X ~ Binomial(more + fewer, 1/2).

    The counts may be fractional.
    """
    below = beta_cdf(0.5, more + 1, fewer) if fewer > 0 else 0.0
    return min(1.0, beta_cdf(0.5, more, fewer + 1) + below)


def _standard_errors(gaps: GapSums, difference: float, n: int) -> StandardErrors:
    """Return Connor's standard errors for a true `difference` over `n` scenarios.

    Sides that differ by that much must disagree on some share of the scenarios. If the observed
    share is lower, that minimum is used instead.
    """
    typical_gap = (gaps.squared + 1) / (gaps.absolute + 1)
    discordance = max(gaps.null_variance / gaps.n, typical_gap * difference, difference**2)
    return sqrt(discordance / n), sqrt((discordance - difference**2) / n)
