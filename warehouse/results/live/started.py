"""Reading each task of a tally, with what its source says of when it was started."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from warehouse.store.sql import literal
from warehouse.trials.abilities import rows_for
from warehouse.trials.start_order import TaskStarts, numbers_by_run, start_order
from warehouse.trials.tallies import Tallies, Tally
from warehouse.trials.temporary_tables import statement, temporary_table

_NUMBER_IN_NAME = r"try_cast(regexp_extract(task_name, '^\D*(\d{1,9})$', 1) as integer)"
# Numbers in names are taken for an order unless more than this many, and most, are missing.
_MOST_IN_FLIGHT = 100


class TaskValue(NamedTuple):
    """A task's mean over its `trials`, and the least and the most that its unscored ones allow."""

    mean: float | None = None
    least: float = 0.0
    most: float = 1.0
    trials: int = 0
    successes: int = 0
    unscored: int = 0


class StartedTask(NamedTuple):
    """`id` is below 0 if it is not known which task it is. `is_after_gap` says that an earlier
    number is missing, and so may be in flight."""

    id: int
    name: str
    value: TaskValue
    is_running: bool
    is_after_gap: bool


class CellTasks(NamedTuple):
    """The tasks that one side has begun in one cell, by their numbers, or else by their names.

    `is_numbered` says that the logs state the order of starts, and `is_open` that more tasks may
    come. `shows_gaps` says that one can tell where an earlier task is missing, and `gap` names
    the first such task.
    """

    tasks: list[StartedTask]
    is_numbered: bool = True
    is_open: bool = True
    shows_gaps: bool = True
    gap: str = ""


class StartedTasks:
    """Reads the tasks of all groups of some tallies at once, and hands out each group's part."""

    def __init__(self, tallies: Tallies) -> None:
        snapshot, trials = tallies.trials.snapshot, tallies.grouped_trials
        runs = f"(select run_id from {tallies.trials.copied})"
        sources = ", ".join(map(literal, tallies.trials.sources))
        starts = temporary_table(
            snapshot,
            f"select *, {_NUMBER_IN_NAME} as name_number from {rows_for('starts')} "
            f"where source in ({sources}) and run_id in {runs}",
        )
        self._rows: dict[int, list[dict[str, Any]]] = defaultdict(list)
        for row in snapshot.table(statement("started_tasks", grouped_trials=trials, starts=starts)):
            self._rows[row["group_id"]].append(row)
        # These have a run's other cells too, and what the filters left out, which are no gaps.
        self._start_numbers = numbers_by_run(snapshot, starts)
        self._run_names = dict(snapshot.fetch("select run_id, run from run_labels"))
        self._name_numbers = {
            (run, scope): numbers
            for run, scope, numbers in snapshot.fetch(
                "select run_id, coalesce(name_scope, ''), list(distinct name_number) "
                f"from {starts} group by all"
            )
        }

    def of(self, tally: Tally) -> dict[int, CellTasks]:
        """Return a tally's tasks by the ids of their cells."""
        cells, values = defaultdict(list), _values(tally)
        for row in self._rows[tally.group_id]:
            cells[row["cell_id"]].append(row)
        return {cell: self._in_order(rows, values) for cell, rows in cells.items()}

    def _in_order(self, rows: list[dict[str, Any]], values: dict[int, TaskValue]) -> CellTasks:
        rows = sorted(rows, key=lambda row: row["first_trial_id"])
        starts = [TaskStarts(row["task_name"], row["start_numbers"]) for row in rows]
        order = start_order(starts, self._start_numbers)
        if is_numbered := bool(order.places):
            places, numbers, shows_gaps = order.places, set(order.taken), True
        else:
            places = [row["name_number"] or 0 for row in rows]
            scopes = {(run, row["name_scope"]) for row in rows for run in row["start_numbers"]}
            numbers = _known(self._name_numbers[scope] for scope in scopes)
            shows_gaps = _are_dense(numbers) and all(
                row["name_number"] is not None for row in rows if row["task_number"] >= 0
            )
        is_open = any(row["open_runs"] for row in rows)
        gap = _first_gap(numbers) if shows_gaps and is_open else None

        def numbered(place: int, later: int = 0) -> str:
            run, number = order.taken[place]
            return f"number {number + later} of {self._run_names[run]}"

        tasks = [
            StartedTask(
                rows[n]["task_number"],
                rows[n]["task_name"] or (numbered(places[n]) if is_numbered else ""),
                values[rows[n]["task_number"]]._replace(successes=rows[n]["successes"]),
                rows[n]["is_running"],
                gap is not None and places[n] > gap,
            )
            for n in order.indexes
        ]
        missing = ""
        if gap is not None and (after := next((its for its in tasks if its.is_after_gap), None)):
            missing = numbered(gap - 1, 1) if is_numbered else _with_number(after.name, gap)
        return CellTasks(tasks, is_numbered, is_open, shows_gaps, missing)


def _with_number(name: str, number: int) -> str:
    """Return a name such as t007 with another number."""
    return re.sub(r"\d+$", lambda old: str(number).zfill(len(old[0]) * (old[0][0] == "0")), name)


def _known(lists: Iterable[Iterable[int | None]]) -> set[int]:
    return {number for numbers in lists for number in numbers if number is not None}


def _are_dense(numbers: set[int]) -> bool:
    if not numbers:
        return False
    missing = max(numbers) - min(numbers) + 1 - len(numbers)
    return missing <= max(len(numbers), _MOST_IN_FLIGHT)


def _first_gap(numbers: set[int]) -> int:
    return min(number + 1 for number in numbers if number + 1 not in numbers)


def _values(tally: Tally) -> dict[int, TaskValue]:
    """Return the value of each task, less its successes. Its extremes use only the sure scores."""
    its = tally.by_task
    sure_sums = its.sure or (its.totals, its.scored)
    columns = (its.tasks, its.totals, its.counted, its.trials - its.scored, *sure_sums)
    return {
        task: TaskValue(
            total / counted if counted else None,
            sure_total / (sure + unscored),
            (sure_total + unscored) / (sure + unscored),
            trials=counted,
            unscored=unscored,
        )
        for task, total, counted, unscored, sure_total, sure in zip(
            *(column.tolist() for column in columns), strict=True
        )
    }
