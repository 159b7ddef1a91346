"""The charts of the main leaderboard's entries: their PDFs, and the script that holds them."""

from contextlib import suppress
from dataclasses import replace

from warehouse.errors import WarehouseError
from warehouse.output.table import Table
from warehouse.plots.drawing import on_figure
from warehouse.plots.page import Page
from warehouse.plots.results.chart import Chart, ChartPart
from warehouse.plots.results.rate_charts import leaderboard_chart
from warehouse.plots.results.request import Request
from warehouse.reports.site.blocks import ChartBlock, PageCell, TableBlock, TableMaker
from warehouse.reports.site.board import MOST_CHARTED, Board
from warehouse.reports.site.charts import LIMITS, for_script, number_rows
from warehouse.reports.site.wording import page_notes
from warehouse.trials.selection import Selection

_PAGE = Page(width_in=6.75, font_size=8)  # the text width of a two-column paper


class Figures:
    """Collects the charts of a report. `request` is what to make them with."""

    def __init__(self, board: Board) -> None:
        self.board, trials = board, board.standings.trials
        self.request = Request(trials.snapshot, trials.selection, counted=board.standings)
        self._leaders = set(board.leaders(MOST_CHARTED))
        self._charts = {"rates": for_script(leaderboard_chart(self.request, board.table), board)}

    def among_leaders(self, selection: Selection, most: int) -> tuple[Selection, str]:
        """Narrow a selection to the leading models if there are more, with a sentence to say so."""
        if (count := len({entry.model for entry in self.board.names})) <= most:
            return selection, ""
        models = tuple(dict.fromkeys(entry.model for entry in self.board.leaders(most)))
        limit = f"This is limited to the {len(models)} leading models of {count:,}."
        return replace(selection, model=models), limit

    def chart_block(self, name: str, chart: Chart) -> ChartBlock:
        """Return a chart's place on the page. Its PDF has the series that the page starts with."""
        self._charts[name] = for_script(chart, self.board)
        downloads: dict[str, str] = {}
        first = chart.only(self._is_shown_first)
        with suppress(WarehouseError):  # it is too much for a page
            if first.panels:
                downloads = self.board.draft.write_plot(name, on_figure(first, _PAGE))
        warnings = [
            note
            for note in page_notes(n for n in chart.notes if n not in self.board.table.notes)
            if note.is_warning
        ]
        return ChartBlock(chart.title, name, downloads, warnings)

    def _is_shown_first(self, series: ChartPart) -> bool:
        return "entry" not in series.subject or series.subject["entry"] in self._leaders

    def numbers_block(
        self, name: str, chart: Chart, result: Table, headings: tuple[str, str]
    ) -> TableBlock:
        """Return a chart's figures as a table. `headings` name its categories and its rates."""
        board = self.board

        def name_cell(series: ChartPart) -> PageCell:
            entry = series.subject.get("entry")
            return board.name_cell(entry) if entry else PageCell(series.label)

        maker = TableMaker(board.draft, name, f"{chart.title}, in numbers", result, is_open=False)
        counted = f"{board.standings.trials.trial_word.capitalize()}s"
        rows = list(number_rows(chart, board, name_cell))
        return maker.of_cells(("Model", "Suite", *headings, "Interval", counted), rows)

    def write(self, **comparisons: object) -> None:
        """Write overview/charts.js, with what a model's view needs for its comparisons."""
        board, trials = self.board, self.board.standings.trials
        entries, heading = [], None
        for line in board.table.grid.lines:
            heading = line.heading or heading
            entries.append(
                {
                    "name": line.name,
                    "model": line.entry.model,
                    "filter": board.entry_filter(line.entry),
                    "heading": heading,
                    "is_leader": line.entry in self._leaders,
                }
            )
        board.draft.write_script(
            "overview/charts",
            entries=entries,
            charts=self._charts,
            limits=LIMITS,
            cells=[
                {
                    "title": board.standings.labels.name(*cell),
                    "filter": board.cell_filter([cell]),
                    "is_fraction": board.table.quantity.in_suite(cell.suite).is_fraction,
                    **cell._asdict(),
                }
                for cell in board.standings.cells
            ],
            measure=board.table.quantity.title,
            is_fraction=board.table.quantity.is_fraction,
            is_amount=board.table.quantity.is_amount,
            is_success=trials.selection.is_by_outcome,
            criterion=board.standings.basis.criterion,
            task=trials.task_word,
            trial=trials.trial_word,
            **comparisons,
        )
