"""The answer to any question."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from warehouse.errors import WarehouseError

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False)
class Table:
    """Rows with named columns. Indexing and iterating give each row as a dict.

    `notes` are things a reader should know before quoting the numbers.
    """

    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    notes: tuple[str, ...] = ()
    percent: frozenset[str] = frozenset()  # fractions that people read as percentages
    readable: "Table | None" = None  # another layout for the formats that people read

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    def __getitem__(self, index: int) -> dict[str, Any]:
        return dict(zip(self.columns, self.rows[index], strict=True))

    def column(self, name: str) -> list[Any]:
        index = self.columns.index(name)
        return [row[index] for row in self.rows]

    def to_pandas(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError:
            raise WarehouseError("A DataFrame needs pandas: pip install pandas") from None
        return pandas.DataFrame(self.rows, columns=list(self.columns))

    def render(self, format: str = "table") -> str:
        """The text that `--format` would print: table, csv, json, markdown or latex."""
        from warehouse.output.formats import write_rows

        if self.readable is not None and format in ("table", "markdown", "latex"):
            return self.readable.render(format)
        text = io.StringIO()
        write_rows(text, format, self.columns, self.rows, self.percent)
        return text.getvalue()

    def __repr__(self) -> str:
        return self.render() + "".join(f"{note}\n" for note in self.notes)
