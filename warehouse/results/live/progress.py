"""How far some runs have got through a baseline's cells, and what is settled in each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.columns import Column, Row, interval, program_columns
from warehouse.output.notes import Note, listed, without_kind
from warehouse.output.table import Table
from warehouse.results.compare.matchup import Matchup, match_found_sides, on_shared_versions
from warehouse.results.compare.rows import compared_rows
from warehouse.results.compare.sides import Side, SideRun, find_sides, side_runs
from warehouse.results.live.comparison import live_table, shares_a_cell
from warehouse.results.live.conditions import WAITING
from warehouse.results.live.gates import FAILED, cells_without_row, status_of
from warehouse.results.live.resumed import resumed_runs
from warehouse.results.live.rows import live_rows
from warehouse.store.snapshot import Snapshot
from warehouse.trials.columns import P_ADJUSTED
from warehouse.trials.entries import UNKNOWN, Cell, cell_order, in_cells
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.selection import Selection

_COLUMNS = (
    *(Column(name, "key", usual=UNKNOWN) for name in Cell._fields),
    *(Column(f"entry_{side}", "key") for side in "ab"),
    *program_columns("finished", "expected"),
    Column("progress", "outcome", text="{0[finished]}/{0[expected]}".format, is_data=False),
    Column("n", "count", visibility="working"),
    WAITING,
    *(Column(f"rate_{side}", "rate", side.upper(), "working") for side in "ab"),
    Column("difference", "difference"),
    *interval("difference"),
    replace(P_ADJUSTED, visibility="working"),
    *(Column(f"unscored_{side}", "count", usual=0) for side in "ab"),
    *program_columns("verdict", "is_no_worse"),
    Column("status", "outcome", text=lambda row: row["status"].replace("_", " ")),
)
_NOT_BEGUN: Row = dict.fromkeys(column.name for column in _COLUMNS) | {
    **dict.fromkeys(("finished", "n", "waiting"), 0),
    "verdict": "inconclusive",
    "status": "open",
}


@dataclass(frozen=True, repr=False)
class Progress(Table):
    """A row for each cell of the baseline, with its `status`.

    `failure` says where the watched runs are worse, and is None if they are nowhere. `is_settled`
    says that they are worse somewhere, or that no cell is open.
    """

    failure: str | None = None
    is_settled: bool = False


def progress(
    snapshot: Snapshot,
    selection: Selection,
    runs: Sequence[str],
    against: str,
    margin: float | None,
) -> Progress:
    """Compare the runs with these names, and those that they resume, with a baseline that does
    not go on."""
    a, b = _sides(snapshot, runs, against)
    resumed = resumed_runs(snapshot, selection, a, b)
    a = replace(a, runs=a.runs | resumed)
    sizes = _cell_sizes(snapshot, selection.trials(), b.condition())
    if not sizes:
        raise WarehouseError(f"{against} has no scored result, so it cannot be a baseline.")
    rows: list[Row] = []
    table = Table((), [])
    if scored := _models_with_scores(snapshot, selection, a):
        matchup = match_found_sides(snapshot, selection, replace(a, runs=scored), b)
        matchup = on_shared_versions(matchup) or matchup
        rows, table, unbegun = _begun_rows(matchup, margin)
        sizes = {cell: sizes.get(cell, 0) for cell in unbegun}
    notes = without_kind(table.notes, "unshared_cells")
    if unscored := _unscored_rows(snapshot, selection, a, b, rows):
        rows += unscored
        sizes = {cell: n for cell, n in sizes.items() if all(cell not in r["cells"] for r in rows)}
    if names := [run.run for run in resumed.values()]:
        notes.append(
            Note(
                "resumed",
                f"Earlier runs that {a.name} completes count too: {listed(names)}.",
                runs=names,
            )
        )
    rows += [_NOT_BEGUN | cell._asdict() | {"expected": size} for cell, size in sizes.items()]
    rows.sort(key=lambda row: cell_order(Cell(row["suite"], row["environment"])))
    failure = _failure(rows, a, b)
    is_settled = bool(failure) or all(row["status"] != "open" for row in rows)
    finding = failure or _finding(rows, a, b, margin)
    return Progress.of(
        _COLUMNS,
        rows,
        notes,
        basis=table.basis,
        findings=(finding,),
        failure=failure,
        is_settled=is_settled,
    )


def _sides(snapshot: Snapshot, names: Sequence[str], against: str) -> tuple[Side, Side]:
    watched = {id: run for id, run in side_runs(snapshot).items() if run.run in names}
    [named] = find_sides(snapshot, against)
    if not (others := {id: run for id, run in named.runs.items() if id not in watched}):
        raise UsageError(
            f"All runs of {against} are under the watched paths. Ingest the baseline first, and "
            "watch only the new runs."
        )
    a = Side(listed(names, 3) or "the watched run", watched, {"run": list(names)})
    return a, replace(named, runs=others)


def _cell_sizes(snapshot: Snapshot, trials: str, condition: str) -> dict[Cell, int]:
    """Count the tasks of each cell that has a score."""
    rows = snapshot.fetch(
        f"select suite, environment, count(distinct task_id) from {trials} where {condition} "
        f"group by all having bool_or({IS_SCORED})"
    )
    return {Cell(suite, environment): size for suite, environment, size in rows}


def _models_with_scores(snapshot: Snapshot, selection: Selection, a: Side) -> dict[int, SideRun]:
    """Return the side's runs, less those of a model without a score, which is no part of a row."""
    query = f"select distinct model from {selection.trials()} where {IS_SCORED} and "
    models = snapshot.fetch(query + a.condition()) if a.runs else []
    return {id: run for id, run in a.runs.items() if (run.model,) in models}


def _begun_rows(matchup: Matchup, margin: float | None) -> tuple[list[Row], Table, list[Cell]]:
    """Return the rows of the cells that A has begun, their comparison, and B's other cells."""
    cells = cells_without_row(matchup, [])
    rows: list[Row] = []
    if shares_a_cell(matchup):
        compared = compared_rows(matchup)
        # The cells that are not begun count too, so that the evidence needed never drops.
        begun = Counter(row.values for row in compared.rows)
        untested = sum(cell not in begun for cell in cells) * max(begun.values(), default=1)
        rows = live_rows(matchup, compared, margin, is_baseline_fixed=True, untested=untested)
    if not rows:
        statement = (
            f"{matchup.a.name} has no {matchup.trials.task_word} of {matchup.b.name} so far"
            f"{in_cells(cells)}."
        )
        return [], Table((), [], (Note("no_shared_task", statement, severity="warning"),)), cells
    table = live_table(matchup, compared, rows, None)
    unnamed = {f"entry_{s}": None for s in "ab" if not compared.has_entries(s == "a")}
    shown = [
        _NOT_BEGUN | row | figures | unnamed | {"status": status_of(row), "owner": row["entry_a"]}
        for row, figures in zip(rows, table, strict=True)
    ]
    return shown, table, cells_without_row(matchup, rows)


def _unscored_rows(
    snapshot: Snapshot, selection: Selection, a: Side, b: Side, rows: Sequence[Row]
) -> list[Row]:
    """Return a row for each entry and cell that A has begun without any score, and so has none
    among `rows`. It has no figures, but can be complete, or worse if unscored trials fail."""
    if not a.runs or not snapshot.fetch(
        f"select 1 from {selection.trials()} where {a.condition()} "
        f"group by run_id, suite, environment having not bool_or({IS_SCORED})"
    ):
        return []

    def slot(row: Row) -> tuple[object, ...]:
        """A run that crashed at once tells neither its version nor its agent."""
        entry = row["board_entry_a"]
        return entry.model, entry.settings, row["suite"], row["environment"]

    matchup = match_found_sides(snapshot, replace(selection, unscored="fail"), a, b)
    figures = ("n", "rate_a", "rate_b", "difference", "ci_low", "ci_high", "p_adjusted", "verdict")
    found = (
        row | {name: _NOT_BEGUN[name] for name in figures}
        for row in _begun_rows(on_shared_versions(matchup) or matchup, None)[0]
        if slot(row) not in map(slot, rows)
    )
    return [row | {"status": status_of(row)} for row in found]


def _by_subject(rows: Sequence[Row], a: Side) -> dict[str, list[Row]]:
    """Share the rows out by how their sentence begins. That names the entry if A has several."""
    has_several = len({row["board_entry_a"] for row in rows if "owner" in row}) > 1
    whole = f"{a.name} {'are' if a.terms['run'][1:] else 'is'}"
    shares = defaultdict(list)
    for row in rows:
        shares[f"{row['owner']} is" if has_several and "owner" in row else whole].append(row)
    return shares


def _places(rows: Sequence[Row], *statuses: str) -> str:
    """Return " on " and the cells that have one of these statuses, or "" if none has."""
    cells = [Cell(row["suite"], row["environment"]) for row in rows if row["status"] in statuses]
    names = ("its tasks" if cell == (UNKNOWN, None) else cell for cell in dict.fromkeys(cells))
    return f" on {listed(names)}" if cells else ""


def _failure(rows: Sequence[Row], a: Side, b: Side) -> str | None:
    provisos = "", f" if its unscored trials failed and those of {b.name} succeeded"
    for status, proviso in zip(FAILED, provisos, strict=True):
        sentences = (
            f"{subject} significantly worse than {b.name}{on}{proviso}."
            for subject, its in _by_subject(rows, a).items()
            if (on := _places(its, status))
        )
        if failure := " ".join(sentences):
            return failure
    return None


def _finding(rows: Sequence[Row], a: Side, b: Side, margin: float | None) -> str:
    claims = {
        "better": "better",
        "no_worse": f"no worse within {(margin or 0) * 100:g} points",
        "complete": "complete without a verdict",
        "open": "not settled yet",
    }
    sentences = []
    for subject, its in _by_subject(rows, a).items():
        clauses = (f"{claim}{on}" for name, claim in claims.items() if (on := _places(its, name)))
        sentences.append(f"{subject} {'; '.join(clauses)}.")
    return f"Against {b.name}, {' '.join(sentences)}"
