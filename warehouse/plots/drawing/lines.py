"""Charts with a line for each series."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter

from warehouse.plots.drawing.layout import Painting
from warehouse.plots.drawing.rows import mark_values
from warehouse.plots.page import Page
from warehouse.plots.results.chart import (
    Chart,
    ChartMark,
    ChartPart,
    Look,
    categories_of,
    marks_of,
    sizes_text,
)
from warehouse.plots.style import INK, MUTED, SparseTicks, marker, wrapped

_DASHES: dict[str, Any] = {
    **{"solid": "-", "dashed": "--", "dotted": ":", "dash-dot": "-."},
    **{"long dashes": (0, (10, 2)), "sparse dots": (0, (1, 4))},
}
_MOST_NAMES = 4  # of categories that are not numbers, so that they fit a narrow plot
_POINT: dict[str, Any] = {"marker": "o", "linestyle": "none", "zorder": 4}
_ROLES: dict[str, dict[str, Any]] = {
    "best": _POINT | {"color": INK, "markersize": 9, "fillstyle": "none"},
    "failed": _POINT | {"color": "#a63a07", "markersize": 9, "fillstyle": "none", "mew": 1.8},
    "partial": _POINT | {"color": MUTED, "markersize": 5.5, "mfc": "white"},
}
_REPLICATE: dict[str, Any] = {"linewidth": 0.7, "alpha": 0.4, "marker": ".", "markersize": 2}
_REFERENCE: dict[str, Any] = {"color": MUTED, "linewidth": 1.1, "linestyle": "--"}


def line_look(look: Look, **changes: Any) -> dict[str, Any]:
    """Return the keywords with which matplotlib draws a series."""
    return {
        "color": look.colour,
        "marker": marker(look.colour),
        "markersize": 4.5,
        "fillstyle": ("full", "none", "left", "top")[look.variant % 4],
        "linestyle": list(_DASHES.values())[look.variant % 4],
        "linewidth": 1.3,
        **changes,
    }


def series_legend(chart: Chart) -> dict[str, Artist]:
    return {series.label: Line2D([], [], **line_look(series.look)) for series in chart.series}


def value_limits(chart: Chart) -> tuple[float, float]:
    """Return the ends of an axis that starts at 0, and has room for every panel's marks."""
    ends = [0, chart.axis.reference or 0]
    ends += [end for mark in marks_of(chart.panels.values()) for end in mark.ends]
    top = 1.05 * max(ends) or 1
    return min(ends), min(1.0, top) if chart.axis.quantity.is_fraction else top


def lines(chart: Chart, page: Page) -> Painting:
    """Draw each series' line. Panels that share the axes get different dashes."""
    limits, dashes = value_limits(chart), list(_DASHES)

    def paint(axes: Axes, panels: Sequence[ChartPart]) -> None:
        key = []
        for number, panel in enumerate(panels):
            dash, marks = dashes[number % len(dashes)], chart.panels[panel]
            changes = {"linestyle": _DASHES[dash]} if len(panels) > 1 else {}
            key += [wrapped(f"{dash}: {panel.label}", 60)] * (len(panels) > 1)
            for place, (series, its) in enumerate(marks.items(), 2):
                _paint_line(axes, its, line_look(series.look, **changes), place / len(marks))
        if chart.axis.reference is not None:
            axes.axhline(chart.axis.reference, **_REFERENCE, clip_on=False)
        if chart.across.reference is not None:
            axes.axvline(chart.across.reference, color=MUTED, linewidth=0.8, zorder=1)
        axes.set_ylim(limits)
        mark_values(axes.yaxis, chart.axis)
        shown = [chart.panels[panel] for panel in panels]
        _mark_categories(axes, categories_of(shown), are_names=chart.across.kind == "names")
        sizes = sizes_text(marks_of(shown))
        label = wrapped(chart.across.label, 60, 1) + f" (n={sizes})" * bool(sizes)
        axes.set_xlabel("\n".join([label, *key]))

    legend = series_legend(chart)
    roles = {mark.role for mark in marks_of(chart.panels.values())}
    legend |= {
        name.capitalize(): Line2D([], [], **_ROLES[name]) for name in _ROLES if name in roles
    }
    if chart.axis.reference_label:
        legend[chart.axis.reference_label] = Line2D([], [], **_REFERENCE)
    return Painting(chart, paint, lambda _: (3.4, 1.45 if page.width_in else 2.3), legend)


def _paint_line(
    axes: Axes, marks: dict[ChartPart, ChartMark], look: dict[str, Any], turn: float
) -> None:
    """Draw one series. If only its last point has an interval, `turn` says how far beside."""
    points = sorted(((category.x, mark) for category, mark in marks.items()), key=lambda p: p[0])
    xs, values = [x for x, _ in points], [mark.value or 0 for _, mark in points]
    look |= {} if points[0][1].is_filled else {"fillstyle": "none"}
    axes.plot(xs, values, **look, markevery=1 + len(xs) // 15, clip_on=False, zorder=3)
    band = [(x, mark.low, mark.high) for x, mark in points if mark.low is not None]
    if len(band) == 1:
        [(x, low, high)] = band
        axes.vlines(x + (xs[-1] - xs[0]) * 0.15 * turn, low, high or 0, color=look["color"], lw=1)
    elif band:
        places, lows, highs = zip(*band, strict=True)
        axes.fill_between(places, lows, highs, color=look["color"], alpha=0.12, linewidth=0)
    replicates = defaultdict(list)
    for x, mark in points:
        for name, value in (mark.replicates or {}).items():
            replicates[name].append((x, value))
        if mark.role:
            axes.plot([x], [mark.value or 0], **_ROLES[mark.role], clip_on=False)
    for its in replicates.values():
        axes.plot(*zip(*its, strict=True), color=look["color"], **_REPLICATE)


def _mark_categories(axes: Axes, categories: Sequence[ChartPart], *, are_names: bool) -> None:
    names = {category.x: wrapped(category.label, 10, 2) for category in categories}
    axes.xaxis.set_major_locator(SparseTicks(integer=all(x == int(x) for x in names)))
    if are_names:
        axes.xaxis.set_major_locator(FixedLocator(list(names), nbins=_MOST_NAMES))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: names.get(x, "")))
