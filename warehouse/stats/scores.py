"""pass@k and pass^k, and an interval for the mean of any score between 0 and 1."""

from collections import Counter
from collections.abc import Mapping
from math import comb, sqrt
from typing import NamedTuple

from warehouse.stats.distributions import beta_quantile, tail_probability
from warehouse.stats.sample import Clusters


class MeanScore(NamedTuple):
    """The mean score of `n` tasks. The floats are None without tasks, and `sem` also with one."""

    n: int
    rate: float | None
    ci_low: float | None
    ci_high: float | None
    sem: float | None


def pass_scores(clusters: Clusters, k: int, *, needs_all: bool) -> Counter[float]:
    """Count the tasks by their chance that one, or all, of k trials drawn from theirs succeed.

    Tasks with fewer than k trials are left out.
    """
    scores: Counter[float] = Counter()
    for (successes, size), tasks in clusters.items():
        if size >= k:
            draws = comb(size, k)
            passing = comb(successes, k) if needs_all else draws - comb(size - successes, k)
            scores[passing / draws] += tasks
    return scores


def estimate_mean(scores: Mapping[float, int], confidence: float = 0.95) -> MeanScore:
    """Estimate the mean from the number of tasks with each score.

    The interval equals Clopper and Pearson's when every score is 0 or 1.
    """
    if not (n := sum(scores.values())):
        return MeanScore(0, None, None, None, None)
    mean = sum(score * tasks for score, tasks in scores.items()) / n
    squares = sum((score - mean) ** 2 * tasks for score, tasks in scores.items())
    low = _lower_limit(scores, confidence)
    high = 1 - _lower_limit({1 - score: tasks for score, tasks in scores.items()}, confidence)
    return MeanScore(n, mean, low, high, sqrt(squares / (n * (n - 1))) if n > 1 else None)


def _lower_limit(scores: Mapping[float, int], confidence: float) -> float:
    """Add a task that scores 0, and take the Beta distribution with the Bayesian bootstrap's mean
    and variance."""
    n = sum(scores.values()) + 1
    mean = sum(score * tasks for score, tasks in scores.items()) / n
    variance = (sum(x * x * tasks for x, tasks in scores.items()) / n - mean**2) / (n + 1)
    if variance <= 0:
        return 0.0
    size = mean * (1 - mean) / variance - 1
    return beta_quantile(tail_probability(confidence), mean * size, (1 - mean) * size)
