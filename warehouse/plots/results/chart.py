"""What every kind of plot has in common: panels, a legend, a title and a caption."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warehouse.errors import WarehouseError
from warehouse.plots.style import FONT_SIZE, MUTED, figure, plain, set_fonts, style_axes, wrapped

LINE_IN = FONT_SIZE * 1.25 / 72
_SIGN_IN = FONT_SIZE * 0.62 / 72
_WIDEST_ROW_IN = 13
_LONGEST_SIDE_IN = 150
_LEGEND: dict[str, Any] = {"frameon": False, "fontsize": FONT_SIZE}


def text_size(texts: Sequence[str]) -> tuple[float, float]:
    """Estimate the width of the widest of these texts and the height of the tallest, in inches."""
    lines = [text.split("\n") for text in texts] or [[""]]
    signs = max(sum(1 + (sign >= "\u2e80") for sign in line) for text in lines for line in text)
    return signs * _SIGN_IN, max(map(len, lines)) * LINE_IN


@dataclass
class Chart:
    """A plot that is ready to be drawn, on a user's axes or on a figure of its own.

    `paint` draws the named panels together on one axes, and `size` returns the inches that one
    panel needs. On a figure of its own, each panel gets an axes.
    """

    title: str
    panels: Sequence[str]
    paint: Callable[[Axes, Sequence[str]], None]
    size: Callable[[str], tuple[float, float]]
    caption: str
    notes: Sequence[str] = ()
    legend: dict[str, Artist] = field(default_factory=dict)

    def on_axes(self, axes: Axes) -> None:
        style_axes(axes)
        self.paint(axes, self.panels)
        only = f": {self.panels[0]}" if len(self.panels) == 1 and self.panels[0] else ""
        axes.set_title(wrapped(self.title + only, 70), fontsize=FONT_SIZE + 1.5, loc="left")
        if self.legend:
            handles, labels = list(self.legend.values()), list(map(wrapped, self.legend))
            axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1), **_LEGEND)
        set_fonts(axes)

    def on_figure(self) -> Figure:
        sizes = [self.size(panel) for panel in self.panels]
        widest = max(width for width, _ in sizes)
        columns = max(1, min(len(sizes), int(_WIDEST_ROW_IN // widest)))
        columns = math.ceil(len(sizes) / math.ceil(len(sizes) / columns))
        heights = [
            max(height for _, height in sizes[start : start + columns])
            for start in range(0, len(sizes), columns)
        ]
        labels = list(map(wrapped, self.legend))
        width = widest * columns + (text_size(labels)[0] + 0.7 if labels else 0)
        title = wrapped(self.title, int(width * 9))
        caption = plain(textwrap.fill(self.caption, int(width * 15)))
        legend_height = sum(text_size([label])[1] + 0.06 for label in labels)
        height = max(sum(heights) + 0.8 * len(heights), legend_height + 0.4)
        height += 1.4 * text_size([title])[1] + text_size([caption])[1] + 0.2
        if max(width, height) > _LONGEST_SIDE_IN:
            raise WarehouseError("That is too much for one plot. Narrow it with --model or --by.")

        drawing = figure(width, height)
        drawing.notes = tuple(self.notes)
        grid = drawing.add_gridspec(
            len(heights), columns, height_ratios=heights, hspace=0.25 * len(heights) / height
        )
        for number, panel in enumerate(self.panels):
            axes = drawing.add_subplot(grid[divmod(number, columns)])
            self.paint(axes, [panel])
            axes.set_title(wrapped(panel), fontsize=FONT_SIZE + 1, loc="left")
        left = 0.08 / width
        drawing.suptitle(title, x=left, ha="left", fontsize=FONT_SIZE + 3, fontweight="bold")
        drawing.supxlabel(caption, x=left, ha="left", fontsize=FONT_SIZE - 0.5, color=MUTED)
        if labels:
            drawing.legend(self.legend.values(), labels, loc="outside right center", **_LEGEND)
        set_fonts(drawing)
        return drawing
