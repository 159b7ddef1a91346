"""Inserting rows through JSON Lines files, which DuckDB reads faster than it takes parameters."""

import glob
import os
from typing import BinaryIO

import duckdb

from warehouse.store.layout import COLUMN_TYPES
from warehouse.store.source_tables import SHARED_TABLES
from warehouse.store.sql import literal

_LEAST_LINE_LIMIT = 256 * 1024  # DuckDB sizes its buffers by the limit, and small ones are faster


class Staging:
    """Rows on their way into tables."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._files: dict[str, BinaryIO] = {}
        self._longest = 0
        self.size = 0

    def add(self, table: str, lines: bytes) -> None:
        if table not in self._files:
            self._files[table] = open(os.path.join(self._folder, f"{table}.jsonl"), "wb", 1 << 18)  # noqa: SIM115
        self.size += (size := self._files[table].write(lines))
        if size > self._longest:
            self._longest = size

    def load(self, connection: duckdb.DuckDBPyConnection) -> None:
        line_limit = _LEAST_LINE_LIMIT + self._longest
        for table, file in self._files.items():
            file.close()
            columns = COLUMN_TYPES[table]
            # A shared row is named by its content, so one that is already there is the same row.
            verb = "insert or ignore" if table in SHARED_TABLES else "insert"
            connection.execute(
                f"{verb} into {table} by name from read_json({literal(glob.escape(file.name))}, "
                f"format = 'newline_delimited', columns = {columns}, hive_partitioning = false, "
                f"maximum_object_size = {line_limit})"
            )
            os.unlink(file.name)
        self.discard()

    def discard(self) -> None:
        files, self._files, self._longest, self.size = self._files, {}, 0, 0
        for file in files.values():
            file.close()
