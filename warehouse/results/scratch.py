"""Keeping an intermediate result, so that several queries pay for it once."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from warehouse.store.snapshot import Snapshot

_NUMBERS = count()


@contextmanager
def scratch_table(snapshot: Snapshot, query: str) -> Iterator[str]:
    """The name of a table in memory that holds the query's rows until the block ends."""
    name = f"scratch_{next(_NUMBERS)}"
    snapshot.fetch(f"create temp table {name} as {query}")
    yield name
    snapshot.fetch(f"drop table {name}")  # after an error it goes with the connection
