"""`tasks --moved`: how each task's rate changed from one benchmark version to the next."""

from dataclasses import replace

from warehouse.errors import UsageError, WarehouseError, suggestion
from warehouse.output.columns import Column, Row, interval, program_columns
from warehouse.output.escape import one_line
from warehouse.output.notes import Note, listed
from warehouse.output.rounding import Quantity
from warehouse.output.table import Table
from warehouse.results.tasks.scope import SECTION_COLUMN, TASK_COLUMNS, TASK_ORDER, task_trials
from warehouse.stats.findings import judge
from warehouse.stats.pair_tests import PairTest
from warehouse.stats.task_moves import compare_versions_of_task
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import literal
from warehouse.trials.basis import basis_of
from warehouse.trials.columns import METRIC, P_ADJUSTED, change_verdict
from warehouse.trials.counting import CountedTrials
from warehouse.trials.entries import SECTION_SQL, UNKNOWN, Cell, version_name
from warehouse.trials.keys import Keys, natural_sorted
from warehouse.trials.selected import select_trials
from warehouse.trials.selection import Selection
from warehouse.trials.sorting import part_note, require_count, sort_order, sorted_rows
from warehouse.trials.temporary_tables import statement

_MOST_NAMED = 5
_COLUMNS = (
    *TASK_COLUMNS,
    Column("version_from", "key", "Versions", text=lambda row: _step(row)),
    *program_columns("version_to"),
    SECTION_COLUMN,
    Column("entries", "count", visibility="working"),
    Column("n", "count", "Pairs", "working"),
    Column("rate_from", "rate", "Before"),
    Column("rate_to", "rate", "After"),
    Column("change", "difference"),
    *interval("change"),
    Column("p_value", "p", visibility="working"),
    replace(P_ADJUSTED, visibility="working"),
    Column("verdict", text=lambda row: row["verdict"].replace("inconclusive", "")),
    METRIC,
    *program_columns("task_id"),
)


def moved_tasks(
    snapshot: Snapshot,
    selection: Selection,
    everything: bool = False,
    sort: Keys = (),
    limit: int | None = None,
) -> Table:
    """Return one row for each task and step between versions, by default the surest move first."""
    require_count("limit", limit)
    order, names = sort_order(sort), [column.name for column in _COLUMNS]
    for key in order.keys() - names:
        first = f"Cannot sort moves by {key!r}. {suggestion(key, names).strip()}".strip()
        raise UsageError(f"{first} The keys are: {', '.join(names)}.")
    trials = task_trials(select_trials(snapshot, selection), (), everything)
    word = trials.task_word
    if not (moves := task_moves(trials)):
        raise WarehouseError(
            f"No selected entry has a {word} on two known benchmark versions. "
            "`label --benchmark-version` sets a run's version."
        )
    cells = {Cell(row["suite"], row["environment"]) for row in moves}
    basis = basis_of(trials, map(trials.metrics.of, cells))
    count = sum(row["verdict"] != "inconclusive" for row in moves)
    has_one_step = len({row["task_id"] for row in moves}) == len(moves)
    what = f"{word}s moved significantly" if has_one_step else "moves are significant"
    finding = f"{count:,} of {len(moves):,} {what}, allowing for their number."
    rows = sorted_rows(moves, order)[:limit]
    method = (
        f"Each row rests on the entries that have the {word} on both versions. Adjusted p-values "
        "are Holm's, over all rows."
    )
    notes = [*trials.notes, Note("task_moves", method, severity="method")]
    notes += part_note(len(rows), len(moves), f"{word}s" if has_one_step else "moves")
    columns = (replace(_COLUMNS[0], heading=word.capitalize()), *_COLUMNS[1:])
    return Table.of(columns, rows, notes, basis=basis, findings=(finding,))


def task_moves(trials: CountedTrials) -> list[Row]:
    """Test every task at every step, as one family. `trials.copied` must have the column `task`.

    The rows are in the order of their adjusted p-values, and then of the size of their changes.
    """
    found = trials.snapshot.fetch(f"select distinct benchmark_version from {trials.copied}")
    versions = natural_sorted({version for (version,) in found} - {UNKNOWN}, "version")
    if len(versions) < 2:
        return []
    outcome = trials.metrics.outcome
    outcome = f"coalesce({outcome}, 0)" if trials.selection.are_unscored_zero else outcome
    rank = f"list_position([{', '.join(map(literal, versions))}], benchmark_version) - 1"
    relation = (
        f"(from (select {SECTION_SQL} as section, suite, environment, {rank} as version_rank, "
        f"model, agent, settings, task_id, task, {outcome} as outcome from {trials.copied}) "
        "where outcome is not null and version_rank is not null)"
    )
    rows = list(
        trials.snapshot.table(
            f"from ({statement('task_moves', task_trials=relation)}) "
            f"order by suite, environment, {TASK_ORDER}, rank_from, rank_to, section"
        )
    )
    known: dict[tuple[object, ...], tuple[PairTest, str]] = {}
    tests = []
    for row in rows:
        change = round(row["rate_to"] - row["rate_from"], 12) + 0.0
        sums = row["suite"], row["environment"], row["entries"], row["n"], change
        if (
            key := (*sums, row["squared_gaps"], row["has_repeats"], row["largest_gap"])
        ) not in known:
            known[key] = _test(trials, row, change)
        test, row["metric"] = known[key]
        tests.append(test)
        row["change"], row["ci_low"], row["ci_high"], row["p_value"] = test
        row["version_from"] = versions[row["rank_from"]]
        row["version_to"] = versions[row["rank_to"]]
    for row, judged in zip(rows, judge(tests, trials.selection.confidence), strict=True):
        row["p_adjusted"] = judged.p_adjusted
        row["verdict"] = change_verdict(judged.verdict, row["change"])
    return sorted(rows, key=lambda row: (row["p_adjusted"], -abs(row["change"])))


def _test(trials: CountedTrials, row: Row, change: float) -> tuple[PairTest, str]:
    """Return a row's test in the units of its metric, and that metric's name."""
    metric = trials.metrics.of(Cell(row["suite"], row["environment"]))
    span = row["largest_gap"] if metric.is_amount else metric.span
    _, low, high, p_value = compare_versions_of_task(
        row["n"],
        change / (span or 1),
        row["squared_gaps"] / (span or 1) ** 2,
        trials.selection.confidence,
        is_whole=not (metric.is_graded or row["has_repeats"]),
    )
    return PairTest(change, low * span + 0.0, high * span, p_value), metric.name


def moved_tasks_note(trials: CountedTrials, quantity: Quantity) -> list[Note]:
    """Warn of the tasks whose rates moved significantly, and name the surest of them."""
    moved = [row for row in task_moves(trials) if row["verdict"] != "inconclusive"]
    if not moved:
        return []

    def named(row: Row) -> str:
        old, new = (quantity.figure(row[end]) + quantity.unit for end in ("rate_from", "rate_to"))
        old_version, new_version = map(version_name, (row["version_from"], row["version_to"]))
        return f"{one_line(row['task'])} ({old} on {old_version}, {new} on {new_version})"

    statement = (
        f"{len(moved):,} {trials.task_word}{'s' * (len(moved) > 1)} moved significantly, on the "
        f"entries that ran both versions: {listed(map(named, moved), _MOST_NAMED)}."
    )
    advice, names = "`tasks --moved` lists every move.", [row["task"] for row in moved]
    return [Note("moved_tasks", statement, advice, "warning", count=len(moved), tasks=names)]


def _step(row: Row) -> str:
    return f"{row['version_from']} to {row['version_to']}"
