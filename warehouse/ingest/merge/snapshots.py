"""Merging the runs of a source whose results are snapshots. Their rows stay inside DuckDB."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from warehouse.ingest.apply import Applier
from warehouse.ingest.merge.families import Family
from warehouse.ingest.merge.runs import OtherWarehouse, RunMerge
from warehouse.ingest.merge.snapshot_versions import (
    HeldSnapshots,
    SnapshotChoices,
    choose_snapshots,
    has_grown,
    pair_equal_values,
)
from warehouse.ingest.snapshots.apply import SnapshotApplier
from warehouse.ingest.snapshots.match import Change, Digests, change_from, count_shared
from warehouse.ingest.stored import StoredCatalog
from warehouse.sources.protocol import STATED_COLUMNS, SnapshotSource
from warehouse.store.bulk import trial_notes
from warehouse.store.bulk.snapshots import (
    Destination,
    RowList,
    SnapshotRows,
    SnapshotSize,
    snapshot_sizes,
    stage_all,
)


class SnapshotMerger:
    """Their snapshots are staged with their ids as the run numbers."""

    def __init__(
        self, stored: StoredCatalog, applier: Applier, other: OtherWarehouse, source: SnapshotSource
    ) -> None:
        self._stored, self._totals, self._other, self._source = stored, applier, other, source
        self._rows = SnapshotRows(stored.writer, source)
        self._applier = SnapshotApplier(stored, self._rows, applier.notes)
        self._file = stored.spool.new_file()
        stage_all(other.snapshot, source, self._file)
        self._theirs = self._rows.staged_rows(self._file, are_merged=True)
        self._their_ids = _by_run(snapshot_sizes(other.snapshot.fetch, source))
        self._our_ids = _by_run(self._applier.sizes)
        self._ours: dict[int, RowList] = {}
        self._targets: list[Destination] = []
        self._held_positions: list[int] = []  # of staged rows that a target holds already

    def likeness(self, theirs: Iterable[Family], ours: Iterable[Family]) -> "SnapshotMerger":
        self._load(ours)
        return self

    def index_keys(self, family: Family, *, is_ours: bool) -> Iterable[int]:
        return {int(digests[0]) for digests in self._all(family, is_ours=is_ours)}

    def are_one_run(self, theirs: Family, ours: Family, *, do_labels_differ: bool) -> bool:
        """One must begin with the other's rows. Rows agree by chance, so labels must agree too."""
        pairs = product(self._all(theirs, is_ours=False), self._all(ours, is_ours=True))
        return not do_labels_differ and any(change_from(*its) is not Change.OTHER for its in pairs)

    def overlap(self, theirs: Family, ours: Family) -> float:
        pairs = product(self._all(theirs, is_ours=False), self._all(ours, is_ours=True))
        return max((count_shared(*its) / min(map(len, its)) for its in pairs), default=0)

    def merge(self, merges: Sequence[RunMerge]) -> None:
        self._load(each.ours for each in merges)
        our_ids: dict[int, int] = {}
        replaced: dict[int, int] = {}  # our snapshots that gave way, by their successors
        for merge in merges:
            theirs, ours = (
                self._held(merge.theirs, is_ours=False),
                self._held(merge.ours, is_ours=True),
            )
            choices = choose_snapshots(theirs, ours, merge.their_lead)
            if merge.is_archived_there:
                our_ids |= choices.held | choices.parts
                continue
            if self._other.is_filtered:
                self._spare_fuller(merge, choices)
            our_ids |= self._complete(merge, choices)
            our_ids |= self._extend(merge, choices) | self._take(merge, choices)
            our_ids |= self._archive(merge, choices)
            replaced |= {id: old_id for id, old_id in choices.taken.items() if old_id}
        sizes = self._applier.sizes  # a snapshot that has grown may have gone to the archive since
        if targets := [its._replace(run_id=sizes[its.snapshot_id].run_id) for its in self._targets]:
            self._rows.store(
                self._file,
                self._other.path,
                targets,
                have_lines_moved=False,
                skipped=self._held_positions,
            )
        self._copy_notes(our_ids)
        for merge in merges:
            self._carry_notes(merge, our_ids, replaced)
        runs = self._stored.catalog.runs
        changed = {each.run_id for each in merges if each.has_changed and each.run_id in runs}
        for run_id, fingerprint in (
            self._rows.fingerprints(filter(None, changed)) if changed else ()
        ):
            runs[run_id].fingerprint = fingerprint

    def _spare_fuller(self, merge: RunMerge, choices: SnapshotChoices) -> None:
        """A part of a later version must not push out the rows that its filters left out."""
        for id, our_id in list(choices.taken.items()):
            theirs, ours = self._theirs[id], self._ours.get(our_id or 0)
            if not ours or np.isin(ours.lines, theirs.lines).all():
                continue
            if len(theirs.digests) < len(ours.digests) or not count_shared(
                ours.digests, theirs.digests
            ):
                del choices.taken[id]
                self._totals.notes.add("part_of_later", merge.run_id or 0, path=self._other.path)

    def _complete(self, merge: RunMerge, choices: SnapshotChoices) -> dict[int, int]:
        """Add the rows that our part of a version lacks. If their part has all of ours, take it."""
        completed = {}
        for id, our_id in choices.parts.items():
            theirs, ours = self._theirs[id], self._ours[our_id]
            keys = (
                np.where(its.lines > 0, its.lines.astype(np.uint64), its.digests)
                for its in (theirs, ours)
            )
            held, _ = pair_equal_values(*keys)
            added, run_id = len(theirs.digests) - len(held), merge.run_id or 0
            if added and len(held) == len(ours.digests):
                choices.taken[id] = our_id
                continue
            completed[id] = our_id
            self._totals.counts.update(unchanged=len(held), added=added)
            if added:
                merge.has_changed = True
                self._held_positions += theirs.positions[held].tolist()
                self._targets.append(Destination(id, 0, run_id, our_id, 0, 0))
                self._applier.sizes[our_id] = SnapshotSize(run_id, len(ours.digests) + added)
        return completed

    def _extend(self, merge: RunMerge, choices: SnapshotChoices) -> dict[int, int]:
        """Append to our snapshots the rows that were appended there."""
        for id, our_id in choices.held.items():
            theirs, ours = self._theirs[id].digests, self._ours[our_id].digests
            self._totals.counts["unchanged"] += min(len(theirs), len(ours))
            if has_grown(theirs, ours):
                run_id = self._applier.sizes[our_id].run_id
                self._store(merge, id, run_id, our_id, stored_rows=len(ours))
                self._totals.counts["added"] += len(theirs) - len(ours)
        return choices.held

    def _take(self, merge: RunMerge, choices: SnapshotChoices) -> dict[int, int]:
        """Give our run their later snapshots, and archive those that their table has lost."""
        catalog, new_ids = self._stored.catalog, {}
        for id, old_id in choices.taken.items():
            run_id, theirs = merge.our_run_id(catalog), self._theirs[id].digests
            same = updated = 0
            if old_id:
                new_ids[id] = self._applier.replace(run_id, old_id)
                same = count_shared(ours := self._ours[old_id].digests, theirs)
                updated = min(len(ours), len(theirs)) - same
            else:
                new_ids[id] = self._applier.new_snapshot_id()
            self._store(merge, id, run_id, new_ids[id])
            self._totals.counts.update(
                unchanged=same, updated=updated, added=len(theirs) - same - updated
            )
        if choices.taken and len(self._applier.snapshots_of(run_id)) == len(choices.taken):
            run = catalog.runs[run_id]
            for column in (*STATED_COLUMNS, "stated_tags", "stated_rate", "is_running"):
                setattr(run, column, getattr(merge.their_run, column))
        return new_ids

    def _archive(self, merge: RunMerge, choices: SnapshotChoices) -> dict[int, int]:
        """Store the snapshots that are not to count, and archive those that their table lost."""
        catalog, run_ids = self._stored.catalog, {}
        for id in choices.outdated:
            count = len(self._theirs[id].digests)
            run_ids[id] = self._applier.archive_for(merge.run_id or 0, count)
        for their_run in merge.theirs.archive_ids:
            if ids := [id for id in self._their_ids[their_run] if id in choices.archived]:
                run_ids |= dict.fromkeys(ids, merge.copy_archive(catalog, their_run))
        new_ids = {id: self._applier.new_snapshot_id() for id in run_ids}
        for id, run_id in run_ids.items():
            self._store(merge, id, run_id, new_ids[id])
            self._totals.counts["added"] += len(self._theirs[id].digests)
        for our_id in choices.dropped:
            self._applier.archive(merge.run_id or 0, our_id)
            merge.has_changed = True
        return new_ids

    def _store(
        self, merge: RunMerge, id: int, run_id: int, our_id: int, stored_rows: int = 0
    ) -> None:
        """Have the rows of their snapshot stored, after those that ours has already."""
        rows, source_id = self._theirs[id], 0
        if run_id == merge.run_id:
            merge.has_changed = True
            source_id = merge.source(self._stored.catalog, our_id).source_id
            self._totals.visited.add(source_id)
        first = int(rows.positions[stored_rows])
        self._targets.append(Destination(id, source_id, run_id, our_id, 0, first - 1))
        self._applier.sizes[our_id] = SnapshotSize(run_id, len(rows.digests))

    def _copy_notes(self, our_ids: Mapping[int, int]) -> None:
        snapshot, name = self._other.snapshot, self._source.name
        if not (noted := list(trial_notes.load(snapshot.fetch, name))):
            return
        stored, row_ids = self._rows.stored_rows(our_ids.values()), dict[int, int]()
        for id, our_id in our_ids.items():
            theirs, ours = self._theirs[id], stored[our_id]
            # Equal rows on the same line come first. A row that was masked is known by its line.
            for their_keys, our_keys in zip(_row_keys(theirs), _row_keys(ours), strict=True):
                here, there = pair_equal_values(their_keys, our_keys)
                is_noted = np.isin(theirs.ids[here], noted)
                pairs = zip(theirs.ids[here][is_noted], ours.ids[there][is_noted], strict=True)
                row_ids = {int(id): int(our_id) for id, our_id in pairs} | row_ids
        self._totals.notes.note_conflicts += trial_notes.copy_from(
            snapshot, self._stored.writer, name, row_ids
        )

    def _carry_notes(
        self, merge: RunMerge, our_ids: Mapping[int, int], replaced: Mapping[int, int]
    ) -> None:
        """Where one side has edited a table, the other's notes reach the rows that stayed."""
        for id in self._their_ids[merge.theirs.run_id or 0]:
            if id in replaced:
                self._rows.carry_notes(replaced[id], [our_ids[id]])
            elif id in our_ids and self._applier.sizes[our_ids[id]].run_id != merge.run_id:
                live = self._applier.snapshots_of(merge.run_id or 0)
                self._rows.carry_notes(our_ids[id], filter(None, live))

    def _load(self, families: Iterable[Family]) -> None:
        ids = {id for each in families for run_id in each.ids for id in self._our_ids[run_id]}
        if missing := ids - self._ours.keys():
            self._ours |= self._rows.stored_rows(missing)

    def _held(self, family: Family, *, is_ours: bool) -> HeldSnapshots:
        ids, rows = (self._our_ids, self._ours) if is_ours else (self._their_ids, self._theirs)
        archived = (id for run_id in family.archive_ids for id in ids[run_id])
        return HeldSnapshots(
            {id: rows[id].digests for id in ids[family.run_id or 0]},
            {id: rows[id].digests for id in archived},
        )

    def _all(self, family: Family, *, is_ours: bool) -> list[Digests]:
        return [each for side in self._held(family, is_ours=is_ours) for each in side.values()]


def _row_keys(rows: RowList) -> Iterator[Digests]:
    lines = rows.lines.astype(np.uint64)
    yield from (rows.digests + lines, rows.digests, lines)


def _by_run(sizes: Mapping[int, SnapshotSize]) -> defaultdict[int, list[int]]:
    ids = defaultdict(list)
    for id, size in sizes.items():
        ids[size.run_id].append(id)
    return ids
