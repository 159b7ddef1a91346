"""Adding up the counted trials by group and task. Every rate and every comparison rests on this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from warehouse.stats import Rate
from warehouse.stats.rates import NO_RATE, SampleSummary
from warehouse.stats.sample import ClusterSums
from warehouse.trials.counting import CountedTrials
from warehouse.trials.entries import SECTION_SQL, SLOT_SQL, Slot, slot_of
from warehouse.trials.keys import Group
from warehouse.trials.metrics import CELL_ID, Metric, common_metric
from warehouse.trials.selection import NO_REPLICATES
from warehouse.trials.temporary_tables import statement, temporary_table

if TYPE_CHECKING:
    from warehouse.trials.group_tasks import GroupTasks, TaskArrays


def task_number(task: str = "task_id") -> str:
    """Return the SQL for a trial's task as a number. A trial whose task is unknown is a task of its
    own, with a number below 0."""
    return (
        "case when task_id is null then -1 - (hash(source, trial_id) >> 2)::bigint "
        f"else (hash(hash({task})) >> 2)::bigint end"
    )


def group_number(keys: Sequence[str]) -> str:
    """Return the SQL for the `group_id` of a trial's tally, given the SQL of the keys."""
    return f"(hash({', '.join(['0', *keys])}) >> 2)::bigint"


@dataclass(eq=False)
class Tally:
    """The trials of one group. `n` of them are in its rate, and they attempt `tasks` tasks.

    `slots` are the entries and cells of those `n`. `rate_with_unscored` is the rate of
    `n_with_unscored` trials, if the unscored ones that no rerun made up for count as failures.
    """

    tallies: "Tallies" = field(repr=False)
    group_id: int = 0
    slots: set[Slot] = field(default_factory=set)
    unscored_slots: set[Slot] = field(default_factory=set)
    n: int = 0
    tasks: int = 0
    successes: int = 0
    unscored: int = 0
    unfinished: int = 0
    are_tasks_named: bool = False
    has_ratings: bool = False
    n_with_unscored: int = 0
    rate_with_unscored: float | None = None
    sums: tuple[float, float, float] = (0, 0, 0)  # of the tasks' means, their squares, and 1 / n
    passes: set[int] = field(default_factory=set)  # some of its runs or seeds

    @property
    def has_repeats(self) -> bool:
        return self.n > self.tasks

    @property
    def has_doubts(self) -> bool:
        """Whether a finding could depend on its unscored trials.

        If those count as failures, the only doubt is which tasks those of unknown task were.
        """
        if not self.unscored:
            return False
        if self.tallies.trials.selection.are_unscored_zero:
            return len(self.by_task.attempted) < len(self.by_task.tasks)
        return self.by_task.is_in_doubt

    @property
    def may_have_replicates(self) -> bool:
        """Whether it has several passes of one entry, or --replicate names a key."""
        key = self.tallies.trials.selection.replicate
        if key == NO_REPLICATES or not self.n or self.tallies.are_trials_units:
            return False
        is_one_entry = len({slot.cell for slot in self.slots}) == len(self.slots)
        return bool(key) or (len(self.passes) > 1 and self.has_repeats and is_one_entry)

    @cached_property
    def metric(self) -> Metric:
        metrics = self.tallies.trials.metrics
        if not metrics.others:
            return metrics.usual
        return common_metric(metrics.of(slot.cell) for slot in self.slots or self.unscored_slots)

    @property
    def for_pairing(self) -> "Tally":
        """The tally to line up with another. Only an inferred task can be found on both sides, and
        not its sessions, so those are averaged."""
        if not self.tallies.trials.has_guessed_repeats:
            return self
        return self.tallies.by_guessed_task[self.group_id]

    @cached_property
    def by_task(self) -> "GroupTasks":
        """Its results task by task, which loads NumPy."""
        return self.tallies.arrays.of(self)

    def replicate_columns(self) -> dict[str, Any]:
        """Return how many replicates it has, and their rates by name.

        A tally that lacks the key of --replicate has none. Otherwise it has at least one.
        """
        rates = self.by_task.replicate_rates if self.may_have_replicates else {}
        if list(rates) == [""]:
            return {"replicates": 0, "replicate_rates": {}}
        return {"replicates": max(1, len(rates)), "replicate_rates": rates}

    def summary(self, metric: Metric | None = None) -> SampleSummary:
        """Return what its interval rests on, with the range of a metric taken for 0 to 1."""
        metric = metric or self.metric
        is_simple = metric.is_fraction and not self.tallies.has_clusters
        if is_simple and not self.may_have_replicates:
            sums = ClusterSums.of_tasks(self.tasks, self.n, *self.sums)
            return SampleSummary(sums, metric.is_graded)
        return self.by_task.results(metric).summary

    def rate(self, confidence: float | None = None) -> Rate:
        """Return the mean of its tasks' means, with the interval that the selection asks for."""
        if not self.n:
            return NO_RATE
        selection, summary, metric = self.tallies.trials.selection, self.summary(), self.metric
        figures = estimate(summary, metric, confidence or selection.confidence, selection.ci)
        return Rate(self.n, None if self.has_ratings else self.successes, *figures)


def reducer_of(tallies: Iterable[Tally]) -> str | None:
    """Name how the logs behind some tallies reduce their epochs, if not all take the mean."""
    names = {name for its in tallies for name in its.tallies.reducers.get(its.group_id, ())}
    return ", ".join(sorted(names)) or None


@lru_cache(maxsize=4096)  # the same counts recur in a table of many runs
def estimate(
    summary: SampleSummary, metric: Metric, confidence: float, method: str
) -> tuple[float, float | None, float | None, float | None]:
    """Return a rate, its limits and its standard error, in the units of the metric."""
    if summary.cap == 0:  # amounts that are all 0 say nothing of how large another could be
        return 0.0, None, None, None
    rate, low, high = map(metric.unscaled, (summary.mean, *summary.interval(confidence, method)))
    error = summary.standard_error()
    return rate, low, high, error and error * metric.span


class Tallies(dict[Group, Tally]):
    """The tally of each group. Looking up a group without trials gives an empty tally."""

    def __init__(
        self,
        trials: CountedTrials,
        keys: Sequence[str],
        *,
        relation: str | None = None,
        task: str | None = None,
        success: str | None = None,
        are_trials_units: bool = False,
    ) -> None:
        """Tally `trials.copied`, or another `relation` with its columns.

        `keys`, `task` and `success` are SQL. The keys make the groups, and trials of the same task
        are repeats. `success` judges the trials anew. `are_trials_units` is for groups that are
        about a single task, whose trials then count as independent.
        """
        self._again = partial(Tallies, keys=keys, relation=relation, task=task, success=success)
        task = ", ".join(
            filter(None, [task or "task_id", "task_session" * trials.has_guessed_repeats])
        )
        self.trials, self.are_trials_units = trials, are_trials_units
        self.has_clusters = bool(trials.cluster_key) and not are_trials_units
        snapshot = trials.snapshot
        named = "".join(f"{key} as key_{n}, " for n, key in enumerate(keys))
        outcome = f"({success})::double" if success else trials.metrics.outcome
        self.grouped_trials = temporary_table(
            snapshot,
            f"select {named}{group_number(keys)} as group_id, "
            f"model, agent, benchmark_version, {SECTION_SQL} as section, settings, entry_id, "
            f"suite, environment, {CELL_ID} as cell_id, is_task_named, cluster_id, "
            f"{task_number('source, trial_id' if are_trials_units else task)} as task_number, "
            f"{outcome} as outcome, {success or 'success'} as success, is_unfinished, "
            f"{trials.is_rerun or 'false'} as is_rerun, "
            f"source, trial_id, replicate_id, replicate_name from {relation or trials.copied}",
            "table" if relation else "view",
        )
        self._reducers_sql = (
            f"(select {group_number(keys)} as group_id, reducer from {relation or trials.copied} "
            "where reducer is not null)"
        )
        self._read_labels(len(keys))
        counted = "trials" if trials.selection.are_unscored_zero else "scored"
        may_repeat = (
            trials.may_repeat
            or relation
            or any(len(its.slots | its.unscored_slots) > 1 for its in self.values())
        )
        sums = "task_sums" if may_repeat else "lone_trial_sums"
        sums = "rerun_task_sums" if trials.is_rerun else sums
        by_task = statement(sums, grouped_trials=self.grouped_trials)
        self.task_sums = temporary_table(snapshot, f"select *, {counted} as n from ({by_task})")
        by_id = {its.group_id: its for its in self.values()}
        for id, tasks, n, means, squares, inverses, *with_unscored in snapshot.fetch(
            statement("group_sums", task_sums=self.task_sums)
        ):
            its = by_id[id]
            its.tasks, its.n, its.sums = tasks, n, (means, squares, inverses)
            if not trials.metrics.usual.is_amount:
                its.n_with_unscored, its.rate_with_unscored = with_unscored

    def _read_labels(self, key_count: int) -> None:
        end = key_count + len(SLOT_SQL)
        counts_unscored = self.trials.selection.are_unscored_zero
        for row in self.trials.snapshot.fetch(
            statement("group_labels", grouped_trials=self.grouped_trials)
        ):
            id, scored, unscored, successes, unfinished, *rest = row[end:]
            are_tasks_named, has_ratings, *passes = rest
            if (group := row[:key_count]) not in self:
                self[group] = Tally(self, id)
            its, slot = self[group], slot_of(row[key_count:end])
            if scored or counts_unscored:
                its.slots.add(slot)
            if unscored:
                its.unscored_slots.add(slot)
            its.successes += successes
            its.unscored += unscored
            its.unfinished += unfinished
            its.are_tasks_named |= are_tasks_named
            its.has_ratings |= has_ratings
            its.passes.update(passes)

    def __missing__(self, group: Group) -> Tally:
        return Tally(self)

    @property
    def scored(self) -> list[Group]:
        """The groups that have a rate."""
        return [group for group, its in self.items() if its.n]

    @cached_property
    def reducers(self) -> dict[int, list[str]]:
        """The reducers other than the mean that each group's logs have, by `group_id`."""
        if not self.trials.has_reducers:
            return {}
        query = f"select group_id, list(distinct reducer) from {self._reducers_sql} group by all"
        return dict(self.trials.snapshot.fetch(query))

    @cached_property
    def by_guessed_task(self) -> dict[int, Tally]:
        """The same groups by their ids, with the sessions of an inferred task as its repeats."""
        again = self._again(replace(self.trials, has_guessed_repeats=False))
        return {its.group_id: its for its in again.values()}

    @cached_property
    def arrays(self) -> "TaskArrays":
        from warehouse.trials.group_tasks import TaskArrays  # NumPy is slow to import

        return TaskArrays(self)
