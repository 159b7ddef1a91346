"""Taking the table files of an ingest through their plans, one file after another."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache

from msgspec.structs import replace

from warehouse.errors import InputError
from warehouse.ingest.apply import Applier
from warehouse.ingest.places import STDIN, Place
from warehouse.ingest.readings import runs_read_from
from warehouse.ingest.snapshots.apply import SnapshotApplier
from warehouse.ingest.snapshots.labels import take_name_and_labels
from warehouse.ingest.snapshots.match import RowDigests, match_file
from warehouse.ingest.snapshots.plan import Evidence, held_at, plan_file
from warehouse.ingest.stored import StoredCatalog
from warehouse.sources.discovery import has_vanished, is_within
from warehouse.sources.protocol import SnapshotSource
from warehouse.store.bulk.snapshots import RowList, SnapshotRows
from warehouse.store.layout import SourceRow

Refusal = Callable[[str, InputError], object]  # is given a file, and why nothing is taken from it


class SnapshotIngest:
    """The work of one ingest on the runs of one source."""

    def __init__(
        self, stored: StoredCatalog, source: SnapshotSource, applier: Applier, refuse: Refusal
    ) -> None:
        """What is done is added to the totals and notes of the ingest's `applier`."""
        self._stored, self._totals, self._refuse = stored, applier, refuse
        self._notes = applier.notes
        self._rows = SnapshotRows(stored.writer, source)
        self._applier = SnapshotApplier(stored, self._rows, applier.notes)
        self._staged_rows = cache(self._rows.staged_rows)
        self._is_gone = cache(lambda path: path == STDIN or has_vanished(path, is_run_folder=False))
        self._stored_rows: dict[int, RowList] = {}

    def take(self, places: Sequence[Place]) -> None:
        """New files come first, since one may have the rows that a known file has lost."""
        files: dict[str, list[Place]] = defaultdict(list)
        for place in places:
            files[place.path].append(place)
            other = self._stored.catalog.source_at(place.address)
            if other and (place.path == STDIN or not other.snapshot_id):
                self._stored.catalog.vacate(other)
        known = {path: held for path, its in files.items() if (held := self._held(its))}
        for path in (path for path, held in known.items() if self._is_behind(files[path], held)):
            files[path] = [replace(each, rows=None, missing=[]) for each in files[path]]
        rewritten = {
            path
            for path, held in known.items()
            if not match_file(files[path], held, self._digests(files[path], held)).holds_every_row
        }
        for path in sorted(files, key=known.__contains__):
            self._take_file(files[path], rewritten)
            rewritten.discard(path)

    def _is_behind(self, places: Sequence[Place], held: Sequence[SourceRow]) -> bool:
        """Return whether a file is as it was last read, while a merge has changed its runs."""
        catalog = self._stored.catalog
        return (
            {each.part for each in places} == {each.part for each in held}
            and all(catalog.runs[each.run_id].reading == places[0].reading for each in held)
            and any(other.merged_as for each in held for other in catalog.sources_of(each.run_id))
        )

    def _take_file(self, places: list[Place], rewritten: Collection[str]) -> None:
        catalog, first = self._stored.catalog, places[0]
        if held := self._held(places):
            sources = [
                each for id in {its.run_id for its in held} for each in catalog.sources_of(id)
            ]
        else:
            sources = self._candidates(places, rewritten)
        paths = {source.path for source in sources if not source.merged_as}
        if first.rows and first.rows.is_unique:  # a copy of such rows is never taken for a move
            rewritten = ()
        evidence = Evidence(
            sources,
            self._digests(places, held or sources),
            {path for path in paths if path in rewritten or self._is_gone(path)},
            runs_read_from(first.reading, (catalog.runs[each.run_id] for each in sources)),
        )
        plan = plan_file(catalog, places, evidence)
        if plan.refusal:
            self._refuse(first.path, InputError(plan.refusal))
            return
        staged = self._staged_rows(first.rows.file) if first.rows and sources else {}
        placed, counts = self._applier.apply(plan, self._stored_rows, staged)
        for step, source in zip(plan.steps, placed, strict=True):
            take_name_and_labels(catalog, self._notes, step.match.place, source)
            self._stored_rows.pop(source.snapshot_id or 0, None)
            self._totals.visited.add(source.source_id)
        if first.rows:
            run_ids = {source.run_id for source in placed}
            self._totals.grown_runs |= run_ids if counts["added"] or counts["updated"] else set()
            for run_id, fingerprint in self._rows.fingerprints(run_ids):
                catalog.runs[run_id].fingerprint = fingerprint
        self._totals.counts += counts

    def _held(self, places: Sequence[Place]) -> list[SourceRow]:
        here = self._stored.catalog.sources_at(places[0].path)
        return held_at(places[0].path, (source for source in here if source.snapshot_id))

    def _candidates(self, places: Sequence[Place], rewritten: Collection[str]) -> list[SourceRow]:
        """Return the stored places that a new one could be. Planning needs their rows."""
        name, sizes = os.path.basename(places[0].path), self._applier.sizes
        unique = {place.part for place in places if place.rows and place.rows.is_unique}
        sources = [
            each for each in self._stored.catalog.sources.values() if each.snapshot_id in sizes
        ]
        return [
            source
            for source in sources
            if source.merged_as
            or source.part in unique
            or os.path.basename(source.path) == name
            or source.path in rewritten
            or self._is_gone(source.path)
        ]

    def _digests(self, places: Sequence[Place], sources: Sequence[SourceRow]) -> RowDigests:
        if not (sources and places[0].rows):
            return RowDigests({}, {})
        ids = {source.snapshot_id or 0 for source in sources}
        if missing := ids - self._stored_rows.keys():
            self._stored_rows |= self._rows.stored_rows(missing)
        staged = self._staged_rows(places[0].rows.file)
        return RowDigests(
            {id: self._stored_rows[id].digests for id in ids},
            {each.address: staged[each.rows.run_number].digests for each in places if each.rows},
        )

    def prune(self, roots: Collection[str]) -> None:
        """Archive the rows whose files under these roots are gone, and that no copy has."""
        catalog = self._stored.catalog
        for run in [run for run in catalog.runs.values() if not run.is_archived]:
            sources = [each for each in catalog.sources_of(run.run_id) if each.snapshot_id]
            gone = [
                each
                for each in sources
                if any(is_within(each.path, root) for root in roots)
                if not each.merged_as and self._is_gone(each.path)
            ]
            kept = {each.snapshot_id for each in sources if each not in gone}
            lost = {each.snapshot_id or 0: each for each in gone if each.snapshot_id not in kept}
            self._totals.counts["removed"] += sum(self._applier.sizes[id].rows for id in lost)
            for source in lost.values():
                if file := catalog.files.get(source.path):
                    file.stamp = None  # it keeps its options, and is read when it returns
                if kept:
                    self._applier.archive(run.run_id, source.snapshot_id or 0)
                else:
                    run.is_archived = run.is_pruned = True
                    self._notes.add_run("pruned", run.run_id)
