"""Testing one night against another, and the table and the sentences that say what moved."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from warehouse.jobs.night_rule import Night
from warehouse.jobs.nights import Nights
from warehouse.output.columns import Column, Row, interval, key_columns, program_columns
from warehouse.output.notes import Note
from warehouse.output.rounding import Quantity
from warehouse.output.table import Basis, Table
from warehouse.reports.changes import Flips, TrialFilter
from warehouse.results.compare.differences import tested_rows
from warehouse.results.compare.gates import is_worse_at_worst, margin_columns
from warehouse.results.compare.matchup import Matchup
from warehouse.results.compare.rows import ComparedRow, ComparedRows
from warehouse.results.compare.sides import Side
from warehouse.results.live.conditions import NoLiveAnswer, require_live_conditions
from warehouse.results.live.rows import live_rows
from warehouse.store.sql import integer_table
from warehouse.trials.basis import basis_of
from warehouse.trials.contrast import contrast
from warehouse.trials.entries import Cell
from warehouse.trials.tallies import Tally
from warehouse.trials.temporary_tables import statement

LIVE_METHOD = (
    "Differences are on the tasks that both sides have. Intervals and verdicts hold however often "
    "a growing run is judged, and allow for the number of rows by Holm's method."
)
FIXED_METHOD = (
    "Ratings, amounts, replicates and clusters have no test that holds at every look, so they get "
    "the usual test of a comparison, which only a whole run can pass."
)
_FIGURES = ("rate_b", "rate_a", "n", "difference", "ci_low", "ci_high", "p_adjusted")


@dataclass(eq=False)
class Move:
    """A night against an `earlier` one, or against a baseline's.

    `test` has the columns of a comparison, and is empty if the two cannot be compared. `flipped`
    says of the night's trials whether their task went "worse" or "better", if it changed.
    """

    night: Night
    earlier: Night | None
    tally: Tally
    test: Row = field(default_factory=dict)
    is_live: bool = True
    flipped: dict[tuple[str, int], str] = field(default_factory=dict)

    @property
    def quantity(self) -> Quantity:
        return self.tally.metric.quantity

    @property
    def direction(self) -> str:
        """It is "higher" or "lower" if that is a finding, and otherwise empty."""
        is_shown = self.is_live or not self.night.is_partial
        return direction_of(self.test) if self.test and is_shown else ""

    @property
    def is_worse(self) -> bool:
        return bool(self.direction) and self.test["verdict"] == "b_better"

    def figures(self, task_word: str) -> str:
        return figures_of(self.test, self.quantity, task_word)


def direction_of(test: Row) -> str:
    if test["verdict"] == "inconclusive":
        return ""
    return "higher" if test["difference"] > 0 else "lower"


def figures_of(test: Row, quantity: Quantity, task_word: str) -> str:
    """Word a test, as in `82.9% to 37.2%, -45.7 points (-57.1 to -33.0) on 164 tasks`."""
    before, now = (f"{quantity.figure(test[key])}{quantity.unit}" for key in ("rate_b", "rate_a"))
    gap, low, high = (quantity.figure(test[key], "+") for key in _FIGURES[3:6])
    tasks = f"{test['n']:,} {task_word}{'s' * (test['n'] != 1)}"
    return f"{before} to {now}, {gap}{quantity.gap_unit} ({low} to {high}) on {tasks}"


def compare_nights(
    nights: Nights, pairs: Sequence[tuple[Night, Night | None]], margin: float | None = None
) -> list[Move]:
    """Test each night against its partner. Two nights of one entry are never unpaired."""
    are_own = all(other is None or other.slot == night.slot for night, other in pairs)
    tallies = nights.tallies((each for pair in pairs for each in pair if each), as_named=are_own)
    moves = [Move(night, earlier, tallies[night]) for night, earlier in pairs]
    rows = {
        move: ComparedRow((*move.night.slot.cell, n), move.tally, tallies[move.earlier])
        for n, move in enumerate(moves)
        if move.earlier and move.tally.n and tallies[move.earlier].n
    }
    for move, row in rows.items():
        move.is_live = False
        with suppress(NoLiveAnswer):
            require_live_conditions([row.a, row.b])
            move.is_live = True
    for is_live in (True, False):
        if its := [row for move, row in rows.items() if move.is_live == is_live]:
            for test in _tests(its, margin, is_live=is_live):
                moves[test["keys"]["pair"]].test = test if test["n"] else {}
    _find_flips({move: row for move, row in rows.items() if move.test})
    return moves


def _tests(rows: list[ComparedRow], margin: float | None, *, is_live: bool) -> Iterator[Row]:
    tallies = rows[0].a.tallies
    trials, confidence = tallies.trials, tallies.trials.selection.confidence
    side = Side("", {}, {})  # the rows are formed already, so the sides need no runs
    matchup = Matchup(side, side, trials, trials, Cell._fields, [], [], [])
    compared = ComparedRows((*Cell._fields, "pair"), rows, [], tallies, [], is_by_cell=True)
    if is_live:
        yield from live_rows(matchup, compared, margin, is_baseline_fixed=True, may_have_ended=True)
    elif any(contrast(row.a, row.b, confidence) for row in rows):
        for test in tested_rows(matchup, compared):
            test["is_worse_at_worst"] = is_worse_at_worst([test["contrast"]], confidence)
            yield test | (margin_columns(test["contrast"], margin, confidence) if margin else {})


def _find_flips(rows: dict[Move, ComparedRow]) -> None:
    if not (moves := list(rows)):
        return
    tallies = moves[0].tally.tallies
    pairs = integer_table(
        pair_number=range(len(moves)),
        own_id=(row.a.group_id for row in rows.values()),
        other_id=(row.b.group_id for row in rows.values()),
    )
    query = statement("flipped_trials", pairs=pairs, grouped_trials=tallies.grouped_trials)
    for number, source, trial_id, gap in tallies.trials.snapshot.fetch(query):
        move = moves[number]
        move.flipped[source, trial_id] = "better" if gap * move.quantity.sign > 0 else "worse"


def flips_of(moves: Sequence[Move], label: str) -> Flips:
    return Flips(label, {trial: way for move in moves for trial, way in move.flipped.items()})


def flipped_filter(move: Move, column: str) -> TrialFilter | None:
    """Select the trials that flipped, given the list's column for the flips of the move's table."""
    if not (move.flipped and move.night.live_runs):
        return None
    cell = {key: value for key, value in move.night.slot.cell._asdict().items() if value}
    ways = sorted(set(move.flipped.values()))
    return {column: ways, "run": sorted(move.night.live_runs), **cell}


def moves_table(nights: Nights, moves: Sequence[Move], verdicts: Sequence[str]) -> Table:
    """Return a row for each move, with its verdict in words."""
    rows = []
    for move, verdict in zip(moves, verdicts, strict=True):
        night, earlier = move.night, move.earlier
        against = earlier and (
            earlier.label if earlier.slot == night.slot else nights.entry_name(earlier)
        )
        rows.append(
            {"rate_a": move.tally.rate().rate, "n": move.tally.tasks}
            | move.test
            | night.slot.cell._asdict()
            | {"entry": nights.entry_name(night), "night": night.label, "against": against}
            | {"outcome": verdict}
        )
    basis = basis_of(moves[0].tally.tallies.trials, (move.tally.metric for move in moves))
    methods = {LIVE_METHOD if move.is_live else FIXED_METHOD for move in moves if move.test}
    return changes_table(rows, basis, sorted(methods), nights.task_word)


def changes_table(
    rows: Sequence[Row], basis: Basis | None, methods: Sequence[str], task_word: str
) -> Table:
    """Return the rows of a comparison as "What changed" shows them. Each has its `outcome`."""

    def flipped(row: Row) -> str:
        counts = {"worse": row["only_b"], "better": row["only_a"]}
        return ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)

    columns = [
        Column("entry", "key", "Model"),
        *key_columns(Cell._fields),
        Column("outcome", "outcome", "Verdict"),
        Column("rate_b", "rate", "Before"),
        Column("rate_a", "rate", "Now"),
        Column("difference", "difference"),
        *interval("difference"),
        Column("n", "count", f"{task_word.capitalize()}s"),
        Column("flipped", "outcome", text=flipped, is_data=False),
        *(Column(name) for name in ("night", "against")),
        *program_columns("only_a", "only_b", "p_adjusted", "method"),
    ]
    empty: dict[str, Any] = dict.fromkeys(column.name for column in columns)
    notes = [Note("method", text, severity="method") for text in methods]
    return replace(Table.of(columns, (empty | row for row in rows), notes), basis=basis)
