"""What a row of a live comparison has settled, and when such a comparison passes as a gate."""

from collections.abc import Sequence
from typing import Literal

from warehouse.output.columns import Row
from warehouse.output.notes import listed
from warehouse.output.rounding import Quantity
from warehouse.results.compare.gates import shortfall
from warehouse.results.compare.matchup import Matchup
from warehouse.trials.coverage import Coverage
from warehouse.trials.entries import Cell, cell_order, in_cells

Status = Literal["better", "no_worse", "worse", "worse_if_unscored_fail", "complete", "open"]
FAILED: tuple[Status, ...] = ("worse", "worse_if_unscored_fail")


def status_of(row: Row) -> Status:
    """Return what is settled about A. To be shown no worse within a margin outranks being worse."""
    if row["verdict"] == "a_better":
        return "better"
    if row.get("is_no_worse"):
        return "no_worse"
    if row["verdict"] == "b_better":
        return "worse"
    if row["finished"] < row["expected"]:
        return "open"
    return "worse_if_unscored_fail" if row["is_worse_at_worst"] else "complete"


def cells_without_row(matchup: Matchup, rows: Sequence[Row]) -> list[Cell]:
    """Return the baseline's cells in which nothing can be compared yet."""
    cells = {batch.cell for batch in matchup.batches_of_b}
    return sorted(cells.difference(*(row["cells"] for row in rows)), key=cell_order)


def live_gate_failure(
    matchup: Matchup, rows: Sequence[Row], margin: float | None, quantity: Quantity
) -> str | None:
    """Return why the candidate A does not pass against the baseline B, or None if it does.

    The rule is that of any gate, except that A may be partial in a row that is settled.
    """
    is_worse_at_worst = any(row["is_worse_at_worst"] for row in rows)
    reasons = [shortfall(matchup, rows, margin, quantity, lambda: is_worse_at_worst)]
    tasks = f"{matchup.trials.task_word}s"
    lacks = [
        f"{row['scored_pairs'] or 'none'} of {row['expected']} {tasks} count"
        + in_cells(sorted(row["cells"], key=cell_order))
        for row in rows
        if status_of(row) not in ("better", "no_worse", "worse")
        and Coverage(row["scored_pairs"], row["finished"], row["expected"]).is_partial
    ]
    lacks += [f"no {tasks} count{in_cells([cell])}" for cell in cells_without_row(matchup, rows)]
    if lacks:
        reasons.append(f"Too little can be compared so far: {listed(dict.fromkeys(lacks))}.")
    return " ".join(filter(None, reasons)) or None
