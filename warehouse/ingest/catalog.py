"""What the warehouse holds, as values in memory. Planning reads them, and applying sets them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct, field

from warehouse.ingest.identity import Holding, lookup_marks
from warehouse.ingest.labels import LABEL_COLUMNS, TAG, Labels
from warehouse.sources.found import Address, own_name
from warehouse.sources.protocol import Item, ResultSource
from warehouse.sources.registry import SOURCE_OF_KIND
from warehouse.store.layout import RunRow, RunTagRow, SourceFileRow, SourceRow

ANY_FILE = "/"  # stands for the file name of results that were merged from another warehouse

HoldingKey = tuple[int, int | None]  # a run, and one of its files or None for the rest of it


class StoredEntry(NamedTuple):
    """An entry as it was when it was last read."""

    is_present: bool = True
    name: str | None = None
    stamp: int | None = None
    content: int = 0


class RunContents(Struct):
    items: dict[int, Item] = field(default_factory=dict)  # by id, with those that are not scored
    entries: dict[int, dict[int, StoredEntry]] = field(default_factory=dict)  # by source and id

    def present(self, source_id: int) -> dict[int, Item]:
        """Return the items that a place held when it was last read, in their order."""
        entries = self.entries.get(source_id, {})
        return {id: self.items[id] for id, entry in entries.items() if entry.is_present}


class Catalog:
    """All runs and their places, and the contents of the few runs that are being compared."""

    def __init__(
        self,
        runs: list[RunRow],
        sources: list[SourceRow],
        tags: list[RunTagRow],
        files: list[SourceFileRow],
    ) -> None:
        self.runs: dict[int, RunRow] = {}
        self.sources: dict[int, SourceRow] = {}
        self.tags: dict[int, dict[str, str]] = defaultdict(dict)
        self.files = {file.path: file for file in files}
        self.contents: dict[int, RunContents] = {}
        self.gone: set[int] = set()  # the sources of those runs that are no longer on disk
        # A sweep leaves runs by the ten thousand, so no look-up may go through all of them.
        self._at_path: dict[str, dict[Address, SourceRow]] = defaultdict(dict)
        self._of_run: dict[int, dict[int, SourceRow]] = defaultdict(dict)
        self._called: dict[str, set[int]] = defaultdict(set)
        self._archives: dict[int, set[int]] = defaultdict(set)
        self._marks: dict[int, tuple[HoldingKey, ...]] = {}
        self._unmarked: set[HoldingKey] = set()
        for run in runs:
            self.add_run(run)
        for source in sources:
            self.add_source(source)
        for tag in tags:
            self.tags[tag.run_id][tag.key] = tag.value

    def source_of(self, run_id: int) -> ResultSource:
        return SOURCE_OF_KIND[self.runs[run_id].kind]

    def source_at(self, address: Address) -> SourceRow | None:
        return self._at_path[address[0]].get(address)

    def run_at(self, address: Address) -> int | None:
        return source.run_id if (source := self.source_at(address)) else None

    def name_of(self, source: SourceRow) -> str:
        return source.part or own_name(self.source_of(source.run_id), source.path, source.member)

    def sources_at(self, path: str) -> list[SourceRow]:
        return list(self._at_path[path].values())

    def sources_of(self, run_id: int) -> list[SourceRow]:
        return list(self._of_run[run_id].values())

    def runs_called(self, name: str) -> set[int]:
        """Return the runs that have this name, or came from a folder or file that has it."""
        return self._called[name]

    def has_run_named(self, name: str, source: ResultSource) -> bool:
        runs = (self.runs.get(id) for id in self._called[name])
        return any(run and run.name == name and run.kind in source.run_kinds for run in runs)

    def archives_of(self, run_id: int) -> list[RunRow]:
        return [self.runs[each] for each in sorted(self._archives[run_id] & self.runs.keys())]

    def labels_of(self, run_id: int) -> Labels:
        """Return the labels and tags that a run has been given."""
        labels = {name: getattr(self.runs[run_id], each) for name, each in LABEL_COLUMNS.items()}
        labels |= {f"{TAG}{key}": value for key, value in self.tags[run_id].items()}
        return {name: value for name, value in labels.items() if value is not None}

    def has_moved(self, run_id: int) -> bool:
        sources = self._of_run[run_id]
        return not sources or not self.gone.isdisjoint(sources)

    def is_only_holder(self, source: SourceRow, ids: Iterable[int]) -> bool:
        """Return whether any of these items is a result that no other place on disk has."""
        contents = self.contents[source.run_id]
        others = contents.entries.keys() - self.gone - {source.source_id}
        elsewhere = {id for each in others for id in contents.present(each)}
        return any(contents.items[id].is_scored and id not in elsewhere for id in ids)

    def holdings(self, key: HoldingKey, file_name: str | None) -> Iterator[Holding]:
        """Yield the lists of items that a place could be a copy of."""
        run_id, source_id = key
        contents = self.contents[run_id]
        if file_name is None:
            yield Holding(contents.items)
        elif source_id is None:
            placed = {id for entries in contents.entries.values() for id in entries}
            yield Holding(
                {id: item for id, item in contents.items.items() if id not in placed}, True
            )
        elif source_id in contents.entries:
            present = contents.present(source_id)
            is_gone = source_id in self.gone or file_name == ANY_FILE
            yield Holding(present, is_gone, file_name == self._file_name(key))
            if len(present) < len(entries := contents.entries[source_id]):
                yield Holding({id: contents.items[id] for id in entries if id not in present}, True)

    def holdings_like(self, items: Sequence[Item], file_name: str | None) -> set[HoldingKey]:
        """Return the holdings that may match these items, in the runs whose contents are loaded."""
        if file_name == ANY_FILE:
            loaded = self.contents.items()
            return {(id, source_id) for id, each in loaded for source_id in (None, *each.entries)}
        self._update_marks()
        marks = lookup_marks(items, file_name, is_anywhere=True) if self._marks else ()
        found = {key for mark in marks for key in self._marks.get(mark, ())}
        return {key for key in found if key[0] in self.contents}

    def _update_marks(self) -> None:
        for key in (each for each in self._unmarked if each[0] in self.contents):
            file_name, alone = self._file_name(key), (key,)
            for holding in self.holdings(key, None if file_name is None else ""):
                items = list(holding.items.values())
                for mark in set(lookup_marks(items, file_name, is_anywhere=holding.is_gone)):
                    self._marks[mark] = self._marks.get(mark, ()) + alone
        self._unmarked.clear()

    def note_change(self, run_id: int, source_ids: Iterable[int | None]) -> None:
        """Say that these places of a run hold other items now, or have gone."""
        is_one_holding = self.source_of(run_id).has_unique_keys
        self._unmarked.update((run_id, None if is_one_holding else each) for each in source_ids)

    def set_gone(self, source: SourceRow, *, is_gone: bool) -> None:
        if is_gone:
            self.gone.add(source.source_id)
            self.note_change(source.run_id, [source.source_id])
        else:
            self.gone.discard(source.source_id)

    def add_contents(self, loaded: Mapping[int, RunContents]) -> None:
        self.contents |= loaded
        for run_id, contents in loaded.items():
            self.note_change(run_id, [None, *contents.entries])

    def keep_contents_of(self, run_ids: set[int | None]) -> None:
        """Forget the contents of all other runs, which bounds the memory of a long ingest."""
        if self.contents.keys() - run_ids:
            kept = {id: each for id, each in self.contents.items() if id in run_ids}
            self.contents, self._marks = {}, {}
            self.add_contents(kept)

    def add_run(self, run: RunRow) -> None:
        self.runs[run.run_id] = run
        if run.archived_from:
            self._archives[run.archived_from].add(run.run_id)
        else:
            self._called[run.base_name].add(run.run_id)
        self._called[run.name].add(run.run_id)

    def drop_run(self, run_id: int) -> None:
        for source in self.sources_of(run_id):
            self.drop_source(source)
        del self.runs[run_id]
        self.tags.pop(run_id, None)
        self.contents.pop(run_id, None)

    def join_run(self, run_id: int, into: int) -> None:
        """Drop a run, and hand its places, labels and archives to another."""
        for source in self.sources_of(run_id):
            self.drop_source(source)
            source.run_id = into
            self.add_source(source)
        for archive in self.archives_of(run_id):
            archive.archived_from = into
            self.add_run(archive)
        self.set_labels(into, self.labels_of(run_id))
        self.drop_run(run_id)
        self.note_change(into, [None, *self.contents[into].entries])

    def add_source(self, source: SourceRow) -> None:
        self.sources[source.source_id] = self._of_run[source.run_id][source.source_id] = source
        self._at_path[source.path][source.path, source.member, source.part] = source
        self._called[self.name_of(source)].add(source.run_id)

    def drop_source(self, source: SourceRow) -> None:
        del self.sources[source.source_id], self._of_run[source.run_id][source.source_id]
        self._at_path[source.path].pop((source.path, source.member, source.part), None)

    def forget_source(self, source: SourceRow) -> None:
        self.drop_source(source)
        if source.source_id in self.gone and not self.sources_at(source.path):
            self.files.pop(source.path, None)

    def set_labels(self, run_id: int, labels: Labels) -> None:
        for name, value in labels.items():
            if name in LABEL_COLUMNS:
                setattr(self.runs[run_id], LABEL_COLUMNS[name], value)
            elif value is None:
                self.tags[run_id].pop(name.removeprefix(TAG), None)
            else:
                self.tags[run_id][name.removeprefix(TAG)] = str(value)

    def _file_name(self, key: HoldingKey) -> str | None:
        if self.source_of(key[0]).has_unique_keys:
            return None
        source = self.sources.get(key[1] or 0)
        return os.path.basename(source.member or source.path) if source else "-"
