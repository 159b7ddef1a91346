"""What each entry used up in each cell, and how often it succeeded."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.notes import listed
from warehouse.results.leaderboard.rates import Standings
from warehouse.store.snapshot import Snapshot
from warehouse.trials.amounts import AMOUNTS, Amount, best_amount
from warehouse.trials.entries import SLOT_SQL, Slot
from warehouse.trials.metrics import choose_metrics
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.selected import SelectedTrials, select_trials
from warehouse.trials.selection import Selection
from warehouse.trials.tallies import Tallies, Tally


class Spending(NamedTuple):
    """The tallies of one entry in one cell.

    `success` has all trials of its success rate, and `covered` only those with a known amount.
    `unknown` counts the others.
    """

    amount: Tally
    success: Tally
    covered: Tally
    unknown: int

    @property
    def has_rate(self) -> bool:
        """Whether it has both a mean amount and a success rate."""
        return bool(self.amount.n) and not self.success.has_ratings


def amount_for(trials: SelectedTrials) -> Amount | None:
    """Return the amount that --metric names, or else the best one that a scored trial has."""
    if amount := AMOUNTS.get(trials.selection.metric or ""):
        return amount
    counts = ", ".join(f"count({name}) as {name}" for name in AMOUNTS)
    [known] = trials.snapshot.table(f"select {counts} from {trials.relation} where {IS_SCORED}")
    return best_amount(known)


class Ledger:
    """The spending of every entry in every cell. `standings` are by the amount."""

    def __init__(
        self, snapshot: Snapshot, selection: Selection, amount: Amount, everything: bool = False
    ) -> None:
        self.amount = amount
        self.standings = Standings(snapshot, replace(selection, metric=amount.name), everything)
        trials, name = self.standings.trials, amount.name
        is_in_rate = "true" if selection.unscored == "fail" else IS_SCORED
        self.trials = replace(
            trials,
            selection=replace(trials.selection, metric="success"),
            metrics=choose_metrics(snapshot, "success", trials.copied),
        )
        successes = covered = Tallies(self.trials, SLOT_SQL)
        counts = {
            self.standings.slot(tuple(group)): (unknown, outside)
            for *group, unknown, outside in snapshot.fetch(
                f"select {', '.join(SLOT_SQL)}, count(*) filter ({is_in_rate} and {name} is null), "
                f"fsum({name}) filter (not {is_in_rate}) from {trials.copied} group by all"
            )
        }
        if any(unknown for unknown, _ in counts.values()):
            known = f"(from {trials.copied} where {name} is not null or not {is_in_rate})"
            covered = Tallies(self.trials, SLOT_SQL, relation=known)
        self.spending = {
            slot: Spending(
                self.standings.tallies[slot], successes[group], covered[group], counts[slot][0]
            )
            for slot, group in self.standings.groups.items()
        }
        self.spent_on_unscored = sum(counts[slot][1] or 0 for slot in self.spending)

    @classmethod
    def of(cls, snapshot: Snapshot, selection: Selection, everything: bool = False) -> "Ledger":
        """Use the amount that the selection's metric names, or else the best one."""
        if selection.metric not in (None, *AMOUNTS):
            raise UsageError(
                f"Costs take an amount as --metric, and not {selection.metric}. The amounts are "
                f"{listed(AMOUNTS)}."
            )
        trials = select_trials(snapshot, selection)
        if amount := amount_for(trials):
            return cls(snapshot, selection, amount, everything)
        if not snapshot.fetch(f"from {trials.relation} where {IS_SCORED} limit 1"):
            raise trials.nothing_matches()
        raise WarehouseError(
            f"No selected {trials.trial_word} has a cost, tokens, glimpses or seconds. For a "
            "table, name the column, as in `ingest FILE --column cost=NAME`."
        )

    def slots(self) -> Iterator[Slot]:
        """Yield the slots that have a row, cell by cell. Cells without any amount have none."""
        for cell in self.standings.cells:
            for entry in self.standings.entries:
                its = self.spending.get(Slot(entry, cell))
                if its and (its.amount.n or its.unknown):
                    yield Slot(entry, cell)
