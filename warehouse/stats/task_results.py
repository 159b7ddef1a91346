"""One side's results task by task, and lining two sides up."""

from collections import Counter
from collections.abc import Sequence
from math import fsum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from warehouse.stats.amounts import cap_of, scaled_gaps
from warehouse.stats.error_terms import ClusterError, ReplicateSpread
from warehouse.stats.pair_tests import CellPair
from warehouse.stats.paired import GradedPairs, sum_gaps
from warehouse.stats.pairing import pairing
from warehouse.stats.rates import SampleSummary
from warehouse.stats.replicates import replicate_spread
from warehouse.stats.sample import ClusterSums

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class TaskResults(NamedTuple):
    """Equally long arrays, with an element for each task in the order of `tasks`, and their sums.

    `totals` adds up the `sizes` trials of a task, each of which scores from 0 to 1 or has an
    amount. `clusters` says which group each task is in, if tasks come in groups.
    """

    tasks: Integers
    totals: Floats
    sizes: Integers
    clusters: Integers | None
    summary: SampleSummary

    @classmethod
    def of(
        cls,
        tasks: Integers,
        totals: Floats,
        sizes: Integers,
        *,
        clusters: Integers | None = None,
        is_graded: bool = False,
        replicates: ReplicateSpread | None = None,
    ) -> Self:
        """The tasks must be sorted, and there must be at least one."""
        means = totals / sizes
        sums = ClusterSums.of_tasks(
            len(tasks),
            int(sizes.sum()),
            *map(float, (means.sum(), (means**2).sum(), (1 / sizes).sum())),
        )
        error = None if clusters is None else cluster_error(means, clusters)
        return cls(
            tasks, totals, sizes, clusters, SampleSummary(sums, is_graded, error, replicates)
        )

    @classmethod
    def of_amounts(
        cls,
        tasks: Integers,
        totals: Floats,
        sizes: Integers,
        *,
        clusters: Integers | None = None,
        replicates: Floats | None = None,
    ) -> Self:
        """The same for amounts. `replicates` is a table of means, as `replicate_spread` takes."""
        cap = cap_of(totals / sizes)
        shares, unit = totals / (cap or 1), cap or 1
        spread = None if replicates is None else replicate_spread(replicates / unit)
        summary = cls.of(
            tasks, shares, sizes, clusters=clusters, is_graded=True, replicates=spread
        ).summary
        sums = summary.sums._replace(rate=fsum(shares / sizes) / len(tasks))  # not rounded
        return cls(tasks, totals, sizes, clusters, summary._replace(sums=sums, cap=cap))

    def times(self, factor: float) -> Self:
        """Return these amounts, each multiplied by a factor above 0."""
        summary = self.summary._replace(cap=self.summary.scale * factor)
        return self._replace(totals=self.totals * factor, summary=summary)

    @property
    def means(self) -> Floats:
        return self.totals / self.sizes

    def trials_on(self, other: "TaskResults") -> int:
        """Count its trials of the tasks that the other side has too."""
        return int(self.sizes[shared_places(self, other)[0]].sum())


def cluster_error(values: Floats, clusters: Integers) -> ClusterError | None:
    """Return the error of the values' mean, or None if every cluster has just one of them."""
    _, cluster, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    count, n = len(sizes), len(values)
    if count == n:
        return None
    jackknife = 1.0  # a single cluster says nothing of how clusters differ
    if count > 1:
        shifts = (np.bincount(cluster, values) - values.mean() * sizes) / (n - sizes)
        jackknife = (count - 1) / count * float(np.sort(shifts**2).sum())
    return ClusterError(count, n**2 / int((sizes**2).sum()), jackknife, n)


def shared_places(a: TaskResults, b: TaskResults) -> tuple[Integers, Integers]:
    """Return where in each side's arrays the tasks are that both have."""
    places = b.tasks.searchsorted(a.tasks).clip(max=len(b.tasks) - 1)
    [of_a] = (b.tasks[places] == a.tasks).nonzero()
    return of_a, places[of_a]


def clustered_gaps(a: TaskResults, b: TaskResults) -> ClusterError | None:
    """Return the error of the mean gap on the shared tasks, if tasks come in groups."""
    if a.clusters is None:
        return None
    of_a, of_b = shared_places(a, b)
    return cluster_error(a.means[of_a] - b.means[of_b], a.clusters[of_a])


def paired_amounts(a: TaskResults, b: TaskResults) -> CellPair:
    """Return the pair of two sides' amounts, on their shared tasks."""
    of_a, of_b = shared_places(a, b)
    means_a, means_b = a.means[of_a], b.means[of_b]
    gaps, largest = scaled_gaps(means_a, means_b)
    clusters = None
    if a.clusters is not None:
        clusters = cluster_error((means_a - means_b) / (largest or 1), a.clusters[of_a])
    return CellPair(a.summary, b.summary, gaps, clusters, largest)


def line_up(
    a: TaskResults, b: TaskResults, *, are_tasks_named: bool
) -> tuple[CellPair, GradedPairs] | None:
    """Return the pair with the results of its shared tasks, or None if it cannot be compared."""
    places = shared_places(a, b)
    how = pairing(len(places[0]), min(len(a.tasks), len(b.tasks)), are_tasks_named=are_tasks_named)
    if how is None:
        return None
    is_graded = a.summary.is_graded or b.summary.is_graded
    columns = []
    for side, its in zip((a, b), places, strict=True):
        if is_graded:
            columns += [side.means[its].tolist(), [1] * len(its)]
        else:
            columns += [side.totals[its].round().astype(int).tolist(), side.sizes[its].tolist()]
    shared = dict(sorted(Counter(zip(*columns, strict=True)).items()))
    if how == "unpaired":
        return CellPair(a.summary, b.summary, None), shared
    if a.summary.cap is not None:
        return paired_amounts(a, b), shared
    return CellPair(a.summary, b.summary, sum_gaps(shared, is_graded), clustered_gaps(a, b)), shared


def all_tasks(sides: Sequence[Integers]) -> Integers:
    """Return the sorted tasks that any side has. Most sides usually have the same as the first."""
    others = (tasks for tasks in sides if not np.array_equal(tasks, sides[0]))
    return np.unique(np.concatenate([sides[0], *others]))


def mean_table(sides: Sequence[TaskResults]) -> Floats:
    """Return the means with a row for each side and a column for each task, and NaN for gaps."""
    tasks = all_tasks([side.tasks for side in sides])
    table = np.full((len(sides), len(tasks)), np.nan)
    for row, side in zip(table, sides, strict=True):
        row[tasks.searchsorted(side.tasks)] = side.means
    return table
