"""Rows wait on disk between being read and being loaded, so that memory stays small."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

_MOST_BYTES_IN_MEMORY = 14 * 1024 * 1024
_SHARED_KEYS_REMEMBERED = 100_000


class Spool:
    """Temporary files of JSON Lines: the rows of entries, and the rows that they share."""

    def __init__(self) -> None:
        self._entries: IO[bytes] = tempfile.TemporaryFile(buffering=1 << 18)  # noqa: SIM115
        self._shared: dict[str, IO[bytes]] = defaultdict(tempfile.TemporaryFile)
        self._size = self._bytes_waiting = 0
        self._is_reading = False
        self._shared_keys: set[tuple[str, int]] = set()
        self.longest_line = 0

    def keep(self, rows: bytes) -> bytes | int:
        """Return the rows themselves while few are waiting, and else their offset in a file."""
        self.longest_line = max(self.longest_line, len(rows))
        self._bytes_waiting += len(rows)
        if self._bytes_waiting < _MOST_BYTES_IN_MEMORY:
            return rows
        if self._is_reading:
            self._entries.seek(self._size)
            self._is_reading = False
        offset = self._size
        self._size += self._entries.write(rows + b"\n")
        return offset

    def share(self, table: str, key: int, row: bytes) -> None:
        if (table, key) not in self._shared_keys:
            if len(self._shared_keys) >= _SHARED_KEYS_REMEMBERED:
                self._shared_keys.clear()
            self._shared_keys.add((table, key))
            self._shared[table].write(b'{"%s":%s}\n' % (table.encode(), row))
            self.longest_line = max(self.longest_line, len(row))

    def rows_of(self, kept: bytes | int) -> bytes:
        if isinstance(kept, bytes):
            return kept
        self._is_reading = True
        self._entries.seek(kept)
        return self._entries.readline()

    def move_shared_to(self, file: IO[bytes], tables: Iterable[str]) -> None:
        for table in self._shared.keys() & tables:
            with self._shared.pop(table) as rows:
                rows.seek(0)
                shutil.copyfileobj(rows, file)

    def clear(self) -> None:
        """Forget the rows of entries. They must all have been dealt with."""
        self._size = self._bytes_waiting = 0
        self._is_reading = True

    def close(self) -> None:
        for file in (self._entries, *self._shared.values()):
            with suppress(OSError):  # rows that could not be written are no longer wanted
                file.close()
