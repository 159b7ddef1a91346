"""What a section of the overview is made of: tables and charts, with their files to download."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from markupsafe import Markup

from warehouse.output.columns import heading
from warehouse.output.escape import one_line
from warehouse.output.formats import display
from warehouse.output.shown import ShownColumn
from warehouse.output.table import Table
from warehouse.reports.site.draft import SiteDraft
from warehouse.reports.site.wording import PageNote, page_notes

_PAGE_ROWS = 100  # of each group; a file that loads on demand has all
_PROSE_LENGTH = 48


class PageCell(NamedTuple):
    """A cell of a table on the page. It sorts by `number` if it has one, and else by its text."""

    text: str
    number: float | None = None
    link: str | None = None


class PageColumn(NamedTuple):
    name: str
    heading: str
    cells: list[PageCell]


class PageRow(NamedTuple):
    """A row as HTML. The rows of a group, such as the ablations, stand under its heading."""

    html: Markup
    group: str = ""
    is_leader: bool = False  # then it is on the page, however far down it stands


@dataclass(frozen=True)
class TableBlock:
    """A table on the page. `rest` names the script with all `count` rows, if `rows` are fewer."""

    name: str
    title: str
    head: Markup
    rows: Markup
    count: int
    rest: str | None
    downloads: dict[str, str]
    notes: list[PageNote]
    is_open: bool
    style: str
    kind = "table"


@dataclass(frozen=True)
class ChartBlock:
    """The place of a chart, which the browser draws from the data of that name."""

    title: str
    name: str
    downloads: dict[str, str]
    warnings: list[PageNote]
    kind = "chart"


@dataclass(frozen=True)
class GlossaryBlock:
    """Terms with their meanings."""

    title: str
    meanings: dict[str, str]
    kind = "glossary"


Block = TableBlock | ChartBlock | GlossaryBlock


@dataclass(frozen=True)
class Section:
    """A section of the overview. `text` introduces its blocks."""

    anchor: str
    title: str
    text: str
    blocks: Sequence[Block] = field(default_factory=list)


@dataclass(frozen=True)
class TableMaker:
    """Makes the block of one result. Its downloads hold the result as the command prints it."""

    draft: SiteDraft
    name: str
    title: str
    result: Table
    is_open: bool = True

    @property
    def macros(self) -> Any:
        return self.draft.templates.get_template("tables.html").module

    def plain(self, link: Callable[[int, str], str | None] = lambda *_: None) -> TableBlock:
        """Show the result's default columns. `link` takes a row's place and a column's name."""
        columns = list(map(self._page_column, self.result.shown().columns))
        rows = [
            [its.cells[n]._replace(link=link(n, its.name)) for its in columns]
            for n in range(len(columns[0].cells) if columns else 0)
        ]
        return self.of_cells([its.heading for its in columns], rows)

    @cached_property
    def columns(self) -> dict[str, PageColumn]:
        """All columns that the result declares for people, for a table that picks among them."""
        return {its.name: self._page_column(its) for its in self.result.shown("wide").columns}

    def headings(self, *names: str) -> list[str]:
        return [self.columns[name].heading for name in names]

    def cells(self, place: int, *names: str, link: str | None = None) -> list[PageCell]:
        return [self.columns[name].cells[place]._replace(link=link) for name in names]

    def _page_column(self, shown: ShownColumn) -> PageColumn:
        kinds = {column.name: column.kind for column in self.result.declared}
        is_in_points = kinds.get(shown.name) == "difference" and self.result.quantity.is_fraction
        title = shown.heading if kinds else heading(shown.name)
        cells = [
            PageCell(f"{shown.figure(cell)} {cell.detail}".strip(), cell.number)
            for cell in shown.cells
        ]
        return PageColumn(shown.name, title + " (points)" * is_in_points, cells)

    def of_cells(self, headings: Sequence[str], rows: Sequence[Sequence[PageCell]]) -> TableBlock:
        """Show these rows, less the columns that are empty. A row's first cell is its heading."""
        kept = [n for n in range(len(headings)) if any(row[n].text for row in rows)]
        styles = [_style([row[n] for row in rows]) for n in kept]
        head = self.macros.head([(headings[n], s) for n, s in zip(kept, styles, strict=True)])
        render = self.macros.row
        lines = (render(zip((row[n] for n in kept), styles, strict=True)) for row in rows)
        return self.of_html(head, map(PageRow, lines), len(kept))

    def of_html(
        self, head: Markup, rows: Iterable[PageRow], width: int, style: str = ""
    ) -> TableBlock:
        sizes: Counter[str] = Counter()
        first, every = [], []
        for html, group, is_leader in rows:
            if group and not sizes[group]:
                html = self.macros.group(group, width) + html
            sizes[group] += 1
            every.append(html)
            if sizes[group] <= _PAGE_ROWS or is_leader:
                first.append(html)
        rest = None
        if len(first) < len(every):
            rest = f"overview/rows-{self.name}"
            self.draft.write_script(rest, rows="".join(every))
        downloads = self.draft.write_table(self.name, self.result)
        notes = page_notes(n for n in self.result.notes if n not in self.draft.said_once)
        body = Markup("\n").join(first)
        parts = (head, body, len(every), rest, downloads, notes, self.is_open, style)
        return TableBlock(self.name, self.title, *parts)


def value_cell(value: object, link: str | None = None) -> PageCell:
    """Return the cell that shows a value of a result."""
    if isinstance(value, bool):
        return PageCell("yes" if value else "no")
    number = value if isinstance(value, int | float) else None
    return PageCell(one_line(display(value)), number, link)


def _style(cells: Sequence[PageCell]) -> str:
    if any(cell.number is not None for cell in cells):
        return "number"
    return "prose" if any(len(cell.text) > _PROSE_LENGTH for cell in cells) else ""
