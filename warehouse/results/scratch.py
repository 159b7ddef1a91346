"""Aids to a quick answer: small tables for the time of one question, and an early import."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import count
from threading import Thread

from warehouse.store.snapshot import Snapshot

_NUMBERS = count()


def numbers(**columns: Iterable[int]) -> str:
    """A subquery with these columns of equal length. Text parses far quicker than `values`."""
    lists = (f"unnest('{list(values)}'::bigint[]) as {name}" for name, values in columns.items())
    return f"(select {', '.join(lists)})"


@contextmanager
def statistics_loading() -> Iterator[None]:
    """Import SciPy during a query that statistics will follow: a query frees the GIL."""
    loading = Thread(target=import_module, args=["scipy.special"])
    loading.start()
    try:
        yield
    finally:
        loading.join()


@contextmanager
def scratch_table(snapshot: Snapshot, query: str) -> Iterator[str]:
    """The name of a table in memory that holds the query's rows until the block ends."""
    name = f"scratch_{next(_NUMBERS)}"
    with statistics_loading():
        snapshot.fetch(f"create temp table {name} as {query}")
    yield name
    snapshot.fetch(f"drop table {name}")  # after an error it goes with the connection
