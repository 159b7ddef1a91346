"""The trials of a comparison's two sides, and the warnings about how the sides differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.output.notes import Note, listed, of_kind
from warehouse.results.compare.batches import TrialBatch, is_in, is_like, on_other_versions
from warehouse.results.compare.sides import Side, find_sides, nothing_on_side
from warehouse.sources.registry import shared_traits
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import integer_table
from warehouse.trials.abilities import rows_for
from warehouse.trials.counting import CountedTrials, count_trials
from warehouse.trials.entries import UNKNOWN, Cell, cell_order, version_name
from warehouse.trials.keys import natural_sorted
from warehouse.trials.notes import unscored_words
from warehouse.trials.selected import IS_TASK_DRAWN, SelectedTrials, select_trials, task_source_of
from warehouse.trials.selection import Selection
from warehouse.trials.task_changes import changed_tasks_note, task_setups


@dataclass(frozen=True)
class Matchup:
    """Two sides and their `trials`, in which the column `is_a` tells the sides apart.

    `in_common_cells` has the trials of the suites and environments that can be compared, and all
    that are unscored. `shared_keys` are those of suite and environment in which the sides meet,
    normally both.
    """

    a: Side
    b: Side
    trials: CountedTrials
    in_common_cells: CountedTrials
    shared_keys: tuple[str, ...]
    batches_of_a: list[TrialBatch]
    batches_of_b: list[TrialBatch]
    notes: list[Note]

    @property
    def task_sql(self) -> str:
        """What is equal for trials that pair."""
        return ", ".join(["task_id", *self.shared_keys])


def match_sides(
    snapshot: Snapshot, selection: Selection, a: str, b: str, keys: Sequence[str] = ()
) -> Matchup:
    """Find the sides that two names stand for, and count their trials."""
    side_a, side_b = find_sides(snapshot, a, b)
    return match_found_sides(snapshot, selection, side_a, side_b, keys)


def match_found_sides(
    snapshot: Snapshot, selection: Selection, side_a: Side, side_b: Side, keys: Sequence[str] = ()
) -> Matchup:
    """Count the trials of two sides."""
    on_a, on_b = side_a.condition(), side_b.condition()
    trials = select_trials(snapshot, selection, [on_a, on_b])
    runs = integer_table(run_id=side_a.runs | side_b.runs)
    relation = (
        f"(from (select *, {on_a} as is_a, {on_b} as is_b "
        f"from {trials.relation} inner join {runs} using (run_id)) where is_a or is_b)"
    )
    return match_up(count_sides(replace(trials, relation=relation), keys), side_a, side_b)


def count_sides(
    trials: SelectedTrials, keys: Sequence[str], apart: Sequence[str] = ()
) -> CountedTrials:
    """Count trials that have the columns `is_a` and `is_b`. Each side is counted on its own."""
    relation = f"(select *, {IS_TASK_DRAWN} as is_task_drawn from {trials.relation})"
    columns = ["is_a", "is_b", "is_task_drawn", "prompt_id"]
    sided = replace(trials, relation=relation)
    return count_trials(sided, keys, columns=columns, apart=["is_a", *apart])


def match_up(trials: CountedTrials, a: Side, b: Side) -> Matchup:
    """Find where two sides can be compared, given their trials from `count_sides`."""
    batches = [
        TrialBatch(**row)
        for row in trials.snapshot.table(
            f"select {', '.join(TrialBatch._fields[:-1])}, count(*) as size "
            f"from {trials.in_rates} left join {rows_for('prompts')} using (source, prompt_id) "
            "group by all"
        )
    ]
    a, all_of_a, notes_a = _narrowed(trials, a, [batch for batch in batches if batch.is_a])
    b, all_of_b, notes_b = _narrowed(trials, b, [batch for batch in batches if batch.is_b])
    _refuse_unfit_sides(a, b, all_of_a, all_of_b)
    if notes_a or notes_b:
        on_a, on_b = (
            f"(is_{name} and run_id in {integer_table(run_id=side.runs)})"
            for name, side in (("a", a), ("b", b))
        )
        trials = trials.where(f"{on_a} or {on_b}", f"* replace ({on_a} as is_a)")
    if aside := on_other_versions(b, all_of_b, all_of_a):
        trials = trials.where(f"is_a or not ({is_like(b, aside)})")
        all_of_b = [batch for batch in all_of_b if batch not in aside]
        notes_b.append(_other_versions_note(a, b, _versions(aside)))
    shared_keys, (of_a, of_b), cell_notes = _common_cells(a, b, [all_of_a, all_of_b])
    notes = [*trials.notes, *notes_a, *notes_b, *cell_notes]
    notes += [*_side_notes(trials, a, of_a), *_side_notes(trials, b, of_b)]
    notes += _difference_notes(of_a, of_b, shared_keys)
    common = trials.where(
        f"not ({trials.has_value}) "
        f"or case when is_a then {_in_cells(of_a)} else {_in_cells(of_b)} end"
    )
    if of_kind(notes, "different_versions"):
        setups = task_setups(common, ["is_a"])
        notes += changed_tasks_note(trials, "between the versions", setups[True,], setups[False,])
    return Matchup(a, b, trials, common, shared_keys, all_of_a, all_of_b, notes)


def on_shared_versions(matchup: Matchup) -> Matchup | None:
    """Return the matchup without A's `on_other_versions` either, or None if it has none."""
    a, b = matchup.a, matchup.b
    if not (aside := on_other_versions(a, matchup.batches_of_a, matchup.batches_of_b)):
        return None
    return match_up(matchup.trials.where(f"not (is_a and ({is_like(a, aside)}))"), a, b)


def _other_versions_note(a: Side, b: Side, versions: list[str]) -> Note:
    statement = (
        f"{b.name} is compared on the version that {a.name} has, and not on "
        f"{listed(map(version_name, versions))}."
    )
    advice = "A side such as model=NAME,version=V chooses another."
    return Note("other_versions", statement, advice, side=b.name, versions=versions)


def _narrowed(
    trials: CountedTrials, side: Side, batches: list[TrialBatch]
) -> tuple[Side, list[TrialBatch], list[Note]]:
    """Leave out the side's ablations and synthetic runs, if it has others."""
    if not batches and trials.metrics.usual.is_amount:
        runs = integer_table(run_id=side.runs)
        if trials.snapshot.fetch(f"from {trials.copied} where run_id in {runs} limit 1"):
            raise WarehouseError(f"{side.name} has only {unscored_words(trials)}.")
    if not batches:
        raise nothing_on_side(trials.snapshot, trials.selection, side.terms, trials.trial_word)
    side, notes = side.keep_first_section({side.runs[each.run_id].section for each in batches})
    return side, [batch for batch in batches if batch.run_id in side.runs], notes


def _in_cells(batches: Sequence[TrialBatch]) -> str:
    """Return the condition for a trial in one of these batches' cells."""
    return " or ".join(map(is_in, _cells(batches)))


def _cells(batches: Sequence[TrialBatch]) -> list[Cell]:
    return sorted({batch.cell for batch in batches}, key=cell_order)


def _refuse_unfit_sides(a: Side, b: Side, of_a: list[TrialBatch], of_b: list[TrialBatch]) -> None:
    if {batch.is_task_drawn for batch in of_a}.isdisjoint(batch.is_task_drawn for batch in of_b):
        one, other = (
            shared_traits(task_source_of(each.source, each.is_task_drawn) for each in its).contents
            for its in sorted((of_a, of_b), key=lambda its: not its[0].is_task_drawn)
        )
        raise WarehouseError(f"Of {a.name} and {b.name}, one is {one} and the other {other}.")
    if shared := set(of_a) & set(of_b):
        raise WarehouseError(
            f"{a.name} and {b.name} overlap: {sum(batch.size for batch in shared)} results are on "
            "both sides. Narrow one, as in run=NAME or model=NAME,benchmark_version=1.1."
        )


def _place(where: TrialBatch | Cell, keys: Sequence[str]) -> tuple[Any, ...]:
    return tuple(getattr(where, key) for key in keys)


def _common_cells(
    a: Side, b: Side, batches: list[list[TrialBatch]]
) -> tuple[tuple[str, ...], list[list[TrialBatch]], list[Note]]:
    """Keep the batches in the cells that both sides have.

    Sides without a common cell meet in their common suites, or else in their common environments,
    or else as a whole. Return the keys in which they meet, each side's batches, and warnings.
    """
    choices: list[tuple[str, ...]] = [("suite", "environment"), ("suite",), ("environment",), ()]
    for keys in choices:
        places_a, places_b = ({_place(batch, keys) for batch in its} for its in batches)
        if shared := places_a & places_b:
            break
    kept = [[batch for batch in its if _place(batch, keys) in shared] for its in batches]
    notes = []
    if len(keys) < 2:
        cells_a, cells_b = map(_cells, kept)
        statement = (
            f"the sides share no suite and environment ({listed(cells_a)} against "
            f"{listed(cells_b)}), so the difference is also one between tasks."
        )
        notes.append(Note("no_common_cell", statement, severity="warning", a=cells_a, b=cells_b))
    for side, its in zip((a, b), batches, strict=True):
        if alone := [batch for batch in its if _place(batch, keys) not in shared]:
            cells, count = _cells(alone), sum(batch.size for batch in alone)
            statement = (
                f"only {side.name} has {listed(cells)} scored; "
                f"its {count} results there are not compared."
            )
            values: dict[str, Any] = {"side": side.name, "cells": cells, "count": count}
            notes.append(Note("unshared_cells", statement, severity="warning", **values))
    return keys, kept, notes


def _versions(batches: Sequence[TrialBatch]) -> list[str]:
    return natural_sorted({batch.benchmark_version for batch in batches}, "version")


def _side_notes(trials: SelectedTrials, side: Side, batches: list[TrialBatch]) -> Iterator[Note]:
    """Say what is unusual about one side's trials."""
    name, runs = side.name, [side.runs[batch.run_id] for batch in batches]
    for section in sorted({run.section for run in runs} - {"real"}):
        yield Note(section, f"{name} holds {section} runs.", side=name)
    if _versions(batches) == [UNKNOWN] and trials.task_source.stated_suites:
        statement = f"The benchmark version of {name} is unknown."
        yield Note("unknown_version", statement, "`label` can set it.", side=name)


def _difference_notes(
    of_a: list[TrialBatch], of_b: list[TrialBatch], shared_keys: Sequence[str]
) -> Iterator[Note]:
    """Warn if the sides had different benchmark versions or differently worded prompts."""
    versions_a, versions_b = _versions(of_a), _versions(of_b)
    if versions_a != versions_b and [UNKNOWN] not in (versions_a, versions_b):
        statement = (
            f"the sides differ in benchmark version ({listed(versions_a)} against "
            f"{listed(versions_b)}), so they may not have had the same rules."
        )
        yield Note("different_versions", statement, "", "warning", a=versions_a, b=versions_b)
    reworded = []
    for cell in _cells([*of_a, *of_b]):
        place = _place(cell, shared_keys)
        prompts_a, prompts_b = (
            {batch.template_id for batch in its if _place(batch, shared_keys) == place} - {None}
            for its in (of_a, of_b)
        )
        if prompts_a and prompts_b and prompts_a != prompts_b:
            reworded.append(cell)
    if reworded:
        statement = f"the sides differ in prompt, in {listed(reworded)}."
        yield Note("different_prompts", statement, severity="warning", cells=reworded)
