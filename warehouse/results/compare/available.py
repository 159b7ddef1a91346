"""How many tasks a benchmark has, which bounds what more trials can show."""

from collections.abc import Sequence

from warehouse.output.columns import Row
from warehouse.store.snapshot import Snapshot
from warehouse.trials.temporary_tables import statement


def add_available_tasks(snapshot: Snapshot, rows: Sequence[Row], *, to_all: bool = False) -> None:
    """Give each row that needs more tasks, or all, the number that its cell is known to have."""
    if wanting := [row for row in rows if to_all or row["needed"] or row.get("margin_needed")]:
        sizes = {tuple(cell): size for *cell, size in snapshot.fetch(statement("cell_sizes"))}
        for row in wanting:
            row["available"] = sizes.get((row["suite"], row["environment"]))


def is_beyond_benchmark(row: Row, needed: str = "needed") -> bool:
    return bool(row[needed] and row["available"] and row[needed] > row["available"])
