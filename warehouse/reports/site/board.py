"""The leaderboard as the page shows it, with a link from each cell to its episodes."""

import math
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from warehouse.output.table import Table
from warehouse.results.entries import Cell, Entry, cell_order, join_unknown
from warehouse.results.selection import Selection
from warehouse.results.standings import SLOT_SQL
from warehouse.store.snapshot import Snapshot

Row = dict[str, Any]


@dataclass(frozen=True)
class Board:
    cells: list[Cell]
    entries: list[dict[Cell, Row]]  # the leaderboard's rows, each with a `link`
    axis: float  # the rate at the right end of every interval's track


def board_of(snapshot: Snapshot, selection: Selection, leaderboard: Table) -> Board:
    links = _links(snapshot, selection)
    entries: dict[Entry, dict[Cell, Row]] = {}
    for row in leaderboard:
        entry = Entry(row["model"], row["agent"], row["benchmark_version"], row["section"])
        cell = Cell(row["suite"], row["environment"])
        entries.setdefault(entry, {})[cell] = {**row, "link": links[entry, cell]}
    highest = max(row["ci_high"] for row in leaderboard if row["n"])
    cells = sorted({cell for cells in entries.values() for cell in cells}, key=cell_order)
    return Board(cells, list(entries.values()), math.ceil(highest * 10) / 10)


def _links(snapshot: Snapshot, selection: Selection) -> dict[tuple[Entry, Cell], str]:
    """A link has the episodes' own labels: an unknown version can be shown with a known one."""
    keys = ", ".join(SLOT_SQL)
    rows = snapshot.fetch(
        f"select {keys} from {selection.episodes()} union select {keys} from {selection.unscored()}"
    )
    slots = {(Entry(*row[:4]), Cell(*row[4:])) for row in rows}
    homes, _ = join_unknown(slots)
    names = ("model", "agent", "version", "kind", "suite", "environment")
    return {
        (homes[entry], cell): "#episodes?"
        + urlencode(list(zip(names, (*entry, *cell), strict=True)))
        for entry, cell in slots
    }
