"""Taking over the names, labels and notes of another warehouse. Where they conflict, ours stay."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from warehouse.files.names import split_ending
from warehouse.ingest.catalog import Catalog
from warehouse.ingest.labels import conflicts
from warehouse.ingest.places import MergedRun, Place
from warehouse.ingest.warehouses.opening import MANIFEST
from warehouse.store.layout import RunRow
from warehouse.store.sql import integer_table
from warehouse.store.writer import Writer


class IncomingNote(NamedTuple):
    source: str
    trial_id: int
    key: str
    value: str


def run_for(catalog: Catalog, place: Place, merged: MergedRun) -> RunRow:
    """Return a copy of the other's run. It keeps its name, unless one of ours has that."""
    *_, folder, file = ["", *place.path.split("/")]
    owner = folder if file == MANIFEST else split_ending(file)[0]
    parent = catalog.source_at(merged.archived_from) if merged.archived_from else None
    name = merged.run.name
    while catalog.has_run_named(name, place.source):
        name = f"{owner}/{name}"
    return replace(
        merged.run,
        name=name,
        archived_from=parent.run_id if parent else None,
        is_pruned=bool(merged.run.is_pruned) and not merged.run.archived_from,
    )


def take_labels(catalog: Catalog, run_id: int, merged: MergedRun) -> list[str]:
    """Give a run the other's labels that it lacks, and describe those that conflict."""
    ours = catalog.labels_of(run_id)
    catalog.set_labels(
        run_id, {name: value for name, value in merged.labels.items() if ours.get(name) is None}
    )
    return [
        f"{name} is {ours[name]!r} here and {merged.labels[name]!r} there"
        for name in conflicts(merged.labels, ours)
    ]


def take_notes(writer: Writer, notes: Sequence[IncomingNote]) -> Iterator[str]:
    """Store the notes that are new, and describe those that conflict with ours."""
    if not notes:
        return
    ids = integer_table(id={note.trial_id for note in notes})
    ours = {
        row[:3]: row[3:]
        for row in writer.fetch(
            "select source, trial_id, key, value, run || '/' || episode from notes_on_trials "
            f"left join trials using (source, trial_id) where trial_id in {ids}"
        )
    }
    writer.insert("notes_on_trials", [note._asdict() for note in notes if note[:3] not in ours])
    for note in notes:
        value, trial = ours.get(note[:3], (note.value, None))
        if value != note.value:
            whose = trial or "an archived trial"
            yield f"{note.key} of {whose} is {value!r} here and {note.value!r} there"
