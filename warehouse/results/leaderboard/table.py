"""`leaderboard`: each suite's total and environments, with ranks and who may be the best."""

from collections.abc import Iterator

from warehouse.errors import UsageError
from warehouse.output.columns import program_columns
from warehouse.results.leaderboard.columns import OVERALL, BoardColumn
from warehouse.results.leaderboard.grid import (
    UNCERTAINTIES,
    BoardGrid,
    BoardLine,
    Row,
    block_heading,
)
from warehouse.results.leaderboard.layout import Leaderboard
from warehouse.results.leaderboard.ranks import Contest, Placing, contests
from warehouse.results.leaderboard.rates import Standings
from warehouse.results.leaderboard.wording import leader_notes, legend_notes, ranking_notes
from warehouse.stats import Rate
from warehouse.store.snapshot import Snapshot
from warehouse.trials.entries import BoardEntry, Cell, Slot, block_order, cell_order, entry_order
from warehouse.trials.metrics import common_metric
from warehouse.trials.selection import Selection
from warehouse.trials.tallies import reducer_of

_COLUMNS = (
    *("model", "suite", "environment", *Rate._fields, "unscored"),
    *("entry", "agent", "benchmark_version", "section"),
    *("is_best", "is_tied_with_best", "p_adjusted", "overall"),
    *("rank_low", "rank_high", "is_partial", "is_reference", "overall_ci_low", "overall_ci_high"),
    *("settings", "metric", "rate_with_unscored"),
)


def leaderboard(
    snapshot: Snapshot,
    selection: Selection,
    everything: bool = False,
    by: str | None = None,
    uncertainty: str = "interval",
    published: bool = False,
) -> Leaderboard:
    """Return one row for each entry and cell in which it has trials, or `by` suite."""
    if published:
        selection.require_outcomes("The public leaderboard")
    standings = Standings(snapshot, selection, everything)
    if published:
        from warehouse.results.leaderboard.published import (
            published_warnings,  # it reads log folders
        )

        standings.notes += published_warnings(standings)
    return leaderboard_of(standings, by, uncertainty)


def is_by_suite(by: str | None) -> bool:
    """Whether `--by` asks for the suites' totals. Any key but suite or environment is an error."""
    if by not in (None, "suite", "environment"):
        raise UsageError(f"A leaderboard is by suite or by environment, not by {by}.")
    return by == "suite"


def leaderboard_of(
    standings: Standings, by: str | None = None, uncertainty: str = "interval"
) -> Leaderboard:
    """Return the leaderboard of standings that have been counted already."""
    if uncertainty not in UNCERTAINTIES:
        raise UsageError(f"The uncertainty is interval, sem or none, not {uncertainty}.")
    has_totals_only = is_by_suite(by)
    ranked = _contests(standings)
    placings = {
        (entry, column): placing
        for column, its in ranked.items()
        for contest in its
        for entry, placing in contest.placings.items()
    }
    lines = list(_lines(standings, placings))
    columns = _shown_columns(standings, ranked, has_totals_only)
    basis = standings.basis
    grid = BoardGrid(
        columns, lines, uncertainty, standings.confidence, basis.quantity, standings.labels
    )
    if has_totals_only:
        names = tuple(name for name in _COLUMNS if name != "environment")
        rows = [row for line in lines for c, row in line.results.items() if c.kind == "total"]
    else:
        names = _COLUMNS
        rows = [
            row
            for line in sorted(lines, key=lambda line: _row_order(standings, line.entry))
            for column, row in line.results.items()
            if column.kind == "cell"
        ]
    names += ("reducer",) * standings.trials.has_reducers
    shown = [contest for column in columns for contest in ranked[column]]
    notes = (
        *(note for suite in standings.suites for note in leader_notes(standings, suite, ranked)),
        *legend_notes(standings, grid),
        *ranking_notes(standings, shown),
        *standings.notes,
    )
    source = standings.trials.task_source
    declared = program_columns(*names)  # people see the grid
    return Leaderboard.of(declared, rows, notes, task_source=source, grid=grid, basis=basis)


def _contests(standings: Standings) -> dict[BoardColumn, list[Contest]]:
    """Rank every column. Columns that hold the same cells, such as a lone cell's total, share."""
    by_cells: dict[tuple[Cell, ...], list[Contest]] = {}
    for column, weights in standings.weights.items():
        if tuple(weights) not in by_cells:
            by_cells[tuple(weights)] = list(contests(standings, column))
    return {column: by_cells[tuple(weights)] for column, weights in standings.weights.items()}


def _row_order(standings: Standings, entry: BoardEntry) -> tuple[object, ...]:
    """Order the rows that programs read: first the entries that have every cell, by their mean."""
    lacks_cells = entry not in standings.results[OVERALL]
    mean = standings.sign * standings.mean_of_suites(entry)
    return block_order(entry), lacks_cells, -mean, entry_order(entry)


def _lines(
    standings: Standings, placings: dict[tuple[BoardEntry, BoardColumn], Placing]
) -> Iterator[BoardLine]:
    cells = sorted({slot.cell for slot in standings.rates}, key=cell_order)
    block = None
    for entry in standings.entries:
        overall = standings.results[OVERALL].get(entry)
        labels = {
            **entry._asdict(),
            "entry": standings.names[entry],
            "benchmark_version": entry.version,
            "is_reference": entry.is_reference,
            "overall": overall and overall.rate,
            "overall_ci_low": overall and overall.ci_low,
            "overall_ci_high": overall and overall.ci_high,
        }
        # A cell whose trials are all unscored has no result, but its count is still shown.
        rates = {
            BoardColumn("cell", *cell): standings.rates[Slot(entry, cell)]
            for cell in cells
            if (entry, cell) in standings.rates
        }
        rates |= {column: its[entry] for column, its in standings.results.items() if entry in its}
        results: dict[BoardColumn, Row] = {}
        for column, rate in rates.items():
            weights = standings.weights.get(column) or {Cell(*column[1:]): 1}  # type: ignore[arg-type]
            tallies = {standings.tallies[Slot(entry, cell)]: w for cell, w in weights.items()}
            failing = sum(w * (its.rate_with_unscored or 0) for its, w in tallies.items())
            with_unscored = None if standings.trials.metrics.usual.is_amount else round(failing, 13)
            unscored = sum(its.unscored for its in tallies)
            results[column] = {
                **labels,
                "suite": column.suite,
                "environment": column.environment,
                **rate._asdict(),
                "unscored": unscored,
                "metric": common_metric(its.metric for its in tallies).name,
                "reducer": reducer_of(tallies),
                "n_with_unscored": sum(its.n_with_unscored for its in tallies),
                "rate_with_unscored": with_unscored if unscored else rate.rate,
                **placings.get((entry, column), Placing())._asdict(),
            }
        heading = block_heading(entry)
        is_first = block != (block := block_order(entry))
        yield BoardLine(entry, standings.names[entry], heading if is_first else None, results)


def _shown_columns(
    standings: Standings, ranked: dict[BoardColumn, list[Contest]], has_totals_only: bool
) -> list[BoardColumn]:
    """Leave out a total that would repeat a cell, and an Overall that compares nothing."""
    columns = []
    for column, weights in standings.weights.items():
        if column == OVERALL:
            has_suites = len({cell.suite for cell in weights}) > 1
            is_shown = has_suites and any(len(its.entries) > 1 for its in ranked[column])
        elif column.kind == "total":
            is_shown = has_totals_only or len(weights) > 1
        else:
            is_shown = not has_totals_only
        if is_shown:
            columns.append(column)
    return columns
