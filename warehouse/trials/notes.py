"""The notes that several questions give about their tallies."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from warehouse.output.notes import Note, listed
from warehouse.trials.amounts import AMOUNTS
from warehouse.trials.counting import CountedTrials
from warehouse.trials.entries import SLOT_SQL, SYNTHETIC_NOTE, Cell, Slot, cell_order, slot_of
from warehouse.trials.keys import Group, natural_sorted
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.selected import SelectedTrials
from warehouse.trials.tallies import Tally

_FEWEST_CLUSTERS = 10  # with fewer, the coverage of the intervals has not been measured


def unscored_words(trials: SelectedTrials) -> str:
    """Name the trials that have no value for the metric."""
    selection, words = trials.selection, f"{trials.trial_word}s"
    if selection.metric not in AMOUNTS:
        return f"unscored {words}"
    no_score = "no score or " * (selection.unscored == "skip")
    return f"{words} with {no_score}no known {AMOUNTS[selection.metric].words}"


def unscored_note(trials: SelectedTrials, count: int, owners: Sequence[str] = ()) -> Note:
    """Return the note that so many trials, of these entries if any are named, are unscored."""
    whose = f", of {listed(owners)}" if owners else ""
    fate = "counted as failures" if trials.selection.are_unscored_zero else "which are not in n"
    words = unscored_words(trials)
    statement = f"{words[0].upper()}{words[1:]}, {fate}: {count}{whose}."
    return Note("unscored", statement, unscored_advice(trials), count=count, owners=owners)


def unscored_advice(trials: SelectedTrials) -> str:
    return "" if trials.selection.metric in AMOUNTS else "`check` names them."


def unfinished_note(trials: SelectedTrials, count: int) -> Note:
    statement = f"Unfinished {trials.trial_word}s counted as they stand: {count}."
    return Note("unfinished", statement, "`check` names them.", count=count)


def outside_totals_notes(sizes: Mapping[str, int], noun: str) -> list[Note]:
    """Name the cells that their suite's total leaves out, each with its number of `noun`s."""
    cells = (f"{cell}, with {size:,} {noun}{'s' * (size != 1)}" for cell, size in sizes.items())
    statement = f"Shown apart, and counted in no total: {listed(cells)}."
    return [Note("outside_totals", statement, cells=dict(sizes))] if sizes else []


def counting_notes(
    trials: SelectedTrials, tallies: Collection[Tally], owners: Sequence[str] = ()
) -> Iterator[Note]:
    """Say how many trials are unfinished or unscored. `owners` name those with unscored ones."""
    if count := sum(its.unfinished for its in tallies):
        yield unfinished_note(trials, count)
    if count := sum(its.unscored for its in tallies):
        yield unscored_note(trials, count, owners)


def interval_notes(trials: SelectedTrials, tallies: Iterable[Tally]) -> Iterator[Note]:
    """Say what the intervals allow for, which is repeats, replicates and clusters."""
    selection, task = trials.selection, trials.task_word
    rated = [its for its in tallies if its.n]
    if any(its.has_repeats for its in rated):
        statement = (
            f"Repeats are averaged within their {task}, every {task} weighs the same, and "
            f"intervals are clustered by {task}."
        )
        yield Note("clustered", statement, severity="method")
    if any(its.may_have_replicates and its.summary().replicates for its in rated):
        statement = (
            f"Each {selection.replicate or 'run or seed that repeats the ' + task + 's'} is a "
            f"replicate, and intervals allow for the variation between replicates."
        )
        advice = "" if selection.replicate else "--replicate none takes them for repeats."
        yield Note("replicates", statement, advice, "method", key=selection.replicate)
    clustered = (its.summary().clusters for its in rated if its.tallies.has_clusters)
    if counts := [its.groups for its in clustered if its]:
        key = rated[0].tallies.trials.cluster_key
        statement = f"Intervals and tests allow for {task}s that share their {key}."
        advice = "" if selection.cluster else "The logs name that key; --cluster none ignores it."
        yield Note("clusters", statement, advice, "method", key=key)
        if (fewest := min(counts)) < _FEWEST_CLUSTERS:
            statement = (
                f"some results have only {fewest} value{'s' * (fewest > 1)} of {key}. "
                f"The intervals are tested only from {_FEWEST_CLUSTERS} clusters up."
            )
            yield Note("few_clusters", statement, severity="warning", count=fewest)


def replicate_key_notes(trials: SelectedTrials, names: Mapping[Tally, str]) -> Iterator[Note]:
    """Say which of these tallies, by their names, lack values of the key that --replicate names."""
    key = trials.selection.replicate
    kinds = defaultdict(set)
    for tally, name in names.items():
        if key and tally.may_have_replicates:
            values = tally.by_task.replicates
            kinds[len(values) == 1, "" in values].add(name)
    named = {kind: listed(natural_sorted(its)) for kind, its in kinds.items()}
    if fixed := named.get((True, True)):
        yield Note("fixed_side", f"Taken as fixed, for want of a {key}: {fixed}.", key=key)
    if single := named.get((True, False)):
        statement = (
            f"there is only one {key} for {single}, so the result holds for that one and says "
            "nothing about others."
        )
        yield Note("single_replicate", statement, severity="warning", key=key)
    if mixed := named.get((False, True)):
        statement = f"some results of {mixed} have no {key}, and count as one more replicate."
        yield Note("missing_replicate", statement, "`label --tag` sets it.", "warning", key=key)


def data_notes(trials: SelectedTrials, relation: str, has_value: str = IS_SCORED) -> list[Note]:
    """Return the notes on the synthetic, unfinished and unscored trials of a relation, for a
    question that has no tallies. It is an error if none is scored."""
    [(scored, synthetic, unfinished, unscored)] = trials.snapshot.fetch(
        f"select count(*) filter ({has_value}), count(*) filter (is_synthetic), "
        f"count(*) filter (is_unfinished), count(*) filter (not {has_value}) from {relation}"
    )
    if not scored:
        raise trials.nothing_matches()
    notes = [SYNTHETIC_NOTE] if synthetic else []
    notes += [unfinished_note(trials, unfinished)] if unfinished else []
    return notes + ([unscored_note(trials, unscored)] if unscored else [])


def synthetic_notes(slots: Iterable[Iterable[Slot]]) -> list[Note]:
    return [SYNTHETIC_NOTE] * any(s.entry.section == "synthetic" for its in slots for s in its)


def slots_by_group(trials: CountedTrials, keys: Sequence[str]) -> dict[Group, set[Slot]]:
    """Return the entries and cells that each group has in its n. `keys` are SQL."""
    slots = defaultdict(set)
    for row in trials.snapshot.fetch(
        f"select distinct {', '.join([*SLOT_SQL, *keys])} from {trials.in_rates}"
    ):
        slots[row[len(SLOT_SQL) :]].add(slot_of(row))
    return slots


def pooling_notes(keys: Sequence[str], slots: Mapping[Group, Collection[Slot]]) -> Iterator[Note]:
    """Warn if rows pool what the leaderboard keeps apart, or cover different cells unseen.

    `slots` has the entries and cells of each row, by the values of its keys.
    """
    if {"run", *Cell._fields} <= set(keys):
        return
    entries = ({slot.entry for slot in its} for its in slots.values())
    if "run" not in keys and any(len(its) > len({e.model for e in its}) for its in entries):
        statement = (
            "some rows pool a model's agents, versions, settings, ablations or synthetic runs."
        )
        yield Note("pooled_entries", statement, "--by run keeps them apart.", "warning")
    shown = [n for n, key in enumerate(keys) if key in Cell._fields]
    cells = defaultdict(list)
    for group, its in slots.items():
        if its:
            cells[tuple(group[n] for n in shown)].append({slot.cell for slot in its})
    uneven = [c for rows in cells.values() for c in set.union(*rows) - set.intersection(*rows)]
    if uneven:
        uneven.sort(key=cell_order)
        statement = (
            "the rows cover different suites or environments, so their rates cannot be compared "
            f"as they stand. Only some include {listed(uneven)}."
        )
        advice = "Add suite,environment to --by, or choose one with --suite and --environment."
        yield Note("uneven_cells", statement, advice, "warning", cells=uneven)
