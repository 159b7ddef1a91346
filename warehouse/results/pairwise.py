"""Every model against every other, cell by cell."""

from collections import defaultdict
from itertools import combinations

from warehouse.errors import WarehouseError
from warehouse.output.table import Table
from warehouse.results.contrast import CONTRAST_COLUMNS, CONTRAST_PERCENT, p_text, points, verdict
from warehouse.results.entries import SECTIONS
from warehouse.results.selection import Selection
from warehouse.results.standings import Standings, open_standings
from warehouse.stats import holm
from warehouse.store.snapshot import Snapshot

_HEAD = ("suite", "environment", "a", "b")
_COLUMNS = (*_HEAD, *CONTRAST_COLUMNS, "p_adjusted", "verdict", "unshared_a", "unshared_b")


def pairwise(snapshot: Snapshot, selection: Selection, everything: bool = False) -> Table:
    """One row per cell and pair of entries, `a` being the one with the higher rate."""
    with open_standings(snapshot, selection, everything) as standings:
        return pairwise_of(standings)


def pairwise_of(standings: Standings) -> Table:
    pairs = [
        ((a, cell), (b, cell))
        for cell in standings.cells
        for section in SECTIONS
        for a, b in combinations(standings.ranking(cell, section), 2)
    ]
    if not pairs:
        raise WarehouseError("No suite and environment was flown by two models of the selection.")
    families, contrasts = defaultdict(list), standings.contrasts(pairs)
    for ((a, cell), (b, _)), found in zip(pairs, contrasts, strict=True):
        families[cell, a.section].append(((*cell, standings.names[a], standings.names[b]), found))
    rows, readable = [], []
    for family in families.values():
        adjusted = holm(found.test.p_value for _, found in family)
        for (head, found), p in zip(family, adjusted, strict=True):
            result = verdict(found.test.difference, p, standings.confidence)
            rows.append((*head, *found.figures(), p, result, found.unshared_a, found.unshared_b))
            shown = (points(*found.test[2:5]), p_text(p), result.replace("_", " "))
            readable.append((*head, found.paired, found.n, *shown))
    note = (
        f"Differences are a minus b in points, with {standings.confidence * 100:g}% intervals. "
        "p_adjusted is Holm's over all pairs of a suite and environment, which is stricter than "
        "the leaderboard's tests against the best."
    )
    headings = (*_HEAD, "paired", "n", "difference", "p_adjusted", "verdict")
    notes = [note]
    if any(found.unshared_a or found.unshared_b for found in contrasts):
        notes.append(
            "Some pairs did not fly the same scenarios. A paired row rests on the n they share."
        )
    return Table(
        _COLUMNS, rows, (*notes, *standings.notes), CONTRAST_PERCENT, Table(headings, readable)
    )
