"""`tasks`: each task's rate, and how many entries solved it."""

from collections.abc import Sequence
from dataclasses import replace

from warehouse.errors import UsageError
from warehouse.output.columns import Column, Row, Visibility, interval, program_columns
from warehouse.output.notes import Note
from warehouse.output.rounding import Quantity
from warehouse.output.table import Table
from warehouse.results.tasks.scope import SECTION_COLUMN, TASK_COLUMNS, TASK_ORDER, task_trials
from warehouse.stats.rates import SampleSummary
from warehouse.stats.sample import ClusterSums
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import literal
from warehouse.trials.basis import basis_of
from warehouse.trials.columns import METRIC, UNSCORED
from warehouse.trials.counting import CountedTrials
from warehouse.trials.entries import SECTION_SQL, UNKNOWN, Cell
from warehouse.trials.keys import Keys
from warehouse.trials.metrics import Metric
from warehouse.trials.selected import select_trials
from warehouse.trials.selection import Selection
from warehouse.trials.sorting import part_note, require_count, sort_order, sorted_rows
from warehouse.trials.tallies import estimate
from warehouse.trials.temporary_tables import statement, temporary_table

_KEYS = ("suite", "environment", "benchmark_version", "section")
_COUNTS = ("n", "successes", "unscored", "entries", "entries_solved")
_OWN = ("task", "task_id", *_KEYS, *_COUNTS, "rate", "ci_low", "ci_high", "metric")
_SOLVED_BY = {
    "none": "entries_solved = 0 and entries > 0",
    "some": "entries_solved > 0 and entries_solved < entries",
    "all": "entries_solved = entries and entries > 0",
}


def tasks(
    snapshot: Snapshot,
    selection: Selection,
    everything: bool = False,
    sort: Keys = (),
    limit: int | None = None,
    *,
    solved_by: str | None = None,
    pool_versions: bool = False,
) -> Table:
    """Return one row for each task, cell and benchmark version, by default the worst rate first.

    A task's trials count as independent, as they do in `success --by task`.
    """
    require_count("limit", limit)
    if solved_by is not None and solved_by not in _SOLVED_BY:
        raise UsageError(f"--solved-by takes none, some or all, not {solved_by!r}.")
    sign = Metric.named(selection.metric or "success").sign
    order = sort_order(sort or ("rate" if sign > 0 else "-rate", "-entries"))
    order = {"benchmark_version" if key == "version" else key: way for key, way in order.items()}
    selected = select_trials(snapshot, selection)
    described = [*selected.task_source.task_columns, *order]
    about = [key for key in dict.fromkeys(described) if key not in _OWN]
    trials = task_trials(selected, about, everything)
    results = _results(trials, pool_versions)

    [(total, *counts)] = snapshot.fetch(
        f"select count(*), {', '.join(f'count(*) filter ({its})' for its in _SOLVED_BY.values())} "
        f"from {results}"
    )
    solved = dict(zip(_SOLVED_BY, counts, strict=True))
    if solved_by and total and not any(counts):
        raise UsageError(
            "--solved-by counts successes, and ratings have none. "
            "`ingest --success-when` says which ratings succeed."
        )
    wanted = f"(from {results} where {_SOLVED_BY[solved_by] if solved_by else 'true'})"
    rows = sorted_rows(_rows(trials, wanted, about, order, limit), order)[:limit]

    cells = snapshot.fetch(f"select distinct suite, environment from {results}")
    basis = basis_of(trials, (trials.metrics.of(Cell(*cell)) for cell in cells))
    word = trials.task_word
    [(distinct,)] = snapshot.fetch(f"select count(distinct task_id) from {results}")
    what = f"{word}s" if distinct == total else f"versions of {word}s"
    method = (
        f"A {word}'s trials are taken as independent. An entry solved it if one of its trials did."
    )
    notes = [*trials.notes, Note("task_rates", method, severity="method")]
    notes += part_note(len(rows), solved[solved_by] if solved_by else total, what)
    finding = (
        f"Of {total:,} {what}, {solved['none']:,} were solved by no entry, {solved['some']:,} by "
        f"some and {solved['all']:,} by all, at least once."
        + f" The other {total - sum(counts):,} have no verdict."
        * (total > sum(counts))
    )
    columns = _columns(basis.quantity, word, about, order)
    return Table.of(columns, rows, notes, basis=basis, findings=(finding,) * any(counts))


def _results(trials: CountedTrials, pool_versions: bool) -> str:
    """Return a table of `task_results.sql`, in which ratings have no successes."""
    keys = ["suite", "environment", "null" if pool_versions else _version(trials), SECTION_SQL]
    outcome = trials.metrics.outcome
    is_in_rate = "true" if trials.selection.are_unscored_zero else f"({outcome}) is not null"
    columns = [
        *(f"{sql} as key_{name}" for name, sql in zip(_KEYS, keys, strict=True)),
        *(f"{sql} as about_{n}" for n, sql in enumerate(trials.key_sql or ["null"])),
        f"task_id, task, entry_id, success, {outcome} as outcome, {is_in_rate} as is_in_rate",
    ]
    sums = statement(
        "task_results", task_trials=f"(select {', '.join(columns)} from {trials.copied})"
    )
    unrated = (f"if(has_ratings, null, {its}) as {its}" for its in ("successes", "entries_solved"))
    return temporary_table(
        trials.snapshot,
        f"select * replace ({', '.join(unrated)}), round(total / nullif(n, 0), 13) as rate, "
        f"{', '.join(f'key_{name} as {name}' for name in _KEYS)} from ({sums})",
    )


def _version(trials: CountedTrials) -> str:
    """As on the leaderboard, an unknown version counts as a cell's only known one."""
    rows = trials.snapshot.fetch(
        f"select suite, environment, any_value(nullif(benchmark_version, '{UNKNOWN}')) "
        f"from {trials.copied} group by all "
        f"having count(distinct benchmark_version) = 2 and bool_or(benchmark_version = '{UNKNOWN}')"
    )
    cases = "".join(
        f"when suite = {literal(suite)} and coalesce(environment, '') = {literal(place or '')} "
        f"then {literal(version)} "
        for suite, place, version in rows
    )
    return f"case {cases}else benchmark_version end" if cases else "benchmark_version"


def _rows(
    trials: CountedTrials,
    results: str,
    about: Sequence[str],
    order: dict[str, bool],
    limit: int | None,
) -> list[Row]:
    """Read the rows with their intervals. Where SQL can sort them, only `limit` rows are read."""
    ties = f"suite, environment, {TASK_ORDER}, benchmark_version, section"
    if limit and order.keys() <= {*_COUNTS, "rate"}:
        terms = "".join(f"{key} {'desc' * way} nulls last, " for key, way in order.items())
        ties = f"{terms}{ties} limit {min(limit, 2**60)}"
    names = ["task", "task_id", *_KEYS, *_COUNTS, "total", "squares"]
    names += ["largest", "variance"] * trials.metrics.usual.is_amount
    columns = ", ".join([*names, *(f"about_{n}" for n in range(len(about)))])
    rows = [
        dict(zip([*names, *about], row, strict=True))
        for row in trials.snapshot.fetch(f"select {columns} from {results} order by {ties}")
    ]
    known: dict[tuple[object, ...], Row] = {}
    for row in rows:
        if "largest" in row:
            row |= _amount_figures(trials, row)
            continue
        sums = row["suite"], row["environment"], row["n"], row["total"], row["squares"]
        if sums not in known:
            known[sums] = _figures(trials, *sums)
        row |= known[sums]
    return rows


def _amount_figures(trials: CountedTrials, row: Row) -> Row:
    from warehouse.stats.amounts import cap_of  # NumPy is slow to import

    metric, selection = trials.metrics.usual, trials.selection
    figures: Sequence[float | None] = (None, None, None)
    if n := row["n"]:
        unit = (cap := cap_of([row["largest"]])) or 1
        sums = ClusterSums(n, n, row["total"] / n / unit, row["variance"] / n / unit**2, n, n, 0)
        summary = SampleSummary(sums, is_graded=True, cap=cap)
        figures = estimate(summary, metric, selection.confidence, selection.ci)[:3]
    return dict(zip(("rate", "ci_low", "ci_high"), figures, strict=True)) | {"metric": metric.name}


def _figures(
    trials: CountedTrials, suite: str, environment: str | None, n: int, total: float, squares: float
) -> Row:
    metric = trials.metrics.of(Cell(suite, environment))
    figures: Sequence[float | None] = (None, None, None)
    if n:
        low, span = metric.low, metric.span
        scaled = (total - n * low) / span, (squares - 2 * low * total + n * low**2) / span**2
        sums = ClusterSums.of_tasks(n, n, min(max(scaled[0], 0.0), float(n)), scaled[1], n)
        summary, selection = SampleSummary(sums, metric.is_graded), trials.selection
        figures = estimate(summary, metric, selection.confidence, selection.ci)[:3]
    return dict(zip(("rate", "ci_low", "ci_high"), figures, strict=True)) | {"metric": metric.name}


def _columns(
    quantity: Quantity, word: str, about: Sequence[str], order: dict[str, bool]
) -> list[Column]:
    def solved(row: Row) -> str:
        count = row["entries_solved"]
        return "" if count is None else f"{count} of {row['entries']}"

    task, *place = TASK_COLUMNS
    return [
        Column(task.name, task.kind, word.capitalize()),
        *place,
        Column("benchmark_version", "key", usual="unknown"),
        SECTION_COLUMN,
        Column("n", "count"),
        Column("successes", "count", visibility="default" if "successes" in order else "working"),
        Column("rate", "rate", quantity.title),
        *interval("rate"),
        *program_columns("entries"),
        Column("entries_solved", "outcome", "Solved by", text=solved),
        replace(UNSCORED, heading=quantity.lack.capitalize()),
        METRIC,
        *program_columns("task_id"),
        *(Column(key, visibility=_visibility(key, order)) for key in about),
    ]


def _visibility(key: str, order: dict[str, bool]) -> Visibility:
    """The keys of --sort are shown. A scenario's id is its name, and is not shown twice."""
    return "default" if key in order else "for_programs" if key.endswith("_id") else "working"
