"""Finding the places under the paths of an ingest, each with what the user has said about it."""

import os
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from warehouse.files.decoding import clean
from warehouse.ingest import notes
from warehouse.ingest.discover.files import FileDiscovery
from warehouse.ingest.discover.folders import places_in_folders
from warehouse.ingest.discover.remarks import Remarks
from warehouse.ingest.discover.unread import NothingFoundError, unread_note, unread_tables
from warehouse.ingest.executors.local import Executor
from warehouse.ingest.labels import PathPattern, labels_from
from warehouse.ingest.options import IngestOptions
from warehouse.ingest.places import STDIN, Place, is_earlier_part, plain_part
from warehouse.ingest.stored import StoredCatalog
from warehouse.sources.discovery import is_within, survey_with_harnesses
from warehouse.sources.found import Address, FileProblem
from warehouse.sources.inventory import take_inventory
from warehouse.sources.readers import file_settings
from warehouse.store.others import can_be_merged, file_of


class Discovery:
    def __init__(
        self,
        stored: StoredCatalog,
        paths: Sequence[str],
        options: IngestOptions,
        executor: Executor,
        is_watching: bool,
    ) -> None:
        self._catalog, self._paths, self._run_name = stored.catalog, paths, options.get("run")
        self.labels = labels_from(options)
        pattern = options.get("tags_from")
        self._pattern = PathPattern(pattern, self.labels) if pattern else None
        surveyor = executor if options.get("scheduler") else Executor()
        survey_all = partial(surveyor.map, survey_with_harnesses)
        on_disk = [file_of(each) for each in paths if each != "-"]
        self.inventory = take_inventory(
            on_disk, survey_all, are_tables=bool(options.get("columns"))
        )
        named = (path for path in self.inventory.files if path in self.inventory.roots)
        self.warehouses = list(filter(can_be_merged, named))  # and exports
        self._roots = sorted(map(clean, self.inventory.roots), key=len)
        self.remarks = Remarks(options.get("on_progress", lambda done, total: None))
        for path, message in self.inventory.problems.items():
            self.remarks.add_problems(path, [FileProblem(path, message)])
        self.files = FileDiscovery(stored, self.remarks, file_settings(options), is_watching)
        self._in_folders = partial(places_in_folders, stored, self.remarks, executor)
        self.paths_with_results: set[str] = set()
        self.has_unnamed_results = False

    def places(self) -> Iterator[list[Place]]:
        """Yield the places of each folder or file. Those that were ingested before come first."""
        runs, roots, harnesses = self.inventory.runs, self.inventory.roots, self.inventory.harnesses
        files = [path for path in self.inventory.files if path not in self.warehouses]
        known = {path for path in (*runs, *files) if self._catalog.sources_at(clean(path))}
        for is_known in (True, False):
            folders = [each for path, each in runs.items() if (path in known) == is_known]
            yield from (self._labelled([place]) for place in self._in_folders(folders))
            due = [path for path in files if (path in known) == is_known]
            of_harnesses = {path: harnesses[path] for path in due if path in harnesses}
            yield from map(self._labelled, self.files.harness_places(of_harnesses, roots))
            for path in (each for each in due if each not in harnesses):
                yield from map(self._labelled, self.files.places(path, was_named=path in roots))
        if "-" in self._paths:
            yield from map(self._labelled, self.files.places_on_stdin())

    def read_whole(self, place: Place) -> Place:
        """Return a place with all its entries, also those that have not changed."""
        for whole in self._in_folders([place.folder] if place.folder else [], uses_stamps=False):
            place = replace(place, entries=whole.entries, missing=whole.missing, unchanged=0)
        return place

    def was_looked_at(self, origin: str) -> bool:
        is_read = origin in self.paths_with_results or origin in self.remarks.problems
        return is_read or any(is_within(origin, root) for root in self._roots)

    def unread_tables(self) -> list[str]:
        def is_accounted_for(path: str) -> bool:
            is_stored = any(not each.merged_as for each in self._catalog.sources_at(path))
            return is_stored or path in self.paths_with_results or path in self.remarks.problems

        return unread_tables(self.inventory, is_accounted_for)

    def nothing_found(self) -> NothingFoundError:
        problems = (row for rows in self.remarks.problems.values() for row in rows)
        lines = sorted(f"{row.path}: {row.message}" for row in problems)
        what = "Could take no {} from" if lines else "Found no {} in"
        lines += notes.about_files(self.remarks.paths_by_note)
        unread = self.unread_tables()
        lines[20:] = [unread_note(unread)] if unread else []
        first = f"{what.format('episodes and no other results')} {', '.join(self._paths)}."
        return NothingFoundError("\n".join([first, *lines]), unread)

    def _labelled(self, places: list[Place]) -> list[Place]:
        """Add what the user has said about the places of one folder or file."""
        places = _undivided(places)
        for place in places:
            is_episode = bool(place.folder and place.folder.only)
            is_given = place.path in self.inventory.roots or place.path == STDIN or is_episode
            place.is_named_alone = is_given and len(places) == 1
            labels = dict(self.labels)
            if self._pattern:
                path = os.path.join(os.path.dirname(place.location), place.own_name)
                place.path_labels = self._pattern.labels_of(path)
                labels |= place.path_labels
            if self.labels and not is_given:
                place.root = next((r for r in self._roots if is_within(place.path, r)), None)
            for name in place.stated_labels:
                if labels.pop(name, None):
                    self.remarks.paths_by_note[notes.STATED.format(name)].append(place.location)
            place.labels = labels
            if not place.source.has_run_folders:
                self.has_unnamed_results |= not (place.part and place.source.are_parts_names)
                place.given_name = self._given_name(place, is_alone=len(places) == 1)
            if place.has_entries:
                self.paths_with_results.add(place.path)
        return places

    def _given_name(self, place: Place, *, is_alone: bool) -> str | None:
        """Return the name that the file, or else the user, gives to a run in a file."""
        if place.part and place.source.are_parts_names:
            return clean(place.part)
        name = self._run_name or (
            place.own_name if place.path == STDIN and not place.rows else None
        )
        if name and place.part and not is_alone:  # the file's runs stay apart under the name
            is_known = place.path != STDIN and self._catalog.source_at(place.address)
            name = None if is_known else f"{name}/{place.part}"
        return clean(name) if name else None


def _undivided(places: list[Place]) -> list[Place]:
    """Return one place for each run of a file, without those of the earlier runs that share it."""
    by_address: dict[Address, Place] = {}
    for place in sorted(places, key=lambda each: is_earlier_part(each.part)):
        place.part = plain_part(place.part)
        if (
            first := by_address.setdefault(place.address, place)
        ) is not place and place.has_entries:
            first.unchanged, first.missing = first.unchanged + place.unchanged, []
    return list(by_address.values())
