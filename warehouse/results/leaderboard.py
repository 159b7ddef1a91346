"""Models by suite and environment, and which of them cannot be told from the best."""

from collections.abc import Iterator

from warehouse.results.contrast import Contrast, verdict
from warehouse.results.entries import SECTIONS, Cell, Entry, cell_order, listed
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
        best, p_adjusted, tests = _against_best(standings)
    cells = sorted({cell for _, cell in standings.rates}, key=cell_order)
    rows = []
    for entry in standings.entries:
        for cell in cells:
            if (slot := (entry, cell)) not in standings.rates:
                continue
            p = p_adjusted.get(slot)
            is_tied = slot in best or (
                p is not None
                and verdict(tests[slot].test.difference, p, selection.confidence) != "a_better"
            )
            labels = (standings.names[entry], entry.agent, entry.version, entry.section)
            standing = (slot in best, is_tied, p, standings.overall.get(entry))
            figures = (*standings.rates[slot], standings.unscored[slot])
            rows.append((entry.model, *cell, *figures, *labels, *standing))
    notes = (*_legend(standings, tests), *standings.notes)
    readable = pivot([dict(zip(_COLUMNS, row, strict=True)) for row in rows])
    return Leaderboard(_COLUMNS, rows, notes, RATE_PERCENT | {"overall"}, readable)


def _against_best(
    standings: Standings,
) -> tuple[set[Slot], dict[Slot, float], dict[Slot, Contrast]]:
    """Each column's leaders; the others' p-values against it, adjusted by column; those tests."""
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
    return best, p_adjusted, tests


def _legend(standings: Standings, tests: dict[Slot, Contrast]) -> Iterator[str]:
    yield (
        f"Success in percent with {standings.confidence * 100:g}% intervals. * (or bold) is a "
        "column's best; \N{DAGGER} cannot be told from it after Holm's correction."
    )
    yield "Overall is the mean of the suite means" + (
        "."
        if len(standings.overall) == len(standings.entries)
        else ", for models with every cell; --suite and --environment choose the cells."
    )
    if any(found.unshared_a or found.unshared_b for found in tests.values()):
        yield (
            "Not every model flew the same scenarios. A test uses those shared with the best, "
            "and is unpaired if there are hardly any; `compare` counts them."
        )
    if ahead := [slot for slot, found in tests.items() if found.test.difference < -1e-12]:
        names = listed(f"{standings.names[entry]} in {cell}" for entry, cell in ahead)
        yield f"Warning: scenario by scenario, these are ahead of their column's best: {names}."
