"""How many tasks, or how many runs of each, give a paired comparison 80% power.

The gap between two sides has three sources of variance. More tasks shrink the first two, and more
runs the last two:

- the sides are good at different tasks
- a trial is lucky or unlucky
- a whole run is, as one with a good training seed is.
"""

from collections.abc import Callable
from math import hypot, sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

from warehouse.stats.distributions import normal_critical, t_critical
from warehouse.stats.pair_tests import CellPair
from warehouse.stats.paired import GapSums, standard_errors
from warehouse.stats.power import POWER, needed_scenarios
from warehouse.stats.rates import SampleSummary

MOST_RUNS = 50
_MOST_TASKS = 10_000_000
_QUANTILES = [(step + 0.5) / 40 for step in range(40)]


class SideNoise(NamedTuple):
    """What chance adds to one side, which has `runs` trials of each task."""

    runs: int
    of_trial: float  # the variance of a task's trials
    of_run: float  # the variance of the runs' true rates
    has_replicates: bool

    @property
    def of_task(self) -> float:
        """The variance of a task's mean."""
        return self.of_trial / self.runs


class GapVariance(NamedTuple):
    """The variance of a task's gap, in its parts.

    Without repeats, luck cannot be told from what lies between tasks. It is then all taken for
    luck, which is the best case for more runs, and `is_split_known` is false.
    """

    gaps: GapSums
    between_tasks: float
    sides: tuple[SideNoise, SideNoise]
    is_split_known: bool
    cluster_size: float | None = None


def gap_variance(pair: CellPair, of_trials: tuple[float | None, float | None]) -> GapVariance:
    """Split the variance of a paired cell. `of_trials` is each side's variance within a task, or
    None if it has no repeats. Such a side is taken to be as noisy as the other."""
    gaps, summaries = pair.gaps, (pair.a, pair.b)
    assert gaps
    total = (gaps.squared - gaps.total * gaps.mean) / max(1, gaps.n - 1)
    runs = [max(1, round(side.sums.n / side.sums.clusters)) for side in summaries]
    known = [(its, count) for its, count in zip(of_trials, runs, strict=True) if its is not None]
    assumed = total / 2
    if known:
        assumed = min(known[0][0], max(0.0, total - known[0][0] / known[0][1]))
    of_runs = [_of_run(side) for side in summaries if side.replicates]
    a, b = (
        SideNoise(
            count,
            assumed if own is None else own,
            _of_run(side) if side.replicates else max(of_runs, default=0.0),
            bool(side.replicates),
        )
        for side, count, own in zip(summaries, runs, of_trials, strict=True)
    )
    cluster_size = None
    if pair.clusters:
        total = max(total, pair.clusters.jackknife * gaps.n)
        cluster_size = gaps.n / pair.clusters.effective_groups
    between = max(0.0, total - a.of_task - b.of_task)
    return GapVariance(gaps, between, (a, b), bool(known), cluster_size)


def _of_run(side: SampleSummary) -> float:
    spread = side.replicates
    return max(0.0, spread.replicates * (spread.variance - spread.noise)) if spread else 0.0


def unrelated_variance(rate: float) -> GapVariance:
    """Return the variance between two sides of this rate that succeed on unrelated tasks.

    Real sides tend to solve the same tasks, so this errs towards too many tasks.
    """
    noise = SideNoise(1, rate * (1 - rate), 0.0, has_replicates=False)
    discordant = 2 * noise.of_trial * _MOST_TASKS
    gaps = GapSums(_MOST_TASKS, 0.0, discordant, discordant, discordant)
    return GapVariance(gaps, 0.0, (noise, noise), is_split_known=False)


def needed_tasks(variance: GapVariance, difference: float, confidence: float) -> int | None:
    """Return how many tasks give 80% power with the runs that the sides have.

    It is None if no number does, because the runs differ too much.
    """
    if not (variance.cluster_size or any(side.has_replicates for side in variance.sides)):
        errors = standard_errors(variance.gaps, difference, 1)
        return needed_scenarios(difference, errors, confidence)
    return _least(lambda n: _power(variance, n, difference, confidence) >= POWER, _MOST_TASKS)


def needed_runs(
    variance: GapVariance, tasks: int, difference: float, confidence: float, *, are_replicates: bool
) -> int | None:
    """Return how many runs of these tasks each side needs for 80% power.

    It is None if `MOST_RUNS` are too few. Without `are_replicates`, the runs are only repeats.
    """

    def has_power(runs: int) -> bool:
        a, b = (
            side._replace(runs=max(runs, side.runs), has_replicates=are_replicates)
            for side in variance.sides
        )
        return _power(variance._replace(sides=(a, b)), tasks, difference, confidence) >= POWER

    runs = _least(has_power, MOST_RUNS)
    return runs and max(runs, min(side.runs for side in variance.sides))


def _least(is_enough: Callable[[int], bool], most: int) -> int | None:
    """Find by bisection the least number from 2 to `most` that is enough."""
    low, high = 1, most
    if not is_enough(high):
        return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


def _power(variance: GapVariance, tasks: int, difference: float, confidence: float) -> float:
    """Return the chance that the interval of `compare_cells` lies above 0.

    A few replicates give an unsteady estimate of their spread, so the chance is averaged over the
    quantiles of that estimate.
    """
    from scipy.special import chdtri  # slow to import

    replicated = [side for side in variance.sides if side.has_replicates]
    of_gap = variance.between_tasks + sum(side.of_task for side in variance.sides)
    noise = sum(side.of_task for side in replicated) / tasks
    of_runs = sum(side.of_run / side.runs for side in replicated)
    plain_width = normal_critical(confidence) * sqrt((of_gap + 2 / tasks) / tasks)
    if size := variance.cluster_size:
        of_tasks, task_freedom = (of_gap + size / tasks) / tasks, tasks / size - 1
    else:
        of_tasks, task_freedom = max(0.0, of_gap / tasks - noise), tasks - 1
    task_width = t_critical(confidence, max(1, task_freedom)) * sqrt(of_tasks)
    run_widths = [0.0]
    if replicated:
        freedom = max(1, len(replicated) * (min(side.runs for side in replicated) - 1))
        width = t_critical(confidence, freedom) * sqrt(noise + of_runs)
        run_widths = [width * sqrt(its / freedom) for its in chdtri(freedom, _QUANTILES)]
    observed = NormalDist(difference, max(1e-9, sqrt(of_gap / tasks + of_runs)))
    return fmean(1 - observed.cdf(max(plain_width, hypot(task_width, its))) for its in run_widths)
