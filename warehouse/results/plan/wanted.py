"""The tasks that a side should have, in the order of the runs that they are taken from."""

from collections import defaultdict
from dataclasses import dataclass, replace

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.notes import listed
from warehouse.results.compare.sides import Side, nothing_on_side
from warehouse.sources.registry import names_with, shared_traits
from warehouse.sources.task_files import WantedTask
from warehouse.sources.traits import Traits
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import identifier, literal
from warehouse.trials.abilities import rows_for
from warehouse.trials.conditions import Condition
from warehouse.trials.keys import KEY_ALIASES
from warehouse.trials.selected import SelectedTrials
from warehouse.trials.selection import Selection, matches
from warehouse.trials.start_order import TaskStarts, numbers_by_run, start_order
from warehouse.trials.temporary_tables import statement, temporary_table

_CELL_KEYS = ("suite", "environment")


@dataclass(frozen=True)
class WantedTasks:
    """Tasks in their order, and their source. `trials` are the baseline's, if there is one."""

    tasks: list[WantedTask]
    source: Traits
    origin: str  # where they are from, in words
    trials: SelectedTrials | None = None


def of_baseline(trials: SelectedTrials, baseline: Side, side: Side, version: str) -> WantedTasks:
    """Return every task that the baseline attempted, whatever came of it.

    In a cell that the baseline has on the side's `version`, its other versions are left out.
    """
    relation = (
        f"(from {trials.relation} where {_in_cells(side, trials.selection)} "
        f"qualify benchmark_version = {literal(version)} or not "
        f"bool_or(benchmark_version = {literal(version)}) over (partition by suite, environment))"
    )
    if not (tasks := _in_start_order(trials.snapshot, relation)):
        raise nothing_on_side(trials.snapshot, trials.selection, baseline.terms, trials.trial_word)
    return WantedTasks(tasks, trials.task_source, baseline.name, replace(trials, relation=relation))


def of_own_trials(trials: SelectedTrials) -> WantedTasks:
    return WantedTasks(_in_start_order(trials.snapshot, trials.relation), trials.task_source, "")


def task_list_names(snapshot: Snapshot, pattern: str | None = None) -> list[str]:
    """Return the names of the runs that only list tasks, or of those that match a pattern."""
    test = matches("run", [pattern]) if pattern else "true"
    query = f"select distinct run from {rows_for('task_lists')} where {test} order by run"
    return snapshot.table(query).column("run")


def of_task_lists(
    snapshot: Snapshot, selection: Selection, names: list[str], side: Side
) -> WantedTasks:
    """Return the tasks of some runs that only list tasks, such as FlySearch's templates."""
    relation = (
        f"(select *, 0 as repeat, task_id::varchar as task from {rows_for('task_lists')} "
        f"where run in ({', '.join(map(literal, names))}) and {_in_cells(side, selection)})"
    )
    if not (tasks := _in_order(snapshot, relation)):
        raise WarehouseError(f"Nothing in {listed(names)} is in the chosen suite and environment.")
    return WantedTasks(tasks, shared_traits(names_with("task_lists")), listed(names))


def _in_order(snapshot: Snapshot, relation: str) -> list[WantedTask]:
    return [
        WantedTask(*row) for row in snapshot.fetch(statement("wanted_tasks", attempts=relation))
    ]


def _in_start_order(snapshot: Snapshot, trials: str) -> list[WantedTask]:
    """Return the tasks of some trials, with those of each cell as a live answer counts them."""
    starts = temporary_table(
        snapshot, f"from {rows_for('starts')} where run_id in (select run_id from {trials})"
    )
    numbers: dict[tuple[object, ...], dict[int, int | None]] = defaultdict(dict)
    for *task, run, number in snapshot.fetch(
        "select suite, environment, task_id, starts.run_id, min(start_number) "
        f"from {trials} inner join {starts} as starts using (source, trial_id) group by all"
    ):
        numbers[tuple(task)][run] = number
    tasks, all_numbers = _in_order(snapshot, trials), numbers_by_run(snapshot, starts)
    cells = defaultdict(list)
    for each in tasks:
        cells[each[:2]].append(each)
    ordered = {}
    for cell, its in cells.items():
        order = start_order([TaskStarts(each.name, numbers[each[:3]]) for each in its], all_numbers)
        ordered[cell] = map(its.__getitem__, order.indexes)
    return [next(ordered[each[:2]]) for each in tasks]


def _in_cells(side: Side, selection: Selection) -> str:
    """Return the condition for the cells to which the side's selector and the filters keep it."""
    chosen = [(key, side.terms.get(key)) for key in _CELL_KEYS]
    chosen += [(key, getattr(selection, key)) for key in _CELL_KEYS]
    return " and ".join(matches(key, patterns) for key, patterns in chosen if patterns) or "true"


def require_condition_on_tasks(trials: SelectedTrials, condition: Condition) -> None:
    """Refuse a condition that reads anything but what describes a task of these trials."""
    source = trials.task_source
    keys = (*_CELL_KEYS, "task", *source.task_keys, *source.task_columns, *source.breakdowns)
    stored = trials.snapshot.table(f"describe from {trials.relation}").column("column_name")
    names = [name for name in stored if name in {KEY_ALIASES.get(key, key) for key in keys}]
    columns = [identifier(name) for name in names] + [
        f"null as {identifier(use.column)}"
        for use in condition.uses
        if use.key.startswith("param.")
    ]
    try:
        trials.snapshot.fetch(
            f"describe from (select {', '.join(columns)} from {trials.relation}) "
            f"as episode_outcomes where (\n{condition.sql}\n)::boolean"
        )
    except WarehouseError as error:
        if "Parser Error" in str(error):
            raise
        raise UsageError(
            "A plan never chooses by outcome, since that would bias the rate. So --where can use "
            f"only what describes a {trials.task_word}: {', '.join(names)} and param.NAME."
        ) from None
