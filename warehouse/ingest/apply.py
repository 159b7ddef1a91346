"""Carrying out plans, on the catalogue in memory and on the rows in the warehouse."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from msgspec.structs import replace

from warehouse.ingest.catalog import RunContents, StoredEntry
from warehouse.ingest.identity import are_equal
from warehouse.ingest.naming import name_new_runs
from warehouse.ingest.places import Place
from warehouse.ingest.plan_items import Fate, ItemPlan, PrunePlan, fate_of
from warehouse.ingest.stored import StoredCatalog
from warehouse.ingest.summary import COUNTS
from warehouse.ingest.warehouses.merging import IncomingNote
from warehouse.sources.protocol import Entry, Item, ResultSource
from warehouse.sources.registry import SOURCES
from warehouse.store.bulk.row_changes import NewRows, RowChanges
from warehouse.store.bulk.spool import Spool
from warehouse.store.layout import IngestRow, ProblemRow, RunRow, SourceRow
from warehouse.store.writer import Writer
from warehouse.version import __version__

_COUNTED_AS = {
    Fate.ADD: "added",
    Fate.UPDATE: "updated",
    Fate.REPLACE: "updated",
    Fate.SAME: "unchanged",
    Fate.KEEP_STORED: "unchanged",
    Fate.UNSCORED: "unscored",
}
_STORES_ITEM = (Fate.ADD, Fate.UPDATE, Fate.REPLACE)
_PLAIN_ENTRY = StoredEntry()


class Applier:
    """Makes the changes of one write, and publishes them."""

    def __init__(self, writer: Writer, spool: Spool) -> None:
        self.writer = writer
        self.stored = StoredCatalog(writer)
        self.catalog = self.stored.catalog
        self.rows = {source: RowChanges(writer, source, spool) for source in SOURCES}
        self.counts: Counter[str] = Counter()
        self.archived: dict[int, Counter[str]] = defaultdict(Counter)  # by archive, then by cause
        self.incoming_notes: list[IncomingNote] = []
        self._new_runs: set[int] = set()
        self._changed_runs: set[int] = set()
        self._archives: dict[int, int] = {}
        self._highest_source_id = max(self.catalog.sources, default=0)
        self._highest_item_ids: dict[ResultSource, int] = {}
        self._started = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
        self._has_published = False

    def load(self, run_ids: Iterable[int]) -> None:
        """Have the contents of these runs in memory, with what was pruned from them."""
        wanted = set(run_ids)
        wanted |= {
            each.run_id for id in wanted for each in self.catalog.archives_of(id) if each.is_pruned
        }
        for source, ids in self._by_source(wanted - self.catalog.contents.keys()).items():
            self.rows[source].flush()
            self.stored.load_contents(source, ids)

    def add_run(self, source: ResultSource, name: str, *, is_named: bool) -> int:
        return self._add(
            RunRow(
                run_id=0,
                kind=source.run_kinds[0],
                name=name,
                base_name=name,
                inferred_model=name,
                saw_cheats=False,
                is_synthetic=False,
                is_named=is_named,
                is_archived=False,
                is_pruned=False,
            )
        )

    def add_merged_run(self, run: RunRow) -> int:
        """Add a run of another warehouse, which has its name already."""
        self._new_runs.remove(run_id := self._add(run))
        return run_id

    def _add(self, run: RunRow) -> int:
        run.run_id = self.stored.highest_run_id = self.stored.highest_run_id + 1
        self.catalog.add_run(run)
        self.catalog.contents[run.run_id] = RunContents()
        self._new_runs.add(run.run_id)
        return run.run_id

    def name_run(self, run_id: int, name: str) -> None:
        """Give its first chosen name to a run that was only called after its file."""
        run = self.catalog.runs[run_id]
        if run.name != name:
            run.name = run.base_name = name
            self._new_runs.add(run_id)
        run.is_named = True
        self.catalog.add_run(run)

    def add_source(self, place: Place, run_id: int, moved_sources: list[int]) -> SourceRow:
        """Record a new place of a run. It takes over the entries of the places that moved there."""
        catalog, entries = self.catalog, self.catalog.contents[run_id].entries
        self._highest_source_id += not moved_sources
        source_id = min(moved_sources, default=self._highest_source_id)
        for moved in sorted(moved_sources):
            if moved != source_id:
                self.rows[place.source].delete_entries(
                    moved, entries[moved].keys() & entries[source_id].keys()
                )
                self.rows[place.source].move_entries(
                    moved, source_id, run_id, {id: id for id in entries[moved]}
                )
                entries[source_id] |= entries.pop(moved) | entries[source_id]
            self.forget_source(catalog.sources[moved])
        is_default_run = place.part is None and not place.source.has_run_folders
        source = SourceRow(
            source_id=source_id,
            run_id=run_id,
            path=place.path,
            member=place.member,
            part=place.part,
            is_default_run=is_default_run,
        )
        catalog.add_source(source)
        self.stored.set_gone(source, is_gone=False)
        return source

    def forget_source(self, source: SourceRow) -> None:
        self.catalog.drop_source(source)
        if source.source_id in self.catalog.gone and not self.catalog.sources_at(source.path):
            self.catalog.files.pop(source.path, None)

    def vacate(self, source: SourceRow) -> None:
        """Free a run's place for whatever lies there now. The run counts as having moved away."""
        self.catalog.drop_source(source)
        parent, name = os.path.split(source.path)
        source.path = os.path.join(parent, f"replaced-{source.source_id}", name)
        self.catalog.add_source(source)
        self.stored.set_gone(source, is_gone=True)

    def apply_items(
        self, place: Place, run_id: int, source_id: int | None, plan: ItemPlan
    ) -> Counter[str]:
        """Store what a place holds, and return how many of its items count as added and so on."""
        rows, contents = self.rows[place.source], self.catalog.contents.get(run_id, RunContents())
        old_entries = contents.entries.get(source_id or 0, {})
        # A file that was read whole has all its entries written again, since their order counts.
        is_rewritten = place.missing is None and not place.source.has_unique_keys
        entries = {} if is_rewritten else old_entries
        counts = Counter(unchanged=place.unchanged)
        for index, (entry, fate) in enumerate(zip(place.entries, plan.fates, strict=True)):
            item, old_id = entry.item, plan.stored_ids.get(index)
            id = old_id
            if index in plan.restored:
                id = self._move(*plan.restored[index], run_id)
            counts["added" if index in plan.restored else _COUNTED_AS[fate]] += 1
            if id is None:
                id = self._new_id(place.source, run_id, item)
            elif fate is Fate.REPLACE:
                self._archive(run_id, id, "replaced")
                id = self._new_id(place.source, run_id, item)
            elif fate is Fate.UPDATE:
                rows.delete_item(id)
            if fate in _STORES_ITEM or fate is Fate.UNSCORED:
                contents.items[id] = item
            if entry.notes and are_equal(item, contents.items[id]):
                notes = entry.notes.items()
                self.incoming_notes += (
                    IncomingNote(place.source.name, id, *each) for each in notes
                )
            seen = (
                StoredEntry(True, entry.name, entry.stamp, item.content)
                if entry.name
                else _PLAIN_ENTRY
            )
            if fate in _STORES_ITEM or entries.get(id) != seen or place.missing is None:
                if old_id in old_entries:
                    rows.delete_entries(source_id or 0, [old_id])
                    del old_entries[old_id]
                if old_id not in (None, id):
                    self._forget_everywhere(run_id, old_id)
                entries[id] = seen
                rows.insert(NewRows(entry.rows, id, run_id, source_id or 0, fate in _STORES_ITEM))
                self._changed_runs.add(run_id)
                if entry.problems:
                    self._add_problems(place, entry, source_id, id, fate)
        if source_id:
            contents.entries[source_id] = entries | old_entries if is_rewritten else entries
            self._mark_vanished(run_id, source_id, plan.vanished)
        self.catalog.note_change(run_id, [source_id])
        return counts

    def _mark_vanished(self, run_id: int, source_id: int, ids: list[int]) -> None:
        if not ids:
            return
        source, contents = self.catalog.source_of(run_id), self.catalog.contents[run_id]
        entries = contents.entries[source_id]
        # A payload that could not be scored is gone once it is mended, or written to its end.
        dropped = {
            id for id in ids if not source.has_unique_keys and not contents.items[id].is_scored
        }
        self._forget_entries(run_id, {source_id: list(dropped)})
        self.rows[source].mark_vanished(source_id, ids)
        entries |= {id: entries[id]._replace(is_present=False) for id in ids if id not in dropped}

    def _add_problems(
        self, place: Place, entry: Entry, source_id: int | None, id: int, fate: Fate
    ) -> None:
        consequence = place.source.consequence(entry, is_kept=fate is Fate.KEEP_STORED)
        for problem in entry.problems:
            self.rows[place.source].add_problem(
                ProblemRow(
                    origin=place.location,
                    source_id=source_id,
                    episode_id=id,
                    path="/".join(filter(None, (place.location, entry.name, problem.file))),
                    severity="error" if problem.is_error or not entry.item.is_scored else "warning",
                    message=f"{problem.cause}. {consequence}",
                )
            )

    def join(self, run_id: int, into: int, shared_ids: Mapping[int, int]) -> None:
        """Move all of a run into another. Of an item that both have, the fuller version stays."""
        catalog, source = self.catalog, self.catalog.source_of(into)
        rows, contents, target = self.rows[source], catalog.contents[run_id], catalog.contents[into]
        new_ids = {}
        for id, item in list(contents.items.items()):
            twin = shared_ids.get(id)
            fate = fate_of(item, target.items[twin] if twin else None)
            new_ids[id] = twin or source.item_id(into, item.key) or id
            if fate is Fate.REPLACE:
                self._archive(into, new_ids[id], "replaced")
            elif fate is Fate.UPDATE:
                rows.delete_item(new_ids[id])
                rows.flush()
            if fate in _STORES_ITEM:
                rows.move_item(id, new_ids[id], into)
            elif item.is_scored and not are_equal(item, target.items[new_ids[id]]):
                self._move(run_id, id, self._archive_of(into))
                self.archived[self._archive_of(into)]["replaced"] += 1
            elif item.is_scored:
                rows.delete_item(id)
            if id != new_ids[id]:  # any notes that did not go with the item go to its twin
                rows.move_notes(id, new_ids[id])
            if fate in _STORES_ITEM or new_ids[id] not in target.items:
                target.items[new_ids[id]] = item
        for each in catalog.sources_of(run_id):
            entries = contents.entries.get(each.source_id, {})
            rows.move_entries(
                each.source_id, each.source_id, into, {id: new_ids[id] for id in entries}
            )
            target.entries[each.source_id] = {new_ids[id]: entry for id, entry in entries.items()}
            catalog.drop_source(each)
            each.run_id = into
            catalog.add_source(each)
        labels = catalog.labels_of(run_id)
        catalog.set_labels(
            into, {name: value for name, value in labels.items() if value is not None}
        )
        for archive in catalog.archives_of(run_id):
            archive.archived_from = into
            catalog.add_run(archive)
        catalog.drop_run(run_id)
        catalog.note_change(into, [None, *target.entries])
        self._changed_runs.add(into)

    def prune(self, run_id: int, plan: PrunePlan) -> int:
        """Archive a run, or what has vanished of it, and return how many results that was."""
        run, items = self.catalog.runs[run_id], self.catalog.contents[run_id].items
        scored = [id for id in plan.item_ids if items[id].is_scored]
        if plan.is_whole_run:
            run.is_archived = run.is_pruned = True
            return len(scored)
        self.rows[self.catalog.source_of(run_id)].flush()
        for id in scored:
            self._archive(run_id, id, "pruned")
        self._forget_entries(run_id, plan.entries)
        archived = set(scored)
        for source_id in plan.entries:
            source = self.catalog.sources[source_id]
            if not archived.isdisjoint(plan.entries[source_id]):
                # The place stays known, so that what returns to it comes back to this run.
                if source_id in self.catalog.gone:
                    self.catalog.files.pop(source.path, None)
            elif not self.catalog.contents[run_id].entries[source_id]:
                self.forget_source(source)
        return len(scored)

    def _forget_entries(self, run_id: int, ids_by_source: Mapping[int, Iterable[int]]) -> None:
        contents = self.catalog.contents[run_id]
        for source_id, ids in ids_by_source.items():
            self.rows[self.catalog.source_of(run_id)].delete_entries(source_id, ids)
            for id in ids:
                del contents.entries[source_id][id]
                self._changed_runs.add(run_id)

    def _forget_everywhere(self, run_id: int, id: int) -> None:
        """Forget the entries of an id that no longer stands for one of the run's items."""
        entries = self.catalog.contents[run_id].entries
        self._forget_entries(
            run_id, {source_id: [id] for source_id, each in entries.items() if id in each}
        )

    def _archive(self, run_id: int, id: int, cause: str) -> None:
        archive_id = self._archive_of(run_id)
        self._move(run_id, id, archive_id)
        self.catalog.runs[archive_id].is_pruned |= cause == "pruned"  # type: ignore[operator]
        self.archived[archive_id][cause] += 1

    def _archive_of(self, run_id: int) -> int:
        """Return the run `RUN@N` of this ingest, which has the labels that the run had before."""
        if run_id not in self._archives:
            run = replace(
                self.catalog.runs[run_id], is_archived=True, is_pruned=False, archived_from=run_id
            )
            self._archives[run_id] = self._add(run)
            self.catalog.tags[run.run_id] = dict(self.catalog.tags[run_id])
        return self._archives[run_id]

    def _move(self, run_id: int, id: int, to_run_id: int) -> int:
        source, item = self.catalog.source_of(run_id), self.catalog.contents[run_id].items.pop(id)
        new_id = source.item_id(to_run_id, item.key) or id
        self.rows[source].move_item(id, new_id, to_run_id)
        self.catalog.contents.get(to_run_id, RunContents()).items[new_id] = item
        self._changed_runs |= {run_id, to_run_id}
        if self.catalog.runs[run_id].archived_from and not self.catalog.contents[run_id].items:
            self.catalog.drop_run(run_id)  # all that was archived in it has come back
        return new_id

    def _new_id(self, source: ResultSource, run_id: int, item: Item) -> int:
        if id := source.item_id(run_id, item.key):
            return id
        if source not in self._highest_item_ids:
            self._highest_item_ids[source] = self.stored.highest_item_id(source)
        self._highest_item_ids[source] += 1
        return self._highest_item_ids[source]

    def flush(self) -> None:
        for rows in self.rows.values():
            rows.flush()

    def save(self) -> None:
        """Write all changes so far, with the final names of the new runs."""
        self.flush()
        for source, ids in self._by_source(self._changed_runs & self.catalog.runs.keys()).items():
            self.stored.summarise(source, ids)
        self._changed_runs.clear()
        name_new_runs(self.catalog, self._new_runs, self.stored.ingest_id)
        self.stored.save()

    def publish(self, paths: Iterable[str], *, is_complete: bool) -> None:
        """Publish the changes, if there are any, with a row in the table `ingests`."""
        self.save()
        if not self.writer.is_writing and not self._has_published:
            return
        for rows in self.rows.values() if is_complete else ():
            rows.delete_orphans()
        self.writer.execute("delete from ingests where ingest_id = $1", [self.stored.ingest_id])
        row = IngestRow(
            ingest_id=self.stored.ingest_id,
            started_at=self._started,
            product_version=__version__,
            paths="\n".join(paths),
            is_complete=is_complete,
            highest_run_id=self.stored.highest_run_id,
            **{name: self.counts[name] for name in COUNTS},
        )
        self.writer.insert("ingests", [row])
        self.writer.publish(is_last=is_complete)
        self._has_published = True

    def _by_source(self, run_ids: Iterable[int]) -> dict[ResultSource, list[int]]:
        groups = defaultdict(list)
        for run_id in sorted(run_ids):
            groups[self.catalog.source_of(run_id)].append(run_id)
        return groups
