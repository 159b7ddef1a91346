"""Charts with a labelled row for each series: intervals, and stacked shares."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullLocator

from warehouse.plots.drawing.layout import Painting
from warehouse.plots.page import Page, filled, fitted, page_of, text_size
from warehouse.plots.results.chart import (
    Chart,
    ChartAxis,
    ChartMark,
    ChartPart,
    Look,
    categories_of,
    marks_of,
)
from warehouse.plots.style import (
    FONT_SIZE,
    GRID,
    MUTED,
    SparseTicks,
    marker,
    percent_ticks,
    plain,
    wrapped,
)

# The shares of the page's width that a row's label and its remark may take.
_LABEL_SHARE, _REMARK_SHARE = 0.38, 0.33
_GAPS_IN = 0.28  # beside the labels and the remarks, and around the panel
_WIDEST_RATIO = 1000


class RowText(NamedTuple):
    """What stands to the left and to the right of a row."""

    label: str
    remark: str = ""


def _label(text: str, page: Page) -> str:
    return fitted(text, page.room * _LABEL_SHARE, most_characters=60 if page.width_in else 34)


def _remark(text: str, page: Page) -> str:
    return filled(plain(text), page.room * _REMARK_SHARE)


def rows_size(rows: Sequence[RowText], plot_width: float, page: Page) -> tuple[float, float]:
    """Return the width of rows with their labels and remarks, and their height."""
    label_width, label_height = text_size(_label(row.label, page) for row in rows)
    remark_width, remark_height = text_size(_remark(row.remark, page) for row in rows)
    height = (len(rows) + 0.2) * (max(label_height, remark_height) + 0.035)
    return label_width + plot_width + remark_width + _GAPS_IN, max(0.4, height)


def label_rows(axes: Axes, panels: Mapping[ChartPart, Sequence[RowText]]) -> list[int]:
    """Write labels left and remarks right, under a heading per panel if there are several.

    Return each row's place on the y axis.
    """
    page = page_of(axes)
    labels: list[str] = []
    remarks, headings = {}, []
    for panel, rows in panels.items():
        if len(panels) > 1:
            headings.append(len(labels))
            labels.append(wrapped(panel.label, 44))
        for row in rows:
            remarks[len(labels)] = row.remark
            labels.append(_label(row.label, page))
    axes.set_yticks(range(len(labels)), labels)
    ticks = axes.get_yticklabels()
    for y in headings:
        ticks[y].set_fontweight("bold")
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, pad=5)
    axes.spines["left"].set_visible(False)
    for y, remark in remarks.items():
        axes.annotate(
            _remark(remark, page),
            (1, y),
            (5, 0),
            xycoords=("axes fraction", "data"),
            textcoords="offset points",
            va="center",
            fontsize=FONT_SIZE - 0.5,
            color=MUTED,
        )
    return list(remarks)


def mark_values(axis: Axis, described: ChartAxis) -> None:
    """Give the axis of a chart's values its ticks, grid and label."""
    axis.set_major_locator(SparseTicks())
    axis.set_major_formatter(percent_ticks(described.quantity))
    if described.kind == "difference" and described.quantity.is_fraction:
        axis.set_major_formatter(FuncFormatter(lambda x, _: f"{round(x * 100, 6) + 0:g}"))
    axis.grid(color=GRID)
    axis.set_label_text(wrapped(described.label, 100, 1))


def _texts(chart: Chart, panel: ChartPart) -> list[RowText]:
    marks = chart.panels[panel]
    return [RowText(series.label, next(iter(marks[series].values())).remark) for series in marks]


def _placed(
    axes: Axes, chart: Chart, panels: Sequence[ChartPart]
) -> list[tuple[int, ChartPart, dict[ChartPart, ChartMark]]]:
    """Label a row for each series of some panels, and return each with its place and marks."""
    places = label_rows(axes, {panel: _texts(chart, panel) for panel in panels})
    rows = (row for panel in panels for row in chart.panels[panel].items())
    return [(y, *row) for y, row in zip(places, rows, strict=True)]


def intervals(chart: Chart, page: Page) -> Painting:
    """Draw each series' value and interval, with all panels on one scale."""
    low, high = _limits(chart)

    def paint(axes: Axes, panels: Sequence[ChartPart]) -> None:
        for y, series, marks in _placed(axes, chart, panels):
            [mark], colour = marks.values(), series.look.colour
            if mark.value is None:
                continue
            look: dict[str, Any] = {"marker": "|", "mew": 2}  # untested: neither full nor open
            if mark.low is not None and mark.high is not None:
                ends = [max(mark.low, low), min(mark.high, high)]
                axes.plot(ends, [y, y], color=colour, solid_capstyle="butt")
                face = colour if mark.is_filled else "white"
                look = {"marker": marker(colour), "mew": 0.7, "mfc": face}
            is_cut = not low <= mark.value <= high
            axes.plot(mark.value, y, color=colour, markersize=6.5, clip_on=is_cut, **look)
        mark_values(axes.xaxis, chart.axis)
        if chart.axis.kind == "ratio":
            _mark_ratios(axes, low, high, page)
        axes.set_xlim(low, high)
        if chart.axis.reference is not None:
            axes.axvline(chart.axis.reference, color=MUTED, linewidth=0.8, zorder=1)

    width = 3.2 if chart.axis.kind == "ratio" else 2.2
    return Painting(chart, paint, lambda panel: rows_size(_texts(chart, panel), width, page))


def _limits(chart: Chart) -> tuple[float, float]:
    ends = [end for mark in marks_of(chart.panels.values()) for end in mark.ends]
    if chart.axis.kind == "ratio":
        low, high = max(min([0.5, *ends]), 1 / _WIDEST_RATIO), min(max([2, *ends]), _WIDEST_RATIO)
        return low / 1.15, high * 1.15
    low, high = min([0, *ends]), max([0, *ends])
    margin = (high - low) * 0.04 or 0.01
    return low - margin * (chart.axis.kind == "difference"), high + margin


def _mark_ratios(axes: Axes, low: float, high: float, page: Page) -> None:
    ticks = (0.25, 0.5, 1, 2, 4) if high / low < 40 else (0.001, 0.01, 0.1, 1, 10, 100, 1000)
    shown = [tick for tick in ticks if low <= tick <= high]
    is_crowded = len(shown) > 3 and page.room < 5
    axes.set_xscale("log")
    axes.set_xticks(shown[shown.index(1) % 2 :: 2] if is_crowded else shown)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
    axes.xaxis.set_minor_locator(NullLocator())


def _patch(look: Look) -> dict[str, Any]:
    return {"facecolor": look.colour, "hatch": look.hatch, "edgecolor": "white", "linewidth": 0.4}


def stacks(chart: Chart, page: Page) -> Painting:
    """Draw a bar for each series, divided among the categories."""
    categories = categories_of(chart.panels.values())

    def paint(axes: Axes, panels: Sequence[ChartPart]) -> None:
        placed = _placed(axes, chart, panels)
        lefts = [0.0] * len(placed)
        for category in categories:
            widths = [its.get(category, ChartMark(0)).value or 0 for *_, its in placed]
            axes.barh([y for y, *_ in placed], widths, 0.8, lefts, **_patch(category.look))
            lefts = [left + width for left, width in zip(lefts, widths, strict=True)]
        axes.set_xlim(0, 1)
        mark_values(axes.xaxis, chart.axis)

    legend = {category.label: Patch(**_patch(category.look)) for category in categories}
    return Painting(chart, paint, lambda panel: rows_size(_texts(chart, panel), 3.0, page), legend)
