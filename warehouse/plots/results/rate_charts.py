"""Charts of success rates: by any key, on the leaderboard, and along a budget or a threshold."""

from collections.abc import Callable
from dataclasses import replace

from warehouse.errors import WarehouseError
from warehouse.output.notes import listed, of_kind, without_kind
from warehouse.output.rounding import Quantity
from warehouse.plots.results.chart import Chart, ChartAxis, ChartMark, ChartPart
from warehouse.plots.results.request import Request, cell_panel, group_label
from warehouse.results.leaderboard import breakdowns
from warehouse.results.leaderboard.layout import Leaderboard
from warehouse.trials.entries import Slot
from warehouse.trials.keys import Group, sorted_groups, split_keys

_PANEL_KEYS = ("model", "suite", "environment")
_TITLES = {"class": "object class", "height": "start altitude (m)"}
_MOST_CATEGORIES = 60
_MOST_BANDS = 6


def success_chart(request: Request) -> Chart:
    """Chart success by the keys of `--by`. Models and cells are kept apart in any case."""
    keys = [key for key in split_keys(request.by or "") if key not in _PANEL_KEYS]
    standings = request.standings
    rates = breakdowns.rates_by_key(standings, keys)
    quantity = standings.basis.quantity
    title = f"{quantity.title} by {listed(_TITLES.get(key, key) for key in keys or ['model'])}"
    axis = ChartAxis.of(quantity)
    if not keys or "run" in keys:
        chart = request.chart("intervals", title, axis, f"{request.intervals}.", standings.notes)
        series = request.series_of(standings.names)
        for cell in standings.cells:
            for entry in standings.ranking(cell):
                for key, rate in rates[Slot(entry, cell)].items():
                    label = ", ".join(map(str, key)) or series[entry].label
                    own = quantity.in_suite(cell.suite)
                    remark = f"{own.figure(rate.rate or 0)}{own.unit}, n={rate.n}"
                    mark = ChartMark.of(rate)._replace(remark=remark)
                    chart.add(
                        cell_panel(cell, standings), replace(series[entry], label=label), mark
                    )
        return chart
    groups = sorted_groups({group for curve in rates.values() for group in curve}, keys)
    if len(groups) > _MOST_CATEGORIES:
        raise WarehouseError(
            f"{listed(keys)} has more than {_MOST_CATEGORIES} values, too many to plot. "
            "Narrow it with --where, or use `success --by`."
        )
    categories = {
        group: ChartPart(
            group_label(keys, group).replace("_", " ").replace(" - ", "\N{EN DASH}"),
            dict(zip(keys, group, strict=True)),
            x=place,
        )
        for place, group in enumerate(groups)
    }
    caption = f"n is each model's {standings.trials.trial_word}s."
    chart = request.chart("groups", title, axis, caption, standings.notes)
    chart.level = request.intervals
    return _filled(chart, request, rates, categories.__getitem__)


def budget_chart(request: Request) -> Chart:
    rates = breakdowns.rates_by_budget(request.standings)
    caption = "Episodes that succeeded using at most this many glimpses."
    return _limit_chart(request, rates, "glimpse budget", ChartAxis("Glimpses"), caption)


def threshold_chart(request: Request) -> Chart:
    rates = breakdowns.rates_by_threshold(request.standings)
    caption = "The same flights, judged at each greatest height above the target."
    across = ChartAxis("Threshold, m", reference=request.selection.threshold)
    return _limit_chart(request, rates, "threshold", across, caption)


def _limit_chart(
    request: Request, rates: breakdowns.Curves, subject: str, across: ChartAxis, caption: str
) -> Chart:
    """Chart rates along a limit. Among many lines, only the last point keeps its interval."""
    caption += f" Bands, or bars beside the last point, are {request.intervals}."
    axis, notes = ChartAxis.of(Quantity()), request.standings.notes
    chart = replace(
        request.chart("lines", f"Success by {subject}", axis, caption, notes), across=across
    )
    _filled(chart, request, rates, lambda group: ChartPart(f"{group[0]:g}", x=group[0]))
    for marks in (marks for marks in chart.panels.values() if len(marks) > _MOST_BANDS):
        for its in marks.values():
            its |= {point: its[point]._replace(low=None, high=None) for point in list(its)[:-1]}
    return chart


def _filled(
    chart: Chart, request: Request, rates: breakdowns.Curves, category: Callable[[Group], ChartPart]
) -> Chart:
    """Give a chart a panel for each cell, and a series for each entry."""
    standings = request.standings
    series = request.series_of(standings.names)
    for cell in standings.cells:
        for entry in standings.entries:
            for group, rate in rates.get(Slot(entry, cell), {}).items():
                chart.add(
                    cell_panel(cell, standings), series[entry], ChartMark.of(rate), category(group)
                )
    return chart


def leaderboard_chart(request: Request, table: Leaderboard) -> Chart:
    """Chart the columns that a leaderboard shows."""
    explained = (
        note.statement for note in of_kind(table.notes, "metrics", "totals", "overall", "reference")
    )
    marks = f"{request.intervals}. Filled: may be the best in its panel, after Holm's correction."
    marks += table.quantity.direction
    caption, notes = " ".join([marks, *explained]), without_kind(table.notes, "marks")
    chart = request.chart("intervals", "Leaderboard", ChartAxis.of(table.quantity), caption, notes)
    series = request.series_of(request.standings.names)
    for column in table.grid.columns:
        panel = ChartPart(
            str(table.grid.labelled(column)),
            {"cells": list(request.standings.weights[column])},
            suite=column.suite,
        )
        unit = table.quantity.in_suite(column.suite).unit
        for line in table.grid.lines:
            if (row := line.results.get(column)) and row["n"]:
                figures = (row[name] for name in ("rate", "ci_low", "ci_high", "n", "successes"))
                remark = f"{table.grid.rate_text(row)}{unit}, n={row['n']}"
                mark = ChartMark(*figures)._replace(
                    remark=remark, is_filled=row["is_tied_with_best"]
                )
                chart.add(panel, series[line.entry], mark)
    return chart
