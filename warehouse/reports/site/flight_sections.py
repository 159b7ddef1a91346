"""The overview's sections on flights: classes, heights, failures, behaviour and factors."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.output.table import Table
from warehouse.plots.results.behaviour_charts import failure_chart, funnel_chart
from warehouse.plots.results.chart import Chart, ChartPart
from warehouse.plots.results.rate_charts import success_chart
from warehouse.plots.results.request import Placed
from warehouse.reports.site.blocks import (
    Block,
    GlossaryBlock,
    PageCell,
    Section,
    TableMaker,
    value_cell,
)
from warehouse.reports.site.draft import Filter
from warehouse.reports.site.figures import Figures
from warehouse.reports.site.wording import OUTCOME_MEANINGS, OUTCOME_NAMES
from warehouse.results.explain.behaviour import behaviour, funnel
from warehouse.results.explain.factors import factors
from warehouse.results.explain.failures import failures
from warehouse.results.rates.success import success
from warehouse.trials.abilities import source_can
from warehouse.trials.entries import SLOT_SQL, Cell, cell_order
from warehouse.trials.entry_rows import ENTRY_LABELS

_MOST_MODEL_TERMS = 30  # a fit's cost grows faster than the number of its terms
_NUMERIC_TERMS = {"height": "Start altitude", "start_offset_m": "Start offset, to the side"}
_BEHAVIOUR_COLUMNS = (
    *("mean_path_m", "mean_closest_m", "median_area_ratio", "mean_descent_share"),
    *("mean_revisits", "mean_idle_moves", "lost_rate"),
)


class FlightSections:
    """Makes the sections that fit only flights.

    Their results are grouped by `keys`: the model, the suite, and whatever else keeps apart the
    rows of the leaderboard, such as a model's agents or its ablations.
    """

    def __init__(self, figures: Figures) -> None:
        self.figures, self.board, self.draft = figures, figures.board, figures.board.draft
        trials = self.board.standings.trials
        self.snapshot = trials.snapshot
        [source] = trials.sources_with("positions")
        self._with_metric = replace(trials.selection, source=(source,))
        self.selection = self._with_metric.by_outcome
        self._title = self.board.table.quantity.title
        self._only_flights = {"source": source} if len(trials.sources) > 1 else {}
        labels = self.snapshot.table(
            f"select distinct model, {', '.join(ENTRY_LABELS)}, suite, environment, "
            f"[{', '.join(SLOT_SQL)}] as slot from {trials.copied} "
            f"where {source_can('positions')}"
        )
        varying = [
            name
            for name in ENTRY_LABELS
            if _count(labels, "model", "suite", name) > _count(labels, "model", "suite")
        ]
        self.keys = ["model", *varying, "suite"]
        slots = [(row, slot) for row in labels if (slot := self.board.standings.slot(row["slot"]))]
        # An entry can join flights of unknown version in one environment to those in another.
        if len({(slot.entry, slot.cell.suite) for _, slot in slots}) < _count(labels, *self.keys):
            self.keys.append("environment")
        self._entries = {self._group(row): slot.entry for row, slot in slots}
        self._series = figures.request.series_of(self.board.names)

    def sections(self) -> Iterator[Section | None]:
        text = "How often each kind of target was found."
        if not self._with_metric.is_by_outcome:
            text = f"{self._title} for each kind of target."
        yield self._rates("class", text)
        yield self._rates("height", f"{self._title} by the altitude that the drone started at.")
        yield from (self._failures(), self._funnel(), self._behaviour(), self._factors())

    def _group(self, row: Mapping[str, Any]) -> tuple[Any, ...]:
        return tuple(row[key] for key in self.keys)

    def _placed(self, table: Table) -> Placed:
        """Give each row its suite's panel and its entry's series, in the leaderboard's order."""

        def cell(row: Mapping[str, Any]) -> Cell:
            return Cell(row["suite"], row.get("environment"))

        rows = [(row, self._entries[self._group(row)]) for row in table if row["n"]]
        rows.sort(key=lambda each: (cell_order(cell(each[0])), self.board.places[each[1]]))
        placed = []
        for row, entry in rows:
            keys = {key: [row[key]] for key in ("suite", "environment") if key in row}
            panel = ChartPart(str(cell(row)), keys | self.board.counted | self._only_flights)
            placed.append((panel, self._series[entry], row))
        return placed

    def _charted(
        self, name: str, chart: Chart, table: Table, headings: tuple[str, str]
    ) -> list[Block]:
        figures = self.figures
        return [
            figures.chart_block(name, chart),
            figures.numbers_block(name, chart, table, headings),
        ]

    def _rates(self, key: str, text: str) -> Section:
        chart = success_chart(replace(self.figures.request, by=key))
        keys = list(dict.fromkeys([*self.keys, "environment", key]))
        table = success(self.snapshot, self._with_metric, keys)
        blocks = self._charted(key, chart, table, (key.capitalize(), self._title))
        return Section(key, f"{self._title} by {key}", text, blocks)

    def _failures(self) -> Section:
        table = failures(self.snapshot, self.selection, self.keys)
        chart = failure_chart(self.figures.request, table, self._placed(table))
        blocks = self._charted("failures", chart, table, ("Outcome", "Share"))
        meanings = {
            label: OUTCOME_MEANINGS[name]
            for name, label in OUTCOME_NAMES.items()
            if any(table.column(name))
        }
        blocks.insert(1, GlossaryBlock("What the outcomes mean", meanings))
        return Section("failures", "Failure mix", "How the episodes ended.", blocks)

    def _funnel(self) -> Section:
        table = funnel(self.snapshot, self.selection, self.keys)
        chart = funnel_chart(self.figures.request, table, self._placed(table))
        text = (
            "Where each model loses its flights. To succeed, a flight must get the target in view, "
            "approach it, reach a position from which a claim wins, and claim the target there."
        )
        blocks = self._charted("funnel", chart, table, ("Furthest stage", "Share"))
        return Section("funnel", "Funnel", text, blocks)

    def _behaviour(self) -> Section:
        table = behaviour(self.snapshot, self.selection, self.keys)
        maker = TableMaker(self.draft, "behaviour", "How they flew", table)
        rows, places = [], {row: place for place, row in enumerate(table.rows)}
        for panel, series, row in self._placed(table):
            if row["success"] is None:
                continue
            entry = series.subject["entry"]
            outcome = "success" if row["success"] else "failure"
            link = self.draft.link(
                self.board.entry_filter(entry),
                self.board.filter_of(panel.subject),
                {"outcome": outcome, "show": ["path_m", "closest_m", "area_ratio"]},
            )
            figures = maker.cells(places[tuple(row.values())], *_BEHAVIOUR_COLUMNS, link=link)
            labels = (self.board.name_cell(entry), PageCell(panel.label), PageCell(outcome))
            rows.append([*labels, value_cell(row["n"], link=link), *figures])
        headings = ["Model", "Suite", "Outcome", "Episodes"]
        block = maker.of_cells([*headings, *maker.headings(*_BEHAVIOUR_COLUMNS)], rows)
        text = (
            "Whether the models explore. The area ratio is the ground seen over that in the first "
            "frame, so 1 means that a flight saw nothing new. An idle move went nowhere."
        )
        return Section("behaviour", "Behaviour", text, [block])

    def _factors(self) -> Section | None:
        selection, limit = self.figures.among_leaders(self.selection, _MOST_MODEL_TERMS)
        try:
            table = factors(self.snapshot, selection)
        except WarehouseError:  # the data are too few or too regular for a fit
            return None
        # What holds for every model comes first: the numbers, then the kinds of scenario.
        terms = table.column("term")
        places = sorted(
            range(len(terms)), key=lambda n: ("=" in terms[n], terms[n][:6] == "model=")
        )
        maker = TableMaker(self.draft, "factors", "Effects on success", table)
        figures = ("effect_points", "odds_ratio", "p_adjusted")
        rows = [
            [
                self._term_cell(row["term"]),
                PageCell(
                    row["versus"].replace("_", " ")
                    if row["term"].startswith("class=")
                    else row["versus"]
                ),
                *maker.cells(place, *figures),
            ]
            for place, row in ((place, table[place]) for place in places)
        ]
        headings = ["Factor", "Measured", *maker.headings(*figures)]
        blocks: list[Block] = [maker.of_cells(headings, rows)]
        text = (
            "How the chance of success changes with each factor, when the others stay the same. "
            f"An odds ratio below 1 makes success less likely. {limit}"
        )
        return Section("factors", "What makes it hard", text, blocks)

    def _term_cell(self, term: str) -> PageCell:
        """Word a term such as class=fire (city), and link it to the episodes that have it."""
        key, _, level = term.partition("=")
        if not level:
            link = self.draft.link({"sort": key, "show": key})
            return PageCell(_NUMERIC_TERMS.get(key, key), link=link)
        keys: Filter = {key: level}
        if key == "model" and level in self.board.entry_named:
            keys = dict(self.board.entry_filter(self.board.entry_named[level]))
        if key == "class":
            keys[key], _, environment = level.removesuffix(")").partition(" (")
            keys |= {"environment": environment} if environment else {}
            level = level.replace("_", " ")
        return PageCell(f"{key.capitalize()}: {level}", link=self.draft.link(keys))


def _count(table: Table, *columns: str) -> int:
    """Count the distinct combinations of some columns."""
    return len(set(zip(*map(table.column, columns), strict=True)))
