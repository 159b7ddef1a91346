"""Discovering what has changed in folders of episodes. Workers do the reading."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec

from warehouse.files.archives import Archive
from warehouse.files.decoding import clean
from warehouse.files.folders import Folder
from warehouse.ingest.executors.local import Executor
from warehouse.ingest.executors.tasks import ReadingTask, read_task
from warehouse.ingest.places import Place
from warehouse.ingest.problems import FileProblems
from warehouse.ingest.stored import StoredCatalog
from warehouse.sources.discovery import RunFolder
from warehouse.sources.flysearch.entries import FolderEntries, key_of, read_folders
from warehouse.sources.registry import FLYSEARCH
from warehouse.store.bulk.spool import Spool

_FOLDERS_PER_TASK = 200
_FOLDERS_PER_QUERY = 5000  # planning a query costs more than a small run's rows do
_decode_entries = msgspec.msgpack.Decoder(FolderEntries).decode


class FolderDiscovery:
    def __init__(
        self,
        stored: StoredCatalog,
        spool: Spool,
        problems: FileProblems,
        executor: Executor,
        on_progress: Callable[[int, int], object],
    ) -> None:
        self._stored = stored
        self._spool = spool
        self._problems = problems
        self._executor = executor
        self._on_progress = on_progress
        self._done = self._total = 0

    def places(
        self, folders: Sequence[RunFolder], *, skips_unchanged: bool = True
    ) -> Iterator[Place]:
        """Yield each folder on disk as a place, while the workers go on with the next ones."""
        self._total += sum(len(folder.only or folder.episodes) for folder in folders)
        pending: deque[tuple[Place, ReadingTask, set[str], bool, Callable[[], bytes]]] = deque()
        for place, stamps, stored_names in self._with_stamps(folders, skips_unchanged):
            place.unchanged = len(stored_names)
            starts = range(0, len(stamps) or 1, _FOLDERS_PER_TASK)
            for start in starts:
                assert place.folder
                task = ReadingTask(place.folder.path, stamps[start : start + _FOLDERS_PER_TASK])
                pending.append(
                    (
                        place,
                        task,
                        stored_names,
                        start == starts[-1],
                        self._executor.submit(read_task, task),
                    )
                )
                while len(pending) >= self._executor.window:
                    yield from self._collect(*pending.popleft())
        while pending:
            yield from self._collect(*pending.popleft())

    def place_in_archive(self, folder: RunFolder, archive: Archive) -> Place:
        def open_folder(name: str) -> Folder:
            return archive.folder(os.path.join(folder.member or "", name))

        place = Place(source=FLYSEARCH, path=clean(folder.path), member=folder.member)
        names = list(self._names_by_key(folder).values())
        self._total += len(names)
        for start in range(0, len(names), _FOLDERS_PER_TASK):
            some = [(name, None) for name in names[start : start + _FOLDERS_PER_TASK]]
            self._take(place, read_folders(open_folder, some), len(some))
        return place

    def _collect(
        self,
        place: Place,
        task: ReadingTask,
        stored_names: set[str],
        is_last: bool,
        result: Callable[[], bytes],
    ) -> Iterator[Place]:
        found = _decode_entries(result())
        place.unchanged -= len(stored_names.intersection(entry.name for entry in found.entries))
        self._take(place, found, len(task.stamps))
        if is_last:
            yield place

    def _take(self, place: Place, found: FolderEntries, folders: int) -> None:
        for table, rows in found.shared.items():
            for key, row in rows.items():
                self._spool.share(table, key, row)
        for entry in found.entries:
            entry.rows = self._spool.keep(entry.rows)  # type: ignore[arg-type]
        place.entries += found.entries
        self._done += folders
        self._on_progress(self._done, self._total)

    def _with_stamps(
        self, folders: Sequence[RunFolder], skips_unchanged: bool
    ) -> Iterator[tuple[Place, list[tuple[str, int | None]], set[str]]]:
        """Yield each place, its folders' last stamps, and which of them have a stored item."""
        for group in _in_groups(folders):
            places = [
                Place(source=FLYSEARCH, path=clean(folder.path), folder=folder) for folder in group
            ]
            sources = [
                self._stored.catalog.source_at(place.address) if skips_unchanged else None
                for place in places
            ]
            rows: dict[int, dict[int, tuple[Any, ...]]] = defaultdict(dict)
            known = [source.source_id for source in sources if source]
            for source_id, id, is_stored, is_present, *folder_and_stamp, _ in (
                self._stored.entries(FLYSEARCH, known) if known else ()
            ):
                if is_present:
                    rows[source_id][id] = (is_stored, *folder_and_stamp)
            for place, folder, source in zip(places, group, sources, strict=True):
                present = rows[source.source_id] if source else {}
                stamps, stored_names = [], set()
                for key, name in self._names_by_key(folder).items():
                    id = FLYSEARCH.item_id(source.run_id if source else 0, key)
                    is_stored, last_name, stamp = present.pop(id, (False, None, None))
                    if folder.only is None or name in folder.only:
                        stamps.append((name, stamp if name == last_name else None))
                        if is_stored:
                            stored_names.add(name)
                if folder.only is not None or source:
                    place.missing = [] if folder.only else list(present)
                yield place, stamps, stored_names

    def _names_by_key(self, folder: RunFolder) -> dict[int, str]:
        names: dict[int, str] = {}
        for name in sorted(sorted(folder.episodes), key=len):
            if (first := names.setdefault(key_of(name), name)) != name:
                message = f"has the same episode number as the folder {first!r}. It is not counted."
                self._problems.add(folder.path, f"{folder.location}/{name}", message)
        return dict(sorted(names.items()))


def _in_groups(folders: Sequence[RunFolder]) -> Iterator[list[RunFolder]]:
    group, size = [], 0
    for folder in folders:
        group.append(folder)
        size += len(folder.episodes)
        if size >= _FOLDERS_PER_QUERY or folder is folders[-1]:
            yield group
            group, size = [], 0
