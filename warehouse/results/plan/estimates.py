"""About what the trials of a plan would cost, going by the finished ones."""

from collections.abc import Sequence

from warehouse.output.columns import Column, Row
from warehouse.output.notes import Note
from warehouse.trials.amounts import AMOUNTS, best_amount
from warehouse.trials.entries import Cell, in_cells
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.selected import SelectedTrials

_ALL_CELLS = None


def add_estimates(
    rows: Sequence[Row], sides: Sequence[SelectedTrials | None]
) -> tuple[list[Column], list[Note]]:
    """Price each row's `to_run`, and its `lacking` if it has that. Return the columns and notes.

    The amount is the best that the planned side has, or else the baseline. A trial costs its side's
    mean in its cell. Without one it costs the other side's, or else its side's mean over all cells.
    """
    known = [_known(its) if its else {} for its in sides]
    amount = next(filter(None, map(best_amount, known)), None)
    means = [
        _means(its, amount.name) if its and amount and counts.get(amount.name) else {}
        for its, counts in zip(sides, known, strict=True)
    ]
    borrowed: dict[Cell, None] = {}

    def estimate(cell: Cell, counts: Sequence[int]) -> float | None:
        total = 0.0
        for own, count in zip(means, counts, strict=False):
            choices = [its.get(where) for where in (cell, _ALL_CELLS) for its in (own, *means)]
            if (mean := next((its for its in choices if its is not None), None)) is None:
                return None
            if count and cell not in own:
                borrowed[cell] = None
            total += count * mean
        return round(total, 10)

    has_advice = "lacking" in rows[0]
    for row in rows:
        row["amount"] = amount and amount.name
        row["to_run_amount"] = estimate(row["cell"], [row["to_run"]])
        if has_advice:
            is_possible = row["more_trials"] is not None
            row["more_amount"] = estimate(row["cell"], row["lacking"]) if is_possible else None
    heading = amount.heading if amount else "Cost"
    spec = ",.2f" if amount and amount.name == "cost" else ",.0f"
    columns = [
        Column("amount", visibility="for_programs"),
        Column("to_run_amount", "number", f"{heading} to run", spec=spec, usual=0),
        *[Column("more_amount", "number", f"More {heading.lower()}", spec=spec)] * has_advice,
    ]
    if not (amount and borrowed):
        return columns, []
    statement = (
        f"the {amount.words} is unknown for one side{in_cells(borrowed)}, so its estimate rests "
        "on the other side or on other suites."
    )
    return columns, [Note("borrowed_mean", statement, severity="warning", cells=list(borrowed))]


def _finished(trials: SelectedTrials) -> str:
    return f"(from {trials.relation} where {IS_SCORED} and is_unfinished is not true)"


def _known(trials: SelectedTrials) -> dict[str, int]:
    """Count the trials that have each amount. A source's own part lacks those that it never has."""
    amounts = f"columns(lambda name: name in {tuple(AMOUNTS)})"
    return trials.snapshot.table(f"select count({amounts}) from {_finished(trials)}")[0]


def _means(trials: SelectedTrials, amount: str) -> dict[Cell | None, float]:
    rows = trials.snapshot.fetch(
        f"select grouping(suite), suite, environment, avg({amount}) from {_finished(trials)} "
        f"where {amount} is not null group by grouping sets ((suite, environment), ())"
    )
    return {_ALL_CELLS if is_all else Cell(*cell): mean for is_all, *cell, mean in rows}
