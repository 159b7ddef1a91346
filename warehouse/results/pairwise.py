"""`leaderboard --pairwise`: every model against every other, cell by cell."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.output.notes import Note, listed
from warehouse.output.rounding import p_text, points
from warehouse.output.table import Table
from warehouse.results.contrast import CONTRAST_COLUMNS, CONTRAST_PERCENT, verdict
from warehouse.results.entries import SECTIONS, Slot
from warehouse.results.selection import Selection
from warehouse.results.standings import Standings
from warehouse.stats import holm
from warehouse.store.snapshot import Snapshot

_HEAD = ("suite", "environment", "a", "b")
_COLUMNS = (*_HEAD, *CONTRAST_COLUMNS, "p_adjusted", "verdict", "unshared_a", "unshared_b")


def pairwise(snapshot: Snapshot, selection: Selection, everything: bool = False) -> Table:
    """Return one row for each cell and pair of entries. `a` is the one with the higher rate."""
    return pairwise_of(Standings(snapshot, selection, everything))


def pairwise_of(standings: Standings) -> Table:
    """Return the pairwise tests of standings that have been counted already."""
    pairs = [
        (Slot(a, cell), Slot(b, cell))
        for cell in standings.cells
        for section in SECTIONS
        for a, b in combinations(standings.ranking(cell, section), 2)
    ]
    if not pairs:
        raise WarehouseError("No suite and environment has results of two models of the selection.")
    families = defaultdict(list)
    for (a, b), found in zip(pairs, standings.contrasts(pairs), strict=True):
        names = {"a": standings.names[a.entry], "b": standings.names[b.entry]}
        families[a.cell, a.entry.section].append(
            {**a.cell._asdict(), **names, **found.columns(), "is_reversed": found.is_reversed}
        )
    rows = []
    for family in families.values():
        for row, p in zip(family, holm(row["p_value"] for row in family), strict=True):
            result = verdict(row["difference"], p, standings.confidence)
            rows.append({**row, "p_adjusted": p, "verdict": result})
    notes = (*_notes(standings, rows), *standings.notes)
    values = [tuple(row[column] for column in _COLUMNS) for row in rows]
    return Table(_COLUMNS, values, notes, CONTRAST_PERCENT, _readable(rows))


def _readable(rows: list[dict[str, Any]]) -> Table:
    plain = [*(name for name in _HEAD if any(row[name] for row in rows)), "paired", "n"]
    lines = [
        (
            *(row[name] for name in plain),
            points(row["difference"], row["ci_low"], row["ci_high"]),
            p_text(row["p_adjusted"]),
            row["verdict"].replace("_", " "),
        )
        for row in rows
    ]
    return Table((*plain, "difference", "p_adjusted", "verdict"), lines)


def _notes(standings: Standings, rows: list[dict[str, Any]]) -> Iterator[Note]:
    task = standings.trials.task_word
    statement = (
        f"Differences are a minus b in points, with {standings.confidence * 100:g}% intervals. "
        "p_adjusted is Holm's over all pairs of a suite and environment, which is stricter than "
        "the leaderboard's tests against the best."
    )
    yield Note("differences", statement, severity="method", confidence=standings.confidence)
    if any(row["unshared_a"] or row["unshared_b"] for row in rows):
        statement = (
            f"Some pairs do not have the same {task}s. A paired row rests on the n they share."
        )
        yield Note("unshared_tasks", statement)
    if pairs := [f"{row['b']} against {row['a']}" for row in rows if row["is_reversed"]]:
        statement = (
            f"{task} by {task}, with each shared one weighing the same, the model with the lower "
            f"rate leads in these pairs: {listed(dict.fromkeys(pairs))}."
        )
        yield Note("reversed_order", statement, severity="warning", pairs=pairs)
