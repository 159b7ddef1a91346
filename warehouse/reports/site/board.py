"""The leaderboard as the page shows it, with a link from each cell of flights to its episodes."""

import math
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from warehouse.output.table import Table
from warehouse.results.entries import BoardEntry, Cell, Slot, cell_order, slot_of
from warehouse.results.standings import Standings

Row = dict[str, Any]

_BROWSER_FILTERS = ("model", "agent", "version", "kind", "suite", "environment")


@dataclass(frozen=True)
class Board:
    """The leaderboard's rows by entry and cell, each with a `link` that may be None."""

    cells: list[Cell]
    entries: list[dict[Cell, Row]]
    axis: float  # the rate at the right end of every interval's track
    trial_word: str


def board_of(standings: Standings, leaderboard: Table) -> Board:
    """Arrange the leaderboard that was made from these standings for the page."""
    entries: dict[BoardEntry, dict[Cell, Row]] = {}
    for row in leaderboard:
        entry = BoardEntry(row["model"], row["agent"], row["benchmark_version"], row["section"])
        cell = Cell(row["suite"], row["environment"])
        link = _link(standings, Slot(entry, cell)) if standings.trials.is_flights else None
        entries.setdefault(entry, {})[cell] = {**row, "link": link}
    highest = max(row["ci_high"] for row in leaderboard if row["n"])
    cells = sorted({cell for cells in entries.values() for cell in cells}, key=cell_order)
    axis = math.ceil(highest * 10) / 10
    return Board(cells, list(entries.values()), axis, standings.trials.trial_word)


def _link(standings: Standings, slot: Slot) -> str:
    """Link by the episodes' own labels, since an unknown version can be shown as a known one."""
    entry, cell = slot_of(standings.groups[slot])
    return f"#episodes?{urlencode(list(zip(_BROWSER_FILTERS, (*entry, *cell), strict=True)))}"
