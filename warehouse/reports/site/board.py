"""A leaderboard as the page shows it, and the filters that lead from its figures to episodes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple
from urllib.parse import urlencode

from warehouse.output.notes import listed, of_kind, without_kind
from warehouse.output.rounding import Quantity
from warehouse.reports.site.blocks import PageCell, PageRow, TableBlock, TableMaker
from warehouse.reports.site.draft import Filter, SiteDraft
from warehouse.reports.site.wording import page_notes
from warehouse.results.leaderboard.columns import BoardColumn
from warehouse.results.leaderboard.rates import Standings
from warehouse.results.leaderboard.table import leaderboard_of
from warehouse.trials.entries import BoardEntry, Cell, version_name

MOST_CHARTED = 12  # how many entries the charts start with, and the PDF plots hold
_MOST_FINDINGS = 7  # at the top of the page; the rest stand under the leaderboard
_MOST_NAMES = 4
_NONE = "(none)"  # the value of a filter that selects the trials without one


class SuiteFinding(NamedTuple):
    """Who leads a suite. `leader` and `rate` are missing if nobody does."""

    title: str
    leader: PageCell | None
    rate: PageCell | None
    size: str  # the rate's interval and n
    text: str


class Board:
    """One leaderboard. `source` is set for that of a source which the main one leaves out."""

    def __init__(
        self, standings: Standings, draft: SiteDraft, source: str | None = None, *, is_alone: bool
    ) -> None:
        """`is_alone` says that the report has no trials of a source other than this board's."""
        self.standings, self.draft, self.source = standings, draft, source
        self.table = leaderboard_of(standings)
        self.names = standings.names
        self.entry_named = {name: entry for entry, name in self.names.items()}
        self.places: dict[Any, int] = {entry: n for n, entry in enumerate(standings.entries)}
        self._entries_of_model = Counter(entry.model for entry in self.names)
        self._cells = {slot.cell for slot in standings.rates}
        self._sources: Filter = {} if is_alone else {"source": list(standings.trials.sources)}
        # A rate leaves out killed trials that were tried again, and the retries of failures.
        has_left_out = of_kind(standings.notes, "retried", "selective_retries")
        self.counted: Filter = self._sources | ({"retried": "no"} if has_left_out else {})

    def entry_filter(self, entry: BoardEntry) -> Filter:
        """Select an entry's episodes, by its model where that is enough."""
        if self._entries_of_model[entry.model] == 1:
            return {**self._sources, "model": entry.model}
        return {**self._sources, "entry": self.names[entry]}

    def filters_by_name(self) -> dict[str, Filter]:
        """Select the trials of each model and of each entry."""
        models = {
            entry.model: {**self._sources, "model": entry.model}
            for entry in self.entry_named.values()
        }
        named = models | {
            name: self.entry_filter(entry) for name, entry in self.entry_named.items()
        }
        return dict(sorted(named.items()))

    def cell_filter(self, cells: Iterable[Cell]) -> Filter:
        """Select the episodes that count towards the rates in these cells."""
        cells = list(cells)
        keys = {"suite": list(dict.fromkeys(cell.suite for cell in cells))}
        places = list(dict.fromkeys(cell.environment or _NONE for cell in cells))
        if any(cell.environment for cell in self._cells if cell.suite in keys["suite"]):
            keys["environment"] = places
        return {key: its[0] if len(its) == 1 else its for key, its in keys.items()} | self.counted

    def filter_of(self, subject: Mapping[str, Any]) -> Filter:
        """Select the episodes that a part of a chart stands for."""
        keys: Filter = {}
        for key, value in subject.items():
            if key == "entry":
                keys |= self.entry_filter(value)
            elif key == "cells":
                keys |= self.cell_filter(value)
            elif key == "checkpoints":
                keys |= self._checkpoint_filter(value)
            elif isinstance(value, list):
                keys[key] = [_NONE if each is None else each for each in value]
            else:
                keys[key] = "unknown" if value is None else value
        return keys

    def _checkpoint_filter(self, entries: Sequence[BoardEntry]) -> Filter:
        """Select the entries of one learning curve, which agree in all but their model and step."""
        models = [model for entry in entries for model in entry.model.split(", ")]
        first = entries[0]
        kin = (entry for entry in self.names if entry.model in models)
        tags = {key: _NONE for entry in kin for key in entry.tags} | first.tags
        labels = {"agent": first.agent, "version": first.version, "kind": first.section}
        return {"model": models, **labels, **{f"tag.{key}": its for key, its in tags.items()}}

    def link(self, entry: BoardEntry, column: BoardColumn) -> str | None:
        """Link to the episodes of a figure, if the list's filters can select just those."""
        cells = self.standings.weights.get(column) or [Cell(column.suite or "", column.environment)]
        suites, places = ({cell[n] for cell in cells} for n in (0, 1))
        selected = (c for c in self._cells if c.suite in suites and c.environment in places)
        if any(cell not in cells and (entry, cell) in self.standings.rates for cell in selected):
            return None
        return self.draft.link(self.entry_filter(entry), self.cell_filter(cells))

    def name_cell(self, entry: BoardEntry) -> PageCell:
        """Return an entry's name, which leads to its own view if it is on the main leaderboard,
        and otherwise to its trials."""
        view = f"#model?{urlencode({'name': self.names[entry]})}"
        link = self.draft.link(self.entry_filter(entry)) if self.source else view
        return PageCell(self.names[entry], link=link)

    def leaders(self, most: int) -> list[BoardEntry]:
        """Return so many entries, taken in turn from the top of each cell and each section."""
        rankings: dict[tuple[Cell, str], list[BoardEntry]] = {}
        for cell in self.standings.cells:
            for entry in self.standings.ranking(cell):
                rankings.setdefault((cell, entry.section), []).append(entry)
        in_turn = (entry for row in zip_longest(*rankings.values()) for entry in row if entry)
        chosen = set(list(dict.fromkeys(in_turn))[:most])
        return [entry for entry in self.standings.entries if entry in chosen]

    def block(self, name: str) -> TableBlock:
        table, grid, quantity = self.table, self.table.grid, self.table.quantity
        if not self.source:  # the first of its leaders are named at the top of the page
            later = of_kind(table.notes, "leader")[_MOST_FINDINGS:]
            table = replace(table, notes=(*later, *without_kind(table.notes, "leader")))
        maker = TableMaker(
            self.draft,
            name,
            f"{quantity.label}{' (%)' * quantity.is_fraction}",
            self.table,
        )
        group, rows, leaders = "", [], self._column_leaders()
        for line in grid.lines:
            group = line.heading or group
            links = {column: self.link(line.entry, column) for column in line.results}
            word = self.standings.trials.trial_word
            title, is_leader = self.name_cell(line.entry), line.entry in leaders
            html = maker.macros.board_row(grid, line, title, links, word, is_leader)
            rows.append(PageRow(html, group, is_leader))
        block = maker.of_html(maker.macros.board_head(grid), rows, len(grid.columns) + 1, "board")
        return replace(block, notes=page_notes(table.notes))

    def _column_leaders(self) -> set[BoardEntry]:
        """Return the first entry that is marked best in each column, and its best rate."""
        leaders = set()
        for column in self.table.grid.columns:
            rows = {
                line.entry: row
                for line in self.table.grid.lines
                if (row := line.results.get(column)) and row["n"]
            }
            if rows:
                leaders.add(max(rows, key=lambda entry: self.standings.sign * rows[entry]["rate"]))
                leaders.add(max(rows, key=lambda entry: rows[entry]["is_best"]))
        return leaders

    def findings(self) -> Iterator[SuiteFinding]:
        """Say who leads each suite, and who cannot be told from them."""
        for note in of_kind(self.table.notes, "leader")[:_MOST_FINDINGS]:
            suite, leaders, tied = (note.values[key] for key in ("suite", "leaders", "tied"))
            title = "All tasks" if str(Cell(suite, None)) == "no suite" else suite
            title += f", {version_name(note.values['version'])}" if note.values["version"] else ""
            if not leaders:
                text = note.statement.removeprefix(f"{title}: ")
                yield SuiteFinding(title, None, None, "", text[0].upper() + text[1:])
                continue
            first, column = self.entry_named[leaders[0]], BoardColumn("total", suite)
            result = self.standings.results[column][first]
            quantity = self.standings.quantity(column)
            text = f"This is its {quantity.name}.{quantity.direction} " * (quantity != Quantity())
            text += f"It is level with {listed(leaders[1:], _MOST_NAMES)}. " * (len(leaders) > 1)
            if tied:
                text += f"{listed(tied, _MOST_NAMES)} cannot be told from it."
            elif note.values["ranked"] > len(leaders):
                text += "Every other model is clearly behind."
            figure = PageCell(
                f"{quantity.figure(result.rate or 0)}{quantity.unit}", link=self.link(first, column)
            )
            low, high = (quantity.figure(end or 0) for end in (result.ci_low, result.ci_high))
            limits = f"{self.standings.confidence * 100:g}% interval {low}\N{EN DASH}{high}, "
            size = f"{limits * (result.ci_low is not None)}n={result.n:,}"
            yield SuiteFinding(title, self.name_cell(first), figure, size, text.strip())
