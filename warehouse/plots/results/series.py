"""Plots with a series for each model: rates side by side in categories, and curves."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from warehouse.plots.results.chart import text_size
from warehouse.plots.style import FONT_SIZE, GRID, MUTED, marker, wrapped
from warehouse.results.grouping import Group, sorted_groups
from warehouse.stats import Rate

_DASHES = ("-", "--", ":", "-.")
_MOST_BANDS = 6


class Look(NamedTuple):
    """How a series is drawn: its model's colour, and a number for the agent or version."""

    colour: str
    variant: int

    def keywords(self, **changes: Any) -> dict[str, Any]:
        return {
            "color": self.colour,
            "marker": marker(self.colour),
            "markersize": 4.5,
            "fillstyle": ("full", "none", "left", "top")[self.variant % 4],
            "linestyle": _DASHES[self.variant % len(_DASHES)],
            "linewidth": 1.3,
            **changes,
        }

    def handle(self) -> Line2D:
        return Line2D([], [], **self.keywords())


class Series(NamedTuple):
    """One entry's rates in one panel."""

    look: Look
    rates: Mapping[Group, Rate]


Panels = Mapping[str, Sequence[Series]]


def _sizes(rates: Sequence[Rate]) -> str:
    least, most = min(rate.n for rate in rates), max(rate.n for rate in rates)
    return f"n={least}" if least == most else f"n={least}\N{EN DASH}{most}"


def _categories(panels: Panels, keys: Sequence[str]) -> dict[tuple[str, Group], str]:
    """Return the label under each category of each panel."""
    labels = {}
    for panel, series in panels.items():
        for group in sorted_groups({group for each in series for group in each.rates}, keys):
            name = ", ".join(map(str, group)).replace("_", " ")
            sizes = _sizes([each.rates[group] for each in series if group in each.rates])
            parts = [wrapped(name, 12, 4), sizes]
            labels[panel, group] = "\n".join(parts + [wrapped(panel, 12)] * (len(panels) > 1))
    return labels


def categories_size(series: Sequence[Series], keys: Sequence[str]) -> tuple[float, float]:
    labels = list(_categories({"": series}, keys).values())
    width, height = text_size(labels)
    return max(3.0, len(labels) * max(width + 0.1, 0.1 * len(series) + 0.15) + 0.8), 1.7 + height


def paint_categories(axes: Axes, panels: Panels, top: float, keys: Sequence[str]) -> None:
    """Draw the models' rates side by side, for each group of the keys."""
    labels = _categories(panels, keys)
    places = {key: x for x, key in enumerate(labels)}
    for panel, series in panels.items():
        step = min(0.8 / len(series), 0.06 * max(len(labels), 2))
        for number, (look, rates) in enumerate(series):
            shift = (number - (len(series) - 1) / 2) * step
            xs = [places[panel, group] + shift for group in rates]
            values, lows, highs = _columns(list(rates.values()))
            axes.vlines(xs, lows, highs, color=look.colour, linewidth=1.1)
            axes.plot(xs, values, **look.keywords(linestyle="none"), clip_on=False)
    for x in range(1, len(labels), 2):
        axes.axvspan(x - 0.5, x + 0.5, color="#f5f5f5", zorder=0, linewidth=0)
    axes.set_xticks(range(len(labels)), list(labels.values()), fontsize=FONT_SIZE - 0.5)
    axes.tick_params(axis="x", length=0, pad=6)
    axes.set_xlim(-0.5, len(labels) - 0.5)
    _rate_axis(axes, top)


def paint_curves(axes: Axes, panels: Panels, top: float, x_label: str, mark: float | None) -> None:
    """Draw a curve for each series. Panels that share the axes get different dashes."""
    everything = [each for series in panels.values() for each in series]
    for number, series in enumerate(panels.values()):
        for place, (look, rates) in enumerate(series, 1):
            xs = [x for (x,) in rates]
            values, lows, highs = _columns(list(rates.values()))
            dashes = {"linestyle": _PANEL_DASHES[number % 6][1]} if len(panels) > 1 else {}
            every = 1 + len(xs) // 12
            axes.plot(xs, values, **look.keywords(**dashes), markevery=every, clip_on=False)
            if len(everything) <= _MOST_BANDS:
                axes.fill_between(xs, lows, highs, color=look.colour, alpha=0.12, linewidth=0)
            else:
                beside = xs[-1] + (xs[-1] - xs[0]) * 0.15 * (place + 1) / len(series)
                axes.vlines(beside, lows[-1], highs[-1], color=look.colour, linewidth=1)
    if mark is not None:
        axes.axvline(mark, color=MUTED, linewidth=0.8, zorder=1)
    sizes = _sizes([rate for each in everything for rate in each.rates.values()])
    key = [wrapped(f"{_PANEL_DASHES[n % 6][0]}: {panel}", 60) for n, panel in enumerate(panels)]
    axes.set_xlabel("\n".join([f"{x_label} ({sizes})", *(key if len(panels) > 1 else ())]))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    _rate_axis(axes, top)


_PANEL_DASHES = (
    *zip(("solid", "dashed", "dotted", "dash-dot"), _DASHES, strict=True),
    ("long dashes", (0, (10, 2))),
    ("sparse dots", (0, (1, 4))),
)


def _columns(rates: Sequence[Rate]) -> tuple[list[float], list[float], list[float]]:
    return (
        [rate.successes / rate.n for rate in rates],
        [rate.ci_low or 0.0 for rate in rates],
        [rate.ci_high or 0.0 for rate in rates],
    )


def _rate_axis(axes: Axes, top: float) -> None:
    axes.set_ylim(0, top)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=None))
    axes.grid(axis="y", color=GRID)
    axes.set_ylabel("Success rate")
