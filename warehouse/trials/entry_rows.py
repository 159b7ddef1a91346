"""Keeping entries apart in the rows of a question, so that none are pooled unasked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from warehouse.store.sql import literal
from warehouse.trials.counting import CountedTrials, count_trials
from warehouse.trials.entries import (
    ENTRY_SQL,
    SLOT_SQL,
    BoardEntry,
    Slot,
    entry_names,
    entry_order,
    slot_of,
)
from warehouse.trials.keys import Keys, split_keys
from warehouse.trials.selected import SelectedTrials
from warehouse.trials.selection import NO_REPLICATES
from warehouse.trials.tallies import Tally
from warehouse.trials.temporary_tables import statement

# The columns in which the entries of one model can differ.
ENTRY_LABELS = ("agent", "benchmark_version", "settings", "is_ablation", "is_synthetic")


def labels_apart(trials: CountedTrials) -> list[str]:
    """Return the keys that, beside the model, tell apart the entries that meet in some cell."""
    varies = ", ".join(f"min({label}) != max({label}) as {label}" for label in ENTRY_LABELS)
    [found] = trials.snapshot.fetch(
        f"select bool_or(columns(*)) from (select {varies} from {trials.in_rates} "
        "group by model, suite, environment)"
    )
    return [label for label, does_vary in zip(ENTRY_LABELS, found, strict=True) if does_vary]


def count_by_entry(
    trials: SelectedTrials, by: Keys | None, columns: Sequence[str]
) -> tuple[CountedTrials, list[str]]:
    """Count the trials for the keys `by`, and return those keys too.

    By default they are the model, the `labels_apart` and the suite.
    """
    if by is not None:
        return count_trials(trials, split_keys(by), columns=columns), split_keys(by)
    counted = count_trials(trials, columns=columns)
    keys = ["model", *labels_apart(counted), "suite"]
    return replace(counted, key_sql=keys), keys


def entry_key(trials: CountedTrials, within: Sequence[str], side: str = "true") -> str:
    """Return the SQL of a key that gives each entry a row of its own, or NULL where none is needed.

    It is needed on a `side` that has several entries in one cell, with the same values of the SQL
    keys `within`. Models that each have their own value of the key of --replicate, as seeds with
    names of their own do, are one entry.
    """
    rest = f"hash({', '.join(ENTRY_SQL[1:])})"
    place = f"hash({', '.join(['suite', 'environment', *within])})"
    placed = (
        f"(select {side} as side, {place} as place_id, "
        f"{rest} as rest_id, model, replicate_id from {trials.in_rates})"
    )
    has_key = trials.selection.replicate not in (None, NO_REPLICATES)
    cases = []
    for row in trials.snapshot.table(statement("meeting_entries", placed_trials=placed)):
        if row["differ_in_model"] and not (has_key and row["has_one_model_a_replicate"]):
            cases.append(f"when {side} = {row['side']} then hash({rest}, model)")
        elif row["differ_in_rest"]:
            key = rest if row["differ_in_model"] else f"hash({rest}, model)"
            cases.append(f"when {side} = {row['side']} then {key}")
    return f"case {' '.join(cases)} end" if cases else "null"


def entry_name_sql(trials: CountedTrials) -> str:
    """Return the SQL for the name that a trial's entry has among those of all these trials."""
    labels = ", ".join(SLOT_SQL)
    rows = trials.snapshot.fetch(f"select distinct entry_id, {labels} from {trials.copied}")
    entries = {row[0]: slot_of(row[1:]).entry for row in rows}
    names = entry_names(set(entries.values()), [slot_of(row[1:]) for row in rows])
    cases = (f"when {number} then {literal(names[entry])}" for number, entry in entries.items())
    return f"case entry_id {' '.join(cases)} end"


def entry_of(tally: Tally) -> BoardEntry:
    """Return a tally's entry. If it joins several models, their names are listed as its model."""
    entries = sorted({slot.entry for slot in tally.slots or tally.unscored_slots}, key=entry_order)
    return entries[0]._replace(model=", ".join(dict.fromkeys(entry.model for entry in entries)))


def entries_of(tallies: Iterable[Tally], without_tag: str | None = None) -> dict[Tally, BoardEntry]:
    """Return each tally's entry. One tag can be left out of the settings, if a column shows it."""
    entries = {tally: entry_of(tally) for tally in tallies}
    for tally, entry in entries.items() if without_tag else ():
        kept = (its for its in entry.settings.split(", ") if not its.startswith(f"{without_tag}="))
        entries[tally] = entry._replace(settings=", ".join(kept))
    return entries


def names_of(tallies: Iterable[Tally], without_tag: str | None = None) -> dict[Tally, str]:
    """Name each tally by its entry, as `entries_of` gives it."""
    entries = entries_of(tallies, without_tag)
    slots = [Slot(entry, slot.cell) for its, entry in entries.items() for slot in its.slots]
    names = entry_names(set(entries.values()), slots)
    return {tally: names[entry] for tally, entry in entries.items()}
