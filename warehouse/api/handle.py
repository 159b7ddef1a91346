"""Where a warehouse is, and SQL on it."""

import os
from typing import TYPE_CHECKING, Self, TextIO

from warehouse.output.table import Table
from warehouse.store import DEFAULT_WAIT_S
from warehouse.store.sql import identifier

if TYPE_CHECKING:
    from warehouse.store.snapshot import Parameters, Snapshot

PathLike = str | os.PathLike[str]


class Handle:
    def __init__(self, path: PathLike | None = None, *, wait: float = DEFAULT_WAIT_S) -> None:
        """`path` defaults to `FLYSEARCH_WH_DB`, else `flysearch.duckdb`. `wait` is how many
        seconds to wait for a program that has the file open read-write."""
        given = path or os.environ.get("FLYSEARCH_WH_DB") or "flysearch.duckdb"
        self.path = os.path.abspath(os.path.expanduser(given))
        self.wait = wait

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.path!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to close: a handle holds nothing between calls."""

    def _snapshot(self) -> "Snapshot":
        from warehouse.store.snapshot import open_snapshot

        return open_snapshot(self.path, self.wait)

    def query(self, sql: str, parameters: "Parameters" = None) -> Table:
        """Run SQL, read-only. Parameters fill `?`, `$1` or `$name`."""
        with self._snapshot() as snapshot:
            return snapshot.table(sql, parameters)

    def query_to_file(self, sql: str, file: PathLike | TextIO, format: str | None = None) -> None:
        """Stream a query's rows to an open file, or to a path, whose ending gives the format."""
        from warehouse.results.adhoc import write_query

        with self._snapshot() as snapshot:
            write_query(snapshot, sql, file, format)

    def table(self, name: str) -> Table:
        """All rows of a table or view."""
        return self.query(f"from {identifier(name)}")
