"""Charts with a row for each category, in which the rates of all series stand close together."""

from collections.abc import Sequence
from dataclasses import replace

from matplotlib.axes import Axes

from warehouse.plots.drawing.heat_map import heat_map
from warehouse.plots.drawing.layout import Painting
from warehouse.plots.drawing.lines import line_look, series_legend, value_limits
from warehouse.plots.drawing.rows import RowText, label_rows, mark_values, rows_size
from warehouse.plots.page import Page
from warehouse.plots.results.chart import (
    MOST_WITH_INTERVALS,
    Chart,
    ChartPart,
    categories_of,
    sizes_text,
)


def groups(chart: Chart, page: Page) -> Painting:
    if len(chart.series) > MOST_WITH_INTERVALS:
        return heat_map(chart, page)
    rows = {
        panel: {
            category: RowText(
                category.label,
                f"n={sizes_text(its[category] for its in marks.values() if category in its)}",
            )
            for category in categories_of([marks])
        }
        for panel, marks in chart.panels.items()
    }

    def size(panel: ChartPart) -> tuple[float, float]:
        width, height = rows_size(list(rows[panel].values()), 2.4, page)
        return width, max(height, len(rows[panel]) * (0.08 * len(chart.panels[panel]) + 0.07))

    def paint(axes: Axes, panels: Sequence[ChartPart]) -> None:
        ys = label_rows(axes, {panel: list(rows[panel].values()) for panel in panels})
        places = dict(
            zip([(panel, row) for panel in panels for row in rows[panel]], ys, strict=True)
        )
        for panel in panels:
            marks = chart.panels[panel]
            for number, (series, its) in enumerate(marks.items()):
                shift = (number - (len(marks) - 1) / 2) * 0.8 / len(marks)
                at = [places[panel, category] + shift for category in its]
                values, lows, highs = zip(*(mark[:3] for mark in its.values()), strict=True)
                axes.hlines(at, lows, highs, color=series.look.colour, linewidth=1.1)
                axes.plot(values, at, **line_look(series.look, linestyle="none"), clip_on=False)
        for y in ys[1::2]:
            axes.axhspan(y - 0.5, y + 0.5, color="#f5f5f5", zorder=0, linewidth=0)
        axes.set_xlim(value_limits(chart))
        mark_values(axes.xaxis, chart.axis)

    captioned = replace(chart, caption=chart.caption_as(is_heat_map=False))
    return Painting(captioned, paint, size, series_legend(chart))
