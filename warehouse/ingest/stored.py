"""Reading the catalogue from the warehouse, and writing back what changed in it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any

from msgspec import Struct
from msgspec.json import decode
from msgspec.structs import astuple

from warehouse.ingest.catalog import Catalog, RunContents, StoredEntry
from warehouse.ingest.places import STDIN
from warehouse.sources.discovery import has_vanished
from warehouse.sources.protocol import ResultSource
from warehouse.store.bulk.tables import statement, tables_of
from warehouse.store.layout import COLUMN_TYPES, KEYS, RunRow, RunTagRow, SourceFileRow, SourceRow
from warehouse.store.sql import integer_table
from warehouse.store.writer import Writer

_ROW_CLASSES: dict[str, type[Struct]] = {
    "runs": RunRow,
    "sources": SourceRow,
    "run_tags": RunTagRow,
    "source_files": SourceFileRow,
}


Fetch = Callable[[str], list[tuple[Any, ...]]]


def read_catalog(fetch: Fetch) -> Catalog:
    def rows_of(table: str) -> list[Any]:
        columns = _ROW_CLASSES[table].__struct_fields__
        rows = fetch(f"select {', '.join(columns)} from {table} order by all")
        return [_ROW_CLASSES[table](**dict(zip(columns, row, strict=True))) for row in rows]

    catalog = Catalog()
    for run in rows_of("runs"):
        catalog.add_run(run)
    for source in rows_of("sources"):
        catalog.add_source(source)
    for tag in rows_of("run_tags"):
        catalog.tags[tag.run_id][tag.key] = tag.value
    catalog.files = {file.path: file for file in rows_of("source_files")}
    return catalog


def _rows_by_table(catalog: Catalog) -> dict[str, Iterable[Struct]]:
    tags = [
        RunTagRow(run_id=id, key=key, value=value)
        for id, each in catalog.tags.items()
        for key, value in each.items()
    ]
    return {
        "runs": catalog.runs.values(),
        "sources": catalog.sources.values(),
        "run_tags": tags,
        "source_files": catalog.files.values(),
    }


class StoredCatalog:
    """Keeps a `Catalog` and the warehouse in step."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self.catalog = catalog = read_catalog(self.fetch)
        self._checked: set[int] = set()
        self._saved = {
            table: set(map(astuple, rows)) for table, rows in _rows_by_table(catalog).items()
        }
        self.ingest_id, self.highest_run_id = 1, max(catalog.runs, default=0)
        for ingest_id, run_id in self.fetch(
            "select max(ingest_id), max(highest_run_id) from ingests having count(*) > 0"
        ):
            self.ingest_id, self.highest_run_id = ingest_id + 1, max(self.highest_run_id, run_id)

    def fetch(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        return [] if self._writer.is_new else self._writer.fetch(sql, parameters or None)

    def entries(self, source: ResultSource, source_ids: Iterable[int]) -> list[tuple[Any, ...]]:
        """Return each entry's source, id, whether its item is stored, and `StoredEntry` fields."""
        tables = tables_of(source)
        columns = COLUMN_TYPES[tables.entries]
        optional = {"folder": "null", "stamp": "null", "content_digest": "0"}
        details = ", ".join(
            f"entries.{name}" if name in columns else value for name, value in optional.items()
        )
        return self.fetch(
            f"select source_id, {tables.id}, items.run_id is not null, is_present, {details} "
            f"from {tables.entries} as entries "
            f"left join {tables.items} as items using ({tables.id}) "
            f"where source_id in {integer_table(id=source_ids)} "
            f"order by source_id, {'position' if 'position' in columns else tables.id}"
        )

    def entry_counts(self, source: ResultSource) -> dict[int, Counter[str]]:
        """Count each place's entries that are "scored", "unscored" and "vanished"."""
        tables = tables_of(source)
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        for source_id, state, count in self.fetch(
            "select source_id, case when not is_present then 'vanished' when items.run_id is null "
            f"then 'unscored' else 'scored' end, count(*) from {tables.entries} "
            f"left join {tables.items} as items using ({tables.id}) group by all"
        ):
            counts[source_id][state] = count
        return counts

    def highest_item_id(self, source: ResultSource) -> int:
        tables = tables_of(source)
        maxima = (
            f"select max({tables.id}) from {table}" for table in (tables.items, tables.entries)
        )
        return max((id or 0 for (id,) in self.fetch(" union all ".join(maxima))), default=0)

    def runs_sharing(self, source: ResultSource, digests: Iterable[int]) -> set[int]:
        """Return the runs that have an item with one of these digests."""
        return {id for (id,) in self.fetch(statement(source, "runs_sharing"), str(list(digests)))}

    def look_for(self, sources: Iterable[SourceRow]) -> None:
        """Find out which of these places are gone, where that is not known yet."""
        for source in sources:
            if source.source_id not in self._checked:
                is_folder = (
                    source.member is None and self.catalog.source_of(source.run_id).has_run_folders
                )
                self.set_gone(
                    source,
                    is_gone=source.path == STDIN
                    or has_vanished(source.path, is_run_folder=is_folder),
                )

    def set_gone(self, source: SourceRow, *, is_gone: bool) -> None:
        self._checked.add(source.source_id)
        if is_gone:
            self.catalog.gone.add(source.source_id)
            self.catalog.note_change(source.run_id, [source.source_id])
        else:
            self.catalog.gone.discard(source.source_id)

    def load_contents(self, source: ResultSource, run_ids: Collection[int]) -> None:
        """Load the items and entries of runs. All changes to them must have been flushed."""
        catalog = self.catalog
        loaded = {run_id: RunContents() for run_id in run_ids}
        for run_id, id, *columns in self.fetch(statement(source, "items"), str(list(loaded))):
            loaded[run_id].items[id] = source.stored_item(*columns)
        sources = {each.source_id: each for run_id in loaded for each in catalog.sources_of(run_id)}
        shared: dict[tuple[Any, ...], StoredEntry] = {}  # entries of files are nearly all alike
        for row in self.entries(source, sources):
            entry = shared.get(row[3:]) or shared.setdefault(row[3:], StoredEntry(*row[3:]))
            loaded[sources[row[0]].run_id].entries.setdefault(row[0], {})[row[1]] = entry
        catalog.contents |= loaded
        self.look_for(sources.values())
        for run_id, contents in loaded.items():
            catalog.note_change(run_id, [None, *contents.entries])

    def summarise(self, source: ResultSource, run_ids: Collection[int]) -> None:
        """Set what is inferred about runs from their items, such as their agent."""
        summaries = (
            f"select to_json(summary) from ({statement(source, 'run_summaries')}) as summary"
        )
        for (text,) in self.fetch(summaries, str(list(run_ids))):
            summary = decode(text)
            for column, value in summary.items():
                setattr(self.catalog.runs[summary["run_id"]], column, value)

    def save(self) -> None:
        for table, rows in _rows_by_table(self.catalog).items():
            by_values, saved = {astuple(row): row for row in rows}, self._saved[table]
            stale = {values[0] for values in saved - by_values.keys()}
            if stale:
                self._writer.execute(
                    f"delete from {table} where {KEYS[table][0]} in (select unnest($1))",
                    [list(stale)],
                )
            self._writer.insert(
                table,
                [
                    row
                    for values, row in by_values.items()
                    if values[0] in stale or values not in saved
                ],
            )
            self._saved[table] = set(by_values)
