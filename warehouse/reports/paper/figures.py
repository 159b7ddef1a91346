"""The figures of a paper, each at the width at which it is printed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from matplotlib.figure import Figure

from warehouse.errors import WarehouseError
from warehouse.output.notes import Note
from warehouse.plots.page import Page
from warehouse.plots.results.chart import Chart
from warehouse.plots.results.failure_chart import outcome_chart
from warehouse.plots.results.kinds import KINDS
from warehouse.plots.results.rate_charts import leaderboard_chart
from warehouse.plots.results.request import Request
from warehouse.plots.results.rows import Shares
from warehouse.reports.paper.evidence import Evidence
from warehouse.reports.paper.parts import PaperPart
from warehouse.reports.paper.request import LAYOUTS
from warehouse.reports.paper.tables import outcome_legend

_FONT_SIZE = 7.5
# A taller figure goes from a column to the whole width, or has no room on a page with its caption.
_TALLEST_IN_COLUMN_IN, _TALLEST_IN = 5.2, 8.0


class PaperFigure(NamedTuple):
    name: str
    caption: str
    figure: Figure
    is_wide: bool  # whether it spans both columns


def figures(
    evidence: Evidence, parts: Sequence[PaperPart], on_note: Callable[[str], object]
) -> Iterator[PaperFigure]:
    """Yield the figures. One that no page can hold is left out, with a note."""
    standings = evidence.standings
    has_totals = all(its for column, its in standings.results.items() if column.kind == "total")
    is_by_suite = has_totals and len(standings.cells) > len(standings.suites) > 1
    by = "suite" if is_by_suite else evidence.request.by
    charts: dict[str, Callable[[Request], Chart]] = {
        "main": lambda request: leaderboard_chart(request, by),
        "failures": lambda request: _failure_chart(evidence, request),
    }
    for name in (part.name for part in parts):
        if figure := _fitting(evidence, name, charts.get(name) or KINDS[name].chart):
            yield figure
        else:
            statement = f"Left out: the {name} figure, which is too large for a page."
            on_note(Note("figure_left_out", statement, "--model or --suite selects less."))


def _fitting(
    evidence: Evidence, name: str, chart_of: Callable[[Request], Chart]
) -> PaperFigure | None:
    layout = LAYOUTS[evidence.request.layout]
    for width, tallest in {
        layout.column_in: _TALLEST_IN_COLUMN_IN,
        layout.text_in: _TALLEST_IN,
    }.items():
        page = Page(width, _FONT_SIZE, has_title=False)
        with suppress(WarehouseError):  # it does not fit this width
            chart = chart_of(
                Request(
                    evidence.snapshot,
                    evidence.selection,
                    everything=evidence.request.everything,
                    x=evidence.request.curve,
                    baseline=evidence.request.baseline,
                    page=page,
                    colours_by_name=True,
                )
            )
            figure = chart.on_figure(page)
            if figure.get_figheight() <= tallest:
                is_wide = width > layout.column_in
                return PaperFigure(name, evidence.with_step_name(chart.caption), figure, is_wide)
    return None


def _failure_chart(evidence: Evidence, request: Request) -> Chart:
    seen = evidence.outcomes_seen
    groups = {
        suite: [
            Shares(name, {key: counts[key] / counts.total() for key in seen}, f"n={counts.total()}")
            for name, counts in entries.items()
        ]
        for suite, entries in evidence.outcomes.items()
    }
    return outcome_chart(request, groups, outcome_legend(evidence), evidence.standings.notes)
