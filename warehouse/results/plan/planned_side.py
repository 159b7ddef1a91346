"""The side that a plan is for: its one entry, its counted trials and the state of its tasks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from warehouse.errors import WarehouseError
from warehouse.output.notes import Note, listed
from warehouse.results.compare.sides import Side, find_sides, name_hint, selector_terms, side_runs
from warehouse.store.snapshot import Snapshot
from warehouse.trials.counting import CountedTrials, count_trials
from warehouse.trials.entries import (
    SLOT_SQL,
    UNKNOWN,
    BoardEntry,
    Cell,
    Slot,
    entry_names,
    entry_order,
    join_unknown,
    slot_of,
)
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.selected import SelectedTrials, select_trials
from warehouse.trials.selection import Selection


@dataclass(frozen=True)
class CountedEntry:
    """A side's one entry, its counted trials, and the runs that it has in each cell."""

    entry: BoardEntry
    trials: CountedTrials
    runs: dict[Cell, set[int]]

    def task_states(self) -> dict[tuple[Cell, int], str]:
        """Say whether each task that it attempted is finished, killed or unscored.

        A killed trial that gave way is not among the counted ones, and an unscored trial that a
        rerun made up for does not matter.
        """
        rows = self.trials.snapshot.fetch(
            "select suite, environment, task_id, "
            "case when bool_or(is_unfinished) then 'killed' "
            f"when bool_and({IS_SCORED}) then 'finished' else 'unscored' end "
            f"from {self.trials.copied} where {IS_SCORED} or not {self.trials.is_rerun or False} "
            "group by suite, environment, task_id"
        )
        return {(Cell(suite, place), task): state for suite, place, task, state in rows}


def find_planned_side(snapshot: Snapshot, text: str) -> tuple[Side, list[Note]]:
    """Return the side. One without runs is a model or a checkpoint that has yet to start."""
    try:
        [side] = find_sides(snapshot, text)
    except WarehouseError:
        terms = selector_terms(text) if "=" in text else {"model": [text]}
        is_one_name = all(len(its) == 1 and not set("*?") & set(its[0]) for its in terms.values())
        if "run" in terms or not is_one_name:
            raise
        if not (model := terms.get("model", [""])[0].strip()):
            raise
        runs = list(side_runs(snapshot).values())
        hint = "" if any(run.model == model for run in runs) else name_hint(model, runs)
        statement = f"{text} has no run yet, so everything is missing."
        return Side(text, {}, terms), [Note("new_side", statement, hint.strip(), "warning")]
    if "run" not in side.terms:
        return side, []
    statement = f"the side {text} is chosen by run, so what other runs finished counts as missing."
    return side, [Note("side_of_runs", statement, "Name the model to count those.", "warning")]


def trials_of(
    snapshot: Snapshot, selection: Selection, side: Side, other: Side | None = None
) -> SelectedTrials | None:
    """Return a side's trials, if it has any. `other` helps to choose their source, and ablations
    and synthetic runs are left out as they are in a comparison."""
    if not side.runs:
        return None
    sides = [its.condition() for its in (side, other) if its and its.runs]
    trials = select_trials(snapshot, selection, sides)
    run_ids = snapshot.fetch(f"select distinct run_id from {trials.relation} where {sides[0]}")
    if not run_ids:
        return None
    side, notes = side.keep_first_section({side.runs[run_id].section for (run_id,) in run_ids})
    relation = f"(from {trials.relation} where {side.condition()})"
    return replace(trials, relation=relation, notes=(*trials.notes, *notes))


def count_entry(trials: SelectedTrials, name: str) -> CountedEntry:
    """Count a side's trials. It is an error if they are of several entries."""
    counted = count_trials(trials)
    rows = trials.snapshot.fetch(
        f"select {', '.join(SLOT_SQL)}, entry_id, list(distinct run_id), bool_or({IS_SCORED}) "
        f"from {counted.copied} group by all"
    )
    # A run that crashed at once tells neither its version nor its agent, and so is no other entry.
    with_scores = {_family(slot_of(row)) for row in rows if row[-1]}
    scored_ids = {row[-3] for row in rows if row[-1]}
    rows = [
        row for row in rows if row[-3] in scored_ids or _family(slot_of(row)) not in with_scores
    ]
    homes, _ = join_unknown(map(slot_of, rows))
    entry, *others = entries = sorted(set(homes.values()), key=entry_order)
    if others:
        names = entry_names(entries)
        raise WarehouseError(
            f"{name} holds several entries: {listed(names[its] for its in entries)}. A plan is for "
            f"one, so narrow it, as in {_selector_of(entries)}."
        )
    runs: dict[Cell, set[int]] = defaultdict(set)
    for row in rows:
        runs[slot_of(row).cell].update(row[-2])
    kept = counted.where(f"entry_id in ({', '.join(f'{row[-3]}::ubigint' for row in rows)})")
    return CountedEntry(entry, kept, dict(runs))


def _family(slot: Slot) -> BoardEntry:
    return slot.entry._replace(agent=UNKNOWN, version=UNKNOWN)


def _selector_of(entries: Sequence[BoardEntry]) -> str:
    """Return a selector for the last of some entries."""
    last = entries[-1]
    terms = [f"model={last.model}"]
    for key in ("agent", "version"):
        if len({getattr(entry, key) for entry in entries}) > 1:
            terms.append(f"{key}={getattr(last, key)}")
    return ",".join([*terms, *(f"tag.{key}={value}" for key, value in last.tags.items())])
