"""Charts with a point for each series, which has an interval along each axis."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator

from warehouse.plots.drawing.layout import Painting
from warehouse.plots.drawing.lines import value_limits
from warehouse.plots.drawing.rows import mark_values
from warehouse.plots.page import Page
from warehouse.plots.results.chart import (
    Chart,
    ChartPart,
    Look,
    is_spread_widely,
    marks_of,
    sizes_text,
)
from warehouse.plots.style import MUTED, marker, percent_ticks, wrapped

_FRONT: dict[str, Any] = {"color": MUTED, "linewidth": 1, "linestyle": "--", "zorder": 1}
_VARIANTS = "*hp<>8"  # a filled mark has a meaning, so series of one colour differ in shape


def points(chart: Chart, page: Page) -> Painting:
    """Draw each panel's points, and a staircase through those that have the role "front"."""
    limits = value_limits(chart)

    def paint(axes: Axes, panels: Sequence[ChartPart]) -> None:
        ends: list[float] = []
        for panel in panels:
            front = []
            for series, its in chart.panels[panel].items():
                [mark] = its.values()
                assert mark.across is not None
                (x, left, right), y = mark.across, mark.value or 0
                bar: dict[str, Any] = {"color": series.look.colour, "linewidth": 0.9, "alpha": 0.7}
                axes.hlines(y, left, right, **bar, clip_on=False)
                axes.vlines(x, mark.low or 0, mark.high or 0, **bar, clip_on=False)
                look = _look(series.look)
                look["mfc"] = series.look.colour if mark.is_filled else "white"
                axes.plot([x], [y], **look, clip_on=False, zorder=3)
                front += [(x, y)] * (mark.role == "front")
                ends += [left, x, right]
            if front:
                axes.plot(*zip(*sorted(front), strict=True), drawstyle="steps-post", **_FRONT)
        axes.set_ylim(limits)
        mark_values(axes.yaxis, chart.axis)
        mark_values(axes.xaxis, chart.across)
        marks = list(marks_of(chart.panels[panel] for panel in panels))
        if is_spread_widely(marks):
            _make_logarithmic(axes, chart, ends)
        else:
            axes.set_xlim(0, 1.05 * max(ends) or 1)
        sizes = sizes_text(marks)
        axes.set_xlabel(f"{wrapped(chart.across.label, 60, 1)} (n={sizes})")

    legend: dict[str, Artist] = {
        its.label: Line2D([], [], **_look(its.look)) for its in chart.series
    }
    return Painting(chart, paint, lambda _: (3.4, 1.45 if page.width_in else 2.3), legend)


def _look(look: Look) -> dict[str, Any]:
    shape = _VARIANTS[(look.variant - 1) % len(_VARIANTS)] if look.variant else marker(look.colour)
    return {"color": look.colour, "marker": shape, "markersize": 5.5, "linestyle": "none"}


def _make_logarithmic(axes: Axes, chart: Chart, ends: Sequence[float]) -> None:
    """Give the axis room for at least two powers of ten, which are its ticks. If it must hold 0,
    that stands one step left of the lowest power."""
    low, high = min(filter(None, ends)), max(ends)
    padding = max(1.3, (100 * low / high) ** 0.5)
    if min(ends):
        axes.set_xscale("log")
        axes.set_xlim(low / padding, high * padding)
        axes.xaxis.set_major_locator(LogLocator(numticks=5))
    else:
        powers = range(floor(log10(low)), floor(log10(high * padding)) + 1)
        axes.set_xscale("symlog", linthresh=10.0 ** powers[0])
        axes.set_xticks([0, *(10.0**power for power in powers[:: ceil(len(powers) / 5)])])
        axes.set_xlim(0, high * padding)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(percent_ticks(chart.across.quantity))
