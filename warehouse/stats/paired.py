"""Two sides compared on the scenarios that both flew."""

from collections.abc import Mapping
from math import lcm, sqrt
from typing import NamedTuple

from warehouse.stats.difference import Difference
from warehouse.stats.distributions import beta_cdf, normal_critical
from warehouse.stats.power import Errors, detectable_difference, needed_scenarios
from warehouse.stats.sample import check_cluster

Pairs = Mapping[tuple[int, int, int, int], int]
"""(successes_a, size_a, successes_b, size_b) of a shared scenario -> how many are like that."""


class Gaps(NamedTuple):
    """Sums over scenarios of the gap: A's average minus B's."""

    n: int
    rate_a: float
    rate_b: float
    mean: float
    absolute: float
    squared: float
    null_variance: float
    has_repeats: bool


def compare_paired(pairs: Pairs, confidence: float = 0.95) -> Difference:
    """A minus B with the Bonett-Price interval and the mid-p McNemar test.

    Repeats are averaged within the scenario, so every scenario weighs the same. When every
    average is 0 or 1, the numbers are those of the plain methods. Raises ValueError without pairs.
    """
    gaps = sum_gaps(pairs)
    low, high = bonett_price(gaps, confidence)
    p_value = mcnemar(gaps)
    alpha = 1 - confidence

    detectable = needed = None
    if _mcnemar_mid_p(gaps.n, 0) < alpha:
        detectable = detectable_difference(lambda gap: _errors(gaps, gap, gaps.n), confidence)
    if gaps.mean:
        needed = needed_scenarios(gaps.mean, _errors(gaps, abs(gaps.mean), 1), confidence)
        if p_value >= alpha or low <= 0 <= high:
            needed = max(needed, gaps.n + 1)

    method = "paired: Bonett-Price interval, mid-p McNemar test"
    if gaps.has_repeats:
        method += ", on scenario averages"
    return Difference(
        gaps.rate_a, gaps.rate_b, gaps.mean, low, high, p_value, method, detectable, needed
    )


def sum_gaps(pairs: Pairs) -> Gaps:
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
    absolute = squared = shuffled = 0.0
    for (successes_a, size_a, successes_b, size_b), count in pairs.items():
        total_a += count * successes_a * (denominator // size_a)
        total_b += count * successes_b * (denominator // size_b)
        gap = successes_a / size_a - successes_b / size_b
        absolute += count * abs(gap)
        squared += count * gap * gap
        successes, size = successes_a + successes_b, size_a + size_b
        shuffled += count * successes * (size - successes) / ((size - 1) * size_a * size_b)

    # Unequal repeats skew the gaps, and their squares then understate the variance. That of
    # shuffling each scenario's episodes between the sides (hypergeometric) bounds it below.
    null_variance = max(squared, shuffled)
    # Many small gaps one way may be balanced by rare whole ones the other way, not yet seen. So
    # Bonett and Price's two extra scenarios count too, as far as the typical gap is short of 1.
    if absolute:
        null_variance += 2 * (1 - squared / absolute)

    scale = n * denominator
    return Gaps(
        n=n,
        rate_a=total_a / scale,
        rate_b=total_b / scale,
        mean=(total_a - total_b) / scale,
        absolute=absolute,
        squared=squared,
        null_variance=null_variance,
        has_repeats=denominator > 1,
    )


def bonett_price(gaps: Gaps, confidence: float) -> tuple[float, float]:
    """The Wald interval after adding one scenario that only A solved and one that only B did."""
    n = gaps.n + 2
    centre = gaps.mean * gaps.n / n
    margin = normal_critical(confidence) * sqrt(((gaps.squared + 2) / n - centre**2) / n)
    return max(-1.0, centre - margin), min(1.0, centre + margin)


def mcnemar(gaps: Gaps) -> float:
    """McNemar's test on the number of equal-sized gaps that have the same sum and variance."""
    if gaps.mean == 0:
        return 1.0
    step = gaps.squared / gaps.absolute
    discordant = gaps.null_variance / step**2
    lead = abs(gaps.mean) * gaps.n / step
    return _mcnemar_mid_p((discordant + lead) / 2, (discordant - lead) / 2)


def _mcnemar_mid_p(more: float, fewer: float) -> float:
    """P(X <= fewer) + P(X < fewer) for X ~ Binomial(more + fewer, 1/2); counts may be fractions."""
    below = beta_cdf(0.5, more + 1, fewer) if fewer > 0 else 0.0
    return min(1.0, beta_cdf(0.5, more, fewer + 1) + below)


def _errors(gaps: Gaps, difference: float, n: int) -> Errors:
    """Connor's standard errors, the discordance raised to what the difference itself implies."""
    step = (gaps.squared + 1) / (gaps.absolute + 1)
    discordance = max(gaps.null_variance / gaps.n, step * difference, difference**2)
    return sqrt(discordance / n), sqrt((discordance - difference**2) / n)
