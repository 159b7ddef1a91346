"""Small tables that hold the intermediate results of one question."""

from importlib import import_module
from itertools import count
from threading import Thread

from warehouse.store.snapshot import Snapshot

_TABLE_NUMBERS = count()


def _import_libraries() -> None:
    import_module("scipy.special")
    import_module("natsort")


def temporary_table(snapshot: Snapshot, query: str) -> str:
    """Keep a query's rows in memory until the snapshot closes, and return the table's name.

    Statistics and sorting always follow, so their libraries are imported meanwhile, while the query
    has released the GIL.
    """
    name = f"temporary_{next(_TABLE_NUMBERS)}"
    loading = Thread(target=_import_libraries)
    loading.start()
    try:
        snapshot.fetch(f"create temp table {name} as {query}")
    finally:
        loading.join()
    return name
