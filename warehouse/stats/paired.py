"""Comparing two sides on the scenarios that both attempted.

The gap of a scenario is A's success rate on it minus B's. Without repeats it is -1, 0 or 1.
"""

from collections.abc import Mapping
from functools import lru_cache
from math import lcm, sqrt
from typing import NamedTuple

from warehouse.stats.difference import Difference
from warehouse.stats.distributions import beta_cdf, normal_critical, normal_p_value
from warehouse.stats.power import StandardErrors, detectable_difference, needed_scenarios
from warehouse.stats.sample import check_cluster

Pairs = Mapping[tuple[int, int, int, int], int]
"""Maps (successes_a, size_a, successes_b, size_b) to the number of scenarios with those counts."""
GradedPairs = Mapping[tuple[float, int, float, int], int]
"""The same, where a side's mean score on a scenario stands as its successes in one episode."""


class GapSums(NamedTuple):
    """The totals over all shared scenarios that the interval and the test need."""

    n: int  # the number of scenarios
    total: float  # the sum of the gaps
    absolute: float  # the sum of their absolute values
    squared: float  # the sum of their squares
    shuffled: float  # the sum of `shuffled_variance`
    is_graded: bool = False  # whether these are gaps between scores

    @property
    def mean(self) -> float:
        return self.total / self.n

    @property
    def null_variance(self) -> float:
        """The variance of the gaps' sum if the sides are equally good."""
        return max(self.squared, self.shuffled)

    @property
    def is_whole(self) -> bool:
        """Whether the gaps are plain wins, losses and ties, as they are without repeats."""
        is_equal = abs(self.absolute - self.squared) < 1e-9 and self.shuffled < self.squared + 1e-9
        return is_equal and not self.is_graded


def compare_paired(pairs: Pairs, confidence: float = 0.95) -> Difference:
    """Estimate A minus B, with the Bonett-Price interval and the mid-p McNemar test.

    Repeats are averaged within each scenario, so every scenario has the same weight. When every
    average is 0 or 1, the results equal those of the textbook methods. Otherwise the p-value comes
    from the interval's own statistic, so the two always agree. Raises ValueError if there are no
    pairs.
    """
    return paired_difference(pairs, sum_gaps(pairs), confidence)


def paired_difference(
    pairs: Pairs | GradedPairs, gaps: GapSums, confidence: float, task: str = "scenario"
) -> Difference:
    """Estimate A minus B, given the pairs and their sums. `task` is what the method calls one."""
    low, high = bonett_price(gaps, confidence)
    p_value = paired_p_value(gaps)
    alpha = 1 - confidence

    detectable = needed = None
    if _mcnemar_mid_p(gaps.n, 0) < alpha:
        detectable = detectable_difference(
            lambda gap: standard_errors(gaps, gap, gaps.n), confidence
        )
    if gaps.mean:
        needed = needed_scenarios(gaps.mean, standard_errors(gaps, abs(gaps.mean), 1), confidence)
        if p_value >= alpha or low <= 0 <= high:
            needed = max(needed, gaps.n + 1)

    method = "paired: Bonett-Price interval" + (
        ", mid-p McNemar test" if gaps.is_whole else " and test"
    )
    total_a, total_b, denominator = _exact_totals(pairs)
    if denominator > 1:
        method += f", on {task} averages"
    rate_a, rate_b = total_a / (denominator * gaps.n), total_b / (denominator * gaps.n)
    difference = (total_a - total_b) / (denominator * gaps.n) if gaps.total else 0.0
    return Difference(rate_a, rate_b, difference, low, high, p_value, method, detectable, needed)


def sum_gaps(pairs: Pairs | GradedPairs, is_graded: bool = False) -> GapSums:
    """Reduce a histogram of shared scenarios to the sums that the interval and test need."""
    absolute = squared = shuffled = 0.0
    for (successes_a, size_a, successes_b, size_b), count in pairs.items():
        check_cluster(successes_a, size_a, count)
        check_cluster(successes_b, size_b, count)
        gap = successes_a / size_a - successes_b / size_b
        absolute += count * abs(gap)
        squared += count * gap * gap
        shuffled += count * shuffled_variance(successes_a, size_a, successes_b, size_b)
    n = sum(pairs.values())
    if n == 0:
        raise ValueError("a paired comparison needs at least one shared scenario")
    total_a, total_b, denominator = _exact_totals(pairs)
    total = round((total_a - total_b) / denominator, 9) + 0.0
    return GapSums(n, total, absolute, squared, shuffled, is_graded)


def _exact_totals(pairs: Pairs | GradedPairs) -> tuple[float, float, int]:
    """Add up each side's averages over a common denominator, so that a tie is exactly 0."""
    denominator = lcm(*{size for pair, count in pairs.items() if count for size in pair[1::2]})
    total_a: float = 0
    total_b: float = 0
    for (successes_a, size_a, successes_b, size_b), count in pairs.items():
        total_a += count * successes_a * (denominator // size_a)
        total_b += count * successes_b * (denominator // size_b)
    return total_a, total_b, denominator


def shuffled_variance(successes_a: float, size_a: int, successes_b: float, size_b: int) -> float:
    """Return a scenario's share of the null variance, allowing for unequal repeats.

    With equal repeats it is the squared gap. With unequal ones the gaps are skewed, and their
    squares often understate the variance. It is then the variance that comes from shuffling the
    scenario's episodes between the sides, which is hypergeometric.
    """
    if size_a == size_b:
        return ((successes_a - successes_b) / size_a) ** 2
    successes, size = successes_a + successes_b, size_a + size_b
    return successes * (size - successes) / ((size - 1) * size_a * size_b)


def bonett_price_statistic(gaps: GapSums, added: float = 1) -> tuple[float, float]:
    """Return the mean gap and its standard error, after adding scenarios won by each side."""
    n = gaps.n + 2 * added
    centre = gaps.total / n
    return centre, sqrt(((gaps.null_variance + 2 * added) / n - centre**2) / n)


def bonett_price(gaps: GapSums, confidence: float) -> tuple[float, float]:
    """Return the Wald interval of `bonett_price_statistic`."""
    centre, error = bonett_price_statistic(gaps)
    margin = normal_critical(confidence) * error
    return max(-1.0, centre - margin), min(1.0, centre + margin)


def paired_p_value(gaps: GapSums) -> float:
    """Return the mid-p McNemar test's p-value for whole gaps, and else that of the interval."""
    if gaps.total == 0:
        return 1.0
    if not gaps.is_whole:
        return normal_p_value(*bonett_price_statistic(gaps))
    discordant, lead = round(gaps.absolute), round(abs(gaps.total))
    return _mcnemar_mid_p((discordant + lead) // 2, (discordant - lead) // 2)


@lru_cache(maxsize=65536)  # the same counts recur among the pairs of a long leaderboard
def _mcnemar_mid_p(more: int, fewer: int) -> float:
    """Return P(X <= fewer) + P(X < fewer) for X ~ Binomial(more + fewer, 1/2)."""
    below = beta_cdf(0.5, more + 1, fewer) if fewer > 0 else 0.0
    return min(1.0, beta_cdf(0.5, more, fewer + 1) + below)


def standard_errors(gaps: GapSums, difference: float, n: int) -> StandardErrors:
    """Return Connor's standard errors for a true `difference` over `n` scenarios.

    Sides that differ by that much must disagree on some share of the scenarios. If the observed
    share is lower, that minimum is used instead.
    """
    typical_gap = (gaps.squared + 1) / (gaps.absolute + 1)
    variance = gaps.null_variance + (0 if gaps.is_whole else 2)  # as in the test
    discordance = max(variance / gaps.n, typical_gap * difference, difference**2)
    return sqrt(discordance / n), sqrt((discordance - difference**2) / n)
