"""The arguments of a chart, and the parts and captions that its kinds share."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from warehouse.output.formats import display
from warehouse.output.notes import of_kind
from warehouse.plots.results.chart import Chart, ChartAxis, ChartPart, Form, Look
from warehouse.plots.style import model_colours, stored_models
from warehouse.results.leaderboard.rates import Standings
from warehouse.store.snapshot import Snapshot
from warehouse.trials.entries import BoardEntry, Cell, cell_order, entry_order
from warehouse.trials.keys import Keys
from warehouse.trials.selection import Selection

Row = dict[str, Any]
Placed = list[tuple[ChartPart, ChartPart, Row]]
"""The rows of a result in the order of a chart, each after its panel and its series."""


@dataclass
class Request:
    """What one chart was asked to show. `a` and `b` are the sides of a comparison."""

    snapshot: Snapshot
    selection: Selection
    by: Keys | None = None
    a: str | None = None
    b: str | None = None
    everything: bool = False
    x: str | None = None
    baseline: str | None = None
    colours_by_name: bool = False  # so that the order of ingests cannot change the picture
    counted: Standings | None = None  # the standings, if the caller has them already

    @property
    def standings(self) -> Standings:
        self.counted = self.counted or Standings(self.snapshot, self.selection, self.everything)
        return self.counted

    @cached_property
    def _colours(self) -> dict[str, str]:
        order: Callable[[list[str]], list[str]] = sorted if self.colours_by_name else list
        others, first = (
            model_colours(order(stored_models(self.snapshot, has_drawn_tasks=is_drawn)))
            for is_drawn in (False, True)
        )
        return others | first

    def colour(self, model: str) -> str:
        """Return the colour that the model has in every chart of this warehouse."""
        return self._colours.get(model) or model_colours([model])[model]

    def series_of(self, names: Mapping[BoardEntry, str]) -> dict[BoardEntry, ChartPart]:
        """Return a series for each entry, in its model's colour."""
        entries = sorted(names, key=entry_order)
        looks = varied(self.colour(entry.model) for entry in entries)
        return {
            entry: ChartPart(names[entry], {"entry": entry}, look)
            for entry, look in zip(entries, looks, strict=True)
        }

    @property
    def intervals(self) -> str:
        return f"{self.selection.confidence * 100:g}% intervals"

    def chart(
        self, form: Form, title: str, axis: ChartAxis, text: str, notes: Sequence[str]
    ) -> Chart:
        """Start a chart. Its caption is the text, and the caveats that must stay with it."""
        sentences = [text]
        if self.selection.criterion_options and not of_kind(notes, "flight_option"):
            sentences.append(
                f"Criterion {self.selection.criterion}, threshold {self.selection.threshold:g} m."
            )
        sentences += [note.statement for note in of_kind(notes, "unscored")]
        if of_kind(notes, "synthetic"):
            sentences.append("Synthetic runs are made-up data.")
        return Chart(form, title, axis, " ".join(sentences), notes)


def varied(colours: Iterable[str]) -> list[Look]:
    """Return a look for each colour, with another variant each time that it recurs."""
    looks, seen = [], Counter[str]()
    for colour in colours:
        looks.append(Look(colour, seen[colour]))
        seen[colour] += 1
    return looks


def cell_panel(cell: Cell, standings: Standings) -> ChartPart:
    return ChartPart(standings.labels.name(*cell), {"cells": [cell]}, suite=cell.suite)


def placed_by_keys(rows: Iterable[Row], keys: Sequence[str]) -> Placed:
    """Make panels of suite and environment if there are other keys, and series of those others."""
    own = [key for key in keys if key not in Cell._fields] or keys
    placed = [
        (
            ChartPart(" ".join(row[key] for key in keys if key not in own)),
            ChartPart(group_label(own, [row[key] for key in own]), {key: row[key] for key in own}),
            row,
        )
        for row in rows
    ]
    return sorted(placed, key=lambda each: cell_order(Cell(each[0].label, "")))


def group_label(keys: Sequence[str], values: Sequence[Any]) -> str:
    """Name a group by its values. A flag such as is_ablation reads "ablation", or nothing."""
    words = []
    for key, value in zip(keys, values, strict=True):
        if isinstance(value, bool) and key.startswith("is_"):
            flag = key.removeprefix("is_").replace("_", " ")
            words += [flag] if value else [f"not {flag}"] * (len(keys) == 1)
        elif value or key != "settings" or len(keys) == 1:
            words.append(display(value) or "none")
    return ", ".join(words) or "all"
