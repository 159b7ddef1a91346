"""The figures of a paper, each at the width at which it is printed."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from matplotlib.figure import Figure

from warehouse.errors import WarehouseError
from warehouse.plots.drawing import on_figure
from warehouse.plots.page import Page
from warehouse.plots.results.behaviour_charts import outcome_chart
from warehouse.plots.results.chart import Chart, ChartMark, ChartPart
from warehouse.plots.results.curve_chart import curve_chart
from warehouse.plots.results.rate_charts import leaderboard_chart
from warehouse.plots.results.request import Request
from warehouse.reports.paper.evidence import Evidence
from warehouse.reports.paper.request import LAYOUTS
from warehouse.reports.paper.tables import outcome_legend
from warehouse.results.leaderboard.table import leaderboard_of

_FONT_SIZE = 7.5
# A taller figure goes from a column to the whole width, or has no room on a page with its caption.
_TALLEST_IN_COLUMN_IN, _TALLEST_IN = 5.2, 8.0
_MOST_ROWS, _MOST_PANELS = 8, 4  # of a main figure that must be cut


class PaperFigure(NamedTuple):
    name: str
    caption: str
    figure: Figure
    is_wide: bool  # whether it spans both columns


def chart_request(evidence: Evidence) -> Request:
    return Request(
        evidence.snapshot,
        evidence.selection,
        baseline=evidence.request.baseline,
        colours_by_name=True,
        counted=evidence.standings,
    )


def fitting_figure(evidence: Evidence, name: str, charts: Iterable[Chart]) -> PaperFigure | None:
    """Draw the first of some charts that a page can hold."""
    layout = LAYOUTS[evidence.request.layout]
    sizes = {layout.column_in: _TALLEST_IN_COLUMN_IN, layout.text_in: _TALLEST_IN}
    for chart in charts:
        for width, tallest in sizes.items():
            with suppress(WarehouseError):  # it does not fit this width
                figure = on_figure(chart, Page(width, _FONT_SIZE, has_title=False))
                if figure.get_figheight() <= tallest:
                    caption = evidence.with_step_name(figure.caption)
                    return PaperFigure(name, caption, figure, width > layout.column_in)
    return None


def main_charts(evidence: Evidence, request: Request) -> Iterator[Chart]:
    """Yield the leaderboard's chart if it is small, and else the top rows of its first panels."""
    standings, table = evidence.standings, evidence.leaderboard
    has_totals = all(its for column, its in standings.results.items() if column.kind == "total")
    if has_totals and len(standings.cells) > len(standings.suites) > 1:
        table = leaderboard_of(standings, "suite")
    chart = leaderboard_chart(request, table)
    if sum(map(len, chart.panels.values())) <= 1.5 * _MOST_ROWS * _MOST_PANELS:
        yield chart
    panels = {
        panel: dict(
            sorted(marks.items(), key=lambda row: -standings.sign * _value(row[1]))[:_MOST_ROWS]
        )
        for panel, marks in list(chart.panels.items())[:_MOST_PANELS]
    }
    part = f"These are at most the {_MOST_ROWS} {table.quantity.best} of each panel"
    part += f", in {len(panels)} of {len(chart.panels)} panels" * (len(panels) < len(chart.panels))
    yield replace(chart, panels=panels, caption=f"{part}. {chart.caption}")


def _value(marks: Mapping[ChartPart, ChartMark]) -> float:
    [mark] = marks.values()
    return mark.value or 0


def curve_charts(evidence: Evidence, request: Request) -> Iterator[Chart]:
    """Yield the curve without its verdict, which the text gives."""
    assert evidence.curve is not None
    yield curve_chart(request, [(ChartPart(), replace(evidence.curve, verdict=""))])


def outcome_charts(evidence: Evidence, request: Request) -> Iterator[Chart]:
    placed = [
        (ChartPart(suite), ChartPart(name), {**counts, "n": counts.total()})
        for suite, entries in evidence.outcomes.items()
        for name, counts in entries.items()
    ]
    yield outcome_chart(request, placed, outcome_legend(evidence), evidence.standings.notes)
