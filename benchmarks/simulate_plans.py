"""The power of a study that follows the advice of `plan --detect`.

Each draw runs a pilot, takes the advice from it, and then runs a fresh study of the advised size.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from simulate_studies import CONFIDENCE, Check, Result

from warehouse.stats.findings import judge
from warehouse.stats.pair_tests import CellPair, compare_cells
from warehouse.stats.replicates import replicate_spread
from warehouse.stats.study_size import GapVariance, gap_variance, needed_runs, needed_tasks
from warehouse.stats.task_results import TaskResults, line_up

DRAWS = 400
PILOT_TASKS = 200
MOST_TASKS = 5000  # the size of the benchmark, where more tasks are advised


class TwoSides(NamedTuple):
    """A task's chance lies `shared` above or below 45% for both sides, and `own` more for each."""

    difference: float
    shared: float
    own: float
    run_spread: float = 0.0
    cluster_size: int = 1  # the tasks of a cluster have the same chances

    def __str__(self) -> str:
        text = f"gap={self.difference:.0%} own={self.own:.0%} sd={self.run_spread:.0%}"
        return text + f" clusters of {self.cluster_size}" * (self.cluster_size > 1)

    def run(
        self, rng: np.random.Generator, tasks: int, runs: int, are_replicates: bool
    ) -> tuple[CellPair, GapVariance]:
        clusters = np.arange(tasks) // self.cluster_size
        shared, *own = rng.choice([-1, 1], (3, tasks))[:, clusters]
        sides, of_trials = [], []
        for sign, its in zip((1, -1), own, strict=True):
            chances = 0.45 + sign * self.difference / 2 + self.shared * shared + self.own * its
            luck = rng.normal(0, self.run_spread, (runs, 1))
            outcomes = (rng.random((runs, tasks)) < chances + luck).astype(float)
            sides.append(
                TaskResults.of(
                    np.arange(tasks),
                    outcomes.sum(0),
                    np.full(tasks, runs),
                    clusters=clusters if self.cluster_size > 1 else None,
                    replicates=replicate_spread(outcomes) if are_replicates else None,
                )
            )
            of_trials.append(float(outcomes.var(0, ddof=1).mean()) if runs > 1 else None)
        pair, _ = line_up(*sides, are_tasks_named=True)
        return pair, gap_variance(pair, tuple(of_trials))


def _is_shown(pair: CellPair) -> bool:
    [judged] = judge([compare_cells([pair], confidence=CONFIDENCE)], CONFIDENCE)
    return judged.verdict == "a_better"


def planned_tasks(rng: np.random.Generator) -> Iterator[Result]:
    """More tasks, with the runs that the pilot had."""
    designs = [
        *((TwoSides(gap, 0.3 - own, own), 1) for gap, own in product((0.05, 0.1), (0, 0.25))),
        (TwoSides(0.05, 0.15, 0.15), 3),
        (TwoSides(0.1, 0.15, 0.15, cluster_size=10), 1),
    ]
    for sides, runs in designs:
        shown = []
        for _ in range(DRAWS):
            _, variance = sides.run(rng, PILOT_TASKS, runs, True)
            tasks = needed_tasks(variance, sides.difference, CONFIDENCE)
            if tasks and tasks <= MOST_TASKS:
                shown.append(_is_shown(sides.run(rng, tasks, runs, True)[0]))
        check = Check("Advice of more tasks", is_power=True)
        yield Result(check, f"{sides} x{runs}", PILOT_TASKS, 1 - float(np.mean(shown)))


def planned_runs(rng: np.random.Generator) -> Iterator[Result]:
    """More runs of the pilot's number of tasks. A pilot that gets no such advice is left out."""
    designs = [
        *product(
            (TwoSides(0.07, 0.3, 0), TwoSides(0.07, 0.2, 0.1), TwoSides(0.07, 0.2, 0.1, 0.02)),
            (2, 4),
            [True],
        ),
        (TwoSides(0.07, 0.2, 0.1), 2, False),
    ]
    for sides, pilot_runs, are_replicates in designs:
        shown = []
        for _ in range(DRAWS):
            _, variance = sides.run(rng, PILOT_TASKS, pilot_runs, are_replicates)
            runs = needed_runs(
                variance, PILOT_TASKS, sides.difference, CONFIDENCE, are_replicates=are_replicates
            )
            if runs:
                shown.append(_is_shown(sides.run(rng, PILOT_TASKS, runs, are_replicates)[0]))
        design = f"{sides} x{pilot_runs}" + " pooled" * (not are_replicates)
        check = Check("Advice of more runs", is_power=True)
        yield Result(check, design, PILOT_TASKS, 1 - float(np.mean(shown)))
