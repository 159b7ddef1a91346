"""The kinds of plot of results."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warehouse.errors import UsageError
from warehouse.plots.results.chart import Chart
from warehouse.plots.results.difference_charts import compare_chart, pairwise_chart, versions_chart
from warehouse.plots.results.failure_chart import failure_chart
from warehouse.plots.results.rate_charts import (
    budget_chart,
    leaderboard_chart,
    success_chart,
    threshold_chart,
)
from warehouse.plots.results.request import Request
from warehouse.results.selection import Selection
from warehouse.store.snapshot import Snapshot


class Kind(NamedTuple):
    chart: Callable[[Request], Chart]
    options: tuple[str, ...] = ("everything",)


KINDS = {
    "class": Kind(lambda request: success_chart(replace(request, by="class"))),
    "height": Kind(lambda request: success_chart(replace(request, by="height"))),
    "success": Kind(success_chart, ("by", "everything")),
    "leaderboard": Kind(leaderboard_chart),
    "compare": Kind(compare_chart, ("a", "b", "by")),
    "pairwise": Kind(pairwise_chart),
    "versions": Kind(versions_chart),
    "failures": Kind(failure_chart, ("by",)),
    "budget": Kind(budget_chart),
    "threshold": Kind(threshold_chart),
}


def draw(
    snapshot: Snapshot, selection: Selection, kind: str, ax: Axes | None = None, **options: Any
) -> Figure:
    """A new figure with a panel per suite and environment, or all of it on `ax` and its figure."""
    if kind not in KINDS:
        raise UsageError(f"There is no plot {kind!r}. The kinds are: {', '.join(KINDS)}.")
    given = {name: value for name, value in options.items() if value not in (None, False)}
    if unknown := sorted(given.keys() - set(KINDS[kind].options)):
        raise UsageError(f"The {kind} plot takes no {unknown[0]}.")
    chart = KINDS[kind].chart(Request(snapshot, selection, **given))
    if ax is None:
        return chart.on_figure()
    chart.on_axes(ax)
    return ax.figure.figure  # the whole figure, if `ax` is in a subfigure
