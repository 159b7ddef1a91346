"""What a plot was asked for, and what its kinds share: colours, captions, rows of intervals."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property

from warehouse.plots.results.chart import Chart
from warehouse.plots.results.rows import Interval, paint_intervals, rows_size
from warehouse.plots.style import model_colour, stored_models
from warehouse.results.grouping import Keys
from warehouse.results.selection import Selection
from warehouse.results.standings import Standings, open_standings
from warehouse.store.snapshot import Snapshot


@dataclass
class Request:
    snapshot: Snapshot
    selection: Selection
    by: Keys | None = None
    a: str | None = None
    b: str | None = None
    everything: bool = False

    def standings(self) -> AbstractContextManager[Standings]:
        return open_standings(self.snapshot, self.selection, self.everything)

    @cached_property
    def _models(self) -> list[str]:
        return stored_models(self.snapshot)

    def colour(self, model: str) -> str:
        return model_colour(model, self._models)

    @property
    def intervals(self) -> str:
        return f"{self.selection.confidence * 100:g}% intervals"

    def caption(self, text: str, notes: Sequence[str]) -> str:
        """The text, then what must stay with the picture when the notes are gone."""
        sentences = [text]
        if (self.selection.criterion, self.selection.threshold) != ("official", 10):
            sentences.append(
                f"Criterion {self.selection.criterion}, threshold {self.selection.threshold:g} m."
            )
        sentences += [
            note.partition(" `check`")[0] for note in notes if note.startswith("Unscored")
        ]
        if any(note.startswith("Synthetic") or "holds synthetic" in note for note in notes):
            sentences.append("Synthetic runs are made-up data.")
        return " ".join(sentences)

    def interval_chart(
        self,
        title: str,
        groups: Mapping[str, Sequence[Interval]],
        caption: str,
        notes: Sequence[str],
        difference: str = "",
    ) -> Chart:
        """A panel for each group, all on one scale."""
        rows = [row for its in groups.values() for row in its]
        ends = [0.0, *(end for row in rows for end in row[1:4] if isinstance(end, float))]
        margin = (max(ends) - min(ends)) * 0.04 or 0.01
        limits = (min(ends) - margin if difference else 0.0, max(ends) + margin)
        return Chart(
            title,
            list(groups),
            lambda axes, names: paint_intervals(
                axes, {name: groups[name] for name in names}, limits, difference
            ),
            lambda name: rows_size(groups[name], 2.9),
            self.caption(caption, notes),
            notes,
        )
