"""What stands around a figure's panels: a title and a legend above, and a caption below."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from warehouse.plots.page import BOLD_WIDENING, Page, filled, fitted, text_size
from warehouse.plots.style import FONT_SIZE, MUTED, plain, set_fonts

_GAP_IN = 0.05
_TITLE_SIZE = FONT_SIZE + 2
_KEY_IN = 3.5 * FONT_SIZE / 72  # a legend's key, with the gaps on both its sides


class Frame(NamedTuple):
    """The words around the panels. The title is escaped already, since it can have two lines."""

    title: str
    legend: Mapping[str, Artist]
    caption: str = ""

    def put_around(self, figure: Figure, page: Page, panels_height_in: float) -> None:
        """Add the frame, and make the figure as tall as it and the panels need."""
        width = figure.get_figwidth()
        room = (width - 2 * _GAP_IN) / page.scale
        left, title, legend, caption = _GAP_IN / width, None, None, None
        if page.has_title:
            text = filled(self.title, room * FONT_SIZE / _TITLE_SIZE / BOLD_WIDENING)
            size = page.points(_TITLE_SIZE)
            title = figure.suptitle(text, x=left, y=1, ha="left", size=size, weight="bold")
        if self.legend:
            legend = self._legend(figure, page, room)
        if self.caption:
            text, size = filled(plain(self.caption), room), page.points(FONT_SIZE - 0.5)
            caption = figure.supxlabel(text, x=left, y=0, ha="left", size=size, color=MUTED)
        set_fonts(figure)
        title_in, legend_in, caption_in = (
            part.get_window_extent().height / figure.dpi + 1.5 * _GAP_IN if part else 0
            for part in (title, legend, caption)
        )
        height = title_in + legend_in + panels_height_in + caption_in
        figure.set_figheight(height)
        if title:
            title.set_y(1 - _GAP_IN / height)
        if legend:
            legend.set_bbox_to_anchor((0.5, 1 - (title_in + _GAP_IN) / height))
        if caption:
            caption.set_y(_GAP_IN / height)
        panels = (0, caption_in / height, 1, panels_height_in / height)
        figure.set_layout_engine("constrained", rect=panels, hspace=0, wspace=0.04)

    def _legend(self, figure: Figure, page: Page, room: float) -> Legend:
        """Add the legend in as few rows as the width allows."""
        labels = [fitted(label, room - _KEY_IN, most_characters=60) for label in self.legend]
        widths = [text_size([label])[0] + _KEY_IN for label in labels]
        columns = next((n for n in range(len(labels), 1, -1) if _width(widths, n) <= room), 1)
        return figure.legend(
            list(self.legend.values()),
            labels,
            loc="upper center",
            ncols=math.ceil(len(labels) / math.ceil(len(labels) / columns)),
            fontsize=page.font_size,
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            labelspacing=0.3,
            handletextpad=0.5,
            columnspacing=1.0,
        )


def _width(widths: list[float], columns: int) -> float:
    """Return the width of a legend's entries in columns, of which the first are the longer."""
    columns = math.ceil(len(widths) / math.ceil(len(widths) / columns))
    rows, longer = divmod(len(widths), columns)
    starts = [n * rows + min(n, longer) for n in range(columns + 1)]
    return sum(max(widths[starts[n] : starts[n + 1]]) for n in range(columns))
