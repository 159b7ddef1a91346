"""Lining up many sides against each other at once, by products of matrices."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from warehouse.stats.pair_tests import CellPair
from warehouse.stats.paired import GapSums, shuffled_variance
from warehouse.stats.pairing import pairing
from warehouse.stats.task_results import (
    Floats,
    Integers,
    TaskResults,
    all_tasks,
    clustered_gaps,
    paired_amounts,
)

_NUMBERS_IN_A_BLOCK = 2_000_000  # sides times tasks held in memory at once


class PairTable:
    """Each of the `first` sides against each of the `second`, in one cell.

    A pair is the same as `line_up` gives, except that graded gaps have no sum of absolute values.
    """

    def __init__(
        self, first: Sequence[TaskResults], second: Sequence[TaskResults], *, are_tasks_named: bool
    ) -> None:
        self._first, self._second, self._are_tasks_named = first, second, are_tasks_named
        self._is_graded = first[0].summary.is_graded
        sums = np.zeros((5, len(first), len(second)))
        for totals_a, sizes_a, totals_b, sizes_b in _blocks(first, second):
            sums += _gap_sums(totals_a, sizes_a, totals_b, sizes_b, self._is_graded)
        self._sums = np.moveaxis(sums.round(9) + 0.0, 0, -1)
        self._row = lru_cache(maxsize=1)(lambda a: self._sums[a].tolist())
        tasks_a, tasks_b = ([len(side.tasks) for side in sides] for sides in (first, second))
        self.has_unshared_tasks = bool((sums[0] < np.maximum.outer(tasks_a, tasks_b)).any())

    def pair(self, a: int, b: int) -> CellPair | None:
        """Return `first[a]` against `second[b]`, or None if they cannot be compared."""
        side_a, side_b = self._first[a], self._second[b]
        shared, total, absolute, squared, shuffled = self._row(a)[b]
        fewest = min(len(side_a.tasks), len(side_b.tasks))
        how = pairing(int(shared), fewest, are_tasks_named=self._are_tasks_named)
        if how != "paired":
            return how and CellPair(side_a.summary, side_b.summary, None)
        if side_a.summary.cap is not None:  # each pair of amounts has a scale of its own
            return paired_amounts(side_a, side_b)
        gaps = GapSums(int(shared), total, absolute, squared, shuffled, self._is_graded)
        return CellPair(side_a.summary, side_b.summary, gaps, clustered_gaps(side_a, side_b))


def _blocks(
    first: Sequence[TaskResults], second: Sequence[TaskResults]
) -> Iterator[tuple[Floats, ...]]:
    """Yield the totals and the sizes of both lists of sides, for some of their tasks at a time."""
    tasks = all_tasks([side.tasks for side in first])
    width = max(1, _NUMBERS_IN_A_BLOCK // max(len(first), len(second)))
    for start in range(0, len(tasks), width):
        of_first = _block(first, tasks[start : start + width])
        of_second = of_first if second is first else _block(second, tasks[start : start + width])
        yield (*of_first, *of_second)


def _block(sides: Sequence[TaskResults], tasks: Integers) -> tuple[Floats, Floats]:
    totals, sizes = np.zeros((2, len(sides), len(tasks)))
    for row, side in enumerate(sides):
        part = slice(*side.tasks.searchsorted([tasks[0], tasks[-1] + 1]))
        columns = tasks.searchsorted(side.tasks[part])
        is_there = tasks[columns] == side.tasks[part]
        totals[row, columns[is_there]] = side.totals[part][is_there]
        sizes[row, columns[is_there]] = side.sizes[part][is_there]
    return totals, sizes


def _gap_sums(
    totals_a: Floats, sizes_a: Floats, totals_b: Floats, sizes_b: Floats, is_graded: bool
) -> Floats:
    """Return the sums of `GapSums`, each with a row for every A and a column for every B."""
    has_a, has_b = np.minimum(sizes_a, 1), np.minimum(sizes_b, 1).T
    a, b = totals_a / np.maximum(sizes_a, 1), (totals_b / np.maximum(sizes_b, 1)).T
    base = int(max(sizes_a.max(), sizes_b.max())) + 1
    of_a, of_b = a @ has_b, has_a @ b
    squares = of_a + of_b if base <= 2 and not is_graded else a**2 @ has_b + has_a @ b**2
    squared = np.maximum(0, squares - 2 * (a @ b))
    sums = np.array([has_a @ has_b, of_a - of_b, squared, squared, squared])
    if is_graded or base <= 2:
        return sums
    # With repeats, the other two sums are added up for each count of successes and trials.
    codes_a, codes_b = totals_a.round() * base + sizes_a, totals_b.round() * base + sizes_b
    kinds_b, kind_b = np.unique(codes_b, return_inverse=True)
    counts_b = [divmod(int(code), base) for code in kinds_b]
    sums[[2, 4]] = 0
    for code in np.unique(codes_a[sizes_a > 0]):
        hits, size = divmod(int(code), base)
        terms = [
            (abs(hits / size - their / n), shuffled_variance(hits, size, their, n)) if n else (0, 0)
            for their, n in counts_b
        ]
        for place, term in zip((2, 4), np.array(terms).T, strict=True):
            sums[place] += (codes_a == code) @ term[kind_b.reshape(codes_b.shape)].T
    return sums
