"""The table in which every question is answered."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from warehouse.output.columns import Column
from warehouse.output.formats import write_rows
from warehouse.output.plain import markdown, plain_text
from warehouse.output.rounding import Quantity
from warehouse.output.screen import Screen
from warehouse.output.selecting import Extent, shown_table
from warehouse.output.shown import ShownTable

if TYPE_CHECKING:
    import pandas


class Basis(NamedTuple):
    """What a result rests on: a sentence that names the criterion, and the intervals' level."""

    criterion: str
    confidence: float
    quantity: Quantity = Quantity()


@dataclass(frozen=True, repr=False)
class Table:
    """Rows with named columns. Indexing and iterating give each row as a dict.

    `notes` say what a reader should know before quoting the numbers. Each is a string, and those
    of results are also a `Note`, with a `kind`, `values` and a `severity`. `declared` says what
    people see of each column, and `findings` are the sentences that they read first.
    """

    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    notes: tuple[str, ...] = ()
    _: KW_ONLY
    basis: Basis | None = None
    declared: tuple[Column, ...] = ()
    findings: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        declared: Iterable[Column],
        rows: Iterable[Mapping[str, Any] | tuple[Any, ...]],
        notes: Iterable[str] = (),
        **fields: Any,
    ) -> Self:
        """Make a result from its declared columns. A row is a dict, or its values in order."""
        declared = tuple(declared)
        names = tuple(column.name for column in declared if column.is_data)
        values = [row if isinstance(row, tuple) else tuple(row[n] for n in names) for row in rows]
        return cls(names, values, tuple(notes), declared=declared, **fields)

    @property
    def quantity(self) -> Quantity:
        """What its rates measure."""
        return self.basis.quantity if self.basis else Quantity()

    def row_quantities(self) -> list[Quantity]:
        """Return what each row's rates measure, which goes by its suite."""
        key = next((name for name in ("suite", "suite_to") if name in self.columns), None)
        if key is None or not self.quantity.suites:
            return [self.quantity] * len(self)
        return list(map(self.quantity.in_suite, self.column(key)))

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
        """Return the rows as a DataFrame, in which integers with NULLs stay exact."""
        from warehouse.output.dataframes import to_dataframe

        return to_dataframe(self.columns, self.rows)

    def shown(self, extent: Extent = "default") -> ShownTable:
        """Return the one table that Markdown, LaTeX and the site draw."""
        return shown_table(self, extent)

    def layout(self, extent: Extent = "brief") -> list[ShownTable]:
        """Return the tables that the format `table` draws, one under the other."""
        return [self.shown(extent)]

    def notes_in_layout(self) -> set[str]:
        """Return the sentences of `layout` that may be notes too, and need not be said again."""
        return set(self.findings)

    def render(
        self, format: str = "table", *, wide: bool = False, screen: Screen | None = None
    ) -> str:
        """Return the text that `--format` would print: table, csv, json, markdown or latex.

        The format `table` is fitted to a `screen`. Without one it is plain and whole, as in a pipe.
        """
        if format == "table" and screen:
            from warehouse.output.terminal import terminal_text

            return terminal_text(self.layout("wide" if wide else "brief"), screen)
        if format == "table":
            return plain_text(self.layout("wide" if wide else "whole"))
        if format == "markdown":
            return markdown(self.shown("wide" if wide else "default"))
        if format == "latex":
            from warehouse.output.latex.columns import tex_table
            from warehouse.output.latex.typesetting import typeset

            return typeset(tex_table(self, "wide" if wide else "default"))
        text = io.StringIO()
        write_rows(text, format, self.columns, self.rows)
        return text.getvalue()

    def __repr__(self) -> str:
        return self.render() + "".join(f"{note}\n" for note in self.notes)
