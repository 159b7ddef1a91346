"""Inserting rows through JSON Lines files, which DuckDB reads faster than it takes parameters."""

import glob
import os
from typing import BinaryIO

import duckdb

from warehouse.store.sql import identifier, literal

_USUAL_LINE_LIMIT = 16 * 1024 * 1024


class Staging:
    """Rows on their way into tables."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._files: dict[str, BinaryIO] = {}
        self._columns: dict[str, str] = {}
        self._longest = 0
        self.size = 0

    def add(self, table: str, lines: bytes) -> None:
        if table not in self._files:
            self._files[table] = open(os.path.join(self._folder, f"{table}.jsonl"), "wb")  # noqa: SIM115
        self._files[table].write(lines)
        self._longest = max(self._longest, len(lines))
        self.size += len(lines)

    def load(self, connection: duckdb.DuckDBPyConnection) -> None:
        line_limit = max(_USUAL_LINE_LIMIT, self._longest + 1)
        # A file this small is read by one thread anyway, and more cost a quarter in handing over.
        connection.execute("set threads = 1")
        for table, file in self._files.items():
            file.close()
            connection.execute(
                f"insert into {table} by name select * from read_json("
                f"{literal(glob.escape(file.name))}, format = 'newline_delimited', "
                f"columns = {self._columns_of(table, connection)}, hive_partitioning = false, "
                f"maximum_object_size = {line_limit})"
            )
            os.unlink(file.name)
        connection.execute("reset threads")
        self.discard()

    def discard(self) -> None:
        files, self._files, self._longest, self.size = self._files, {}, 0, 0
        for file in files.values():
            file.close()

    def _columns_of(self, table: str, connection: duckdb.DuckDBPyConnection) -> str:
        if table not in self._columns:
            rows = connection.sql(f"from {table}")
            pairs = zip(
                map(identifier, rows.columns), map(literal, map(str, rows.types)), strict=True
            )
            self._columns[table] = "{" + ", ".join(f"{name}: {kind}" for name, kind in pairs) + "}"
        return self._columns[table]
