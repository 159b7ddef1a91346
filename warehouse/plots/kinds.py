"""The kinds of plot of results: the question that each asks, and the chart of its answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warehouse.errors import UsageError
from warehouse.plots.drawing import on_axes, on_figure
from warehouse.plots.page import Page
from warehouse.plots.results.behaviour_charts import (
    descent_chart,
    factors_chart,
    failure_chart,
    funnel_chart,
)
from warehouse.plots.results.chart import Chart, ChartPart
from warehouse.plots.results.curve_chart import curve_chart
from warehouse.plots.results.difference_charts import compare_chart, pairwise_chart, versions_chart
from warehouse.plots.results.pareto_chart import pareto_chart
from warehouse.plots.results.rate_charts import (
    budget_chart,
    leaderboard_chart,
    success_chart,
    threshold_chart,
)
from warehouse.plots.results.request import Request
from warehouse.results.compare.differences import compare
from warehouse.results.costs.spending import Ledger
from warehouse.results.costs.table import costs_of
from warehouse.results.curve.steps import curve
from warehouse.results.explain.behaviour import descent, funnel
from warehouse.results.explain.factors import factors
from warehouse.results.explain.failures import failures
from warehouse.results.leaderboard.pairwise import pairwise_of
from warehouse.results.leaderboard.table import leaderboard_of
from warehouse.results.versions.changes import versions_of
from warehouse.store.snapshot import Snapshot
from warehouse.trials.selection import Selection


class PlotKind(NamedTuple):
    """The function that makes a kind of chart, and the options that it takes."""

    chart: Callable[[Request], Chart]
    options: tuple[str, ...] = ("everything",)
    counts_outcomes: bool = False  # whether it refuses SPL and amounts for its metric


def _of_standings(ask: Callable[..., Any], chart: Callable[..., Chart]) -> PlotKind:
    return PlotKind(lambda request: chart(request, ask(request.standings)))


def _by_keys(ask: Callable[..., Any], chart: Callable[..., Chart], option: str = "by") -> PlotKind:
    return PlotKind(
        lambda its: chart(its, ask(its.snapshot, its.selection, its.by)),
        (option,),
        counts_outcomes=True,
    )


def _compare(request: Request) -> Chart:
    if request.a is None or request.b is None:
        raise UsageError("The compare plot needs two sides, a and b.")
    table = compare(request.snapshot, request.selection, request.a, request.b, request.by)
    return compare_chart(request, table)


def _curve(request: Request) -> Chart:
    if request.x is None:
        raise UsageError("The curve plot needs x, a key such as tag.step.")
    table = curve(request.snapshot, request.selection, request.x, request.baseline)
    return curve_chart(request, [(ChartPart(), table)])


def _pareto(request: Request) -> Chart:
    ledger = Ledger.of(request.snapshot, request.selection, request.everything)
    return pareto_chart(request, ledger, costs_of(ledger))


KINDS = {
    "class": PlotKind(lambda request: success_chart(replace(request, by="class"))),
    "height": PlotKind(lambda request: success_chart(replace(request, by="height"))),
    "success": PlotKind(success_chart, ("by", "everything")),
    "leaderboard": _of_standings(leaderboard_of, leaderboard_chart),
    "compare": PlotKind(_compare, ("a", "b", "by")),
    "curve": PlotKind(_curve, ("x", "baseline")),
    "pairwise": _of_standings(pairwise_of, pairwise_chart),
    "versions": _of_standings(versions_of, versions_chart),
    "pareto": PlotKind(_pareto),
    "failures": _by_keys(failures, failure_chart),
    "budget": PlotKind(budget_chart, counts_outcomes=True),
    "threshold": PlotKind(threshold_chart, counts_outcomes=True),
    "funnel": _by_keys(funnel, funnel_chart),
    "descent": _by_keys(descent, descent_chart),
    "factors": _by_keys(factors, factors_chart, "terms"),
}


def draw(
    snapshot: Snapshot,
    selection: Selection,
    kind: str,
    ax: Axes | None = None,
    page: Page | None = None,
    **options: Any,
) -> Figure:
    """Draw a plot on `ax`, or else on a new figure with a panel per suite and environment."""
    if kind not in KINDS:
        raise UsageError(f"There is no plot {kind!r}. The kinds are: {', '.join(KINDS)}.")
    given = {name: value for name, value in options.items() if value not in (None, False)}
    if unknown := sorted(given.keys() - set(KINDS[kind].options)):
        raise UsageError(f"The {kind} plot takes no {unknown[0]}.")
    if "terms" in given:  # they are the keys of that plot, as `by` is of the others
        given["by"] = given.pop("terms")
    page = page or Page()
    if ax is not None and page.width_in:
        raise UsageError("A plot on your own axes has their size, so it takes no width.")
    chart = KINDS[kind].chart(Request(snapshot, selection, **given))
    if ax is None:
        return on_figure(chart, page)
    on_axes(chart, ax, page)
    return ax.figure.figure  # the whole figure, if `ax` is in a subfigure
