"""Turning the values of one key of a table of rates into columns."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from warehouse.errors import UsageError
from warehouse.output.columns import Column, interval, key_columns, program_columns
from warehouse.output.formats import display
from warehouse.output.table import Table
from warehouse.trials.keys import Group, sorted_groups

_MOST_VALUES = 200
_FIGURES = ("rate", "ci_low", "ci_high", "n", "unscored")


def pivoted(table: Table, keys: Sequence[str], pivot: str, lack: str) -> Table:
    """Return a row for each group of the other keys, and a column for each value of `pivot`.

    That column holds the rate. Programs also get `VALUE_ci_low`, `VALUE_ci_high`, `VALUE_n` and
    `VALUE_unscored`, whereas people see the rate and its interval in one cell. `lack` is their
    word for the unscored trials.
    """
    others = [key for key in keys if key != pivot]
    groups: dict[Group, dict[Any, dict[str, Any]]] = defaultdict(dict)
    for row in table:
        groups[tuple(row[key] for key in others)][row[pivot]] = row
    values = [value for (value,) in sorted_groups({(row[pivot],) for row in table}, [pivot])]
    if len(values) > _MOST_VALUES:
        raise UsageError(
            f"{pivot} has {len(values):,} values, and --pivot makes at most {_MOST_VALUES} "
            "columns. Put it in --by instead."
        )
    headings = [display(value) or f"no {pivot}" for value in values]
    headings = [f"{pivot} {name}" if name in others else name for name in headings]
    columns = [*key_columns(others), *(each for name in headings for each in _columns(name, lack))]
    rows = []
    for group in sorted_groups(groups, others):
        cells = [groups[group].get(value, {}) for value in values]
        rows.append((*group, *(cell.get(name) for cell in cells for name in _FIGURES)))
    return Table.of(columns, rows, table.notes)


def _columns(name: str, lack: str) -> list[Column]:
    def unscored(row: dict[str, Any]) -> str:
        return f"({count} {lack})" if (count := row[f"{name}_unscored"]) else ""

    return [
        Column(name, "rate", name, detail=unscored),
        *interval(name, f"{name}_ci"),
        *program_columns(f"{name}_n", f"{name}_unscored"),
    ]
