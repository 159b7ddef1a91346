"""Drawing a chart with matplotlib. The site's `charts.js` draws the same forms in a browser."""

from collections.abc import Callable

from matplotlib.axes import Axes

from warehouse.plots.drawing.groups import groups
from warehouse.plots.drawing.layout import Painting, side_by_side
from warehouse.plots.drawing.lines import lines
from warehouse.plots.drawing.matrix import matrix
from warehouse.plots.drawing.points import points
from warehouse.plots.drawing.rows import intervals, stacks
from warehouse.plots.page import Page
from warehouse.plots.results.chart import Chart, Form
from warehouse.plots.style import StyledFigure

_FORMS: dict[Form, Callable[[Chart, Page], Painting]] = {
    "intervals": intervals,
    "groups": groups,
    "stacks": stacks,
    "lines": lines,
    "matrix": matrix,
    "points": points,
}


def on_figure(chart: Chart, page: Page) -> StyledFigure:
    """Draw a chart on a figure of its own, whose `caption` explains it."""
    return side_by_side([_FORMS[chart.form](its, page) for its in chart.by_unit()]).on_figure(page)


def on_axes(chart: Chart, axes: Axes, page: Page) -> None:
    """Draw all panels of a chart on one axes."""
    _FORMS[chart.form](chart, page).on_axes(axes, page)
