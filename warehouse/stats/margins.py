"""Whether one side is no worse than another, within a margin."""

from math import sqrt

from warehouse.stats.paired import GapSums
from warehouse.stats.power import needed_scenarios


def tango(only_a: float, only_b: float, n: int, margin: float) -> float:
    """Return the z of Tango's score test of the hypothesis that A is worse by the margin.

    With repeats, `only_a` and `only_b` are the sums of the positive and of the negative gaps.
    """
    return (only_a - only_b + n * margin) / sqrt(n * _null_variance(only_a / n, only_b / n, margin))


def wins_and_losses(gaps: GapSums) -> tuple[float, float]:
    """Return the sum of the gaps in A's favour, and of those in B's."""
    return max(0.0, gaps.absolute + gaps.total) / 2, max(0.0, gaps.absolute - gaps.total) / 2


def needed_for_margin(discordance: float, margin: float, confidence: float) -> int:
    """Return how many scenarios equal sides need for an 80% chance of passing `tango`.

    `discordance` is the share of scenarios that only one side solves.
    """
    under_null = _null_variance(discordance / 2, discordance / 2, margin)
    return needed_scenarios(margin, (sqrt(under_null), sqrt(discordance)), confidence)


def _null_variance(share_a: float, share_b: float, margin: float) -> float:
    """Return the variance of one gap, at the likeliest shares that differ by the margin."""
    delta = -margin
    linear = -share_a - share_b + (2 - share_a + share_b) * delta
    likeliest_b = (sqrt(max(0.0, linear**2 + 8 * share_b * delta * (1 - delta))) - linear) / 4
    return 2 * likeliest_b + delta * (1 - delta)
