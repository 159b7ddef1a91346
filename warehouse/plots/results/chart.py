"""A chart as data: a mark for each series and category in each panel."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from warehouse.output.rounding import Quantity
from warehouse.stats import Rate

# A chart of the form "groups" with more series than this is a heat map, which has no intervals.
MOST_WITH_INTERVALS = 3
# A rate of fewer trials than this is mostly chance, so a heat map does not shade it.
FEWEST_SHADED = 10

Form = Literal["intervals", "groups", "stacks", "lines", "matrix", "points"]
"""How marks are drawn.

- intervals: a row for each series, with its one mark.
- groups: a row for each category, with the marks of all series.
- stacks: a bar for each series, divided among the categories.
- lines: a line for each series, along the categories.
- matrix: a row for each series, and a column for each category that has a series' label.
- points: a point for each series, at the place `across` that its one mark has.
"""


class Look(NamedTuple):
    """A colour. `variant` tells apart the series that share it, and `hatch` similar greys."""

    colour: str
    variant: int = 0
    hatch: str | None = None


@dataclass(frozen=True)
class ChartPart:
    """A panel, a series or a category. `x` is a category's place along the axis or in the order.

    `subject` says which trials it stands for, by the values of their keys. A leaderboard's entry
    is under "entry", and a list of cells under "cells". The entries of a learning curve, without
    its step among their settings, are under "checkpoints". A panel's `suite` decides its unit.
    """

    label: str = ""
    subject: Mapping[str, Any] = field(default_factory=dict, hash=False)
    look: Look = Look("#222222")  # noqa: RUF009
    x: float = 0
    suite: str | None = None


class ChartMark(NamedTuple):
    """A value with its interval. Of a rate's `n` trials, `hits` are those that it counts."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    hits: int | None = None
    remark: str = ""
    is_filled: bool = True  # the caption says what that means
    role: Literal["", "best", "partial", "failed", "front"] = ""
    replicates: Mapping[str, float] | None = None
    across: tuple[float, float, float] | None = None  # a point's x, and the ends of its interval

    @classmethod
    def of(cls, rate: Rate) -> "ChartMark":
        return cls(rate.rate, rate.ci_low, rate.ci_high, rate.n, rate.successes)

    @property
    def is_shaded(self) -> bool:
        return (self.n or 0) >= FEWEST_SHADED

    def short_figure(self, quantity: Quantity) -> str:
        """Return what a heat map writes into its square."""
        value = self.value or 0
        figure = f"{value * 100:.0f}" if quantity.is_fraction else f"{value:.2g}"
        figure = quantity.figure(value) if quantity.is_amount else figure
        return figure if self.is_shaded else f"({figure})"

    @property
    def ends(self) -> list[float]:
        """The figures that the axis must have room for."""
        figures = (self.value, self.low, self.high, *(self.replicates or {}).values())
        return [figure for figure in figures if figure is not None]


class ChartAxis(NamedTuple):
    """What an axis measures. A line is drawn across the chart at `reference`.

    Only the categories of a line chart can be "names", which stand at even distances.
    """

    label: str = ""
    quantity: Quantity = Quantity()
    kind: Literal["level", "difference", "ratio", "names"] = "level"
    reference: float | None = None
    reference_label: str = ""

    @classmethod
    def of(cls, quantity: Quantity) -> "ChartAxis":
        return cls(quantity.label, quantity)

    @classmethod
    def of_differences(cls, name: str, quantity: Quantity) -> "ChartAxis":
        return cls(f"{name}, {quantity.gap_name}", quantity, "difference", 0)

    def in_suite(self, suite: str | None) -> "ChartAxis":
        old, new = self.quantity, self.quantity.in_suite(suite)
        if self.kind == "difference":
            label = self.label.removesuffix(old.gap_name) + new.gap_name
        else:
            label = new.label
        return self if new == old else self._replace(label=label, quantity=new)


Marks = dict[ChartPart, dict[ChartPart, ChartMark]]
"""The marks of one panel, by series and then by category."""


@dataclass
class Chart:
    """All that a chart shows. Panels and their series are drawn in the order in which they came."""

    form: Form
    title: str
    axis: ChartAxis
    caption: str
    notes: Sequence[str]
    across: ChartAxis = field(default_factory=ChartAxis)  # the x axis of lines and of points
    panels: dict[ChartPart, Marks] = field(default_factory=dict)
    level: str = ""  # of the intervals of groups, which the caption names only if they are drawn
    has_links: bool = True  # whether the site lists the trials of its marks

    def add(
        self,
        panel: ChartPart,
        series: ChartPart,
        mark: ChartMark,
        category: ChartPart | None = None,
    ) -> None:
        self.panels.setdefault(panel, {}).setdefault(series, {})[category or ChartPart()] = mark

    @property
    def series(self) -> list[ChartPart]:
        return list(dict.fromkeys(series for marks in self.panels.values() for series in marks))

    def caption_as(self, *, is_heat_map: bool) -> str:
        """Return the caption of a chart of groups, after a sentence on the way it is drawn."""
        if not is_heat_map:
            return f"Bars are {self.level}. {self.caption}"
        text = f"{self.axis.quantity.heading}; a stronger colour is higher."
        if any(not mark.is_shaded for mark in marks_of(self.panels.values())):
            text += f" A figure in brackets has n under {FEWEST_SHADED}, and is not coloured."
        return f"{text} {self.caption}"

    def by_unit(self) -> list["Chart"]:
        """Return a chart for each group of panels that can share an axis."""
        panels: dict[ChartAxis, dict[ChartPart, Marks]] = {}
        for panel, marks in self.panels.items():
            panels.setdefault(self.axis.in_suite(panel.suite), {})[panel] = marks
        return [replace(self, axis=axis, panels=its) for axis, its in panels.items()] or [self]

    def only(self, is_wanted: Callable[[ChartPart], bool]) -> "Chart":
        """Return the same chart with some of its series."""
        panels = {
            panel: kept
            for panel, marks in self.panels.items()
            if (kept := {series: its for series, its in marks.items() if is_wanted(series)})
        }
        return replace(self, panels=panels)


def categories_of(panels: Iterable[Marks]) -> list[ChartPart]:
    """Return the categories that have a mark in some panels, in order."""
    found = {category: None for marks in panels for its in marks.values() for category in its}
    return sorted(found, key=lambda category: category.x)


def is_spread_widely(marks: Iterable[ChartMark]) -> bool:
    """Whether some points need a logarithmic axis across. Those at 0 are not considered."""
    places = [mark.across[0] for mark in marks if mark.across and mark.across[0]]
    return bool(places) and max(places) > 20 * min(places)


def marks_of(panels: Iterable[Marks]) -> Iterator[ChartMark]:
    return (mark for marks in panels for its in marks.values() for mark in its.values())


def sizes_text(marks: Iterable[ChartMark]) -> str:
    """Return the n of some marks, or its range, or nothing if they have none."""
    sizes = [mark.n for mark in marks if mark.n is not None]
    return "\N{EN DASH}".join(map(str, dict.fromkeys((min(sizes), max(sizes))))) if sizes else ""
