"""What every form of chart has in common: panels, a legend, a title and a caption."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from warehouse.errors import WarehouseError
from warehouse.output.notes import of_kind
from warehouse.plots.frame import Frame
from warehouse.plots.page import Page, filled
from warehouse.plots.results.chart import Chart, ChartPart
from warehouse.plots.style import (
    FONT_SIZE,
    StyledFigure,
    figure,
    plain,
    set_fonts,
    style_axes,
    wrapped,
)
from warehouse.trials.entries import UNKNOWN, Cell

_WIDEST_ROW_IN = 13
_LONGEST_SIDE_IN = 150
_NARROWEST_AXES_IN = 0.45
_PAD_IN = 0.04  # on each side of a panel
_SQUEEZE = 0.72  # the share of its own width that a panel accepts, to stand beside another


class _Margins(NamedTuple):
    """The inches that labels take around a panel's axes."""

    left: float
    right: float
    vertical: float


@dataclass
class Painting:
    """A chart that is ready to be drawn, on a user's axes or on a figure of its own.

    `paint` draws some panels together on one axes, with text of about `FONT_SIZE`. `size` returns
    the inches that one panel would like: its width with its labels, and the height of its axes
    alone. On a figure of its own, each panel gets an axes.
    """

    chart: Chart
    paint: Callable[[Axes, Sequence[ChartPart]], None]
    size: Callable[[ChartPart], tuple[float, float]]
    legend: Mapping[str, Artist] = field(default_factory=dict)
    can_squeeze: bool = True  # whether a panel still reads when it is narrower than it would like
    is_labelled_above: bool = False  # then a gap keeps a panel's labels from the panel above

    @property
    def panels(self) -> list[ChartPart]:
        return list(self.chart.panels)

    @property
    def _is_headed(self) -> bool:
        """A lone panel of trials that have no suite needs no heading."""
        return [panel.label for panel in self.panels] != [str(Cell(UNKNOWN, None))]

    def on_axes(self, axes: Axes, page: Page) -> None:
        style_axes(axes)
        self.paint(axes, self.panels)
        if page.has_title:
            is_named = self._is_headed and len(self.panels) == 1 and self.panels[0].label
            title = self.chart.title + f": {self.panels[0].label}" * bool(is_named)
            axes.set_title(wrapped(title, 70), fontsize=FONT_SIZE + 1.5, loc="left")
        if self.legend:
            handles, labels = list(self.legend.values()), list(map(wrapped, self.legend))
            place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
            axes.legend(handles, labels, frameon=False, fontsize=FONT_SIZE, **place)
        set_fonts(axes)
        page.resize_text(axes)

    def on_figure(self, page: Page) -> StyledFigure:
        sizes = [self.size(panel) for panel in self.panels]
        widest = max(width for width, _ in sizes)
        columns = self._columns(widest, page)
        rows = [range(len(sizes))[n : n + columns] for n in range(0, len(sizes), columns)]
        heights = [max(sizes[n][1] for n in row) * page.scale for row in rows]
        width = page.width_in or max(widest * columns, 4) * page.scale
        if max(width, sum(heights)) > _LONGEST_SIDE_IN:
            raise WarehouseError("That is too much for one plot. Narrow it with --model or --by.")

        drawing = figure(width, sum(heights) + len(heights), page)
        drawing.notes, drawing.caption = tuple(self.chart.notes), self.chart.caption
        grid = drawing.add_gridspec(len(rows), columns, height_ratios=heights)
        panels = []
        for number, panel in enumerate(self.panels):
            row, column = divmod(number, columns)
            is_last = number == len(sizes) - 1  # it takes the rest of its row, to leave no hole
            panels.append(drawing.add_subplot(grid[row, column : None if is_last else column + 1]))
            self.paint(panels[-1], [panel])
            if row and self.is_labelled_above:
                panels[-1].set_title(" ", pad=10)
        set_fonts(drawing)
        page.resize_text(drawing)
        margins = [_margins(axes) for axes in panels]
        for column in range(columns):
            self._fit_column(panels, margins, range(column, len(panels), columns), columns, page)
        labels = sum(max(_margins(panels[n]).vertical for n in row) for row in rows)
        # Without a title, the paper's own caption explains the plot. Made-up data still says so.
        caption = " ".join(note.statement for note in of_kind(self.chart.notes, "synthetic"))
        caption = self.chart.caption if page.has_title else caption
        frame = Frame(plain(self.chart.title), self.legend, caption)
        frame.put_around(drawing, page, sum(heights) + labels + 2 * _PAD_IN * len(rows))
        return drawing

    def _columns(self, panel_width: float, page: Page) -> int:
        """Return how many panels stand side by side: as many as fit, in rows of even length."""
        room = page.room / (_SQUEEZE if self.can_squeeze else 1)
        most = max(1, int((room if page.width_in else _WIDEST_ROW_IN) // panel_width))
        return math.ceil(len(self.panels) / math.ceil(len(self.panels) / most))

    def _fit_column(
        self,
        panels: Sequence[Axes],
        margins: Sequence[_Margins],
        numbers: range,
        columns: int,
        page: Page,
    ) -> None:
        """Wrap the headings and the x labels of a column of panels to the width that is left."""
        left = max(margins[n].left for n in numbers)
        right = max(margins[n].right for n in numbers)
        whole = panels[0].figure.figure.get_figwidth() / columns
        inner = whole - left - right - 2 * _PAD_IN
        if page.width_in and inner < _NARROWEST_AXES_IN * page.scale:
            raise page.too_narrow()
        for number in numbers:
            axes = panels[number]
            axes.set_xlabel(filled(axes.get_xlabel(), (inner + 2 * min(left, right)) / page.scale))
            if self._is_headed and (label := self.panels[number].label):
                name = filled(wrapped(label, 120, 1), (inner + right) / page.scale)
                axes.set_title(name, fontsize=page.font_size, loc="left", pad=4)
                set_fonts(axes)


def side_by_side(paintings: Sequence[Painting]) -> Painting:
    """Join paintings of one chart for a figure of its own, where each panel keeps its scale."""
    if len(paintings) == 1:
        return paintings[0]
    owned = [(painting, panel) for painting in paintings for panel in painting.panels]
    owners = {replace(panel, x=n): (painting, panel) for n, (painting, panel) in enumerate(owned)}

    def paint(axes: Axes, panels: Sequence[ChartPart]) -> None:
        [(painting, panel)] = map(owners.__getitem__, panels)
        painting.paint(axes, [panel])

    return replace(
        paintings[0],
        chart=replace(paintings[0].chart, panels={panel: {} for panel in owners}),
        paint=paint,
        size=lambda panel: owners[panel][0].size(owners[panel][1]),
        legend={name: its for painting in paintings for name, its in painting.legend.items()},
    )


def _margins(axes: Axes) -> _Margins:
    outer, inner, dpi = axes.get_tightbbox(for_layout_only=True), axes.bbox, axes.figure.dpi
    assert outer is not None
    sides = (inner.x0 - outer.x0, outer.x1 - inner.x1, outer.height - inner.height)
    return _Margins(*(pixels / dpi for pixels in sides))
