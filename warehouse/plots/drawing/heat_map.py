"""A heat map of rates, with a column for each model and a row for each value of a key."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from warehouse.plots.drawing.layout import Painting
from warehouse.plots.page import BOLD_WIDENING, LINE_IN, Page, fitted, text_size
from warehouse.plots.results.chart import (
    Chart,
    ChartMark,
    ChartPart,
    categories_of,
    marks_of,
    sizes_text,
)
from warehouse.plots.style import AHEAD, FONT_SIZE, INK, MUTED

_SMALL = FONT_SIZE - 1
_WIDEST_COLUMN_IN = 0.8
_NARROWEST_LABEL_IN = 0.75
_GAPS_IN = 0.2  # beside the labels and the sizes, and around the block
_ABOVE_HEADING_IN = 0.07
_USUAL_WIDTH_IN = 9.0
_LONGEST_UPRIGHT_NAME_IN = 1.6
_DARKEST = 0.72  # dark text still reads on this much of the colour


class _HeatRow(NamedTuple):
    """A row of rates by model, or without rates the heading of a suite and environment."""

    label: str
    sizes: str = ""
    rates: dict[str, ChartMark] | None = None


class _HeatBlock(NamedTuple):
    """The part of a heat map that one axes shows. The labels of its rows are wrapped."""

    rows: list[_HeatRow]
    names: list[str]
    column_width: float
    width: float

    @property
    def edges(self) -> list[float]:
        """Where the rows begin and end, in inches from the top."""
        heights = (
            text_size([row.label])[1] + 0.015 + _ABOVE_HEADING_IN * (n > 0 and row.rates is None)
            for n, row in enumerate(self.rows)
        )
        return [0, *accumulate(heights)]


def heat_map(chart: Chart, page: Page) -> Painting:
    heat = _HeatMap(chart, page)
    caption = chart.caption_as(is_heat_map=True)
    blocks = replace(chart, caption=caption, panels={block: {} for block in heat.blocks})
    return Painting(blocks, heat.paint, heat.size, can_squeeze=False, is_labelled_above=True)


class _HeatMap:
    """The rates of all suites and environments, cut into blocks that fit the page.

    Suites and environments with much the same models lie under one another, and share the models'
    names. A wide page has two blocks side by side. If the models do not fit its width, they go on
    in a further block.
    """

    def __init__(self, chart: Chart, page: Page) -> None:
        self._names = [series.label for series in chart.series]
        self._quantity = chart.axis.quantity
        self._rows: dict[str, list[_HeatRow]] = {}
        for panel, marks in chart.panels.items():
            for category in categories_of([marks]):
                rates = {s.label: its[category] for s, its in marks.items() if category in its}
                row = _HeatRow(category.label, sizes_text(rates.values()), rates)
                self._rows.setdefault(panel.label, []).append(row)
        rows = [row for its in self._rows.values() for row in its]
        everything = list(marks_of(chart.panels.values()))
        self._top = max((mark.value or 0 for mark in everything if mark.is_shaded), default=0) or 1
        longest = max(len(mark.short_figure(self._quantity).lstrip("(")) for mark in everything)
        self._least_column = (0.115 + 0.035 * max(2, longest)) * page.points(_SMALL) / _SMALL
        self._least_column /= page.scale
        self._around = text_size(row.sizes for row in rows)[0] + _GAPS_IN
        labels = min(_NARROWEST_LABEL_IN, text_size(row.label for row in rows)[0])
        self._room = min(page.room, max(_USUAL_WIDTH_IN, 3 + len(self._names) / 3))

        def columns_in(width: float) -> int:
            return int((width - labels - self._around) // self._least_column)

        if columns_in(self._room) < 1:
            raise page.too_narrow()
        alike = list(self._alike())
        most = max(len(self._names_in(cells)) for cells in alike)
        if len(self._rows) > 1 and columns_in(self._room / 2) >= most:
            parts = [half for cells in alike if cells[1:] for half in self._halves(cells)]
            parts += [cells for cells in alike if not cells[1:]]
            blocks = [self._block(cells, self._names, self._room / 2) for cells in parts]
        else:
            blocks = []
            for cells in alike:
                names = self._names_in(cells)
                step = math.ceil(len(names) / math.ceil(len(names) / columns_in(self._room)))
                starts = range(0, len(names), step)
                blocks += [self._block(cells, names[n : n + step], self._room) for n in starts]
        self.blocks = {ChartPart(x=number): block for number, block in enumerate(blocks)}

    def _names_in(self, cells: Sequence[str]) -> list[str]:
        found = {name for cell in cells for row in self._rows[cell] for name in row.rates or ()}
        return [name for name in self._names if name in found]

    def _alike(self) -> Iterator[list[str]]:
        """Yield groups of neighbouring cells. Each cell has over half of its group's models."""
        group: list[str] = []
        for cell in self._rows:
            together = len(self._names_in([*group, cell]))
            if any(2 * len(self._names_in([each])) <= together for each in [*group, cell]):
                yield group
                group = []
            group.append(cell)
        yield group

    def _halves(self, cells: list[str]) -> list[list[str]]:
        ends = list(accumulate(len(self._rows[cell]) + 1 for cell in cells))
        cut = 1 + min(range(len(cells) - 1), key=lambda n: abs(2 * ends[n] - ends[-1]))
        return [cells[:cut], cells[cut:]]

    def _block(self, cells: Sequence[str], names: Sequence[str], room: float) -> _HeatBlock:
        """Lay out those of the cells and of the models that have a rate in the block."""
        shown = {
            cell: [row for row in self._rows[cell] if (row.rates or {}).keys() & names]
            for cell in cells
        }
        found = {name for its in shown.values() for row in its for name in row.rates or ()}
        names = [name for name in names if name in found]
        label_room = room - self._around - len(names) * self._least_column
        shown = {
            cell: [row._replace(label=fitted(row.label, label_room)) for row in its]
            for cell, its in shown.items()
            if its
        }
        beside = self._around + text_size(row.label for its in shown.values() for row in its)[0]
        column = min(_WIDEST_COLUMN_IN, (room - beside) / len(names))
        rows = []
        for cell, its in shown.items():
            rows += [_HeatRow(fitted(cell, column * len(names) / BOLD_WIDENING)), *its]
        return _HeatBlock(rows, names, column, beside + column * len(names) - 1e-6)

    def size(self, block: ChartPart) -> tuple[float, float]:
        return self.blocks[block].width, self.blocks[block].edges[-1]

    def paint(self, axes: Axes, blocks: Sequence[ChartPart]) -> None:
        block = self.blocks[blocks[0]]
        if len(blocks) > 1:
            block = self._block(list(self._rows), self._names, self._room)
        colours = [[to_rgba("none")] * len(block.names) for _ in block.rows]
        edges, ticks = block.edges, {}
        for row, shades, (top, bottom) in zip(block.rows, colours, pairwise(edges), strict=True):
            y = (top + bottom) / 2
            if row.rates is None:
                y += _ABOVE_HEADING_IN / 2 * (top > 0)
                axes.text(-0.5, y, row.label, size=_SMALL, weight="bold", va="center", color=INK)
                continue
            ticks[y] = row.label
            _write_beside(axes, row.sizes, y, "center")
            for x, mark in enumerate(map(row.rates.get, block.names)):
                if mark is None:
                    continue
                if mark.is_shaded:
                    strength = max(0, (mark.value or 0) / self._top)
                    shades[x] = to_rgba(AHEAD, 0.05 + (_DARKEST - 0.05) * strength)
                ink = INK if mark.is_shaded else MUTED
                text = axes.text(x, y, mark.short_figure(self._quantity), size=_SMALL, color=ink)
                text.set(ha="center", va="center_baseline", in_layout=False)
        _write_beside(axes, "n", edges[1], "bottom")
        columns = [n - 0.5 for n in range(len(block.names) + 1)]
        axes.pcolormesh(columns, edges, colours, edgecolors="white", linewidth=0.8)
        axes.set_ylim(edges[-1], 0)
        if len(blocks) < len(self.blocks) and block.column_width == _WIDEST_COLUMN_IN:
            # A block of few models would be stretched to the width of the others.
            axes.set_box_aspect(edges[-1] / (block.column_width * len(block.names)))
            axes.set_anchor("NW")
        axes.set_yticks(list(ticks), list(ticks.values()))
        axes.tick_params(length=0, pad=3, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
        if len(blocks) == len(self.blocks):  # between two blocks, it would seem to head the lower
            axes.set_xlabel(self._quantity.heading)
        _name_columns(axes, block.names, block.column_width)


def _write_beside(axes: Axes, text: str, y: float, alignment: str) -> None:
    place = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
    axes.annotate(text, (1, y), (3, 0), va=alignment, size=_SMALL, color=MUTED, **place)  # type: ignore[arg-type]


def _name_columns(axes: Axes, names: Sequence[str], column_width: float) -> None:
    """Write the names above the columns: level if no word must be cut, and else upright."""
    labels = [fitted(name, column_width - 0.05) for name in names]
    is_level = all(
        "\N{HORIZONTAL ELLIPSIS}" not in label
        and text_size([label])[0] < column_width
        and all(a.endswith("-") or f"{a} {b}" in name for a, b in pairwise(label.split("\n")))
        for name, label in zip(names, labels, strict=True)
    )
    if not is_level:
        lines = min(3, max(1, int(column_width / (1.1 * LINE_IN))))
        longest = _LONGEST_UPRIGHT_NAME_IN / (1 if lines == 1 else 1.3)
        labels = [fitted(name, longest, lines) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=0 if is_level else 90)
