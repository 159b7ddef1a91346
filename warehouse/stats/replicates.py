"""Rates and differences over replicates, such as the training seeds of one recipe."""

from collections.abc import Sequence
from math import sqrt

from warehouse.stats.distributions import normal_p_value


def runs_differ_p_value(runs: Sequence[tuple[float, float]]) -> float:
    """Test whether some runs differ, given each one's lead over the tasks' means and its variance.

    The variance is that of shuffling each task's results among the runs. The most unusual run is
    tested with Bonferroni's correction, which holds however the runs' tasks overlap. Two runs are
    a single test, since one's lead is the other's lag.
    """
    smallest = min(normal_p_value(lead, sqrt(variance)) for lead, variance in runs)
    return min(1.0, smallest * (len(runs) if len(runs) > 2 else 1))
