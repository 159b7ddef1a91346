"""Small tables for the time of one question."""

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
def scratch_table(snapshot: Snapshot, query: str) -> Iterator[str]:
    """The name of a table in memory that holds the query's rows until the block ends."""
    name = f"scratch_{next(_NUMBERS)}"
    # Statistics follow, and importing SciPy takes as long as the query, which frees the GIL.
    loading = Thread(target=import_module, args=["scipy.special"])
    loading.start()
    try:
        snapshot.fetch(f"create temp table {name} as {query}")
    finally:
        loading.join()
    yield name
    snapshot.fetch(f"drop table {name}")  # after an error it goes with the connection
