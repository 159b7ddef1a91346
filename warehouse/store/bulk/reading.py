"""Reading what ingest must know of one source's stored results."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.json import decode

from warehouse.sources.protocol import Item, ResultSource
from warehouse.store.layout import COLUMN_TYPES
from warehouse.store.source_tables import statement, tables_of
from warehouse.store.sql import Fetch, integer_table


class StoredRows:
    def __init__(self, fetch: Fetch, source: ResultSource) -> None:
        self._fetch = fetch
        self._source = source
        self._tables = tables_of(source)

    def items(self, run_ids: Iterable[int]) -> Iterator[tuple[int, int, Item]]:
        """Yield each item of these runs, scored or not, after its run's id and its own."""
        for run_id, id, *columns in self._ask("items", run_ids):
            yield run_id, id, self._source.stored_item(*columns)

    def entries(self, source_ids: Iterable[int]) -> list[tuple[Any, ...]]:
        """Return the entries of places, in their order.

        Each row has the place's id, the item's id, whether the item is stored, whether the entry is
        still present, its folder's name, its stamp and the digest of its content.
        """
        items, entries, id, *_ = self._tables
        columns = COLUMN_TYPES[entries]
        optional = {"folder": "null", "stamp": "null", "content_digest": "0"}
        details = (
            f"entries.{name}" if name in columns else value for name, value in optional.items()
        )
        return self._fetch(
            f"select source_id, {id}, items.run_id is not null, is_present, {', '.join(details)} "
            f"from {entries} as entries left join {items} as items using ({id}) "
            f"where source_id in {integer_table(id=source_ids)} "
            f"order by source_id, {'position' if 'position' in columns else id}"
        )

    def stamps(self, source_ids: Iterable[int]) -> dict[int, dict[int, tuple[Any, ...]]]:
        """Return, by place and id, whether each present entry is stored, its name and its stamp."""
        found: dict[int, dict[int, tuple[Any, ...]]] = defaultdict(dict)
        for source_id, id, is_stored, is_present, name, stamp, _ in self.entries(source_ids):
            if is_present:
                found[source_id][id] = (is_stored, name, stamp)
        return found

    def entry_counts(self) -> dict[int, Counter[str]]:
        """Count each place's entries that are "scored", "unscored" and "vanished"."""
        items, entries, id, *_ = self._tables
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        for source_id, state, count in self._fetch(
            "select source_id, case when not is_present then 'vanished' when items.run_id is null "
            f"then 'unscored' else 'scored' end, count(*) from {entries} "
            f"left join {items} as items using ({id}) group by all"
        ):
            counts[source_id][state] = count
        return counts

    def run_sizes(self) -> dict[int, int]:
        return dict(self._fetch(f"select run_id, count(*) from {self._tables.items} group by all"))

    def highest_id(self) -> int:
        items, entries, id, *_ = self._tables
        maxima = self._fetch(f"select max({id}) from {items} union select max({id}) from {entries}")
        return max((each or 0 for (each,) in maxima), default=0)

    def runs_sharing(self, digests: Iterable[int]) -> set[int]:
        """Return the runs that have an item with one of these digests."""
        return {id for (id,) in self._ask("runs_sharing", digests)}

    def run_summaries(self, run_ids: Iterable[int]) -> list[dict[str, Any]]:
        """Return the columns of the table `runs` that follow from items, such as the agent."""
        as_json = "select to_json(summary) from ({}) as summary"
        return [decode(text) for (text,) in self._ask("run_summaries", run_ids, as_json)]

    def _ask(
        self, purpose: str, numbers: Iterable[int], frame: str = "{}"
    ) -> list[tuple[Any, ...]]:
        return self._fetch(frame.format(statement(self._source, purpose)), [str(list(numbers))])
