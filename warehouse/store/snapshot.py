"""Reading a warehouse. This path imports neither SQLAlchemy nor Alembic."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Self

import duckdb

from warehouse.errors import WarehouseError, raise_if_interrupted
from warehouse.output.table import Table
from warehouse.store import DEFAULT_WAIT_S, resources, views
from warehouse.store.sql import first_line, identifier, literal

Parameters = Sequence[Any] | Mapping[str, Any] | None
State = Literal["empty", "old_tables", "old_views", "current"]

POLL_S = 0.1


@contextmanager
def database_errors() -> Iterator[None]:
    """DuckDB's own message, which names the fault in a query best."""
    try:
        yield
    except duckdb.Error as error:
        raise WarehouseError(str(error)) from None
    except RuntimeError as error:
        raise_if_interrupted(error)
        raise


class Snapshot:
    """The warehouse as it was when opened, read-only. Later ingests do not show in it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, path: str) -> None:
        self.connection = connection
        self.path = path

    def fetch(self, sql: str, parameters: Parameters = None) -> list[tuple[Any, ...]]:
        with database_errors():
            return self.connection.execute(sql, parameters).fetchall()

    def table(self, sql: str, parameters: Parameters = None) -> Table:
        columns, rows = self.stream(sql, parameters)
        return Table(columns, list(rows))

    def stream(
        self, sql: str, parameters: Parameters = None
    ) -> tuple[tuple[str, ...], Iterator[tuple[Any, ...]]]:
        """Column names, and rows as they come. Another query on this snapshot ends them."""
        with database_errors():
            self.connection.execute(sql, parameters)
            columns = tuple(column[0] for column in self.connection.description or ())
            batch = self.connection.fetchmany(2048) if columns else []

        def rows(batch: list[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
            while batch:
                yield from batch
                with database_errors():
                    batch = self.connection.fetchmany(2048)

        return columns, rows(batch)

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_snapshot(path: str, wait: float = DEFAULT_WAIT_S) -> Snapshot:
    """Open a warehouse for reading. One from an earlier release is upgraded first or, where it
    cannot be written, a temporary copy of it is."""
    if is_absent(path):
        raise _nothing_there(path)
    connection, state = attach(path, wait)
    if state != "current":
        connection.close()
        if state == "empty":
            raise _nothing_there(path)
        connection = _upgraded(path, wait)
    return Snapshot(connection, path)


def _upgraded(path: str, wait: float) -> duckdb.DuckDBPyConnection:
    import shutil
    import tempfile

    from warehouse.store.writer import Writer

    with tempfile.TemporaryDirectory() as scratch:
        real = os.path.realpath(path)
        if not (os.access(real, os.W_OK) and os.access(os.path.dirname(real), os.W_OK)):
            path = shutil.copyfile(real, os.path.join(scratch, os.path.basename(path)))
        with Writer(path, wait) as writer:
            writer.publish()
        return attach(path, wait)[0]  # an open file outlives its folder


def _nothing_there(path: str) -> WarehouseError:
    return WarehouseError(
        f"There is no warehouse at {path}. Make one with `flysearch-wh ingest LOGS`, "
        "or name yours with --db."
    )


def is_absent(path: str) -> bool:
    """An empty file, such as `mktemp` leaves, is as good as none."""
    return not os.path.exists(path) or (os.path.isfile(path) and not os.path.getsize(path))


def attach(path: str, wait: float) -> tuple[duckdb.DuckDBPyConnection, State]:
    """A read-only connection to a file that is ours, or is an empty database."""
    # Attaching sees the newest file. `connect(path)` would reuse one that this process has open.
    stem = re.sub(r"\W", "_", os.path.basename(path).partition(".")[0])
    alias = identifier(
        stem if stem.lower() not in ("", "main", "memory", "system", "temp") else "wh"
    )
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    statement = f"attach {literal(os.path.realpath(path))} as {alias} (read_only, type duckdb)"
    try:
        when_free(lambda: connection.execute(f"{statement}; use {alias}"), path, wait)
        return connection, _state(connection, path)
    except BaseException:
        connection.close()
        raise


def when_free(open_file: Callable[[], object], path: str, wait: float) -> None:
    """Have DuckDB open the file, trying for `wait` seconds while another program locks it."""
    deadline = time.monotonic() + wait
    while True:
        try:
            open_file()
            return
        except duckdb.Error as error:
            text = str(error)
            if "not a valid DuckDB" in text:
                raise _not_ours(path) from None
            if "Unique file handle conflict" in text:
                raise WarehouseError(
                    f"{path} is open in this process: close that connection."
                ) from None
            if "Conflicting lock" not in text:
                raise WarehouseError(f"{path} cannot be opened: {first_line(error)}.") from None
            if time.monotonic() >= deadline:
                holder = re.search(r"held in (.*?\(PID \d+\)|PID \d+)", text)
                raise held_error(path, holder[1] if holder else "another program", wait) from None
            time.sleep(POLL_S)


def held_error(path: str, holder: str, wait: float) -> WarehouseError:
    return WarehouseError(
        f"{path} is locked by {holder}, still after {wait:g} s. Close it there, or open it "
        "read-only; --wait sets how long to wait."
    )


def _not_ours(path: str) -> WarehouseError:
    return WarehouseError(
        f"{path} is not a flysearch-wh warehouse, and was left untouched. Name another with --db."
    )


def _state(connection: duckdb.DuckDBPyConnection, path: str) -> State:
    try:
        [(revision, checksum)] = connection.execute(
            "select (select max(version_num) from alembic_version), "
            "(select max(checksum) from installed_queries)"
        ).fetchall()
    except (duckdb.CatalogException, duckdb.BinderException):
        names = connection.execute("select name from (show all tables)").fetchall()
        if not names:
            return "empty"
        raise _not_ours(path) from None
    except duckdb.Error as error:
        raise WarehouseError(f"{path} is damaged: {first_line(error)}.") from None
    known = resources.revisions()
    if revision not in known:
        raise WarehouseError(
            f"{path} was written by a newer flysearch-wh (schema {revision}; this release knows "
            f"up to {known[-1]}). Upgrade flysearch-wh to open it."
        )
    if revision != known[-1]:
        return "old_tables"
    return "current" if checksum == views.checksum() else "old_views"
