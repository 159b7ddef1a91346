"""The tables of a paper."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import mode

from warehouse.output.columns import Column, heading
from warehouse.output.latex.columns import legend, tex_table
from warehouse.output.notes import of_kind
from warehouse.output.rounding import percent
from warehouse.output.shown import MISSING, ShownCell, ShownColumn, ShownTable
from warehouse.output.table import Table
from warehouse.reports.paper.evidence import Evidence
from warehouse.results.explain.failures import OUTCOME_LABELS
from warehouse.results.leaderboard.grid import BoardGrid
from warehouse.results.leaderboard.table import leaderboard_of
from warehouse.stats import Rate
from warehouse.trials.entries import Slot
from warehouse.trials.keys import sorted_groups

_CAUTIONS = ("synthetic", "unscored", "unfinished", "retried", "selective_retries")
_MOST_ROWS, _FEWEST_ROWS = 12, 4  # of a shortened main table


def shortened_tables(evidence: Evidence) -> Iterator[ShownTable]:
    """Yield ever shorter forms of the main table: its leading rows, then those of the totals.

    The marks are still those among all entries.
    """
    totals = leaderboard_of(evidence.standings, "suite", evidence.request.uncertainty)
    for board in (evidence.leaderboard, totals):
        whole = board.grid
        for count in range(_MOST_ROWS, _FEWEST_ROWS - 1, -1):
            grid = _leading_rows(whole, count)
            table = tex_table(replace(board, grid=grid))
            sentence = "The appendix has the whole table."
            if len(grid.lines) < len(whole.lines):
                sentence = f"These are {len(grid.lines)} of {len(whole.lines):,} rows. {sentence}"
            yield table._replace(legend=[sentence, *table.legend])


def _leading_rows(grid: BoardGrid, count: int) -> BoardGrid:
    """Keep about so many rows, and always each column's best and each section's first.

    Every model's first row comes before any model's second, so checkpoints crowd out no baseline.
    """
    firsts = {line.entry.model: line.entry for line in reversed(grid.lines)}
    preferred = sorted(grid.lines, key=lambda line: line.entry != firsts[line.entry.model])
    entries = {line.entry for line in preferred[:count]}
    lines = [
        line
        for line in grid.lines
        if line.entry in entries
        or line.heading
        or any(line.results[c]["is_best"] for c in grid.columns if c in line.results)
    ]
    columns = [c for c in grid.columns if any(c in line.results for line in lines)]
    return replace(grid, lines=lines, columns=columns)


def curve_table(evidence: Evidence) -> ShownTable:
    """Return the table of `curve`, with the paper's style of uncertainty for its rates."""
    assert evidence.curve is not None
    grid = replace(evidence.leaderboard.grid, quantity=evidence.curve.quantity)

    def styled(column: Column) -> Column:
        if column.name == evidence.request.curve:
            return replace(column, heading=heading(evidence.step_name))
        if column.name == "rate":
            return replace(column, detail=lambda row: grid.spread({**row, "suite": None}))
        return replace(column, of="") if column.of == "rate" else column

    table = tex_table(replace(evidence.curve, declared=tuple(map(styled, evidence.curve.declared))))
    return table._replace(legend=[grid.figures_legend, *table.legend])


def _basis(evidence: Evidence) -> list[str]:
    notes = of_kind(evidence.leaderboard.notes, *_CAUTIONS)
    return legend(Table((), [], tuple(notes), basis=evidence.leaderboard.basis))


def breakdown_table(evidence: Evidence, key: str) -> ShownTable:
    standings, curves = evidence.standings, evidence.breakdowns[key]
    grid = evidence.leaderboard.grid
    columns = [ShownColumn("Model", [ShownCell(standings.names[e]) for e in standings.entries])]
    groups = {
        cell: sorted_groups(
            {g for slot in curves if slot.cell == cell for g in curves[slot]}, [key]
        )
        for cell in standings.cells
    }
    for cell in standings.cells:
        # Where each environment has a single value, as for anomalies, they share one heading.
        is_shared = all(len(its) == 1 for other, its in groups.items() if other.suite == cell.suite)
        for group in groups[cell]:
            rates = [curves.get(Slot(entry, cell), {}).get(group) for entry in standings.entries]
            usual = mode(rate.n for rate in rates if rate)
            value = str(group[0]).replace("_", " ").replace(" - ", MISSING)
            above, value = (
                (cell.suite, f"{cell.environment}\n{value}") if is_shared else (str(cell), value)
            )
            cells = [_rate_cell(grid, cell.suite, rate, usual) for rate in rates]
            columns.append(ShownColumn(f"{value}\nn={usual}", cells, True, above))
    sentence = "n is each model's episodes, unless its cell gives another."
    return ShownTable(columns, legend=[grid.figures_legend, sentence, *_basis(evidence)])


def _rate_cell(grid: BoardGrid, suite: str, rate: Rate | None, usual_n: int) -> ShownCell:
    if rate is None:
        return ShownCell(MISSING)
    row, count = {**rate._asdict(), "suite": suite}, f"(n={rate.n})" * (rate.n != usual_n)
    return ShownCell(grid.rate_text(row), f"{grid.spread(row)} {count}".strip())


def outcome_table(evidence: Evidence) -> ShownTable:
    rows = [row for entries in evidence.outcomes.values() for row in entries.items()]
    sections, start = {}, 0
    for suite, entries in evidence.outcomes.items():
        sections[start], start = suite, start + len(entries)
    columns = [
        ShownColumn("Model", [ShownCell(name) for name, _ in rows]),
        ShownColumn("n", [ShownCell(str(counts.total())) for _, counts in rows], True),
    ]
    unscored = ["unscored"] * any(counts["unscored"] for _, counts in rows)
    for outcome in (*evidence.outcomes_seen, *unscored):
        cells = [ShownCell(percent(counts[outcome] / counts.total())) for _, counts in rows]
        columns.append(ShownColumn(OUTCOME_LABELS.get(outcome, outcome).capitalize(), cells, True))
    sentences = [outcome_legend(evidence), *_basis(evidence)]
    return ShownTable(columns, legend=sentences, sections=sections)


def outcome_legend(evidence: Evidence) -> str:
    sentence = "Shares of episodes in percent. Each episode has one outcome."
    if evidence.has_inferred_endings:
        return f"{sentence} Endings that were not logged are inferred from the dialogue."
    return sentence
