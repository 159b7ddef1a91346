"""The interval of a cost per success, and the test for the front of cost against success."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
from simulate_amounts import log_normal
from simulate_studies import CONFIDENCE, Check, Result

from warehouse.stats.amounts import amount_interval, compare_amounts
from warehouse.stats.costs import domination, per_success
from warehouse.stats.findings import judge
from warehouse.stats.pair_tests import PairTest, compare_cells
from warehouse.stats.scores import beta_interval
from warehouse.stats.task_results import TaskResults, line_up

DRAWS, FRONT_DRAWS = 1000, 300
# The rates and the mean costs of models of which none is both better and cheaper than another.
FRONTS = {
    "all equal": ([0.4] * 6, [1] * 6),
    "equal rates": ([0.4] * 6, [1, 2, 4, 8, 16, 32]),
    "equal costs": ([0.1, 0.25, 0.4, 0.55, 0.7, 0.85], [1] * 6),
    "two models, equal rates": ([0.4] * 2, [1, 10]),
}


def costs_per_success(rng: np.random.Generator) -> Iterator[Result]:
    """A failure costs a third of a success, or three times as much."""
    for n, rate, sigma, ratio in product((20, 200), (0.03, 0.4, 0.9), (0.3, 1), (1 / 3, 3)):
        truth, missed = (rate + ratio * (1 - rate)) / rate, 0
        for _ in range(DRAWS):
            solved = (rng.random(n) < rate).astype(float)
            costs = log_normal(sigma)(rng, n) * np.where(solved, 1, ratio)
            limits = beta_interval(n, solved.mean(), solved.var(), CONFIDENCE)
            _, low, high = per_success(costs, solved, amount_interval(costs, CONFIDENCE), limits)
            missed += not low <= truth <= (high or np.inf)
        design = f"n={n} {rate:.0%}, sd={sigma}, failures x{ratio:.2g}"
        yield Result(Check("Cost per success"), design, n, missed / DRAWS)


def fronts(rng: np.random.Generator) -> Iterator[Result]:
    """How often any model is called dominated. The models share which tasks are dear."""
    for (design, (rates, means)), n in product(FRONTS.items(), (20, 100)):
        draws, wrong = FRONT_DRAWS * (1 if len(rates) > 2 else 10), 0
        for _ in range(draws):
            shared = log_normal(0.7)(rng, n)
            costs = [mean * shared * log_normal(0.7)(rng, n) for mean in means]
            solved = [
                TaskResults.of(np.arange(n), (rng.random(n) < rate) * 1.0, np.ones(n, int))
                for rate in rates
            ]
            tests = [
                domination(success_test(solved[a], solved[b]), compare_amounts(costs[a], costs[b]))
                for a, b in combinations(range(len(rates)), 2)
            ]
            wrong += any(its.verdict != "inconclusive" for its in judge(tests, CONFIDENCE))
        yield Result(Check("Pareto front", is_test=True), f"n={n} {design}", n, wrong / draws)


def success_test(a: TaskResults, b: TaskResults) -> PairTest:
    pair, _ = line_up(a, b, are_tasks_named=True)
    return compare_cells([pair], confidence=CONFIDENCE)
