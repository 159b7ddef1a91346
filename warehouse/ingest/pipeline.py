"""One ingest, from the paths that it was given to a published warehouse."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack

from warehouse.errors import InputError
from warehouse.files.decoding import clean
from warehouse.ingest import batches, notes
from warehouse.ingest.apply import Applier
from warehouse.ingest.discover.paths import Discovery
from warehouse.ingest.discover.unread import unread_note
from warehouse.ingest.executors.local import Executor
from warehouse.ingest.options import IngestOptions
from warehouse.ingest.places import Place
from warehouse.ingest.snapshots.queue import SnapshotQueue
from warehouse.ingest.stored import StoredCatalog, writing
from warehouse.ingest.summary import IngestProblem, IngestSummary
from warehouse.sources.discovery import is_within
from warehouse.sources.found import location_of
from warehouse.sources.registry import TRAITS
from warehouse.store.ingest_log import COUNTS
from warehouse.store.layout import ProblemRow
from warehouse.store.others import open_other
from warehouse.store.small_tables import SmallTable

_ENTRIES_PER_BATCH = 1000
_PUBLISH_EVERY_S = 10.0
_WORK_PER_PUBLISH = 20  # so that publishing a large warehouse takes about 5% of the time


def run_ingest(
    database: str,
    wait: float,
    paths: Sequence[str],
    options: IngestOptions,
    executor: Executor,
    *,
    allow_empty: bool,
    is_watching: bool,
) -> IngestSummary:
    given = [clean(path if path == "-" else os.path.abspath(path)) for path in paths]
    with writing(database, wait, given, options.get("on_note")) as stored:
        discovery = Discovery(stored, paths, options, executor, is_watching)
        applier = Applier(stored)
        snapshots = SnapshotQueue(stored, applier, discovery.files.refuse)
        for path in discovery.warehouses:
            _merge(stored, discovery, applier, path)
        _ingest_in_batches(stored, discovery, applier, snapshots)
        if not discovery.paths_with_results and not allow_empty:
            raise discovery.nothing_found()
        # What a file held under its earlier options would otherwise count beside what it holds now.
        to_prune = list(discovery.files.read_differently)
        for root, inside in discovery.inventory.roots.items():
            if discovery.paths_with_results.isdisjoint(map(clean, inside)):
                applier.notes.add("empty_root", root=clean(root))
            elif options.get("prune"):
                to_prune.append(clean(root))
        for path in map(clean, discovery.inventory.harnesses):
            if path not in discovery.paths_with_results:
                applier.notes.add("no_trials", root=path)
        if options.get("run") and not discovery.has_unnamed_results:
            applier.notes.add("unused_name")
        batches.prune(stored, applier, to_prune)
        snapshots.prune(to_prune)
        _save_problems(stored, discovery)
        stored.save()
        summary = _summary(stored, discovery, applier)
        stored.publish(applier.counts, is_complete=True)
        return summary


def _merge(stored: StoredCatalog, discovery: Discovery, applier: Applier, path: str) -> None:
    """Merge another warehouse. One that cannot be opened is a problem like any unreadable file."""
    from warehouse.ingest.merge.warehouses import merge_warehouse

    with ExitStack() as stack:
        try:
            other = stack.enter_context(open_other(path, stored.writer.path, stored.writer.wait))
        except (InputError, OSError) as error:
            return discovery.files.refuse(clean(path), error)
        if merge_warehouse(stored, applier, path, other, discovery.labels):
            discovery.paths_with_results.add(clean(path))


def _ingest_in_batches(
    stored: StoredCatalog, discovery: Discovery, applier: Applier, snapshots: SnapshotQueue
) -> None:
    """Plan and apply places as they come, which bounds memory and overlaps loading with reading."""
    catalog, batch = stored.catalog, list[Place]()
    names_to_come = Counter(folder.name for folder in discovery.inventory.runs.values())

    def end_batch() -> None:
        batches.ingest_batch(stored, applier, batch, discovery.read_whole)
        snapshots.take_waiting()
        stored.spool.clear()
        for path, reading in discovery.files.readings.items():
            for source in catalog.sources_at(path):
                catalog.runs[source.run_id].reading = reading
        discovery.files.readings.clear()
        catalog.files |= discovery.files.files_read
        discovery.files.files_read.clear()
        # More folders of the same name, or more files of the same run, may follow.
        names_to_come.subtract(place.own_name for place in batch if place.folder)
        needed = {id for id in catalog.contents if names_to_come[catalog.runs[id].base_name] > 0}
        in_files = (each.address for each in batch if not each.folder)
        catalog.keep_contents_of({*needed, *map(catalog.run_at, in_files)})
        batch.clear()

    size, must_wait, publish_at = 0, False, time.monotonic() + _PUBLISH_EVERY_S
    for places in discovery.places():
        batch += snapshots.set_aside(places)
        size += sum(len(place.entries) for place in places)
        if (
            size < _ENTRIES_PER_BATCH
            or must_wait
            or (must_wait := batches.must_wait(stored, batch))
        ):
            continue
        end_batch()
        size = 0
        if (started := time.monotonic()) >= publish_at:
            stored.publish(applier.counts, is_complete=False)
            took = time.monotonic() - started
            publish_at = started + max(_PUBLISH_EVERY_S, _WORK_PER_PUBLISH * took)
    end_batch()


def _save_problems(stored: StoredCatalog, discovery: Discovery) -> None:
    """Replace the stored problems of every folder or file that this ingest read."""
    table = SmallTable(stored.fetch, "problems", ProblemRow, "source_id is null")
    unread, was_looked_at = discovery.remarks.not_read_again, discovery.was_looked_at
    standing = (row for row in table.rows if row.origin in unread or not was_looked_at(row.origin))
    new = (row for rows in discovery.remarks.problems.values() for row in rows)
    table.save(stored.writer, [*standing, *new])


def _summary(stored: StoredCatalog, discovery: Discovery, applier: Applier) -> IngestSummary:
    sources = [each for id, each in stored.catalog.sources.items() if id in applier.visited]
    origins = {location_of(source.path, source.member) for source in sources}
    asked = {run.location: run.only for run in discovery.inventory.runs.values() if run.only}
    problems = tuple(
        IngestProblem(path, message, severity)
        for origin, path, message, severity in stored.fetch(
            "select origin, path, message, severity from ingest_problems"
        )
        if origin in origins or discovery.was_looked_at(origin)
        if origin not in asked or any(is_within(path, f"{origin}/{name}") for name in asked[origin])
    )
    run_ids = applier.merged_runs.union(source.run_id for source in sources)
    runs = [stored.catalog.runs[id] for id in run_ids & stored.catalog.runs.keys()]
    for run in runs:
        if run.kind == TRAITS[stored.catalog.source_of(run.run_id).name].task_list_kind:
            applier.notes.add_run("scenario_sets", run.run_id)
    about_runs = applier.notes.finish(applier.archived, applier.grown_runs)
    sentences = (*notes.about_files(discovery.remarks.paths_by_note), *about_runs)
    if unread := discovery.unread_tables():
        sentences += (unread_note(unread),)
    names = tuple(sorted(run.name for run in runs if not run.is_archived))
    counts = {name: applier.counts[name] for name in COUNTS} | {"problems": len(problems)}
    return IngestSummary(**counts, problem_list=problems, notes=sentences, runs=names)
