"""Which entries are partial, and which may be called the best."""

from collections.abc import Sequence
from typing import NamedTuple

from warehouse.trials.tallies import Tally


class Coverage(NamedTuple):
    """Of the `expected` tasks, an entry `attempted` so many and has so many in its rate."""

    counted: int
    attempted: int
    expected: int

    @property
    def is_partial(self) -> bool:
        """Whether over a tenth of the tasks are missing from its rate."""
        return _lacks_over_a_tenth(self.counted, self.expected)

    @property
    def stopped_short(self) -> bool:
        """Whether it would be partial even if all its trials had a score."""
        return _lacks_over_a_tenth(self.attempted, self.expected)


def _lacks_over_a_tenth(tasks: int, expected: int) -> bool:
    return 10 * tasks < 9 * expected


def coverages(tallies: Sequence[Tally], *, scored_only: bool = False) -> list[Coverage]:
    """Set each tally against the others.

    It is expected to have as many tasks as the one of them that attempted most. Named tasks are not
    interchangeable, so there it is expected to have every task that any tally attempted. With
    `scored_only`, an unscored task is missing even if it counts as a failure.
    """
    import numpy as np  # imported late, since it is slow to import

    from warehouse.stats.task_results import all_tasks

    attempted = [its.by_task.attempted for its in tallies]
    second, most = sorted([0, *map(len, attempted)])[-2:]
    expected = [second if len(its) == most else most for its in attempted]
    if len(tallies) > 1 and any(its.are_tasks_named for its in tallies):
        expected = [len(all_tasks(attempted))] * len(tallies)
    return [
        Coverage(
            int(np.count_nonzero(its.by_task.scored)) if scored_only else its.tasks,
            len(its.by_task.tasks),
            its_expected,
        )
        for its, its_expected in zip(tallies, expected, strict=True)
    ]


class Standing(NamedTuple):
    """An entry's rate, the least and the most that its unscored trials allow, and its coverage.

    The figures are multiplied by the metric's sign, so that higher is better.
    """

    rate: float
    least: float
    most: float
    is_partial: bool
    stopped_short: bool


def standings_of(
    rates: Sequence[float], cells: Sequence[Sequence[Tally]], weights: Sequence[float] = (1.0,)
) -> list[Standing]:
    """Return the standing of each entry, given their tallies in each cell of a weighted total."""
    by_entry = zip(*cells, strict=True), zip(*map(coverages, cells), strict=True)
    standings = []
    for mean, tallies, covered in zip(rates, *by_entry, strict=True):
        rate = mean * tallies[0].metric.sign
        least, most = (
            round(
                rate + sum(w * _shift(its, wins) for w, its in zip(weights, tallies, strict=True)),
                12,
            )
            for wins in (False, True)
        )
        flags = any(its.is_partial for its in covered), any(its.stopped_short for its in covered)
        standings.append(Standing(round(rate, 12), least, most, *flags))
    return standings


def _shift(tally: Tally, wins: bool) -> float:
    """Return how far the rate moves if the unscored trials all succeed, or all fail."""
    if tally.tallies.trials.selection.are_unscored_zero or not tally.has_doubts:
        return 0.0
    extreme = tally.by_task.at_extreme(tally.metric, [tally.by_task], wins=wins)
    shift = (extreme.summary.mean - tally.summary().mean) * tally.metric.span * tally.metric.sign
    return max(shift, 0.0) if wins else min(shift, 0.0)


def highest_whole(standings: Sequence[Standing]) -> list[int]:
    """Return the places of the entries that have the best rate of those that are not partial."""
    top = max((its.rate for its in standings if not its.is_partial), default=None)
    return [n for n, its in enumerate(standings) if not its.is_partial and its.rate == top]


def could_overtake(standings: Sequence[Standing], leader: int) -> list[int]:
    """Return the entries that would pass the leader if their unscored trials had succeeded and its
    own had failed. An entry is the best only if there is none."""
    least = standings[leader].least
    return [
        n
        for n, its in enumerate(standings)
        if n != leader and not its.stopped_short and its.most > least
    ]
