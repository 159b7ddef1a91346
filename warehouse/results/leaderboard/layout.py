"""The leaderboard as people see it, and as FlySearch publishes it."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, product
from typing import Any

from warehouse.errors import UsageError
from warehouse.output.escape import one_line
from warehouse.output.notes import of_kind
from warehouse.output.rounding import percent
from warehouse.output.selecting import Extent
from warehouse.output.shown import MISSING, RANKS, ShownCell, ShownColumn, ShownTable
from warehouse.output.table import Table
from warehouse.results.leaderboard.columns import BoardColumn
from warehouse.results.leaderboard.grid import BoardGrid, BoardLine, Row, block_heading, rank_text
from warehouse.sources.traits import SEVERAL_SOURCES, Traits
from warehouse.trials.abilities import fits_only
from warehouse.trials.entries import (
    UNKNOWN,
    BoardEntry,
    Cell,
    block_order,
    cell_order,
    unversioned_names,
    version_name,
)
from warehouse.trials.keys import natural_sorted

_PUBLISHED_CELLS = (
    *("fs-1-forest", "fs-1-city", "fs-anomaly-1-forest", "fs-anomaly-1-city", "fs-2-city"),
)


@dataclass(frozen=True, repr=False)
class Leaderboard(Table):
    """The answer of `leaderboard`. `task_source` is the source of its tasks, and `grid`
    holds all that the formats for people show."""

    task_source: Traits = SEVERAL_SOURCES
    grid: BoardGrid = field(default_factory=lambda: BoardGrid([], [], "interval", 0.95))

    def render(self, format: str = "table", **options: Any) -> str:
        """Render it as any table, or as "published": the JSON of FlySearch's public leaderboard."""
        if format == "published":
            require_public_format(self.task_source)
            if not {"success", "score"}.issuperset(self.column("metric")):
                raise UsageError(f"The public leaderboard has no {self.quantity.name}.")
            return json.dumps(_published(self.grid), indent=2) + "\n"
        return super().render(format, **options)

    def shown(self, extent: Extent = "default") -> ShownTable:
        """Return a line for each entry, with all suites side by side."""
        grid = self.grid
        columns = [ShownColumn("Model", [ShownCell(one_line(line.name)) for line in grid.lines])]
        for column in grid.columns:
            name = "total" if column.kind == "total" else grid.labelled(column).environment
            suite = str(Cell(column.suite, None)) if column.suite and name else ""
            if column.suite == UNKNOWN and not name and len(grid.columns) == 1:
                name = grid.quantity.title
            rows = [line.results.get(column) for line in grid.lines]
            columns += _results(grid, column, rows, name or str(column), suite)
        sections = {number: line.heading for number, line in enumerate(grid.lines) if line.heading}
        return ShownTable(columns, legend=[grid.legend], sections=sections)

    def layout(self, extent: Extent = "brief") -> list[ShownTable]:
        """Return a table for each suite, under the sentence that says who leads it."""
        grid, leaders = self.grid, of_kind(self.notes, "leader")
        tables = [
            _suite_table(grid, list(columns))._replace(
                findings=[note for note in leaders if note.values["suite"] == suite]
                or [str(BoardColumn("cell", suite))]
            )
            for suite, columns in groupby(grid.columns, lambda column: column.suite)
        ]
        return [*tables, ShownTable([], legend=[grid.legend])]

    def notes_in_layout(self) -> set[str]:
        return {text for table in self.layout() for text in (*table.findings, *table.legend)}


def require_public_format(task_source: Traits) -> None:
    """Refuse --published for tasks that have no public leaderboard."""
    if not task_source.public_leaderboard:
        refusal = fits_only("--published", "public_leaderboard")
        raise UsageError(f"{refusal}: it is FlySearch's own format.")


def _results(
    grid: BoardGrid, column: BoardColumn, rows: Sequence[Row | None], heading: str, group: str
) -> list[ShownColumn]:
    """Return a column of results. A suite's main result is followed by its ranks."""
    cells = [grid.cell(row) if row else ShownCell(MISSING) for row in rows]
    ranks = [ShownCell(rank_text(row) if row else "") for row in rows]
    shown = [ShownColumn(one_line(heading), cells, True, one_line(group))]
    if grid.leads_its_suite(column) and any(cell.text for cell in ranks):
        shown.append(ShownColumn("Rank", ranks, name=RANKS))
    return shown


def _suite_table(grid: BoardGrid, columns: Sequence[BoardColumn]) -> ShownTable:
    """Give each version of the suite columns of its own, and a model one line for all of them."""
    lines = [line for line in grid.lines if not line.results.keys().isdisjoint(columns)]
    models: dict[BoardEntry, dict[str, BoardLine]] = defaultdict(dict)
    for line in lines:
        models[line.entry._replace(version=UNKNOWN)][line.entry.version] = line
    if all(len(its) == 1 for its in models.values()) and not _is_ranked_by_version(lines):
        models = {model: {"": line} for model, its in models.items() for line in its.values()}
    versions = natural_sorted({version for its in models.values() for version in its}, "version")

    def row(model: BoardEntry, version: str, column: BoardColumn) -> Row | None:
        return models[model][version].results.get(column) if version in models[model] else None

    def order(model: BoardEntry) -> tuple[Any, ...]:
        """The latest version's main result decides."""
        rows = (row(model, version, columns[0]) for version in reversed(versions))
        rates = [
            -grid.quantity.sign * its["rate"] if its and its["n"] else math.inf for its in rows
        ]
        return block_order(model), rates

    ordered, names = sorted(models, key=order), unversioned_names(models)
    shown = [ShownColumn("Model", [ShownCell(one_line(names[model])) for model in ordered])]
    title = grid.quantity.in_suite(columns[0].suite).title
    for column, version in product(columns, versions):
        name = "total" if column.kind == "total" else grid.labelled(column).environment or ""
        group = version_name(version) if versions[1:] else ""
        heading = name if group else name[:1].upper() + name[1:] or title
        rows = [row(model, version, column) for model in ordered]
        shown += _results(grid, column, rows, heading, group) if any(rows) else []
    return ShownTable(shown, sections=_sections(ordered))


def _is_ranked_by_version(lines: Sequence[BoardLine]) -> bool:
    return len({line.entry.version for line in lines} - {UNKNOWN}) > 1


def _sections(entries: Sequence[BoardEntry]) -> dict[int, str]:
    headings = [None, *map(block_heading, entries)]
    return {n: new for n, (old, new) in enumerate(pairwise(headings)) if new and new != old}


def published_row(name: str, rates: Mapping[Cell, Row | None]) -> Row:
    """Return a row of FlySearch's public leaderboard, from the rates of its cells.

    It has rates and their standard errors ("std") in percent, to one decimal.
    """
    by_key: dict[str, Row | None] = dict.fromkeys(_PUBLISHED_CELLS)
    for cell in sorted(rates, key=cell_order):
        by_key[f"{cell.suite}-{cell.environment}".lower()] = rates[cell]
    model: Row = {"model": name}
    for key, row in by_key.items():
        for suffix, column in (("", "rate"), ("-std", "sem")):
            value = row[column] if row else None
            model[key + suffix] = None if value is None else float(percent(value))
    return model


def _published(grid: BoardGrid) -> list[Row]:
    lines = [
        {
            Cell(row["suite"], row["environment"]): row
            for c, row in its.results.items()
            if c.kind == "cell"
        }
        for its in grid.lines
    ]
    flown = {cell for rows in lines for cell, row in rows.items() if row["n"]}
    return [
        published_row(line.name, {cell: rows.get(cell) for cell in flown})
        for line, rows in zip(grid.lines, lines, strict=True)
    ]
