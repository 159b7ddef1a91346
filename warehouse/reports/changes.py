"""What changed between two reports."""

from dataclasses import dataclass

from warehouse.tabular.table import Table


@dataclass(frozen=True)
class Changes:
    """A summary in plain text, and titled tables. A table's notes belong under it."""

    summary: str
    sections: list[tuple[str, Table]]
