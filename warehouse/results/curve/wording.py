"""A curve as people read it: its columns, and one sentence on its best step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from warehouse.output.columns import Column, interval, program_columns
from warehouse.output.notes import Note, listed
from warehouse.output.rounding import Quantity, p_text
from warehouse.output.table import Basis, Table
from warehouse.trials.columns import P_ADJUSTED, rate_columns, replicates_column
from warehouse.trials.entries import BoardEntry, Cell
from warehouse.trials.notes import unscored_words
from warehouse.trials.selected import SelectedTrials

Row = dict[str, Any]


def curve_columns(x: str, quantity: Quantity, *, has_entries: bool) -> list[Column]:
    """Return the columns of a curve, whose first is the key of the steps."""
    columns = [
        *rate_columns(quantity),
        *program_columns("replicates"),
        replicates_column("replicate_rates", "Replicates", quantity),
        *program_columns("baseline_rate"),
        Column("difference", "difference"),
        *interval("difference", "difference"),
        Column("p_value", "p", visibility="working"),
        P_ADJUSTED,
        *program_columns("paired", "n_compared"),
        Column(
            "is_best", text=lambda row: "*" if row["is_best"] else "partial" * row["is_partial"]
        ),
        *program_columns("selection_ci_low", "selection_ci_high", "cross_fitted_rate"),
        *program_columns("verdict", "is_partial", "metric"),
        Column("entry", "key", visibility="default" if has_entries else "for_programs"),
    ]
    return [Column(x, "key"), *(column for column in columns if column.name != x)]


@dataclass(frozen=True, repr=False)
class LearningCurve(Table):
    """The answer of `curve`. `verdict` is one sentence on the best step.

    `entries` has the entry for each name in the column `entry`.
    """

    verdict: str = ""
    entries: Mapping[str, BoardEntry] = field(default_factory=dict)
    has_entries: bool = False  # whether the steps alone do not tell the entries apart
    cells: tuple[Cell, ...] = ()  # those that its rates rest on


def describe(
    x: str,
    rows: Sequence[Row],
    notes: Sequence[Note],
    basis: Basis,
    trials: SelectedTrials,
    baseline: str | None,
    entries: Mapping[str, BoardEntry],
    contenders: Sequence[Row],
) -> LearningCurve:
    """Make the table, whose first column is the key of the steps.

    `contenders` are the steps between which only unscored trials could decide.
    """
    quantity = basis.quantity
    # The entries need no names if there is one, or if each step is one of its own.
    has_entries = len(entries) > 1 and not len(entries) == len(rows) == len({r[x] for r in rows})

    def name(row: Row) -> str:
        return f"{x} {row[x]}" + (f" of {row['entry']}" if has_entries else "")

    notes = list(notes)
    if baseline is not None:
        statement = (
            f"Differences are each step minus {baseline} in {quantity.gap_name}, with "
            f"{basis.confidence * 100:g}% intervals. p_adjusted is Holm's over the steps, which "
            "allows for picking the best."
        )
        notes.append(
            Note(
                "differences",
                statement,
                "",
                "method",
                confidence=basis.confidence,
                quantity=quantity,
            )
        )
    whole = [row for row in rows if not row["is_partial"]]
    lack = f"over a tenth of the {trials.task_word}s"
    if best := next((row for row in rows if row["is_best"]), None):
        verdict = _best_sentence(best, name(best), len(whole), trials, quantity)
        verdict += _baseline_clause(best, baseline, quantity)
        if partial := [name(row) for row in rows if row["is_partial"]]:
            verdict += f"; {listed(partial)} {'lacks' if len(partial) == 1 else 'lack'} {lack}"
    elif contenders:
        verdict = (
            f"No {x} is named the best: {name(contenders[0])} has the {quantity.best} "
            f"{quantity.name}, but {unscored_words(trials)} could put "
            f"{listed(map(name, contenders[1:]))} {'above' if quantity.sign > 0 else 'below'} it"
        )
    elif whole:
        which = " that is not partial" * any(row["rate"] for row in rows)
        verdict = f"No {x}{which} has a success, so none is the best"
    else:
        verdict = f"Every {x} lacks {lack}, so none is the best"
    return LearningCurve.of(
        curve_columns(x, quantity, has_entries=has_entries),
        rows,
        dict.fromkeys(notes),
        verdict=f"{verdict}.",
        findings=(f"{verdict}.",),
        entries=entries,
        has_entries=has_entries,
        basis=basis,
    )


def _best_sentence(
    best: Row, name: str, steps: int, trials: SelectedTrials, quantity: Quantity
) -> str:
    figure = quantity.with_interval(
        best["rate"], best["selection_ci_low"], best["selection_ci_high"]
    )
    if not trials.selection.is_by_outcome:
        figure = f"a {quantity.name} of {figure}"
    if steps == 1:
        return f"Only {name} can be the best, with {figure}"
    sentence = f"The best of {steps} checkpoints is {name}, with {figure}"
    if best["selection_ci_low"] is not None:
        sentence = f"{sentence.removesuffix(')')}, allowing for its selection)"
    if (cross_fitted := best["cross_fitted_rate"]) is not None:
        sentence += (
            f"; picking the best on some {trials.task_word}s and scoring it on the others "
            f"gives {quantity.figure(cross_fitted)}{quantity.unit}"
        )
    return sentence


def _baseline_clause(best: Row, baseline: str | None, quantity: Quantity) -> str:
    if best["difference"] is None:
        return ""
    finding = {
        "a_better": f"it is significantly better than {baseline}",
        "b_better": f"it is significantly worse than {baseline}",
        "inconclusive": f"these data cannot tell it from {baseline}",
    }[best["verdict"]]
    gap = quantity.gap(best["difference"], best["difference_low"], best["difference_high"])
    p = p_text(best["p_adjusted"])
    return f"; {finding}, at {gap}{quantity.gap_unit} with an adjusted p of {p}"
