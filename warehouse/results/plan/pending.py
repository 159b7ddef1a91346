"""The tasks that a side has not finished, and the table that counts them by cell."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.columns import Column, Row, key_columns
from warehouse.output.notes import Note
from warehouse.output.table import Table
from warehouse.results.compare.sides import Side, find_sides, nothing_on_side
from warehouse.results.plan import wanted as tasks_of
from warehouse.results.plan.detect import add_advice, advice_columns, advice_notes, advice_sentences
from warehouse.results.plan.estimates import add_estimates
from warehouse.results.plan.planned_side import (
    CountedEntry,
    count_entry,
    find_planned_side,
    trials_of,
)
from warehouse.results.plan.wanted import WantedTasks
from warehouse.sources.task_files import WantedTask
from warehouse.sources.traits import Traits
from warehouse.store.snapshot import Snapshot
from warehouse.trials.entries import UNKNOWN, Cell, cell_order
from warehouse.trials.selection import Selection

_REASONS = ("missing", "killed", "unscored")
_TASK_COLUMNS = ("suite", "environment", "task", "task_id", "reason")


@dataclass(frozen=True, repr=False, kw_only=True)
class TaskPlan(Table):
    """The answer of `plan`, with a row for each cell.

    `tasks` lists the tasks to run in their order, each with its `reason`. If they were written to
    a folder, `commands` has the shell's lines that run them and ingest the results.
    """

    tasks: Table
    commands: tuple[str, ...] = ()


@dataclass(frozen=True)
class PendingTasks:
    """A plan, and what it takes to write its tasks. `counted` is None for a side without trials."""

    plan: TaskPlan
    tasks: list[WantedTask]
    source: Traits
    side: Side
    counted: CountedEntry | None


def pending_tasks(
    snapshot: Snapshot, selection: Selection, name: str, like: str | None, detect: float | None
) -> PendingTasks:
    """Find the tasks of the baseline, or else of the lists of tasks, that a side has yet to run."""
    if detect is not None and not 0.0001 <= detect < 1:
        raise UsageError(f"--detect takes a fraction such as 0.05 for 5 points, not {detect:g}.")
    if selection.metric not in (None, "success", "score"):
        raise UsageError(f"A plan goes by success or score, not by {selection.metric}.")
    if selection.text_patterns:
        raise UsageError("A plan never chooses by what a model said, so it takes no --says.")
    side, notes = find_planned_side(snapshot, name)
    baseline, lists = _baseline_or_lists(snapshot, like)
    if selection.where and not baseline:
        raise UsageError("--where chooses among the trials of a baseline. Name one with --like.")
    trials = trials_of(snapshot, replace(selection, where=None), side, baseline)
    counted = count_entry(trials, name) if trials else None
    wanted = _wanted(snapshot, selection, side, counted, baseline, lists, is_named=bool(like))
    states = counted.task_states() if counted else {}
    reasons = [states.get((Cell(*task[:2]), task.task_id), "missing") for task in wanted.tasks]
    pending = [pair for pair in zip(wanted.tasks, reasons, strict=True) if pair[1] in _REASONS]
    rows, source = _cell_rows(wanted.tasks, reasons), wanted.source
    columns = [
        *key_columns(Cell._fields),
        Column("tasks", "count", f"{source.task_noun.capitalize()}s"),
        Column("finished", "count"),
        *(Column(reason, "count", usual=0) for reason in _REASONS),
        Column("to_run", "count"),
    ]
    findings = [_finding(name, wanted, len(pending))]
    notes += [*(counted.trials.notes if counted else ()), *_notes(name, wanted, counted, reasons)]
    if detect is not None:
        sides = [counted.trials if counted else None]
        if wanted.trials:
            sides.append(count_entry(wanted.trials, wanted.origin).trials)
        add_advice(snapshot, selection, rows, sides, detect)
        columns += advice_columns(source.task_noun, source.trial_noun)
        findings += advice_sentences(rows, detect, source.task_noun)
        notes += advice_notes(rows, source.task_noun)
    amount_columns, amount_notes = add_estimates(rows, [trials, wanted.trials])
    listed = [(*task[:2], task.name, task.task_id, reason) for task, reason in pending]
    plan = TaskPlan.of(
        [*columns, *amount_columns],
        rows,
        [*notes, *amount_notes],
        findings=tuple(findings),
        tasks=Table(_TASK_COLUMNS, listed),
    )
    return PendingTasks(plan, [task for task, _ in pending], source, side, counted)


def _baseline_or_lists(snapshot: Snapshot, like: str | None) -> tuple[Side | None, list[str]]:
    """Return the side that --like names, or else the lists of tasks: those named, or all."""
    if not like:
        return None, tasks_of.task_list_names(snapshot)
    try:
        return find_sides(snapshot, like)[0], []
    except WarehouseError:
        if names := tasks_of.task_list_names(snapshot, like):
            return None, names
        raise


def _wanted(
    snapshot: Snapshot,
    selection: Selection,
    side: Side,
    counted: CountedEntry | None,
    baseline: Side | None,
    lists: list[str],
    *,
    is_named: bool,
) -> WantedTasks:
    """Return the tasks of the baseline, or of the lists, or for want of either the side's own."""
    own = counted.trials.task_source if counted else None
    if baseline:
        unfiltered = replace(selection, where=None)
        if selection.where and (trials := trials_of(snapshot, unfiltered, baseline, side)):
            tasks_of.require_condition_on_tasks(trials, selection.condition)
        if not (trials := trials_of(snapshot, selection, baseline, side)):
            raise nothing_on_side(snapshot, selection, baseline.terms, "trial")
        version = counted.entry.version if counted else UNKNOWN
        wanted = tasks_of.of_baseline(trials, baseline, side, version)
    elif lists and (is_named or not own or own.task_lists):
        wanted = tasks_of.of_task_lists(snapshot, selection, lists, side)
    elif not (counted and (wanted := tasks_of.of_own_trials(counted.trials)).tasks):
        raise WarehouseError(
            f"No selected trial of {side.name} has a known task, and nothing says which it should "
            "have. Name a baseline with --like, or ingest the benchmark's templates."
        )
    if own and own.can("drawn_tasks") != wanted.source.can("drawn_tasks"):
        raise WarehouseError(
            f"{side.name} has {own.contents}, but the tasks of {wanted.origin} are for "
            f"{wanted.source.contents}. Name another baseline with --like."
        )
    return wanted


def _cell_rows(tasks: Sequence[WantedTask], reasons: Sequence[str]) -> list[Row]:
    counts: dict[Cell, Counter[str]] = defaultdict(Counter)
    for task, reason in zip(tasks, reasons, strict=True):
        counts[Cell(task.suite, task.environment)][reason] += 1
    return [
        {
            "cell": cell,
            **cell._asdict(),
            "tasks": counts[cell].total(),
            **{state: counts[cell][state] for state in ("finished", *_REASONS)},
            "to_run": counts[cell].total() - counts[cell]["finished"],
        }
        for cell in sorted(counts, key=cell_order)
    ]


def _finding(name: str, wanted: WantedTasks, count: int) -> str:
    whose = f"of {wanted.origin}" if wanted.origin else "that it attempted"
    tasks = f"{len(wanted.tasks):,} {wanted.source.task_noun}s {whose}"
    if not count:
        return f"{name} has finished all {tasks}."
    return f"{name} has yet to finish {count:,} of the {tasks}."


def _notes(
    name: str, wanted: WantedTasks, counted: CountedEntry | None, reasons: Sequence[str]
) -> Iterator[Note]:
    word = wanted.source.task_noun
    if not wanted.origin:
        statement = f"nothing says which {word}s {name} should have, so none counts as missing."
        yield Note("no_task_list", statement, "Name a baseline with --like.", "warning")
    elif counted and set(reasons) == {"missing"}:
        statement = f"{name} has trials, but none of the {word}s of {wanted.origin}."
        advice = "They must be in the same suite and environment, which `runs` shows."
        yield Note("no_shared_task", statement, advice, "warning")
