"""Rates and differences over replicates, such as the training seeds of one recipe."""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from warehouse.stats.distributions import normal_critical, normal_p_value, t_critical
from warehouse.stats.paired import GapSums, bonett_price_statistic
from warehouse.stats.rates import Rate

Scores = NDArray[np.float64]
"""A row for each replicate and a column for each task, with NaN where it has no score. A side
with a single row is fixed, and has no variation of its own."""


class ReplicateEstimate(NamedTuple):
    """An estimate whose error has two parts: the luck of the replicates, and that of the tasks."""

    value: float
    replicate_variance: float
    replicate_freedom: int
    task_variance: float
    task_freedom: int
    least_error: float = 0.0  # the standard error below which the interval never narrows

    def half_width(self, confidence: float) -> float:
        return max(
            normal_critical(confidence) * self.least_error,
            hypot(
                t_critical(confidence, self.replicate_freedom) * sqrt(self.replicate_variance),
                t_critical(confidence, self.task_freedom) * sqrt(self.task_variance),
            ),
        )

    def p_value(self) -> float:
        """Return 1 minus the confidence at which the interval just reaches 0."""
        low, high = 0.0, 1.0
        for _ in range(40):
            middle = (low + high) / 2
            is_found = self.half_width(1 - middle) < abs(self.value)
            low, high = (low, middle) if is_found else (middle, high)
        return high


def paired_replicates(a: Scores, b: Scores) -> ReplicateEstimate:
    """Estimate A minus B from tasks that every replicate has. A side must have two replicates."""
    gaps = a.mean(axis=0) - b.mean(axis=0)
    n, squared = len(gaps), float(gaps @ gaps)
    spread = float(gaps.var(ddof=1)) if n > 1 else 0.0
    sums = GapSums(n, float(gaps.sum()), float(np.abs(gaps).sum()), squared, squared)
    return ReplicateEstimate(
        round(sums.mean, 12) or 0.0,  # never -0.0
        *_between(a, b),
        max(0.0, spread - _noise(a) - _noise(b)) / n,
        max(1, n - 1),
        bonett_price_statistic(sums)[1],
    )


def unpaired_replicates(a: Scores, b: Scores) -> ReplicateEstimate:
    """Estimate A minus B where the replicates share too few tasks to be paired.

    The tasks' part is Agresti and Caffo's variance for each side's number of tasks. Some of it is
    also in the replicates' part, so the interval is on the safe side.
    """
    rates, variance, tasks = [], 0.0, 0
    for side in (a, b):
        n = int((~np.isnan(side)).any(axis=0).sum())
        rates.append(float(np.nanmean(side, axis=1).mean()))
        adjusted = (rates[-1] * n + 1) / (n + 2)
        variance += adjusted * (1 - adjusted) / (n + 2)
        tasks += n
    return ReplicateEstimate(rates[0] - rates[1], *_between(a, b), variance, max(1, tasks - 2))


def replicated_rate(scores: Scores, pooled: Rate, confidence: float) -> Rate:
    """Return the mean of two or more replicates' rates, with an interval that allows for them.

    `pooled` takes the replicates for repeats. The interval is never narrower than its interval.
    """
    assert pooled.rate is not None and pooled.ci_low is not None and pooled.ci_high is not None
    is_scored = ~np.isnan(scores)
    complete, n = scores[:, is_scored.all(axis=0)], int(is_scored.any(axis=0).sum())
    mean = round(float(np.nanmean(scores, axis=1).mean()), 12)
    of_tasks = max(0.0, (pooled.sem or 0) ** 2 - _noise(complete) / n)
    estimate = ReplicateEstimate(mean, *_between(scores), of_tasks, max(1, n - 1))
    half_width = estimate.half_width(confidence)
    return pooled._replace(
        rate=mean,
        ci_low=max(0.0, mean - max(half_width, pooled.rate - pooled.ci_low)),
        ci_high=min(1.0, mean + max(half_width, pooled.ci_high - pooled.rate)),
        sem=sqrt(estimate.replicate_variance + of_tasks),
    )


def _between(*sides: Scores) -> tuple[float, int]:
    """Return the variance that comes from the replicates' rates, and its degrees of freedom."""
    rates = [np.nanmean(side, axis=1) for side in sides if len(side) > 1]
    variance = sum(float(its.var(ddof=1)) / len(its) for its in rates)
    return variance, len(rates) * (min(map(len, rates)) - 1)


def _noise(side: Scores) -> float:
    """Return the residual mean square of a complete table, over its number of replicates."""
    replicates, n = side.shape
    if replicates < 2 or n < 2:
        return 0.0
    residuals = side - side.mean(axis=0) - side.mean(axis=1, keepdims=True) + side.mean()
    return float((residuals**2).sum() / ((replicates - 1) * (n - 1) * replicates))


def runs_differ_p_value(runs: Sequence[tuple[float, float]]) -> float:
    """Test whether some runs differ, given each one's lead over the tasks' means and its variance.

    The variance is that of shuffling each task's results among the runs. The most unusual run is
    tested with Bonferroni's correction, which holds however the runs' tasks overlap. Two runs are
    a single test, since one's lead is the other's lag. Half a success is taken off each lead as a
    continuity correction, without which rare successes give false warnings.
    """
    smallest = min(normal_p_value(max(0.0, abs(lead) - 0.5), sqrt(var)) for lead, var in runs)
    return min(1.0, smallest * (len(runs) if len(runs) > 2 else 1))
