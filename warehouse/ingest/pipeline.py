"""One ingest, from the paths that it was given to a published warehouse."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain

from msgspec.structs import replace

from warehouse.errors import WarehouseError
from warehouse.files.decoding import clean
from warehouse.ingest import notes
from warehouse.ingest.apply import Applier
from warehouse.ingest.copies import copy_warnings
from warehouse.ingest.discover_files import FileDiscovery
from warehouse.ingest.discover_folders import FolderDiscovery
from warehouse.ingest.executors.local import Executor, Inline, run_all
from warehouse.ingest.labels import PathPattern, labels_from
from warehouse.ingest.options import IngestOptions
from warehouse.ingest.places import STDIN, Place
from warehouse.ingest.problems import FileProblems
from warehouse.ingest.settle import Settler
from warehouse.ingest.summary import COUNTS, IngestProblem, IngestSummary
from warehouse.ingest.warehouses import merging, opening
from warehouse.output.notes import listed
from warehouse.sources.discovery import is_within, location_of, survey
from warehouse.sources.inventory import take_inventory
from warehouse.sources.registry import FILE_SOURCES
from warehouse.sources.table.columns import column_settings
from warehouse.store.bulk.spool import Spool
from warehouse.store.writer import Writer

_ENTRIES_PER_BATCH = 2000
_PUBLISH_EVERY_S = 5.0
_WORK_PER_PUBLISH = 20  # so that publishing a large warehouse takes about 5% of the time
_FILE_SETTINGS = ("run", "task_key", "scorer")


def run_ingest(
    database: str,
    wait: float,
    paths: Sequence[str],
    options: IngestOptions,
    executor: Executor,
    *,
    allow_empty: bool,
) -> IngestSummary:
    on_note = options.get("on_note", lambda text: None)
    with Writer(database, wait, on_note) as writer, closing(Spool()) as spool:
        pipeline = _Pipeline(
            Applier(writer, spool), spool, paths, options, executor, (database, wait)
        )
        return pipeline.run(allow_empty)


def _file_settings(options: IngestOptions) -> dict[str, str]:
    """Return the options that a file is read with, and remembers. "" makes it forget one."""
    given = {key: options.get(key) for key in _FILE_SETTINGS}
    given |= column_settings(options.get("columns") or {})
    return {key: clean(str(value)) for key, value in given.items() if value is not None}


class _Pipeline:
    def __init__(
        self,
        applier: Applier,
        spool: Spool,
        paths: Sequence[str],
        options: IngestOptions,
        executor: Executor,
        database: tuple[str, float],  # its path, and how long to wait for a lock
    ) -> None:
        self._database = database
        self._applier, self._catalog, self._spool = applier, applier.catalog, spool
        self._paths, self._options = paths, options
        self._labels = labels_from(options)
        self._pattern = (
            PathPattern(text, self._labels) if (text := options.get("tags_from")) else None
        )
        surveyor = executor if options.get("scheduler") else Inline()
        self._inventory = take_inventory(
            [opening.file_of(path) for path in paths if path != "-"],
            partial(run_all, surveyor, survey),
        )
        self._problems = FileProblems()
        on_progress = options.get("on_progress", lambda done, total: None)
        self._folders = FolderDiscovery(
            applier.stored, spool, self._problems, executor, on_progress
        )
        settings = _file_settings(options)
        self._files = FileDiscovery(applier.stored, spool, self._problems, self._folders, settings)
        self._settler = Settler(applier, self._read_whole)
        self._paths_with_results: set[str] = set()
        self._has_file_results = False
        self._names_to_come = Counter(folder.name for folder in self._inventory.runs.values())

    def run(self, allow_empty: bool) -> IngestSummary:
        self._settle_in_batches()
        for path, message in self._inventory.problems.items():
            self._problems.add(path, path, message)
        if not self._paths_with_results and not allow_empty:
            raise self._nothing_found()
        filled = []
        for root, inside in self._inventory.roots.items():
            if self._paths_with_results.isdisjoint(map(clean, inside)):
                self._settler.notes.add("No logs in {root}.", root=clean(root))
            else:
                filled.append(clean(root))
        if self._options.get("run") and not self._has_file_results:
            self._settler.notes.add(
                "--run names an evaluation run, and there are no payloads here. "
                "A FlySearch run is named by its folder, or by `label RUN --name NEW`."
            )
        # What a file held under its earlier options would otherwise count beside what it holds now.
        pruned = filled if self._options.get("prune") else []
        self._settler.prune([*pruned, *self._files.read_differently])
        self._problems.save(self._applier.writer, self._applier.stored, self._was_looked_at)
        self._applier.save()
        summary = self._summary()
        self._publish(is_complete=True)
        return summary

    def _settle_in_batches(self) -> None:
        """Settle places as they come, which bounds memory and overlaps loading with reading."""
        batch: list[Place] = []
        size, must_wait, publish_at = 0, False, time.monotonic() + _PUBLISH_EVERY_S
        for places in self._discover():
            batch += places
            size += sum(len(place.entries) for place in places)
            if (
                size < _ENTRIES_PER_BATCH
                or must_wait
                or (must_wait := self._settler.must_wait(batch))
            ):
                continue
            self._settle(batch)
            batch, size = [], 0
            if (started := time.monotonic()) >= publish_at:
                self._publish(is_complete=False)
                publish_at = started + max(
                    _PUBLISH_EVERY_S, _WORK_PER_PUBLISH * (time.monotonic() - started)
                )
        self._settle(batch)

    def _settle(self, batch: list[Place]) -> None:
        catalog = self._catalog
        self._settler.settle(batch)
        self._applier.flush()
        self._spool.clear()
        if differences := list(
            merging.take_notes(self._applier.writer, self._applier.incoming_notes)
        ):
            self._settler.notes.add(notes.NOTE_CONFLICT, what=listed(differences, 20))
        self._applier.incoming_notes.clear()
        catalog.files |= {row.path: row for row in self._files.files_read}
        self._files.files_read.clear()
        self._names_to_come -= Counter(place.own_name for place in batch)
        in_files = (
            catalog.source_at(place.address)
            for place in batch
            if not (place.folder or place.merged)
        )
        needed = {
            id for id in catalog.contents if catalog.runs[id].base_name in self._names_to_come
        }
        catalog.keep_contents_of(needed | {source.run_id for source in in_files if source})

    def _discover(self) -> Iterator[list[Place]]:
        """Yield the places of each folder or file. Those that were ingested before come first."""
        inventory, catalog = self._inventory, self._catalog
        known = {
            path
            for path in chain(inventory.runs, inventory.files)
            if catalog.sources_at(clean(path))
        }
        for is_known in (True, False):
            folders = [each for path, each in inventory.runs.items() if (path in known) == is_known]
            for place in self._folders.places(folders):
                yield self._labelled([place], place.path)
            for path in (each for each in inventory.files if (each in known) == is_known):
                if path in inventory.roots and opening.can_be_merged(path):
                    for places in self._files.places_in_warehouse(path, *self._database):
                        yield self._labelled(places, path, is_merged=True)
                else:
                    places = self._files.places(path, was_named=path in inventory.roots)
                    yield self._labelled(places, path)
        if "-" in self._paths:
            yield self._labelled(self._files.places_on_stdin(), STDIN)

    def _labelled(self, places: list[Place], path: str, *, is_merged: bool = False) -> list[Place]:
        """Add what the user has said about the places of one folder or file."""
        for place in places:
            is_given = (
                path in self._inventory.roots
                or path == STDIN
                or bool(place.folder and place.folder.only)
            )
            place.is_named_alone = is_given and len(places) == 1 and not is_merged
            place.labels = self._labels
            if self._pattern:
                path_labels = self._pattern.labels_of(
                    os.path.join(os.path.dirname(place.location), place.own_name)
                )
                place.labels = {**self._labels, **(path_labels or {})}
                place.fits_pattern = path_labels is not None
            if place.stated_labels:
                self._leave_out_stated_labels(place)
            if not place.source.has_run_folders and not is_merged:
                self._has_file_results = True
                place.given_name = self._given_name(place, is_alone=len(places) == 1)
            if place.has_entries:
                self._paths_with_results.add(place.path)
        return places

    def _leave_out_stated_labels(self, place: Place) -> None:
        for name in filter(place.labels.get, place.stated_labels):
            self._files.paths_by_note[notes.STATED.format(name)].append(place.location)
        place.labels = {
            name: value for name, value in place.labels.items() if name not in place.stated_labels
        }

    def _given_name(self, place: Place, *, is_alone: bool) -> str | None:
        """Return the name that the file, or else the user, gives to a run in a file."""
        if place.part and any(
            each.are_parts_names for each in FILE_SOURCES if each is place.source
        ):
            return clean(place.part)
        name = self._options.get("run") or (place.own_name if place.path == STDIN else None)
        if name and place.part and not is_alone:  # the file's runs stay apart under the name
            is_known = place.path != STDIN and self._catalog.source_at(place.address)
            name = None if is_known else f"{name}/{place.part}"
        return clean(name) if name else None

    def _read_whole(self, place: Place) -> Place:
        if place.folder is None:
            return place
        [whole] = self._folders.places([place.folder], skips_unchanged=False)
        return replace(place, entries=whole.entries, missing=whole.missing, unchanged=0)

    def _publish(self, *, is_complete: bool) -> None:
        paths = (clean(path if path == "-" else os.path.abspath(path)) for path in self._paths)
        self._applier.publish(paths, is_complete=is_complete)

    def _was_looked_at(self, origin: str) -> bool:
        is_read = origin in self._paths_with_results or origin in self._problems.by_origin
        return is_read or any(is_within(origin, clean(root)) for root in self._inventory.roots)

    def _nothing_found(self) -> WarehouseError:
        lines = sorted(
            f"{row.path}: {row.message}"
            for rows in self._problems.by_origin.values()
            for row in rows
        )
        what = (
            "Could take no episodes and no other results from"
            if lines
            else "Found no episodes and no other results in"
        )
        lines += notes.about_files(self._files.paths_by_note)
        lines += [
            f"{clean(path)} may be a table of results. To read it, name it."
            for path in self._inventory.files
            if path not in self._inventory.roots
            if any(
                not each.is_found_under_roots and each.has_fitting_name(path)
                for each in FILE_SOURCES
            )
        ]
        return WarehouseError("\n".join([f"{what} {', '.join(self._paths)}.", *lines[:20]]))

    def _summary(self) -> IngestSummary:
        applier, settler = self._applier, self._settler
        sources = [
            source for source in settler.visited.values() if source.run_id in self._catalog.runs
        ]
        origins = {location_of(source.path, source.member) for source in sources}
        asked = {
            run.location: [f"{run.location}/{name}" for name in run.only]
            for run in self._inventory.runs.values()
            if run.only
        }
        problems = tuple(
            IngestProblem(path, message, severity)
            for origin, path, message, severity in applier.stored.fetch(
                "select origin, path, message, severity from ingest_problems"
            )
            if origin in origins or self._was_looked_at(origin)
            if origin not in asked or any(is_within(path, folder) for folder in asked[origin])
        )
        runs = [self._catalog.runs[id] for id in {source.run_id for source in sources}]
        for run in runs:
            if run.kind == "scenario_set":
                settler.notes.add_run(notes.SCENARIO_SETS, run.run_id)
        sentences = (
            *notes.about_files(self._files.paths_by_note),
            *settler.notes.sentences(applier.archived),
            *copy_warnings(applier.stored, settler.grown_runs),
        )
        names = tuple(sorted(run.name for run in runs if not run.is_archived))
        added, updated, unchanged, removed = (applier.counts[name] for name in COUNTS)
        return IngestSummary(
            added, updated, unchanged, removed, len(problems), problems, sentences, names
        )
