"""The results of a tally's groups task by task, as NumPy arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from warehouse.stats.error_terms import ReplicateSpread
from warehouse.stats.replicates import replicate_spread
from warehouse.stats.task_results import Floats, Integers, TaskResults
from warehouse.store.sql import integer_table
from warehouse.trials.metrics import Metric
from warehouse.trials.replicates import PassMeans, form_replicates
from warehouse.trials.temporary_tables import statement, temporary_table

if TYPE_CHECKING:
    from warehouse.trials.tallies import Tallies, Tally


@dataclass(eq=False)
class GroupTasks:
    """One group's tasks, in the order of their numbers. Unknown tasks have numbers below 0.

    A task's `trials` lack those that a rerun made up for. Of the rest, `scored` have a score and
    `counted` are in the rate. `read_replicates` returns what `form_replicates` does, and is called
    only if that is needed. `sure` has the `totals` and `scored` without what is left of crashed
    runs that were run again, if there are any.
    """

    tasks: Integers
    totals: Floats
    trials: Integers
    scored: Integers
    counted: Integers
    clusters: Integers | None
    read_replicates: Callable[[], dict[str, Floats]]
    is_by_key: bool = False  # whether --replicate names a key
    sure: tuple[Floats, Integers] | None = None
    _results: dict[Metric, TaskResults] = field(default_factory=dict)

    @property
    def attempted(self) -> Integers:
        """The known tasks that it attempted, with or without a score."""
        return self.tasks[self.tasks >= 0]

    @cached_property
    def replicates(self) -> dict[str, Floats]:
        return self.read_replicates()

    @property
    def replicate_rates(self) -> dict[str, float]:
        return {name: round(float(np.nanmean(row)), 13) for name, row in self.replicates.items()}

    @cached_property
    def is_in_doubt(self) -> bool:
        """Whether a finding could depend on its unscored trials."""
        return bool(self.sure or (self.trials > self.scored).any())

    def results(self, metric: Metric) -> TaskResults:
        """Return the tasks that are in its rate, with the metric's range taken for 0 to 1."""
        if metric not in self._results:
            totals = (self.totals - metric.low * self.counted) / metric.span
            self._results[metric] = self._of(
                metric, self.tasks, totals, self.counted, self.clusters
            )
        return self._results[metric]

    def at_extreme(
        self, metric: Metric, rivals: Sequence["GroupTasks"], *, wins: bool
    ) -> TaskResults:
        """Return its results if its unscored `trials` had all succeeded, or all failed.

        Those of unknown task stand for tasks that it lacks, and first for those that change most.
        Only the `sure` scores are used. An unknown amount is at best 0, and at worst the largest
        mean that the group has on any task.
        """
        if not self.is_in_doubt:
            return self.results(metric)
        doubts, (totals, scored) = (
            self.trials - self.scored,
            self.sure or (self.totals, self.scored),
        )
        value = float(wins)
        if metric.is_amount:
            value = 0.0 if wins else self.results(metric).summary.scale / 2
        totals = (totals - metric.low * scored) / metric.span + doubts * value
        tasks, clusters = self.tasks.copy(), None if self.clusters is None else self.clusters.copy()
        if unknown := int((tasks < 0).sum()):
            lacking, their_clusters = self._lacking(rivals, highest_first=wins != (metric.sign > 0))
            count = min(unknown, len(lacking))
            tasks[:count] = lacking[:count]
            if clusters is not None:
                clusters[:count] = their_clusters[:count]
        order = tasks.argsort()
        sizes = (scored + doubts)[order]
        clusters = None if clusters is None else clusters[order]
        return self._of(metric, tasks[order], totals[order], sizes, clusters)

    def _lacking(
        self, rivals: Sequence["GroupTasks"], *, highest_first: bool
    ) -> tuple[Integers, Integers]:
        """Return the known tasks that only its rivals have, by how well they did, with clusters."""
        theirs = np.concatenate([its.tasks for its in rivals])
        means = np.concatenate([its.totals / its.trials for its in rivals])
        clusters = np.concatenate(
            [its.tasks if its.clusters is None else its.clusters for its in rivals]
        )
        [kept] = ((theirs >= 0) & ~np.isin(theirs, self.tasks)).nonzero()
        tasks, first, task = np.unique(theirs[kept], return_index=True, return_inverse=True)
        mean = np.bincount(task, means[kept]) / np.bincount(task)
        order = np.argsort(-mean if highest_first else mean, kind="stable")
        return tasks[order], clusters[kept][first][order]

    def _of(
        self,
        metric: Metric,
        tasks: Integers,
        totals: Floats,
        sizes: Integers,
        clusters: Integers | None,
    ) -> TaskResults:
        kept = slice(None) if sizes.all() else sizes > 0
        clusters = None if clusters is None else clusters[kept]
        if metric.is_amount:
            replicates = np.array(list(self.replicates.values()))
            return TaskResults.of_amounts(
                tasks[kept], totals[kept], sizes[kept], clusters=clusters, replicates=replicates
            )
        return TaskResults.of(
            tasks[kept],
            totals[kept].clip(0, sizes[kept]),
            sizes[kept],
            clusters=clusters,
            is_graded=metric.is_graded,
            replicates=self._spread(metric),
        )

    def _spread(self, metric: Metric) -> ReplicateSpread | None:
        do_repeats_agree = ((self.totals == 0) | (self.totals == self.counted)).all()
        if metric.is_fraction and do_repeats_agree and not self.is_by_key:
            return None  # any replicates share their tasks, and so are copies of each other
        return replicate_spread(np.array(list(self.replicates.values())) / metric.span)


class TaskArrays:
    """Reads the tasks of all groups of some tallies at once, and hands out each group's part."""

    def __init__(self, tallies: "Tallies") -> None:
        self._tallies, self._snapshot = tallies, tallies.trials.snapshot
        columns, source = "task_number, total, trials::int, scored::int, n::int", tallies.task_sums
        if tallies.trials.is_rerun:
            columns += ", sure_total, sure_scored::int"
        if tallies.has_clusters:
            clusters = statement("task_clusters", grouped_trials=tallies.grouped_trials)
            columns += ", cluster_number"
            source += f" inner join ({clusters}) using (task_number)"
        self._tasks = self._fetch(
            f"select group_id, {columns} from {source} order by group_id, task_number"
        )

    def _fetch(self, query: str) -> list[Any]:
        connection = self._snapshot.connection
        arrays = self._snapshot.interruptibly(lambda: connection.execute(query).fetchnumpy())
        return list(arrays.values())

    @cached_property
    def _passes(self) -> tuple[list[Any], dict[int, str]]:
        """The columns of `pass_means.sql`, and the passes' names by their numbers."""
        tallies = self._tallies
        ids = integer_table(
            id=(its.group_id for its in tallies.values() if its.may_have_replicates)
        )
        outcome = (
            "coalesce(outcome, 0)" if tallies.trials.selection.are_unscored_zero else "outcome"
        )
        trials = (
            f"(select * replace ({outcome} as outcome) from {tallies.grouped_trials} "
            f"where group_id in {ids})"
        )
        passes = temporary_table(self._snapshot, statement("passes", grouped_trials=trials))
        names = dict(self._snapshot.fetch(f"select pass_number, pass_name from {passes}"))
        return self._fetch(statement("pass_means", grouped_trials=trials, passes=passes)), names

    def of(self, tally: "Tally") -> GroupTasks:
        tasks, totals, trials, scored, counted, *more = _part(self._tasks, tally.group_id)
        has_sure = self._tallies.trials.is_rerun and (more[1] < scored).any()
        sure = (more[0], more[1]) if has_sure else None
        is_by_key = bool(self._tallies.trials.selection.replicate)

        def replicates() -> dict[str, Floats]:
            if not tally.may_have_replicates:
                return {}
            columns, names = self._passes
            found = PassMeans(*_part(columns, tally.group_id))
            return form_replicates(found, names, tasks, is_by_key=is_by_key)

        clusters = more[-1] if self._tallies.has_clusters else None
        return GroupTasks(
            tasks, totals, trials, scored, counted, clusters, replicates, is_by_key, sure
        )


def _part(columns: Sequence[Any], group_id: int) -> list[Any]:
    """Return one group's part of some columns, of which the first holds the sorted group ids."""
    part = slice(*columns[0].searchsorted([group_id, group_id + 1]))
    return [column[part] for column in columns[1:]]
