"""Reading the results of another warehouse as entries, for any source, by the table layout."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Raw
from msgspec.json import decode

from warehouse.sources.protocol import Entry, EntryProblem, ResultSource, RowSpool, encode_rows
from warehouse.store.bulk.tables import SourceTables, numbers, statement, tables_of
from warehouse.store.layout import COLUMN_TYPES, KEYS
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import identifier

_ITEMS_PER_QUERY = 2000
# A result that was archived, or stored from Python, has no entry to copy, and so gets this one.
_ENTRY_WITHOUT_FILES = {"folder": "", "state": "read", "line": 0}
_NOT_FROM_FILES = {"stamp": None, "image_count": 0}  # the other's logs and pictures are not here


def read_entries(
    other: Snapshot, source: ResultSource, run_ids: Sequence[int], spool: RowSpool
) -> Iterator[tuple[int, Entry]]:
    """Yield every result of these runs as an entry, after the id of its run."""
    tables = tables_of(source)
    found = other.fetch(statement(source, "items"), [str(list(run_ids))])
    for start in range(0, len(found), _ITEMS_PER_QUERY):
        some = found[start : start + _ITEMS_PER_QUERY]
        ids = [row[1] for row in some]
        chosen = f"between {min(ids)} and {max(ids)} and {{0}} in (select {numbers(ids)})"
        rows, problems = _rows_by_id(other, tables, chosen), _problems_by_id(other, tables, chosen)
        _share_rows(other, tables, chosen, spool)
        notes = dict(
            other.fetch(
                "select trial_id, map(list(key), list(value)) from notes_on_trials "
                f"where source = '{source.name}' and trial_id {chosen.format('trial_id')} "
                "group by all"
            )
        )
        for position, (run_id, id, *columns) in enumerate(some, start):
            own = rows[id]
            entry = decode(own.get(tables.entries) or own[tables.items])
            own[tables.entries] = (
                _ENTRY_WITHOUT_FILES | entry | _NOT_FROM_FILES | {"position": position}
            )
            name = entry.get("folder") or None
            kept = spool.keep(encode_rows(own))
            yield (
                run_id,
                Entry(
                    source.stored_item(*columns),
                    kept,
                    name,
                    None,
                    tuple(problems[id]),
                    notes.get(id),
                ),
            )


def _rows_by_id(other: Snapshot, tables: SourceTables, chosen: str) -> dict[int, dict[str, Any]]:
    """Return each item's rows as JSON, in the form that `encode_rows` describes."""
    values = {
        tables.items: f"any_value(to_json({tables.items}))",
        tables.entries: f"arg_min(to_json({tables.entries}), source_id)",
    }
    for part in tables.parts:
        columns = map(identifier, COLUMN_TYPES[part])
        lists = ", ".join(f"{name}: list({name} order by rowid)" for name in columns)
        values[part] = f"to_json({{{lists}}})"
    rows: dict[int, dict[str, Any]] = defaultdict(dict)
    for table, value in values.items():
        for id, text in other.fetch(
            f"select {tables.id}, {value} from {table} "
            f"where {tables.id} {chosen.format(tables.id)} group by {tables.id}"
        ):
            rows[id][table] = Raw(text)
    return rows


def _problems_by_id(
    other: Snapshot, tables: SourceTables, chosen: str
) -> dict[int, list[EntryProblem]]:
    """Return the problems of each item's first entry, without what they said would follow."""
    problems: dict[int, list[EntryProblem]] = defaultdict(list)
    for id, message, severity in other.fetch(
        "select episode_id, message, severity from problems where (episode_id, source_id) in "
        f"(select ({tables.id}, min(source_id)) from {tables.entries} "
        f"where {tables.id} {chosen.format(tables.id)} group by {tables.id}) order by all"
    ):
        cause = message.rpartition(". ")[0] or message
        problems[id].append(EntryProblem("", cause, is_error=severity == "error"))
    return problems


def _share_rows(other: Snapshot, tables: SourceTables, chosen: str, spool: RowSpool) -> None:
    for table, users in tables.shared.items():
        used = " union ".join(
            f"select {column} from {user} where {tables.id} {chosen.format(tables.id)}"
            for user, column in users
        )
        [key] = KEYS[table]
        for id, text in other.fetch(
            f"select {key}, to_json({table}) from {table} where {key} in ({used})"
        ):
            spool.share(table, id, text.encode())
