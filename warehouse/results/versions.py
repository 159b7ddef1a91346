"""How each model changes from one benchmark version or suite to another, and their ranking."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

from warehouse.output.rounding import percent
from warehouse.output.table import Table
from warehouse.results.contrast import p_text, points
from warehouse.results.entries import UNKNOWN, Cell, entry_names, listed, version_name
from warehouse.results.grouping import natural_order
from warehouse.results.selection import Selection
from warehouse.results.standings import Slot, Standings, open_standings
from warehouse.stats import holm
from warehouse.store.snapshot import Snapshot

_COLUMNS = (
    *("model", "environment", "suite_from", "version_from", "suite_to", "version_to", "paired"),
    *("n", "rate_from", "rate_to", "change", "ci_low", "ci_high", "p_value", "p_adjusted"),
    *("rank_from", "rank_to", "ranking_holds", "entry", "agent", "section", "step"),
    *("unshared_from", "unshared_to"),
)
_PERCENT = frozenset({"rate_from", "rate_to", "change", "ci_low", "ci_high"})
_HEADINGS = ("step", "model", "paired", "n", "from", "to", "change", "p_adjusted", "rank")


class _Step(NamedTuple):
    section: str
    environment: str
    suite_from: str
    version_from: str
    suite_to: str
    version_to: str

    def __str__(self) -> str:
        old, new = version_name(self.version_from), version_name(self.version_to)
        if self.suite_from == self.suite_to:
            return f"{self.suite_from} {self.environment}: {old} to {new}"
        return f"{self.environment}, {old}: {self.suite_from} to {self.suite_to}"


Move = tuple[Slot, Slot]


def versions(snapshot: Snapshot, selection: Selection, everything: bool = False) -> Table:
    """One row per model and step: to its next version of a suite, or from its first suite to
    another. Ranks are among the models that made the same step."""
    rows, readable, notes = [], [], []
    with open_standings(snapshot, selection, everything) as standings:
        steps = _steps(standings)
        plain = entry_names({entry._replace(version=UNKNOWN) for entry in standings.entries})
        names = {entry: plain[entry._replace(version=UNKNOWN)] for entry in standings.entries}
        moves = [(step, move) for step, its_moves in steps.items() for move in its_moves]
        changes = standings.contrasts([(new, old) for _, (old, new) in moves])
        holds = {}
        for step, its_moves in steps.items():
            if len(its_moves) > 1:
                swaps = _swaps(standings, its_moves)
                holds[step] = not swaps
                named = {
                    f"{names[a[0][0]]} with {names[b[0][0]]}": v for (a, b), v in swaps.items()
                }
                notes.append(f"{step}: {_ranking_sentence(named)}")
    adjusted = holm(found.test.p_value for found in changes)
    for (step, move), found, p in zip(moves, changes, adjusted, strict=True):
        entry, test = move[0][0], found.test
        ranks = [
            1 + sum(standings.rate(*m[end]) > standings.rate(*move[end]) for m in steps[step])
            for end in (0, 1)
        ]
        figures = (found.paired, found.n, test.rate_b, test.rate_a)
        labels = (names[entry], entry.agent, entry.section, str(step))
        unshared = (found.unshared_b, found.unshared_a)
        rows.append(
            (
                entry.model,
                *step[1:],
                *figures,
                *test[2:6],
                p,
                *ranks,
                holds.get(step),
                *labels,
                *unshared,
            )
        )
        if found.paired and any(unshared):
            whole = " and ".join(f"{percent(standings.rate(*slot))}%" for slot in move)
            notes.append(
                f"{step}: the change of {names[entry]} leaves out {sum(unshared)} scenarios flown "
                f"at one end only. Its ranks are by all of its episodes, at {whole}."
            )
        shown = (points(*test[2:5]), p_text(p), f"{ranks[0]} to {ranks[1]}")
        readable.append((str(step), names[entry], *figures, *shown))
    if rows:
        notes.append(
            f"Changes are in points, with {selection.confidence * 100:g}% intervals; paired ones "
            "use the shared scenarios. p_adjusted is Holm's over all rows."
        )
    moved = {names[move[0][0]] for _, move in moves}
    if alone := sorted(set(names.values()) - moved):
        notes.append(f"No second suite or version in any environment: {listed(alone)}.")
    layout = Table(_HEADINGS, readable, percent=frozenset({"from", "to"}))
    return Table(_COLUMNS, rows, (*notes, *standings.notes), _PERCENT, layout)


def _moves(standings: Standings) -> Iterator[Move]:
    by_version: dict[tuple[object, Cell], list[Slot]] = defaultdict(list)
    by_suite: dict[tuple[object, str], list[Slot]] = defaultdict(list)
    for entry in sorted(standings.entries, key=lambda each: natural_order([each.version])):
        for cell in standings.cells:
            if standings.has(entry, cell):
                by_version[entry._replace(version=UNKNOWN), cell].append((entry, cell))
                by_suite[entry, cell.environment].append((entry, cell))
    for slots in by_version.values():
        yield from pairwise(slots)
    for first, *others in by_suite.values():
        yield from ((first, other) for other in others)


def _steps(standings: Standings) -> dict[_Step, list[Move]]:
    """The moves of each step, the best model first; steps between versions come first."""
    steps = defaultdict(list)
    for move in sorted(_moves(standings), key=lambda move: -standings.rate(*move[0])):
        (old, old_cell), (new, new_cell) = move
        ends = (old_cell.suite, old.version, new_cell.suite, new.version)
        steps[_Step(old.section, old_cell.environment, *ends)].append(move)
    order = sorted(steps, key=lambda step: (step.suite_from != step.suite_to, natural_order(step)))
    return {step: steps[step] for step in order}


def _swaps(standings: Standings, moves: list[Move]) -> dict[tuple[Move, Move], bool]:
    """The pairs that change places, and whether each differs significantly at both ends."""

    def lead(a: Move, b: Move, end: int) -> float:
        return standings.rate(*a[end]) - standings.rate(*b[end])

    swaps = [(a, b) for a, b in combinations(moves, 2) if lead(a, b, 0) * lead(a, b, 1) < 0]
    tests = standings.contrasts([(a[end], b[end]) for a, b in swaps for end in (0, 1)])
    # A reversal needs both ends, so its p-value is the larger. Any pair could have shown one.
    p_values = [
        max(old.test.p_value, new.test.p_value)
        if old.test.difference * new.test.difference < 0
        else 1
        for old, new in zip(tests[::2], tests[1::2], strict=True)
    ]
    others = [1.0] * (len(moves) * (len(moves) - 1) // 2 - len(swaps))
    adjusted = holm(p_values + others)
    return {pair: p < 1 - standings.confidence for pair, p in zip(swaps, adjusted, strict=False)}


def _ranking_sentence(swaps: dict[str, bool]) -> str:
    if not swaps:
        return "the ranking holds."
    if firm := [pair for pair, is_significant in swaps.items() if is_significant]:
        return f"the ranking changes, with a significant reversal ({listed(firm, 4)})."
    return f"the ranking changes ({listed(swaps, 4)}), but no reversal is significant."
