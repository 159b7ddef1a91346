"""Testing many models against each other at once, and the ranks that follow.

The first few models, or all, are the *leaders*. Each is tested against every later model, so the
cost grows only linearly with the models once the number of leaders is fixed.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from warehouse.stats.multiplicity import holm
from warehouse.stats.paired import GapSums, paired_p_value, shuffled_variance
from warehouse.stats.sample import Proportion, effective, summarise
from warehouse.stats.unpaired import PAIRED_FROM_ONE_IN, fisher

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_NUMBERS_IN_A_BLOCK = 2_000_000  # models times tasks held in memory at once


class TaskResults(NamedTuple):
    """Equally long arrays, with an element for each model and each task that it has a score for."""

    model: Integers
    task: Integers
    successes: Integers
    size: Integers

    def tables(self) -> tuple[Floats, Floats]:
        """Return the successes and the sizes, with a row for each model and a column per task."""
        tasks, column = np.unique(self.task, return_inverse=True)
        successes, sizes = np.zeros((2, self.model.max() + 1, len(tasks)))
        successes[self.model, column], sizes[self.model, column] = self.successes, self.size
        return successes, sizes


class CellPairs:
    """What every pair of models has in one cell. `a` and `b` hold each pair's models, a < b."""

    def __init__(self, results: TaskResults, leaders: int, confidence: float) -> None:
        """The models are numbered from 0, and each has at least one task."""
        tasks = np.bincount(results.model)
        leaders = min(leaders, len(tasks))
        self.a, self.b = np.triu_indices(leaders, 1, len(tasks))
        base = int(results.size.max()) + 1
        codes, kind = np.unique(results.successes * base + results.size, return_inverse=True)
        kinds = [divmod(code, base) for code in codes.tolist()]
        self.gaps = _gap_sums(results, kinds, kind, leaders)[:, self.a, self.b].round(9)
        self.is_paired = PAIRED_FROM_ONE_IN * self.gaps[0] >= np.minimum(
            tasks[self.a], tasks[self.b]
        )
        self.unshared_a, self.unshared_b = (
            tasks[self.a] - self.gaps[0],
            tasks[self.b] - self.gaps[0],
        )
        clusters: list[Counter[tuple[int, int]]] = [Counter() for _ in tasks]
        found, counts = np.unique(results.model * len(kinds) + kind, return_counts=True)
        for code, count in zip(found.tolist(), counts.tolist(), strict=True):
            clusters[code // len(kinds)][kinds[code % len(kinds)]] = count
        self.samples = [effective(summarise(its), confidence) for its in clusters]
        self.rates, self.sizes = np.array(self.samples).T

    @property
    def has_unshared_tasks(self) -> bool:
        return bool(self.unshared_a.any() or self.unshared_b.any())

    @property
    def difference(self) -> Floats:
        paired: Floats = self.gaps[1] / np.maximum(1, self.gaps[0])
        return np.where(self.is_paired, paired, self.rates[self.a] - self.rates[self.b])

    def p_values(self) -> Floats:
        """Return the p-values that `compare_paired` or `compare_unpaired` would give."""

        @cache
        def paired(n: float, total: float, absolute: float, squared: float, other: float) -> float:
            return paired_p_value(GapSums(round(n), total, absolute, squared, other))

        @cache
        def unpaired(a: Proportion, b: Proportion) -> float:
            return fisher(a, b)

        values = np.empty(len(self.a))
        values[self.is_paired] = list(map(paired, *self.gaps[:, self.is_paired].tolist()))
        values[~self.is_paired] = [
            unpaired(self.samples[a], self.samples[b])
            for a, b in zip(self.a[~self.is_paired], self.b[~self.is_paired], strict=True)
        ]
        return values


def _gap_sums(
    results: TaskResults, kinds: Sequence[tuple[int, int]], kind: Integers, leaders: int
) -> Floats:
    """Return the fields of `GapSums` for each leader and model, as products of matrices.

    `kinds` are the distinct (successes, size), and `kind` says which one each result is.
    """
    absent = len(kinds)
    terms = np.zeros((absent, len(GapSums._fields), absent + 1))
    for i, a in enumerate(kinds):
        for j, b in enumerate(kinds):
            gap = a[0] / a[1] - b[0] / b[1]
            terms[i, :, j] = 1, gap, abs(gap), gap * gap, shuffled_variance(*a, *b)

    _, task, holders = np.unique(results.task, return_inverse=True, return_counts=True)
    can_pair = (holders > 1) & (np.bincount(task, results.model < leaders) > 0)
    column = np.where(can_pair, np.cumsum(can_pair) - 1, -1)[task]
    models, columns = int(results.model.max()) + 1, int(can_pair.sum())
    width = max(1, _NUMBERS_IN_A_BLOCK // models)
    sums = np.zeros((len(GapSums._fields), leaders, models))
    for start in range(0, columns, width):
        block = np.full((models, min(width, columns - start)), absent)
        inside = (column >= start) & (column < start + width)
        block[results.model[inside], column[inside] - start] = kind[inside]
        for i in range(absent):
            is_this_kind = (block[:leaders] == i).astype(float)
            for field, term in enumerate(terms[i]):
                sums[field] += is_this_kind @ term[block].T
    return sums


class TotalDifferences(NamedTuple):
    """For each pair, the difference of two totals, and the statistic behind its interval."""

    difference: Floats
    centre: Floats
    standard_error: Floats

    def p_values(self) -> Floats:
        return np.asarray(2 * ndtr(-np.abs(self.centre) / self.standard_error))


def total_differences(cells: Sequence[CellPairs], weights: Sequence[float]) -> TotalDifferences:
    """Compare weighted totals over cells, by an adaptation of Bonett-Price's method to strata.

    The two added scenarios are shared out among the cells, most to the one that is least precise.
    A cell that cannot be paired adds its share to each side's successes and failures instead, as
    Agresti and Caffo do.
    """
    sizes = [
        np.where(its.is_paired, its.gaps[0], np.minimum(its.sizes[its.a], its.sizes[its.b]))
        for its in cells
    ]
    shares = np.array([(weight / n) ** 2 for weight, n in zip(weights, sizes, strict=True)])
    difference, centre, variance = np.zeros((3, len(cells[0].a)))
    for cell, weight, added in zip(cells, weights, shares / shares.sum(axis=0), strict=True):
        shared, total, _, squared, shuffled = cell.gaps
        n = shared + 2 * added
        paired_variance = ((np.maximum(squared, shuffled) + 2 * added) / n - (total / n) ** 2) / n
        sides = np.array([cell.a, cell.b])
        side_sizes = cell.sizes[sides] + 2 * added
        rates = (cell.rates[sides] * cell.sizes[sides] + added) / side_sizes
        unpaired_variance = (rates * (1 - rates) / side_sizes).sum(axis=0)
        difference += weight * cell.difference
        centre += weight * np.where(cell.is_paired, total / n, rates[0] - rates[1])
        variance += weight**2 * np.where(cell.is_paired, paired_variance, unpaired_variance)
    return TotalDifferences(difference, centre, np.sqrt(variance))


def rank_ranges(
    pairs: CellPairs, lead: Floats, p_values: Floats, confidence: float
) -> tuple[Integers, Integers, Floats]:
    """Return each model's best and worst plausible rank, and the pairs' p-values after Holm.

    `lead` is positive where `a` is ahead. The family is all pairs, tested or not. A rank runs from
    1 plus the models that are significantly better, to the last less those that are worse.
    """
    models = len(pairs.samples)
    adjusted = np.array(holm(p_values, models * (models - 1) // 2 - len(p_values)))
    is_found = adjusted < 1 - confidence
    winners = np.where(lead > 0, pairs.a, pairs.b)[is_found]
    losers = np.where(lead > 0, pairs.b, pairs.a)[is_found]
    low = 1 + np.bincount(losers, minlength=models)
    return low, models - np.bincount(winners, minlength=models), adjusted
