"""Carrying out the plan for a table file, on the catalogue and on the stored rows."""

import json
from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from warehouse.ingest.labels import tags_of
from warehouse.ingest.naming import new_run
from warehouse.ingest.notes import IngestNotes
from warehouse.ingest.places import STDIN, Place, earlier_part
from warehouse.ingest.snapshots.match import Change, Match, count_shared
from warehouse.ingest.snapshots.plan import Action, FilePlan, Step
from warehouse.ingest.stored import StoredCatalog
from warehouse.store.bulk.snapshots import Destination, RowList, SnapshotRows, SnapshotSize
from warehouse.store.layout import SourceRow


class SnapshotApplier:
    def __init__(self, stored: StoredCatalog, rows: SnapshotRows, notes: IngestNotes) -> None:
        self._stored, self._catalog, self._rows, self._notes = stored, stored.catalog, rows, notes
        self.sizes = rows.sizes()
        self._highest_id = max(self.sizes, default=0)

    def apply(
        self, plan: FilePlan, stored: Mapping[int, RowList], found: Mapping[int, RowList]
    ) -> tuple[list[SourceRow], Counter[str]]:
        """Return the source of each step, and what the summary counts.

        `stored` has the rows of the snapshots that the steps matched, and `found` the staged ones.
        """
        for source in plan.left:
            self._catalog.vacate(source)
        heirs = _heirs(plan)
        counts = sum(
            (_counts(step, self.sizes, stored, found) for step in plan.steps), Counter[str]()
        )
        sources, targets, have_lines_moved = [], [], False
        for step in plan.steps:
            skipped, kept = _skipped_and_kept(step, self.sizes)
            sources.append(source := self._source_after(step, plan))
            if rows := step.match.place.rows:
                source.skipped_rows = skipped or None
                id, first, last = source.snapshot_id or 0, 0, 0
                self.sizes[id] = SnapshotSize(source.run_id, max(rows.count - skipped, kept))
                if rows.count - skipped > kept:
                    self._catalog.record_change(source.run_id)
                if skipped:
                    first = int(found[rows.run_number].positions[skipped])
                if kept:
                    lines = found[rows.run_number].positions[skipped : skipped + kept]
                    last = int(lines[-1])
                    have_lines_moved |= bool((lines != stored[id].lines[: len(lines)]).any())
                targets.append(
                    Destination(rows.run_number, source.source_id, source.run_id, id, first, last)
                )
        for source in plan.archived:
            self.archive(source.run_id, source.snapshot_id or 0)
        place = next((its.match.place for its in plan.steps if its.match.place.rows), None)
        if place and place.rows:
            self._rows.store(
                place.rows.file,
                place.location,
                targets,
                have_lines_moved=have_lines_moved,
            )
        for old_id, indexes in heirs.items():
            self._rows.carry_notes(old_id, (sources[index].snapshot_id or 0 for index in indexes))
        return sources, counts

    def _source_after(self, step: Step, plan: FilePlan) -> SourceRow:
        """Change the catalogue as a step demands, and return the source of the step's place."""
        place, old, _, _, earlier = step.match
        for each in earlier:
            if step.action is Action.SHARE:
                copy = self._add_source(
                    replace(place, part=each.part), each.run_id, each.snapshot_id
                )
                copy.skipped_rows = each.skipped_rows
            else:
                self._move(each, place, each.part)
        if old is None or step.action is Action.FOLLOW:
            if old:
                self._move(old, place, earlier_part(replace(old, part=place.part)))
                self._notes.add("followed", old.run_id, path=place.location)
            source = self._add_source(
                place, step.named_run or self._add_run(place, plan), self.new_snapshot_id()
            )
        elif step.action is Action.SHARE:
            source = self._add_source(place, old.run_id, old.snapshot_id)
            self._notes.add_run("copied", old.run_id)
        else:
            source = old
            if old.path != place.path != STDIN:
                self._notes.add_run("moved", old.run_id)
            self._move(old, place, place.part)
            if step.action is Action.REPLACE:
                if place.rows and place.rows.is_unique:  # its copies no longer hold the run
                    for each in self._holders(old.run_id, old.snapshot_id or 0):
                        if each is not old and not each.merged_as:
                            self._catalog.drop_source(each)
                self.replace(old.run_id, old.snapshot_id or 0)
            if step.named_run:
                self._hand_over(old, step.named_run)
        if place.rows:
            self._take_stated(source, step.match)
        return source

    def _add_run(self, place: Place, plan: FilePlan) -> int:
        run_id = self._catalog.register(new_run(place))
        unstated = {
            name: its
            for name, its in (plan.labels or {}).items()
            if name not in place.stated_labels
        }
        self._catalog.set_labels(run_id, unstated)
        return run_id

    def new_snapshot_id(self) -> int:
        self._highest_id += 1
        return self._highest_id

    def _add_source(self, place: Place, run_id: int, snapshot_id: int | None) -> SourceRow:
        source = SourceRow(source_id=self._catalog.new_source_id(), run_id=run_id, path=place.path)
        source.member, source.part, source.snapshot_id = place.member, place.part, snapshot_id
        self._catalog.add_source(source)
        return source

    def _move(self, source: SourceRow, place: Place, part: str | None) -> None:
        self._catalog.drop_source(source)
        if source.path != place.path and not self._catalog.sources_at(source.path):
            self._catalog.files.pop(source.path, None)
        source.path, source.member, source.part = place.path, place.member, part
        self._catalog.add_source(source)

    def _take_stated(self, source: SourceRow, match: Match) -> None:
        """Give the run what its file states. A suite in the file replaces an earlier --suite."""
        place, run = match.place, self._catalog.runs[source.run_id]
        assert place.rows is not None
        if match.source is source:
            newly_stated = set(place.stated_labels) - set((source.stated_labels or "").split())
            self._catalog.set_labels(run.run_id, dict.fromkeys(newly_stated))
        if (
            place.rows.is_from_harness
            and match.change is Change.SHORTER
            and source.snapshot_id in self.sizes
        ):
            return  # an older copy must not replace what the fuller one stated
        for column, value in place.rows.stated.items():
            setattr(run, column, value)
        run.stated_rate, run.is_running = place.rows.stated_rate, place.rows.is_unfinished or None
        tags = place.rows.tags
        if self.snapshots_of(run.run_id) - {source.snapshot_id}:
            run.stated_rate = None
            others = tags_of(run)
            tags = {
                key: its if its == others.get(key) == tags.get(key) else None
                for key, its in (others | tags).items()
            }
        run.stated_tags = json.dumps(tags, ensure_ascii=False) if tags else None

    def snapshots_of(self, run_id: int) -> set[int | None]:
        return {source.snapshot_id for source in self._catalog.sources_of(run_id)}

    def _holders(self, run_id: int, snapshot_id: int) -> list[SourceRow]:
        return [
            each for each in self._catalog.sources_of(run_id) if each.snapshot_id == snapshot_id
        ]

    def replace(self, run_id: int, snapshot_id: int) -> int:
        """Archive a snapshot, and return the id of the new one that its places are to hold."""
        self._move_to_archive(run_id, snapshot_id)
        new_id = self.new_snapshot_id()
        for each in self._holders(run_id, snapshot_id):
            each.snapshot_id = new_id
        return new_id

    def _hand_over(self, source: SourceRow, run_id: int) -> None:
        """Give a source's rows to another run."""
        old_run, id = source.run_id, source.snapshot_id or 0
        self._notes.add("joined", run_id, old_run, path=source.path)
        self._rows.move(id, run_id)
        if id in self.sizes:
            self.sizes[id] = self.sizes[id]._replace(run_id=run_id)
        for each in self._holders(old_run, id):
            self._catalog.drop_source(each)
            each.run_id = run_id
            self._catalog.add_source(each)
        self._catalog.record_change(run_id)
        if self._is_empty(old_run):
            self._catalog.join_run(old_run, run_id)

    def archive(self, run_id: int, snapshot_id: int) -> None:
        """Archive the rows of a place that has lost them."""
        self._move_to_archive(run_id, snapshot_id)
        for each in self._holders(run_id, snapshot_id):
            self._catalog.drop_source(each)
        if self._is_empty(run_id):
            self._catalog.drop_run(run_id)

    def archive_for(self, run_id: int, row_count: int) -> int:
        """Return this ingest's RUN@N, and say that so many rows go there."""
        archive_id = self._catalog.new_archives.get(run_id) or self._catalog.new_archive(run_id)
        what = f"the {row_count:,} earlier rows" if row_count > 1 else "the earlier row"
        self._notes.add("archived", archive_id, run_id, what=what)
        return archive_id

    def _move_to_archive(self, run_id: int, snapshot_id: int) -> None:
        count = self.sizes[snapshot_id].rows
        archive_id = self.archive_for(run_id, count)
        self._rows.move(snapshot_id, archive_id)
        self._rows.delete_problems(each.source_id for each in self._holders(run_id, snapshot_id))
        self.sizes[snapshot_id] = SnapshotSize(archive_id, count)
        self._catalog.record_change(run_id)

    def _is_empty(self, run_id: int) -> bool:
        return all(size.run_id != run_id for size in self.sizes.values())


def _skipped_and_kept(step: Step, sizes: Mapping[int, SnapshotSize]) -> tuple[int, int]:
    """Count the first rows, which are another run's, and the next, which are stored already."""
    match = step.match
    size = sizes[match.source.snapshot_id or 0].rows if match.source else 0
    if step.action is Action.FOLLOW:
        return match.skipped + size, 0
    return match.skipped, 0 if step.action is Action.REPLACE else size


def _counts(
    step: Step,
    sizes: Mapping[int, SnapshotSize],
    stored: Mapping[int, RowList],
    found: Mapping[int, RowList],
) -> Counter[str]:
    """Count a step's rows. A new row counts as updated if it takes the place of a lost one."""
    (skipped, same), rows, updated = _skipped_and_kept(step, sizes), step.match.place.rows, 0
    count = rows.count - skipped if rows else same
    if step.action is Action.REPLACE and rows and step.match.source:
        earlier = stored[step.match.source.snapshot_id or 0].digests
        same = count_shared(earlier, found[rows.run_number].digests[skipped:])
        updated = min(len(earlier), count) - same
    same = min(same, count)
    return Counter(unchanged=skipped + same, updated=updated, added=count - same - updated)


def _heirs(plan: FilePlan) -> dict[int, list[int]]:
    """Return, for each snapshot that goes to the archive, the steps that may have its rows.

    Those are its new version, and the new runs into which a new column has split it.
    """
    replaced = [step.match.source for step in plan.steps if step.action is Action.REPLACE]
    return {
        old.snapshot_id or 0: [
            index
            for index, (action, match, _) in enumerate(plan.steps)
            if match.source is old
            or (action is Action.ADD and (old.part or "") in (match.place.part or ""))
        ]
        for old in filter(None, (*replaced, *plan.archived))
    }
