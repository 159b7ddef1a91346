"""Loading new rows in bulk, from JSON Lines in which one line has all the rows of an entry."""

import glob
import os
from collections.abc import Iterable
from typing import NamedTuple

from warehouse.store.bulk.spool import Spool
from warehouse.store.bulk.tables import SourceTables
from warehouse.store.layout import COLUMN_TYPES
from warehouse.store.sql import identifier, literal
from warehouse.store.writer import Writer

_USUAL_LINE_LIMIT = 16 * 1024 * 1024
_LINE_HEAD = {"id": "bigint", "run_id": "integer", "source_id": "integer", "with_item": "boolean"}


class NewRows(NamedTuple):
    """An entry's rows as the spool keeps them, with the ids that ingest gave out."""

    kept: bytes | int
    id: int
    run_id: int
    source_id: int  # 0 for a result that is stored directly, and so has no entry
    with_item: bool


def load_rows(writer: Writer, tables: SourceTables, spool: Spool, new: Iterable[NewRows]) -> None:
    """Load the rows of entries, and the shared rows that wait in the spool."""
    writer.begin()
    path = os.path.join(writer.scratch_folder, "entries.jsonl")
    with open(path, "wb", buffering=1 << 18) as file:
        spool.move_shared_to(file, tables.shared)
        for each in new:
            file.write(b'\n{"id":%d,"run_id":%d,"source_id":%d,"with_item":%d,' % each[1:])
            file.write(memoryview(spool.rows_of(each.kept))[1:])
    types = dict(_LINE_HEAD)
    for table in (tables.items, tables.entries, *tables.parts, *tables.shared):
        many = "[]" if table in tables.parts else ""
        fields = (f"{name} {kind}{many}" for name, kind in _own_columns(tables, table).items())
        types[table] = f"struct({', '.join(fields)})"
    line_limit = max(_USUAL_LINE_LIMIT, spool.longest_line + 1024)
    statements = [
        "set threads = 1",  # one thread reads a file this small anyway, and more only add work
        f"create temp table staged as from read_json({literal(glob.escape(path))}, "
        f"format = 'newline_delimited', columns = {types}, hive_partitioning = false, "
        f"maximum_object_size = {line_limit})",
        *_inserts(tables),
        "drop table staged",
        "reset threads",
        # Only a commit frees the staged rows. Nobody sees it, since the file is a private copy.
        "commit",
        "begin",
    ]
    writer.execute("; ".join(statements))


def _own_columns(tables: SourceTables, table: str) -> dict[str, str]:
    given = (tables.id, "run_id", "source_id", "is_present")
    return {
        identifier(name): kind for name, kind in COLUMN_TYPES[table].items() if name not in given
    }


def _inserts(tables: SourceTables) -> list[str]:
    id = f"id as {tables.id}"
    selections = {
        tables.entries: f"{id}, run_id, source_id, true as is_present, unnest({tables.entries}) "
        "from staged where source_id > 0",
        tables.items: f"{id}, run_id, unnest({tables.items}) from staged where with_item",
    }
    for part in tables.parts:
        lists = (f"unnest({part}.{name}) as {name}" for name in _own_columns(tables, part))
        selections[part] = f"{id}, {', '.join(lists)} from staged where with_item"
    # A shared row is named by its content, so one that is already there is the same row.
    return [
        f"insert or ignore into {table} by name select unnest({table}) from staged "
        f"where {table} is not null"
        for table in tables.shared
    ] + [f"insert into {table} by name select {rest}" for table, rest in selections.items()]
