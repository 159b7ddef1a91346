"""Models by suite and environment, and which of them cannot be told from the best."""

from collections.abc import Iterator

from warehouse.results.entries import SECTIONS, Cell, Entry, cell_order
from warehouse.results.leaderboard_layout import Leaderboard, pivot
from warehouse.results.selection import Selection
from warehouse.results.standings import Slot, Standings, open_standings
from warehouse.results.success import RATE_COLUMNS, RATE_PERCENT
from warehouse.stats import holm
from warehouse.store.snapshot import Snapshot

_COLUMNS = (
    *("model", "suite", "environment", *RATE_COLUMNS),
    *("entry", "agent", "benchmark_version", "section"),
    *("is_best", "is_tied_with_best", "p_adjusted", "overall"),
)


def leaderboard(snapshot: Snapshot, selection: Selection, everything: bool = False) -> Leaderboard:
    """One row per entry and cell that it flew, the best entry first."""
    with open_standings(snapshot, selection, everything) as standings:
        best, p_adjusted, is_all_paired = _against_best(standings)
    cells = sorted({cell for _, cell in standings.rates}, key=cell_order)
    rows = []
    for entry in standings.entries:
        for cell in cells:
            if (slot := (entry, cell)) not in standings.rates:
                continue
            p = p_adjusted.get(slot)
            is_tied = slot in best or (p is not None and p >= 1 - selection.confidence)
            labels = (standings.names[entry], entry.agent, entry.version, entry.section)
            standing = (slot in best, is_tied, p, standings.overall.get(entry))
            figures = (*standings.rates[slot], standings.unscored[slot])
            rows.append((entry.model, *cell, *figures, *labels, *standing))
    notes = (*_legend(standings, is_all_paired), *standings.notes)
    readable = pivot([dict(zip(_COLUMNS, row, strict=True)) for row in rows])
    return Leaderboard(_COLUMNS, rows, notes, RATE_PERCENT | {"overall"}, readable)


def _against_best(standings: Standings) -> tuple[set[Slot], dict[Slot, float], bool]:
    """The leaders of each column, and the others' p-values against it, adjusted by column."""
    columns: list[tuple[Cell, Entry, list[Entry]]] = []
    for cell in standings.cells:
        for section in SECTIONS:
            if ranking := standings.ranking(cell, section):
                columns.append((cell, ranking[0], ranking[1:]))
    pairs = [((leader, cell), (other, cell)) for cell, leader, rest in columns for other in rest]
    tests = dict(zip((other for _, other in pairs), standings.contrasts(pairs), strict=True))
    best: set[Slot] = set()
    p_adjusted: dict[Slot, float] = {}
    for cell, leader, rest in columns:
        top = standings.rate(leader, cell)
        best |= {(entry, cell) for entry in (leader, *rest) if standings.rate(entry, cell) == top}
        slots = [(entry, cell) for entry in rest]
        p_adjusted.update(zip(slots, holm(tests[s].test.p_value for s in slots), strict=True))
    return best, p_adjusted, not any(test.unshared_a or test.unshared_b for test in tests.values())


def _legend(standings: Standings, is_all_paired: bool) -> Iterator[str]:
    yield (
        f"Success in percent with {standings.confidence * 100:g}% intervals. * (or bold) is a "
        "column's best; \N{DAGGER} cannot be told from it after Holm's correction."
    )
    yield "Overall is the mean of the suite means" + (
        "."
        if len(standings.overall) == len(standings.entries)
        else ", for models with every cell; --suite and --environment choose the cells."
    )
    if not is_all_paired:
        yield (
            "Not every model flew the same scenarios. A test uses those shared with the best, "
            "and is unpaired if there are none; `compare` counts them."
        )
