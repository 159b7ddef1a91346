"""The intervals and tests for amounts, such as costs. Every population has a mean of 1."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np
from simulate_studies import ALPHA, CONFIDENCE, Check, Result

from warehouse.stats.amounts import amount_interval
from warehouse.stats.pair_tests import CellPair, PairTest, compare_cells
from warehouse.stats.task_results import Floats, TaskResults, paired_amounts

DRAWS, SLOW_DRAWS = 1500, 400
SIZES = (20, 50, 200)
MARGIN = 0.1

Population = Callable[[np.random.Generator, int], Floats]


def log_normal(sigma: float) -> Population:
    return lambda rng, n: rng.lognormal(-(sigma**2) / 2, sigma, n)


USUAL: dict[str, Population] = {
    "1 to 10": lambda rng, n: rng.integers(1, 11, n) / 5.5,
    "exponential": lambda rng, n: rng.exponential(1, n),
    "log-normal sd=1": log_normal(1),
}
LONG_TAILED: dict[str, Population] = {
    "log-normal sd=2": log_normal(2),
    "2% cost 30 times more": lambda rng, n: np.where(rng.random(n) < 0.02, 30, 1) / 1.58,
}


def side(values: Floats, **design: Floats) -> TaskResults:
    n = len(values)
    return TaskResults.of_amounts(np.arange(n), values, np.ones(n, int), **design)


def amount_means(rng: np.random.Generator) -> Iterator[Result]:
    for name, populations in (("Mean amount", USUAL), ("Mean amount, long tail", LONG_TAILED)):
        for (shape, draw), n in product(populations.items(), SIZES):
            limits = [amount_interval(draw(rng, n), CONFIDENCE) for _ in range(DRAWS)]
            missed = sum(not low <= 1 <= high for low, high in limits)
            yield Result(Check(name), f"n={n} {shape}", n, missed / DRAWS)


def errors(
    name: str, design: str, n: int, tests: Sequence[PairTest], truth: float
) -> Iterator[Result]:
    missed = sum(not test.ci_low <= truth <= test.ci_high for test in tests)
    yield Result(Check(name), design, n, missed / len(tests))
    if not truth:
        rejected = sum(test.p_value < ALPHA for test in tests)
        yield Result(Check(name, is_test=True), design, n, rejected / len(tests))


def amount_gaps(rng: np.random.Generator) -> Iterator[Result]:
    """A costs as much as B, or ten times as much. The second cell of a total is 5 times dearer."""
    for (shape, draw), n, ratio in product(USUAL.items(), (20, 200), (1, 10)):
        design, truth = f"n={n} {shape}, ratio {ratio}", ratio - 1
        sides = [(side(ratio * draw(rng, n)), side(draw(rng, n))) for _ in range(DRAWS)]
        pairs = [paired_amounts(a, b) for a, b in sides]
        tests = [compare_cells([pair]) for pair in pairs]
        yield from errors("Difference of amounts", design, n, tests, truth)
        tests = [compare_cells([pair._replace(gaps=None)]) for pair in pairs[:SLOW_DRAWS]]
        yield from errors("Difference of amounts, unpaired", design, n, tests, truth)
        dearer = (paired_amounts(a.times(5), b.times(5)) for a, b in sides[-SLOW_DRAWS:])
        tests = [compare_cells(cells, (0.5, 0.5)) for cells in zip(pairs, dearer, strict=False)]
        yield from errors("Difference of totals, amounts", design, n, tests, 3 * truth)
        if ratio == 1:  # with A raised to the margin, the test of that margin is of these pairs
            raised = (paired_amounts(a.times(1 + MARGIN), b.times(1 + MARGIN)) for a, b in sides)
            passed = sum(compare_cells([pair]).ci_high <= 0 for pair in raised)
            yield Result(Check("Margin of an amount", is_test=True), design, n, passed / DRAWS)


def widened_amounts(rng: np.random.Generator) -> Iterator[Result]:
    """Equal sides, each with three runs that vary by 20%, or with 10 clusters that vary by 50%."""

    def replicated(n: int) -> TaskResults:
        runs = log_normal(0.2)(rng, 3)[:, None] * rng.exponential(1, (3, n))
        return side(runs.mean(axis=0), replicates=runs)

    def clustered(n: int) -> TaskResults:
        clusters = np.arange(n) % 10
        values = log_normal(0.5)(rng, 10)[clusters] * rng.exponential(1, n)
        return side(values, clusters=clusters)

    for (kind, draw), n in product(
        {"replicates": replicated, "clusters": clustered}.items(), SIZES
    ):
        pairs: list[CellPair] = [paired_amounts(draw(n), draw(n)) for _ in range(SLOW_DRAWS)]
        limits = [its.interval(CONFIDENCE) for pair in pairs for its in (pair.a, pair.b)]
        missed = sum(not low <= 1 <= high for low, high in limits) / len(limits)
        yield Result(Check(f"Mean amount, {kind}"), f"n={n}", n, missed)
        tests = [compare_cells([pair]) for pair in pairs]
        yield from errors(f"Difference of amounts, {kind}", f"n={n}", n, tests, 0)
