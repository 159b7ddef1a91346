"""Tables that are small enough to be read whole, changed in memory and written back."""

from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from warehouse.store.sql import Fetch
from warehouse.store.writer import Writer

Row = TypeVar("Row", bound=Struct)


class SmallTable(Generic[Row]):
    """The rows of a table that meet a condition. `rows` are those that it had at first."""

    def __init__(
        self, fetch: Fetch, name: str, row_class: type[Row], condition: str = "true"
    ) -> None:
        self._name, self._condition = name, condition
        self._columns = columns = row_class.__struct_fields__
        found = fetch(f"select {', '.join(columns)} from {name} where {condition} order by all")
        self.rows = [row_class(**dict(zip(columns, row, strict=True))) for row in found]
        self._saved: set[tuple[Any, ...]] = set(found)

    def save(self, writer: Writer, rows: Iterable[Row]) -> None:
        """Make these the rows. Nothing is written unless they differ from the stored ones."""
        by_values = {astuple(row): row for row in rows}
        if stale := {values[0] for values in self._saved - by_values.keys()}:
            is_stale = f"{self._condition} and {self._columns[0]} in (select unnest($1))"
            writer.execute(f"delete from {self._name} where {is_stale}", [list(stale)])
        writer.insert(
            self._name,
            [
                row
                for values, row in by_values.items()
                if values[0] in stale or values not in self._saved
            ],
        )
        self._saved = set(by_values)
