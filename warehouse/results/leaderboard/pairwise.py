"""`leaderboard --pairwise`: every model against every other, cell by cell."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.output.columns import Column, key_columns, program_columns
from warehouse.output.notes import Note
from warehouse.output.rounding import Quantity
from warehouse.output.table import Table
from warehouse.results.leaderboard.columns import BoardColumn
from warehouse.results.leaderboard.ranks import MOST_LEADERS, Contest, contests
from warehouse.results.leaderboard.rates import Standings
from warehouse.results.leaderboard.table import is_by_suite
from warehouse.store.snapshot import Snapshot
from warehouse.trials.columns import contrast_columns
from warehouse.trials.contrast import Contrast, judge_contrasts, summed_counts
from warehouse.trials.entries import BoardEntry, CellLabels, Slot
from warehouse.trials.notes import unscored_words
from warehouse.trials.selection import Selection

Row = dict[str, Any]

_PAIR_COLUMNS = (
    *key_columns("ab"),
    *contrast_columns(has_rates=False),
    *program_columns("unshared_a", "unshared_b", "is_ranked", "metric"),
)


def pairwise(
    snapshot: Snapshot, selection: Selection, everything: bool = False, by: str | None = None
) -> Table:
    """Return one row for each cell, or `by` suite, and each pair of entries.

    `a` is the one with the better rate.
    """
    return pairwise_of(Standings(snapshot, selection, everything), by)


def pairwise_of(standings: Standings, by: str | None = None, most: int | None = None) -> Table:
    """Return the pairwise tests of standings that have been counted already.

    With `most`, only the pairs among so many of each column's best rates are listed. Their
    correction is still that of the whole column.
    """
    kind = "total" if is_by_suite(by) else "cell"
    leaders = len(standings.entries) if most is None else max(most, MOST_LEADERS)
    rows: list[Row] = []
    is_limited, count = False, 0  # of the pairs that cannot be compared
    for column in (column for column in standings.weights if column.kind == kind):
        found = list(contests(standings, column, leaders))
        for contest in found:
            rows += _ranked_rows(contest, most or len(contest.entries))
            count += contest.incomparable_pairs
            is_limited |= len(contest.entries) > (most or leaders)
        if kind == "cell" and most is None:
            rows += _unranked_rows(standings, column, found)
    if not rows and not count:
        raise WarehouseError("No suite and environment has results of two models of the selection.")
    basis = standings.basis
    notes = [*_notes(standings, rows, basis.quantity), *standings.notes]
    if count:
        statement = f"pairs that share no task, and so are not compared: {count}."
        notes.append(Note("no_shared_task", statement, severity="warning", count=count))
    if is_limited:
        leading = f"the {most} {basis.quantity.best} rates of each column"
        statement = f"Only the pairs among {leading} are listed."
        notes.append(Note("limited_pairs", statement, leaders=most))
    labels = standings.labels if kind == "cell" else CellLabels()

    def place(row: Mapping[str, Any]) -> str:
        return labels.name(row["suite"], row["environment"])

    section = Column("suite", "section", text=place, is_data=False)
    columns = (*program_columns("suite", "environment"), section, *_PAIR_COLUMNS)
    return Table.of(columns, rows, notes, basis=basis)


def _contrasts(
    standings: Standings, column: BoardColumn, a: BoardEntry, b: BoardEntry
) -> list[Contrast]:
    """Test a pair in each cell of the column in which it can be compared."""
    found = (standings.contrast(Slot(a, cell), Slot(b, cell)) for cell in standings.weights[column])
    return [its for its in found if its]


def _row(
    standings: Standings,
    column: BoardColumn,
    a: BoardEntry,
    b: BoardEntry,
    cells: Sequence[Contrast],
) -> Row:
    """Describe a pair, with its cells added up."""
    rows = [found.columns() for found in cells]
    total = {**rows[0], **column._asdict(), "a": standings.names[a], "b": standings.names[b]}
    if len(rows) > 1:
        total |= {
            "paired": all(its.paired for its in cells),
            "metric": standings.metrics[column].name,
        }
        total |= summed_counts(rows)
        weights = standings.weights[column].values()
        for name in ("rate_a", "rate_b", "difference"):
            total[name] = sum(w * row[name] for w, row in zip(weights, rows, strict=True))
    return total


def _ranked_rows(contest: Contest, most: int) -> Iterator[Row]:
    """Yield the tests on which the leaderboard's ranks rest."""
    standings, column, span = contest.standings, contest.column, contest.metric.span
    for places, test in contest.tests.items():
        if places[1] < most:
            a, b = (contest.entries[n] for n in places)
            yield {
                **_row(standings, column, a, b, _contrasts(standings, column, a, b)),
                "ci_low": test.ci_low * span,
                "ci_high": test.ci_high * span,
                "p_value": test.p_value,
                **contest.judgements[places]._asdict(),
                "is_ranked": True,
            }


def _unranked_rows(standings: Standings, column: BoardColumn, found: list[Contest]) -> list[Row]:
    """Return the tests against people and across versions, which are a family of their own."""
    results = standings.results[column]
    entries = [entry for entry in standings.entries if entry in results]
    entries.sort(key=lambda entry: -standings.sign * (results[entry].rate or 0))
    contest_of = {entry: contest for contest in found for entry in contest.entries}
    tested = {
        (a, b): its
        for a, b in combinations(entries, 2)
        if a.section == b.section and contest_of.get(a, a) != contest_of.get(b, b)
        for its in _contrasts(standings, column, a, b)
    }
    judgements = judge_contrasts(list(tested.values()), standings.confidence)
    return [
        {**_row(standings, column, *pair, [its]), **judged._asdict(), "is_ranked": False}
        for (pair, its), judged in zip(tested.items(), judgements, strict=True)
    ]


def _notes(standings: Standings, rows: list[Row], quantity: Quantity) -> Iterator[Note]:
    task = standings.trials.task_word
    statement = (
        f"Differences are A minus B in {quantity.gap_name}, with {standings.confidence * 100:g}% "
        "intervals. p_adjusted is Holm's over all pairs of a column of the leaderboard, whose "
        f"ranks follow from these tests.{quantity.direction}"
    )
    values: dict[str, Any] = {"quantity": quantity, "methods": sorted({r["method"] for r in rows})}
    yield Note("differences", statement, "", "method", confidence=standings.confidence, **values)
    if not all(row["is_ranked"] for row in rows):
        statement = (
            "Pairs with humans or across benchmark versions count for no rank, and are corrected "
            "as a family of their own."
        )
        yield Note("unranked_pairs", statement)
    if any(row["unshared_a"] or row["unshared_b"] for row in rows):
        statement = (
            f"Some pairs do not have the same {task}s. A paired row rests on the n they share."
        )
        yield Note("unshared_tasks", statement)
    if count := sum(row["rests_on_unscored"] for row in rows):
        trials = unscored_words(standings.trials)
        statement = f"Pairs that are inconclusive since {trials} could undo the lead: {count}."
        yield Note("unscored_leads", statement, severity="method", count=count)
