"""The table of `costs`, with its notes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from math import fsum
from typing import Any

from warehouse.output.columns import Column, Kind, Row, interval, program_columns
from warehouse.output.notes import Note, listed, without_kind
from warehouse.output.rounding import amount_text
from warehouse.output.table import Table
from warehouse.results.costs.front import dominators, observed_front, rival_groups
from warehouse.results.costs.spending import Ledger, Spending
from warehouse.stats.costs import per_success
from warehouse.store.snapshot import Snapshot
from warehouse.trials.basis import basis_of
from warehouse.trials.entries import BoardEntry, Cell, Slot, block_order, cell_names, cell_order
from warehouse.trials.keys import natural_sorted
from warehouse.trials.notes import unscored_note
from warehouse.trials.selection import Selection

_PER_SUCCESS = ("per_success", "per_success_low", "per_success_high")
_RATE = ("successes", "rate", "ci_low", "ci_high")
_MEAN = ("mean", "mean_low", "mean_high")


@dataclass(frozen=True, repr=False)
class Costs(Table):
    """The result of `costs`. `slots` has the entry and the cell of each row."""

    slots: list[Slot] = field(default_factory=list, kw_only=True)


def costs(snapshot: Snapshot, selection: Selection, everything: bool = False) -> Costs:
    return costs_of(Ledger.of(snapshot, selection, everything))


def costs_of(ledger: Ledger, among: Collection[BoardEntry] | None = None) -> Costs:
    """Return a row for each entry and cell, the cheapest success first. `among` limits entries."""
    standings = ledger.standings
    slots = [slot for slot in ledger.slots() if among is None or slot.entry in among]
    rows = {slot: _row(ledger, slot) for slot in slots}
    for rivals in rival_groups(ledger, slots):
        observed = observed_front(rivals)
        for slot, winners in dominators(rivals, standings.confidence).items():
            rows[slot]["may_be_on_front"] = not winners
            rows[slot]["is_on_observed_front"] = slot in observed
            rows[slot]["dominated_by"] = [standings.names[entry] for entry in winners]

    def order(slot: Slot) -> tuple[object, ...]:
        figures = (rows[slot][name] for name in ("per_success", "mean"))
        by_figures = [(figure is None, figure or 0) for figure in figures]
        return standings.cells.index(slot.cell), block_order(slot.entry), by_figures

    slots.sort(key=order)
    ordered = [rows[slot] for slot in slots]
    notes = _notes(ledger, slots)
    return Costs.of(_columns(ledger), ordered, notes, basis=basis_of(ledger.trials), slots=slots)


def _row(ledger: Ledger, slot: Slot) -> Row:
    its, (entry, cell) = ledger.spending[slot], slot
    row: Row = {
        **entry._asdict(),
        **cell._asdict(),
        "entry": ledger.standings.names[entry],
        "benchmark_version": entry.version,
        "metric": ledger.amount.name,
        "n": its.amount.n,
        "unknown": its.unknown,
        **dict.fromkeys(("total", *_MEAN, *_RATE, *_PER_SUCCESS)),
        **dict.fromkeys(("may_be_on_front", "is_on_observed_front", "dominated_by")),
    }
    if its.amount.n:
        row["total"] = its.amount.metric.unscaled(fsum(its.amount.by_task.totals))
        row |= zip(_MEAN, its.amount.rate()[2:5], strict=True)
    if not its.success.has_ratings:
        row |= zip(_RATE, its.success.rate()[1:5], strict=True)
    if its.has_rate:
        row |= zip(_PER_SUCCESS, _per_success(its, ledger.standings.confidence), strict=True)
    return row


def _per_success(its: Spending, confidence: float) -> Iterator[float | None]:
    amounts, successes = (each.by_task.results(each.metric) for each in (its.amount, its.covered))
    limits = amounts.summary.interval(confidence) if amounts.summary.cap else None
    beta_limits = successes.summary._replace(is_graded=True).interval(confidence)
    for figure in per_success(amounts.means, successes.means, limits, beta_limits):
        yield figure and its.amount.metric.unscaled(figure)


def _columns(ledger: Ledger) -> list[Column]:
    def only_lower_limit(row: Row) -> str:
        low, high = row["per_success_low"], row["per_success_high"]
        return f"[{amount_text(low)} or more]" if low is not None and high is None else ""

    def front(row: Row) -> str | None:
        return {True: "maybe", False: "no"}.get(row["may_be_on_front"])

    def cell(row: dict[str, Any]) -> str:
        return str(Cell(row["suite"], row["environment"]))

    total_kind: Kind = "number" if ledger.amount.is_count else "amount"
    return [
        Column("cell", "section", "Suite", usual="no suite", text=cell, is_data=False),
        Column("entry", "key", "Model"),
        *program_columns("model", "agent", "benchmark_version", "settings", "section"),
        *program_columns("suite", "environment", "metric"),
        Column("n", "count"),
        Column("unknown", "count", usual=0),
        Column("total", total_kind, f"Total {ledger.amount.heading.lower()}", spec=".0f"),
        Column("mean", "amount"),
        *program_columns("mean_low", "mean_high"),
        Column("successes", "count", visibility="working"),
        Column("rate", "rate", "Success"),
        *program_columns("ci_low", "ci_high"),
        Column("per_success", "amount", detail=only_lower_limit),
        *interval("per_success", "per_success"),
        Column("may_be_on_front", "outcome", "On front", text=front),
        *program_columns("is_on_observed_front"),
        Column(
            "dominated_by", visibility="working", text=lambda r: listed(r["dominated_by"] or ())
        ),
    ]


def _notes(ledger: Ledger, slots: list[Slot]) -> Iterator[str]:
    standings, trials, words = ledger.standings, ledger.trials, ledger.amount.words
    shown, noun = [ledger.spending[slot] for slot in slots], f"{trials.trial_word}s"
    statement = (
        f"Per success is the mean {words}, failures included, over the success rate of "
        f"the n {noun} that the total covers."
    )
    yield Note("per_success", statement, severity="method", metric=ledger.amount.name)
    statement = (
        "A model is off the front if another is shown to be both better and cheaper, with Holm's "
        "correction over the pairs of a suite and environment."
    )
    yield Note("front", statement, severity="method")
    yield from without_kind(standings.notes, "unscored")
    if unknown := sum(its.unknown for its in shown):
        owners = natural_sorted(
            {standings.names[slot.entry] for slot in slots if ledger.spending[slot].unknown}
        )
        statement = (
            f"the {words} is unknown for {unknown:,} {trials.trial_word}{'s' * (unknown != 1)} of "
            f"{listed(owners)}. The success rate covers all scored {noun}, but the total, the mean "
            "and the amount per success only those with a known amount."
        )
        advice = "--metric picks another amount."
        advice += " --prices gives a cost to tokens or glimpses." * (ledger.amount.name == "cost")
        yield Note("unknown_amounts", statement, advice, "warning", count=unknown, owners=owners)
    if cells := sorted({cell for _, cell in ledger.spending} - {*standings.cells}, key=cell_order):
        statement = (
            f"The {words} is unknown for all {noun} in {cell_names(cells)}, so they are left out."
        )
        yield Note(
            "cells_without_amounts", statement, "--metric picks another amount.", cells=cells
        )
    if unscored := sum(its.success.unscored for its in shown):
        yield unscored_note(trials, unscored)
    if spent := ledger.spent_on_unscored:
        statement = (
            f"The totals leave out the {words} of unscored {noun}: "
            f"{round(spent) if ledger.amount.is_count else amount_text(spent)}."
        )
        advice = "--unscored fail counts them."
        yield Note("unscored_amounts", statement, advice, total=spent)
    if any(its.success.has_ratings for its in shown):
        statement = "Ratings have no success rate, and so no cost per success."
        yield Note("ratings", statement, "`ingest --success-when` says which ratings succeed.")
