"""Reading each task of a tally, with what its source says of when it was started."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from warehouse.store.sql import literal
from warehouse.trials.abilities import rows_for
from warehouse.trials.keys import natural_order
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
    come. `shows_gaps` says that one can tell where an earlier task is missing.
    """

    tasks: list[StartedTask]
    is_numbered: bool = True
    is_open: bool = True
    shows_gaps: bool = True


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
        self._start_numbers = dict(
            snapshot.fetch(f"select run_id, list(distinct start_number) from {starts} group by all")
        )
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
        is_numbered = all(row["start_number"] is not None for row in rows)
        column = "start_number" if is_numbered else "name_number"
        if is_numbered:
            rows.sort(key=lambda row: (row[column], row["first_trial_id"]))
            runs = {run for row in rows for run in row["runs"]}
            numbers = _known(self._start_numbers[run] for run in runs)
        else:
            rows.sort(key=lambda row: (natural_order([row["task_name"]]), row["first_trial_id"]))
            scopes = {(run, row["name_scope"]) for row in rows for run in row["runs"]}
            numbers = _known(self._name_numbers[scope] for scope in scopes)
        shows_gaps = is_numbered or (
            all(row[column] is not None for row in rows if row["task_number"] >= 0)
            and _are_dense(numbers)
        )
        is_open = any(row["open_runs"] for row in rows)
        gap = _first_gap(numbers) if shows_gaps and is_open else None
        tasks = [
            StartedTask(
                row["task_number"],
                str(row[column]) if is_numbered else row["task_name"] or "",
                values[row["task_number"]]._replace(successes=row["successes"]),
                row["is_running"],
                gap is not None and (row[column] or 0) > gap,
            )
            for row in rows
        ]
        return CellTasks(tasks, is_numbered, is_open, shows_gaps)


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
