"""`leaderboard`: models by suite and environment, and which cannot be told from the best."""

from collections.abc import Iterator

from warehouse.output.notes import Note, listed
from warehouse.results.contrast import Contrast, verdict
from warehouse.results.entries import SECTIONS, Slot, cell_order
from warehouse.results.leaderboard_layout import Leaderboard, pivot
from warehouse.results.selection import Selection
from warehouse.results.standings import Standings
from warehouse.results.success import RATE_COLUMNS, RATE_PERCENT
from warehouse.stats import holm
from warehouse.store.snapshot import Snapshot

_COLUMNS = (
    *("model", "suite", "environment", *RATE_COLUMNS),
    *("entry", "agent", "benchmark_version", "section"),
    *("is_best", "is_tied_with_best", "p_adjusted", "overall"),
)


def leaderboard(snapshot: Snapshot, selection: Selection, everything: bool = False) -> Leaderboard:
    """Return one row for each entry and cell in which it has trials, the best entry first."""
    return leaderboard_of(Standings(snapshot, selection, everything))


def leaderboard_of(standings: Standings) -> Leaderboard:
    """Return the leaderboard of standings that have been counted already."""
    best, p_adjusted, tests = _against_best(standings)
    cells = sorted({slot.cell for slot in standings.rates}, key=cell_order)
    slots = (Slot(entry, cell) for entry in standings.entries for cell in cells)
    rows = []
    for slot in filter(standings.rates.__contains__, slots):
        entry, p = slot.entry, p_adjusted.get(slot)
        is_tied = slot in best or (
            p is not None
            and verdict(tests[slot].test.difference, p, standings.confidence) != "a_better"
        )
        rows.append(
            {
                **entry._asdict(),
                **slot.cell._asdict(),
                **standings.rates[slot]._asdict(),
                "unscored": standings.tallies[slot].unscored,
                "entry": standings.names[entry],
                "benchmark_version": entry.version,
                "is_best": slot in best,
                "is_tied_with_best": is_tied,
                "p_adjusted": p,
                "overall": standings.overall.get(entry),
            }
        )
    return Leaderboard(
        _COLUMNS,
        [tuple(row[column] for column in _COLUMNS) for row in rows],
        (*_legend(standings, tests), *standings.notes),
        RATE_PERCENT | {"overall"},
        pivot(rows),
        standings.trials.is_flights,
    )


def _against_best(
    standings: Standings,
) -> tuple[set[Slot], dict[Slot, float], dict[Slot, Contrast]]:
    """Test every entry against the best of its column, which is one cell of one section.

    Return the slots with the best rate, the other slots' p-values after Holm's correction within
    their column, and the tests behind those.
    """
    columns = [
        [Slot(entry, cell) for entry in ranking]
        for cell in standings.cells
        for section in SECTIONS
        if (ranking := standings.ranking(cell, section))
    ]
    pairs = [(leader, other) for leader, *rest in columns for other in rest]
    tests = dict(zip((other for _, other in pairs), standings.contrasts(pairs), strict=True))
    best: set[Slot] = set()
    p_adjusted: dict[Slot, float] = {}
    for leader, *rest in columns:
        top = standings.rate(*leader)
        best |= {slot for slot in (leader, *rest) if standings.rate(*slot) == top}
        p_adjusted.update(zip(rest, holm(tests[slot].test.p_value for slot in rest), strict=True))
    return best, p_adjusted, tests


def _legend(standings: Standings, tests: dict[Slot, Contrast]) -> Iterator[Note]:
    task = standings.trials.task_word
    statement = (
        f"Success in percent with {standings.confidence * 100:g}% intervals. * (or bold) is a "
        "column's best; \N{DAGGER} cannot be told from it after Holm's correction."
    )
    yield Note("marks", statement, severity="method", confidence=standings.confidence)
    if len(standings.overall) == len(standings.entries):
        yield Note("overall", "Overall is the mean of the suite means.", severity="method")
    else:
        statement = "Overall is the mean of the suite means, for models with every cell."
        yield Note("overall", statement, "--suite and --environment choose the cells.", "method")
    if any(found.unshared_a or found.unshared_b for found in tests.values()):
        statement = (
            f"Not every model has the same {task}s. A test uses those shared with the best, and is "
            "unpaired if there are hardly any."
        )
        yield Note("unshared_tasks", statement, "`compare` counts them.")
    if ahead := [
        f"{standings.names[slot.entry]} in {slot.cell}"
        for slot, found in tests.items()
        if found.test.difference < -1e-12
    ]:
        statement = (
            f"{task} by {task}, with each shared one weighing the same, these are ahead of their "
            f"column's best: {listed(ahead)}."
        )
        yield Note("reversed_order", statement, severity="warning", entries=ahead)
