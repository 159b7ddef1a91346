"""What the warehouse holds, as values in memory. Planning reads them, and applying sets them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct, field

from warehouse.ingest.identity import Holding, lookup_marks
from warehouse.sources.protocol import Item
from warehouse.store.layout import SourceRow
from warehouse.store.run_catalog import RunCatalog
from warehouse.store.sql import Fetch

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


class Catalog(RunCatalog):
    """All runs and their places, and the contents of the few runs that are being compared."""

    def __init__(self, fetch: Fetch) -> None:
        super().__init__(fetch)
        self.contents: dict[int, RunContents] = {}
        self.gone: set[int] = set()  # the sources that are no longer on disk
        self.looked_for: set[int] = set()  # the sources that are known to be there, or to be gone
        self._marks: dict[int, tuple[HoldingKey, ...]] = {}  # by what `lookup_marks` gives
        self._unmarked: set[HoldingKey] = set()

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
            loose = {id: item for id, item in contents.items.items() if id not in placed}
            yield Holding(loose, is_gone=True)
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
        found = set().union(*(self._marks.get(mark, ()) for mark in marks))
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
        self.looked_for.add(source.source_id)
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

    def drop_run(self, run_id: int) -> None:
        super().drop_run(run_id)
        self.contents.pop(run_id, None)

    def forget_source(self, source: SourceRow) -> None:
        self.drop_source(source)
        if source.source_id in self.gone and not self.sources_at(source.path):
            self.files.pop(source.path, None)

    def _file_name(self, key: HoldingKey) -> str | None:
        if self.source_of(key[0]).has_unique_keys:
            return None
        source = self.sources.get(key[1] or 0)
        return os.path.basename(source.member or source.path) if source else "-"
