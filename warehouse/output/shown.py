"""A table as people see it. The terminal, Markdown, LaTeX and the site only draw this."""

from collections.abc import Sequence
from typing import NamedTuple

BEST_MARKS = "bold or starred"  # how a legend puts it; LaTeX and the site have no stars
MISSING = "\N{EN DASH}"
RANKS = "ranks"  # the name of a leaderboard's columns of ranks, for which a paper has no room


class ShownCell(NamedTuple):
    """A cell's plain text. `detail`, such as an interval, stands beside the text or under it."""

    text: str
    detail: str = ""
    is_bold: bool = False
    has_dagger: bool = False
    number: float | None = None  # what it sorts by

    @property
    def mark(self) -> str:
        """What stands for bold type or a dagger in plain text."""
        return "*" if self.is_bold else "\N{DAGGER}" * self.has_dagger


class ShownColumn(NamedTuple):
    """A column. Neighbours with the same `group` get it as a heading above their own.

    The `unit` follows each figure, except in LaTeX, where it follows the heading.
    """

    heading: str
    cells: Sequence[ShownCell]
    is_number: bool = False
    group: str = ""
    unit: str = ""
    name: str = ""

    @property
    def full_heading(self) -> str:
        return f"{self.group} {self.heading}".strip()

    @property
    def is_right_aligned(self) -> bool:
        return self.is_number and not any(cell.detail or cell.mark for cell in self.cells)

    def figure(self, cell: ShownCell) -> str:
        return cell.text + self.unit * (cell.text not in ("", MISSING))

    def leads(self) -> list[str]:
        """Return what precedes each cell's detail, padded so that figures and details line up."""
        figures = list(map(self.figure, self.cells))
        if not self.is_number:
            return figures
        width, marks = max(map(len, figures), default=0), any(cell.mark for cell in self.cells)
        return [
            figure.rjust(width) + cell.mark.ljust(marks)
            for figure, cell in zip(figures, self.cells, strict=True)
        ]

    def texts(self) -> list[str]:
        """Return each cell as one plain text."""
        pairs = zip(self.leads(), self.cells, strict=True)
        return [f"{lead} {cell.detail}".rstrip() for lead, cell in pairs]


class ShownTable(NamedTuple):
    """Columns of equal length, with sentences above them and the sentences of a legend below.

    The first `keys` columns name a row, and are repeated if the table must be cut into parts.
    `sections` has the headings that stand above some rows, by the row's number.
    """

    columns: Sequence[ShownColumn]
    keys: int = 1
    legend: Sequence[str] = ()
    sections: dict[int, str] | None = None
    findings: Sequence[str] = ()
