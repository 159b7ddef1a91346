"""What would give a comparison an 80% chance of showing a difference, in each cell."""

from collections.abc import Iterator, Sequence

from warehouse.output.columns import Column, Row
from warehouse.output.notes import Note
from warehouse.results.compare.available import add_available_tasks, is_beyond_benchmark
from warehouse.stats.study_size import (
    MOST_RUNS,
    GapVariance,
    gap_variance,
    needed_runs,
    needed_tasks,
    unrelated_variance,
)
from warehouse.store.snapshot import Snapshot
from warehouse.trials.contrast import contrast
from warehouse.trials.counting import CountedTrials
from warehouse.trials.entries import Cell, in_cells
from warehouse.trials.selection import NO_REPLICATES, Selection
from warehouse.trials.tallies import Tallies, Tally

_FEWEST_TASKS = 20  # fewer say too little about a variance


def add_advice(
    snapshot: Snapshot,
    selection: Selection,
    rows: Sequence[Row],
    sides: Sequence[CountedTrials | None],
    difference: float,
) -> None:
    """Add the `advice_columns` to each cell's row, and `lacking`, the trials that each side lacks.

    `sides` are the planned side and, if there is one, the baseline.
    """
    # As in `compare`, a row that passes Holm's strictest step is settled whatever the others do.
    confidence = 1 - (1 - selection.confidence) / len(rows)
    tallies = [Tallies(its, Cell._fields) if its else None for its in sides]
    cells = [[None if its is None else its[row["cell"]] for its in tallies] for row in rows]
    variances = []
    for row, cell in zip(rows, cells, strict=True):
        variance, row["shared"] = _variance([its for its in cell if its and its.n], confidence)
        row["is_measured"] = row["shared"] >= _FEWEST_TASKS
        row["needed"] = needed_tasks(variance, difference, confidence)
        variances.append(variance)
    add_available_tasks(snapshot, rows, to_all=True)
    for row, cell, variance in zip(rows, cells, variances, strict=True):
        row["available"] = max(row["tasks"], 0 if selection.where else row["available"] or 0)
        runs: int | None = None
        if row["needed"] and not is_beyond_benchmark(row):
            advice = "enough" if row["needed"] <= row["shared"] else "more_tasks"
            goals = [(row["needed"], side.runs) for side in variance.sides]
        else:
            are_replicates = selection.replicate != NO_REPLICATES
            runs = needed_runs(
                variance, row["available"], difference, confidence, are_replicates=are_replicates
            )
            advice = "more_runs" if runs else "too_small"
            goals = [(row["available"], runs or 0)] * 2
        lacking = [
            _lacking_trials(its, tasks, count)
            for its, (tasks, count) in zip(cell, goals, strict=False)
        ]
        row |= {
            "advice": advice,
            "runs_needed": runs,
            "is_lower_bound": bool(runs) and not variance.is_split_known,
            "lacking": lacking,
            "more_trials": None if advice == "too_small" else sum(lacking),
        }


def _variance(sides: Sequence[Tally], confidence: float) -> tuple[GapVariance, int]:
    """Return the variance of a cell's gaps, and the number of tasks that both sides scored."""
    found = contrast(sides[0], sides[1], confidence) if len(sides) == 2 else None
    shared = found.n if found and found.paired else 0
    if found and shared >= _FEWEST_TASKS:
        a, b = (_variance_of_trials(side, found.metric.span) for side in sides)
        return gap_variance(found.pair, (a, b)), shared
    known = [side.summary().sums.rate for side in sides if side.tasks >= _FEWEST_TASKS]
    return unrelated_variance(known[-1] if known else 0.5), shared


def _variance_of_trials(side: Tally, span: float) -> float | None:
    """Return how the trials of one task vary, on average, if enough tasks have repeats."""
    [(count, variance)] = side.tallies.trials.snapshot.fetch(
        "select count(variance), avg(variance) from (select var_samp(outcome) as variance "
        f"from {side.tallies.grouped_trials} where group_id = {side.group_id} group by task_number)"
    )
    return variance / span**2 if count >= _FEWEST_TASKS else None


def _lacking_trials(side: Tally | None, tasks: int, runs: int) -> int:
    """Count the trials that a side lacks for so many runs of so many tasks."""
    scored = sorted(side.by_task.scored.tolist(), reverse=True) if side and side.n else []
    return tasks * runs - sum(min(runs, int(count)) for count in scored[:tasks])


def advice_columns(task_word: str, trial_word: str) -> list[Column]:
    def runs(row: Row) -> str:
        return f"{'at least ' * row['is_lower_bound']}{row['runs_needed'] or ''}"

    def advice(row: Row) -> str:
        return str(row["advice"]).replace("_", " ").replace("task", task_word)

    return [
        Column("shared", "count", visibility="working"),
        Column("available", "count", visibility="working"),
        Column("needed", "count", f"{task_word.capitalize()}s needed"),
        Column("runs_needed", "text", "Or runs a side", text=runs),
        Column("is_lower_bound", "flag", visibility="for_programs"),
        Column("advice", "outcome", text=advice),
        Column("more_trials", "count", f"More {trial_word}s"),
    ]


def advice_sentences(rows: Sequence[Row], difference: float, word: str) -> Iterator[str]:
    yield f"For an 80% chance of showing a difference of {difference * 100:g} points:"
    for row in rows:
        needed, available, runs = row["needed"], row["available"], row["runs_needed"]
        if row["advice"] == "enough":
            text = f"the {row['shared']:,} {word}s that both sides have are enough"
        elif row["advice"] == "more_tasks":
            text = f"both sides need {needed:,} of the {available:,} {word}s"
        elif not runs:
            text = (
                f"the benchmark is too small, even with {MOST_RUNS} runs a side of its "
                f"{available:,} {word}s"
            )
            text += f". It would take {needed:,} {word}s" if needed else ""
        else:
            text = (
                f"one run of the benchmark is too small, with {available:,} {word}s of {needed:,}"
                if needed and row["is_lower_bound"]
                else f"it would take {needed:,} {word}s, and the benchmark has {available:,}"
                if needed
                else f"the runs differ so much that no number of {word}s would do"
            )
            text += f". Each side needs {'at least ' * row['is_lower_bound']}{runs} runs"
        if in_cells([row["cell"]]):
            text = f"{row['cell']}: {text}"
        elif len(rows) > 1:
            text = f"Without a suite: {text}"
        else:
            text = text[0].upper() + text[1:]
        yield f"{text}."


def advice_notes(rows: Sequence[Row], word: str) -> Iterator[Note]:
    if cells := [row["cell"] for row in rows if row["is_lower_bound"]]:
        statement = (
            f"no {word} has repeats{in_cells(cells)}, so the number of runs is the best case. "
            f"Runs cannot remove the variance between {word}s, and may never be enough."
        )
        advice = "After a second run of each side, `plan` can tell."
        yield Note("runs_unmeasured", statement, advice, "warning", cells=cells)
    if cells := [row["cell"] for row in rows if not row["is_measured"]]:
        statement = (
            f"there are under {_FEWEST_TASKS} paired {word}s{in_cells(cells)}, so the sides are "
            f"taken to succeed on unrelated {word}s. That asks for more than is usually needed."
        )
        yield Note("variance_assumed", statement, severity="warning", cells=cells)
    if len(rows) > 1:
        statement = f"The sizes allow for Holm's correction over {len(rows)} rows."
        yield Note("holm_sizes", statement, "A filter for one row asks for less.", "method")
