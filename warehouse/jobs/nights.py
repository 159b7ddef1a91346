"""Reading a job's nights from the warehouse, including those whose results were replaced.

Replaced results are in no shareable snapshot, so this reads the private one under the job's
filters, and masks each name as it is read.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from warehouse.jobs.arrivals import add_arrivals, include_replaced, with_keys
from warehouse.jobs.night_rule import Night, day_in, form_nights, names_nights, without_date
from warehouse.reports.sharing import SharedSnapshot
from warehouse.results.compare.sides import find_sides
from warehouse.sources.readers import SNAPSHOT_SOURCES
from warehouse.sources.registry import shared_traits
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import identifier, integer_table
from warehouse.trials.counting import CountedTrials, count_trials
from warehouse.trials.entries import (
    UNKNOWN,
    BoardEntry,
    Cell,
    Slot,
    cell_order,
    entry_names,
    entry_order,
    slot_of,
)
from warehouse.trials.selected import SelectedTrials, select_every_source, select_trials
from warehouse.trials.tallies import Tallies, Tally
from warehouse.trials.temporary_tables import statement, temporary_table

Row = dict[str, Any]

_PART_ID = "(hash(arrival_id, run_id, suite, environment, benchmark_version) >> 1)::bigint"
_SETS = ("tasks", "finished", "solved", "planned_attempts", "seeded_attempts")


class Nights:
    """The nights of the selected trials. Each list of `series` is one entry's in one cell."""

    def __init__(self, shared: SharedSnapshot, snapshot: Snapshot, accepted: Collection[int]):
        self._shared, self._snapshot = shared, snapshot
        [(self.last_arrival,)] = snapshot.fetch("select coalesce(max(arrival_id), 0) from arrivals")
        self._arrived = self._select()
        self.task_word = self._arrived.task_word
        self.series = self._form_series(accepted) if self._arrived.sources else []
        self._names = entry_names({series[0].slot.entry for series in self.series})
        self._numbers = {
            night: n for n, night in enumerate(night for its in self.series for night in its)
        }
        self._counted = self._count() if self.series else None

    def entry_name(self, night: Night) -> str:
        return self._names[night.slot.entry]

    def name(self, night: Night) -> str:
        """Name a night's entry, and its cell if that has a name."""
        cell = night.slot.cell
        return self.entry_name(night) + f" on {cell}" * (cell != Cell(UNKNOWN, None))

    def tallies(self, nights: Iterable[Night], *, as_named: bool = False) -> dict[Night, Tally]:
        """Tally some nights. With `as_named`, no comparison of theirs is ever unpaired."""
        numbers = {night: self._numbers[night] for night in nights}
        if not (numbers and self._counted):
            return {}
        columns = "* replace (true as is_task_named)" if as_named else "*"
        chosen = f"night_number in {integer_table(number=numbers.values())}"
        tallies = Tallies(self._counted.where(chosen, columns), ["night_number"])
        return {night: tallies[number,] for night, number in numbers.items()}

    def on_side(self, name: str) -> set[Night]:
        """Return the nights that have trials of a side of `compare`."""
        [side] = find_sides(self._shared.private, name)
        rows = self._snapshot.fetch(
            f"select distinct part_id from {self._arrived.relation} "
            f"where origin_id in {integer_table(id=side.runs)} and {side.trial_condition()}"
        )
        parts = {part_id for (part_id,) in rows}
        return {night for night in self._numbers if night.parts & parts}

    def scored_since(self, arrival: int) -> dict[int, int]:
        """Count the scored trials of each run that came after an arrival."""
        query = (
            f"select run_id, count(*) from {self._arrived.relation} "
            f"where arrival_id > {arrival} and is_scored(success, score) group by run_id"
        )
        return dict(self._snapshot.fetch(query))

    def _select(self) -> SelectedTrials:
        snapshot, selection = self._snapshot, self._shared.private_selection
        select = select_every_source if selection.is_by_outcome else select_trials
        trials = select(snapshot, selection)
        # A condition cannot rule unscored trials out, even those of a model that it is not for.
        fits = "bool_or(is_scored(success, score)) over (partition by source, model)"
        table = temporary_table(
            snapshot,
            f"select *, {_PART_ID} as part_id from {with_keys(trials.relation)} "
            "inner join arrived_trials using (trial_key) inner join arrivals using (arrival_id) "
            + f"qualify {fits}"
            * bool(selection.condition_words),
        )
        sources = tuple(snapshot.table(f"select distinct source from {table}").column("source"))
        return replace(trials, relation=table, sources=sources, task_source=shared_traits(sources))

    def _mask_tags(self) -> dict[int, list[str]]:
        """Put masked tags in place of the stored ones, and return their values by run."""
        masker, fetch = self._shared.masker, self._snapshot.fetch
        of_runs = f"run_id in (select run_id from {self._arrived.relation})"
        fetch("create temp table all_run_tags as from all_run_tags")
        values = defaultdict(list)
        for run_id, key, value in fetch(f"from all_run_tags where {of_runs} order by all"):
            values[run_id].append(value)
            if (masked := masker.value(key, value)) != value:
                change = "update all_run_tags set value = $3 where run_id = $1 and key = $2"
                fetch(change, [run_id, key, masked])
        return values

    def _form_series(self, accepted: Collection[int]) -> list[list[Night]]:
        tags, mask = self._mask_tags(), self._shared.masker.text
        by_outcome = replace(self._arrived, selection=self._arrived.selection.by_outcome)
        arrived = count_trials(by_outcome).with_left_out
        table = self._snapshot.table(statement("night_parts", arrived=arrived))
        slots = [
            slot_of(tuple(text and mask(text) for text in row[: table.columns.index("source")]))
            for row in table.rows
        ]
        rows = list(table)
        for number, (row, (entry, cell)) in enumerate(zip(rows, slots, strict=True)):
            if row["model"] == row["run"]:  # nothing but the name of its file or folder states it
                slots[number] = Slot(entry._replace(model=without_date(entry.model)), cell)
        dropped = _settings_of_nights(rows, slots)
        parts: dict[tuple[Slot, str], list[Night]] = defaultdict(list)
        for row, (entry, cell) in zip(rows, slots, strict=True):
            slot = Slot(_without(entry, dropped[entry.model]), cell)
            parts[slot, row["source"]].append(
                _part(row, slot, mask(row["run"]), tags[row["run_id"]])
            )
        for model, keys in dropped.items():
            pairs = zip(rows, slots, strict=True)
            runs = integer_table(id={row["run_id"] for row, at in pairs if at.entry.model == model})
            for key in keys:
                delete = f"delete from all_run_tags where key = $1 and run_id in {runs}"
                self._snapshot.fetch(delete, [key])
        order = sorted(parts, key=lambda its: (entry_order(its[0].entry), cell_order(its[0].cell)))
        return [form_nights(parts[each], accepted) for each in order]

    def _count(self) -> CountedTrials:
        """Count each night's trials on their own, so that none is a repeat of another night's."""
        numbers = {part: n for night, n in self._numbers.items() for part in night.parts}
        numbered = integer_table(part_id=numbers, night_number=numbers.values())
        relation = f"(from {self._arrived.relation} inner join {numbered} using (part_id))"
        trials = replace(self._arrived, relation=relation)
        return count_trials(trials, columns=["night_number"], apart=["night_number"])


@contextmanager
def open_nights(
    shared: SharedSnapshot, accepted: Collection[int], unrecorded_at: datetime | None = None
) -> Iterator[Nights]:
    """Provide the nights. For a warehouse that cannot be written, pass `unrecorded_at`, which is
    when the trials that no job has recorded are taken to have arrived."""
    with Snapshot(shared.private.connection.cursor(), shared.path) as snapshot:
        snapshot.fetch(f"use {identifier(shared.database)}")
        include_replaced(snapshot.fetch)
        if unrecorded_at:
            for table in ("arrivals", "arrived_trials"):
                snapshot.fetch(f"create temp table {table} as from {table}")
            add_arrivals(snapshot.fetch, unrecorded_at)
        yield Nights(shared, snapshot, accepted)


def _settings_of_nights(rows: list[Row], slots: list[Slot]) -> dict[str, set[str]]:
    """Return the keys of each model's settings that only tell its nights apart."""
    by_model = defaultdict(list)
    for row, slot in zip(rows, slots, strict=True):
        by_model[slot.entry.model].append((row["seen_at"], slot.entry.tags))
    return {
        model: {
            key
            for key in {key for _, tags in its for key in tags}
            if names_nights(key, [(time, tags.get(key, "")) for time, tags in its])
        }
        for model, its in by_model.items()
    }


def _without(entry: BoardEntry, keys: Collection[str]) -> BoardEntry:
    kept = (its for its in entry.settings.split(", ") if its.partition("=")[0] not in keys)
    return entry._replace(settings=", ".join(kept))


def _part(row: Row, slot: Slot, run: str, tags: list[str]) -> Night:
    day = day_in([*tags, row["run"].replace(row["model"], "") or row["run"]])
    sets: dict[str, Any] = {name: set(row[name] or ()) - {None} for name in _SETS}
    return Night(
        slot,
        parts={row["part_id"]},
        arrivals={row["arrival_id"]},
        sightings={(row["seen_at"], row["run_id"])},
        origins={row["origin_id"]},
        live_runs=set() if row["is_replaced"] else {run},
        stated_days={day} if day else set(),
        is_snapshot=row["source"] in {each.name for each in SNAPSHOT_SOURCES.values()},
        **sets,
    )
