"""The content of a LaTeX table, before it is fitted to any width."""

from collections.abc import Sequence
from typing import NamedTuple

MISSING = "\N{EN DASH}"


class TexCell(NamedTuple):
    """A cell's plain text. `detail`, such as an interval, stands beside the text or under it."""

    text: str
    detail: str = ""
    is_bold: bool = False
    has_dagger: bool = False


class TexColumn(NamedTuple):
    """A column. Neighbours with the same `group` get it as a heading above their own."""

    heading: str
    cells: Sequence[TexCell]
    is_number: bool = False
    group: str = ""


class TexTable(NamedTuple):
    """Columns of equal length, and the sentences of a legend.

    The first `keys` columns name a row, and are repeated if the table must be cut into parts.
    `sections` has the headings that stand above some rows, by the row's number.
    """

    columns: Sequence[TexColumn]
    keys: int = 1
    legend: Sequence[str] = ()
    sections: dict[int, str] | None = None
