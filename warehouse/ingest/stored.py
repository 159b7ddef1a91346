"""What the warehouse has for the folders that an ingest is about to look at."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from warehouse.ingest.catalog import Source
from warehouse.store.writer import Writer

FOLDERS_PER_QUERY = 5000

_FOLDERS = "select source_id, episode_id, folder, stamp, content_digest from episode_folders"
_EPISODES = "select run_id, episode_id, content_digest, flight_digest, is_whole from episodes"


class Stored(NamedTuple):
    """By episode id: a source's folders as last read, and its run's episodes."""

    folders: dict[int, tuple[Any, ...]]
    episodes: dict[int, tuple[Any, ...]]


class StoredIndex:
    """Planning a query costs more than a run's rows do, so small runs are fetched together."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._groups: dict[int, list[Source]] = {}
        self._ahead: dict[int, Stored] = {}

    def expect(self, sizes: Iterable[tuple[Source, int]], everywhere: Iterable[Source]) -> None:
        """Name the sources that will be asked for, in order, each with its number of folders."""
        copies = Counter(source.run_id for source in everywhere)
        group: list[Source] = []
        room = FOLDERS_PER_QUERY
        for source, size in sizes:
            # Reading one copy of a run changes what is stored for the next.
            if copies[source.run_id] == 1 and size <= FOLDERS_PER_QUERY:
                if size > room:
                    group, room = [], FOLDERS_PER_QUERY
                room -= size
                group.append(source)
                self._groups[source.source_id] = group

    def between(self, source: Source, low: int, high: int) -> Stored:
        """For these episode ids; for a source that was expected, that is all of them."""
        if group := self._groups.get(source.source_id):
            self._ahead = self._fetch(group, "true")
            for each in group:
                del self._groups[each.source_id]
        if source.source_id in self._ahead:
            return self._ahead.pop(source.source_id)
        return self._fetch([source], f"episode_id between {low} and {high}")[source.source_id]

    def _fetch(self, sources: list[Source], condition: str) -> dict[int, Stored]:
        by_source = {source.source_id: Stored({}, {}) for source in sources}
        by_run = {source.run_id: by_source[source.source_id] for source in sources}
        fetch = self._writer.fetch_loaded
        for row in fetch(f"{_FOLDERS} where {condition} and source_id in {tuple(by_source)}"):
            by_source[row[0]].folders[row[1]] = row[2:]
        for row in fetch(f"{_EPISODES} where {condition} and run_id in {tuple(by_run)}"):
            by_run[row[0]].episodes[row[1]] = row[2:]
        return by_source
