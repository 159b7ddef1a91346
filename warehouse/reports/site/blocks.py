"""What a section of the overview is made of: tables and plots, with their files to download."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from warehouse.output.escape import one_line
from warehouse.output.formats import display
from warehouse.output.table import Table
from warehouse.plots.style import save
from warehouse.reports.site.board import Board
from warehouse.reports.site.dark import with_dark_colours

MOST_ROWS = 400  # on the page; the files have all
_OPEN_ROWS = 20  # a longer table starts folded
_PIXELS_PER_INCH = 96
_PROSE_LENGTH = 48


class PageColumn(NamedTuple):
    """A column of a table on the page."""

    label: str
    style: str  # number, prose or nothing


@dataclass(frozen=True)
class TableBlock:
    """A table on the page. `stem` is the path of its downloads, without the ending."""

    title: str
    stem: str
    columns: list[PageColumn]
    rows: list[list[str]]
    notes: list[str]
    is_open: bool
    board: Board | None = None  # shown in place of the rows
    kind = "table"


@dataclass(frozen=True)
class PlotBlock:
    """A plot on the page, with its size in pixels."""

    title: str
    stem: str
    width: int
    height: int
    kind = "plot"


Block = TableBlock | PlotBlock | str  # text says why a plot is missing


@dataclass(frozen=True)
class Section:
    """A section of the overview. `text` introduces its blocks, or says why there are none."""

    anchor: str
    title: str
    text: str
    blocks: list[Block] = field(default_factory=list)


def table_block(site: Path, name: str, title: str, table: Table) -> TableBlock:
    """Write tables/NAME.csv and .tex, as `--format` prints them."""
    (site / "tables").mkdir(exist_ok=True)
    for ending, format in (("csv", "csv"), ("tex", "latex")):
        text = table.render(format).encode("utf-8", "backslashreplace")
        (site / "tables" / f"{name}.{ending}").write_bytes(text)
    shown = table if table.readable is None else table.readable
    rows = [
        [
            one_line(display(value, is_percent=column in shown.percent))
            for column, value in zip(shown.columns, row, strict=True)
        ]
        for row in shown.rows[:MOST_ROWS]
    ]
    columns = [
        PageColumn(column.replace("_", " "), _style([row[n] for row in shown.rows[:MOST_ROWS]]))
        for n, column in enumerate(shown.columns)
    ]
    notes = list(table.notes)
    if len(shown) > MOST_ROWS:
        notes.insert(0, f"These are the first {MOST_ROWS} of {len(shown)} rows. The CSV has all.")
    return TableBlock(title, f"tables/{name}", columns, rows, notes, len(rows) <= _OPEN_ROWS)


def _style(values: list[object]) -> str:
    if any(type(value) in (int, float) for value in values):
        return "number"
    return "prose" if any(len(str(value)) > _PROSE_LENGTH for value in values) else ""


def plot_block(site: Path, name: str, title: str, figure: Figure) -> PlotBlock:
    """Write plots/NAME.svg for the page, and .pdf."""
    save(figure, site / "plots" / f"{name}.pdf")
    figure.set_layout_engine("none")  # it is laid out now, and that is the slow part
    svg = save(figure, site / "plots" / f"{name}.svg")
    svg.write_text(with_dark_colours(svg.read_text("utf-8")), "utf-8")
    width, height = (round(inches * _PIXELS_PER_INCH) for inches in figure.get_size_inches())
    return PlotBlock(title, f"plots/{name}", width, height)
