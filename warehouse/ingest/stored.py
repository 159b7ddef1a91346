"""Keeping the catalogue in memory and the warehouse in step."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import Any

from warehouse.ingest.catalog import Catalog, RunContents, StoredEntry
from warehouse.ingest.naming import name_new_runs
from warehouse.ingest.places import STDIN
from warehouse.ingest.summary import COUNTS
from warehouse.sources.discovery import has_vanished
from warehouse.sources.protocol import ResultSource
from warehouse.sources.registry import SOURCES
from warehouse.store.bulk.reading import StoredRows
from warehouse.store.bulk.row_changes import RowChanges
from warehouse.store.bulk.spool import Spool
from warehouse.store.layout import IngestRow, RunRow, RunTagRow, SourceFileRow, SourceRow
from warehouse.store.small_tables import SmallTable
from warehouse.store.sql import Fetch
from warehouse.store.writer import Writer
from warehouse.version import __version__


class CatalogTables:
    """A warehouse's catalogue, with the tables that it is read from and saved to."""

    def __init__(self, fetch: Fetch) -> None:
        self._runs = SmallTable(fetch, "runs", RunRow)
        self._sources = SmallTable(fetch, "sources", SourceRow)
        self._tags = SmallTable(fetch, "run_tags", RunTagRow)
        self._files = SmallTable(fetch, "source_files", SourceFileRow)
        self.catalog = Catalog(
            self._runs.rows, self._sources.rows, self._tags.rows, self._files.rows
        )

    def save(self, writer: Writer) -> None:
        self._runs.save(writer, self.catalog.runs.values())
        self._sources.save(writer, self.catalog.sources.values())
        tags = ((id, *tag) for id, each in self.catalog.tags.items() for tag in each.items())
        self._tags.save(
            writer, (RunTagRow(run_id=id, key=key, value=text) for id, key, text in tags)
        )
        self._files.save(writer, self.catalog.files.values())


class StoredCatalog:
    """The state of one write: the catalogue, and the changes to rows that are still to be made."""

    def __init__(self, writer: Writer, spool: Spool) -> None:
        self.writer, self.spool, self.fetch = writer, spool, writer.fetch
        self._tables = CatalogTables(self.fetch)
        self.catalog = self._tables.catalog
        self.changes = {source: RowChanges(writer, source, spool) for source in SOURCES}
        self.new_runs: set[int] = set()  # those whose names are still to be chosen
        self.changed_runs: set[int] = set()
        self.looked_for: set[int] = set()  # the sources that are known to be there, or to be gone
        last = self.fetch("select max(ingest_id), max(highest_run_id) from ingests")
        last_ingest_id, highest_run_id = last[0] if last else (None, None)
        self._ingest_id = (last_ingest_id or 0) + 1
        self.highest_run_id: int = max([highest_run_id or 0, *self.catalog.runs])
        self._started = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
        self._has_published = False

    def rows(self, source: ResultSource) -> StoredRows:
        """Return a source's rows, with all changes so far."""
        self.changes[source].flush()
        return StoredRows(self.fetch, source)

    def look_for(self, sources: Iterable[SourceRow]) -> None:
        """Find out which of these places are gone, where that is not known yet."""
        for each in (source for source in sources if source.source_id not in self.looked_for):
            is_folder = each.member is None and self.catalog.source_of(each.run_id).has_run_folders
            is_gone = each.path == STDIN or has_vanished(each.path, is_run_folder=is_folder)
            self.set_gone(each, is_gone=is_gone)

    def set_gone(self, source: SourceRow, *, is_gone: bool) -> None:
        self.looked_for.add(source.source_id)
        self.catalog.set_gone(source, is_gone=is_gone)

    def load(self, run_ids: Iterable[int]) -> None:
        """Have the contents of these runs in memory, with what was pruned from them."""
        catalog, wanted = self.catalog, set(run_ids)
        wanted |= {
            each.run_id for id in wanted for each in catalog.archives_of(id) if each.is_pruned
        }
        for source, ids in self._by_source(wanted - catalog.contents.keys()).items():
            rows, loaded = self.rows(source), {id: RunContents() for id in ids}
            for run_id, id, item in rows.items(ids):
                loaded[run_id].items[id] = item
            places = {each.source_id: each for id in ids for each in catalog.sources_of(id)}
            shared: dict[tuple[Any, ...], StoredEntry] = {}  # entries of files are nearly all alike
            for row in rows.entries(places):
                entry = shared.get(row[3:]) or shared.setdefault(row[3:], StoredEntry(*row[3:]))
                loaded[places[row[0]].run_id].entries.setdefault(row[0], {})[row[1]] = entry
            self.look_for(places.values())
            catalog.add_contents(loaded)

    def flush(self) -> None:
        for changes in self.changes.values():
            changes.flush()

    def save(self) -> None:
        """Write all changes so far, with the final names of the new runs."""
        self.flush()
        runs = self.catalog.runs
        for source, ids in self._by_source(self.changed_runs & runs.keys()).items():
            for summary in self.rows(source).run_summaries(ids):
                for column, value in summary.items():
                    setattr(runs[summary["run_id"]], column, value)
        self.changed_runs.clear()
        name_new_runs(self.catalog, self.new_runs, self._ingest_id)
        self._tables.save(self.writer)

    def publish(
        self, paths: Iterable[str], counts: Mapping[str, int], *, is_complete: bool
    ) -> None:
        """Publish the changes, if there are any, with a row in the table `ingests`."""
        self.save()
        if not self.writer.is_writing and not self._has_published:
            return
        for changes in self.changes.values() if is_complete else ():
            changes.delete_orphans()
        self.writer.execute("delete from ingests where ingest_id = $1", [self._ingest_id])
        row = IngestRow(
            ingest_id=self._ingest_id,
            started_at=self._started,
            product_version=__version__,
            paths="\n".join(paths),
            is_complete=is_complete,
            highest_run_id=self.highest_run_id,
            **{name: counts[name] for name in COUNTS},
        )
        self.writer.insert("ingests", [row])
        self.writer.publish(is_last=is_complete)
        self._has_published = True

    def _by_source(self, run_ids: Iterable[int]) -> dict[ResultSource, list[int]]:
        groups = defaultdict(list)
        for run_id in sorted(run_ids):
            groups[self.catalog.source_of(run_id)].append(run_id)
        return groups


@contextmanager
def writing(
    database: str, wait: float, on_note: Callable[[str], object] | None = None
) -> Iterator[StoredCatalog]:
    with Writer(database, wait, on_note) as writer, closing(Spool()) as spool:
        yield StoredCatalog(writer, spool)
