"""The awareness chart: which ground a flight saw, and at what resolution."""

from typing import Any

from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from warehouse.episodes.flights import Flight
from warehouse.plots import style
from warehouse.plots.flights import flight_marks as marks
from warehouse.plots.flights.glimpse_labels import label_glimpses
from warehouse.plots.page import Page

_HALF_FRAME_PIXELS = 250
# The colour scale always covers this range of pixels a metre, so that charts can be compared.
_USUAL_RESOLUTIONS = (1.0, 50.0)


def chart(flight: Flight, page: Page | None = None, *, small: bool = False) -> Figure:
    """Return the chart as a new figure.

    A `small` figure fits half a page. It omits the episode's name, which the page's heading gives.
    """
    page = page or Page()
    width = page.width_in or (4.4 if small else 6.4) * page.scale
    figure = style.figure(width, width, page)
    ax = figure.add_subplot()
    _draw(ax, flight)
    name = "" if small else marks.caption(f"{flight.name}: {marks.target_name(flight)}") + "\n"
    marks.finish(figure, page, f"{name}Situation awareness", 0.9 * width - 0.3 * page.scale)
    label_glimpses(ax, [(flight.positions, style.INK)])
    return figure


def draw(ax: Any, flight: Flight) -> None:
    """Draw the chart on the caller's axes, with its title, legend and colour bar."""
    _draw(ax, flight)
    ax.set_title(marks.caption(f"Situation awareness: {marks.target_name(flight)}"), fontsize=10)
    ax.legend(loc="upper left", fontsize=7, framealpha=0.6)
    label_glimpses(ax, [(flight.positions, style.INK)])


def _draw(ax: Any, flight: Flight) -> None:
    # The lowest glimpse is painted last, so each spot shows the best resolution reached there.
    airborne = sorted(
        (each for each in marks.flown_path(flight) if each[2] > 0), key=lambda each: -each[2]
    )
    resolutions = [_HALF_FRAME_PIXELS / max(z, 1e-3) for *_, z in airborne]
    scale = [*_USUAL_RESOLUTIONS, *resolutions]
    squares = PolyCollection(
        [[corner[:2] for corner in marks.footprint(each)] for each in airborne],
        array=resolutions,
        cmap="YlGnBu",
        norm=LogNorm(min(scale) / 1.5, max(scale)),
        edgecolors=(0, 0, 0, 0.18),
        linewidths=0.4,
        zorder=2,
    )
    ax.add_collection(squares)
    bar = ax.figure.colorbar(squares, ax=ax, shrink=0.8, label="Best resolution (pixels a metre)")
    bar.ax.tick_params(labelsize=style.FONT_SIZE)
    bar.ax.yaxis.label.set_fontsize(style.FONT_SIZE)
    bar.set_ticks(LogLocator(subs=(1, 2, 5)))
    bar.formatter, bar.minorformatter = FormatStrFormatter("%g"), NullFormatter()
    marks.mark_path(ax, flight, style.INK, "Path and glimpses")
    if grounded := [each for each in flight.path if each[2] <= 0]:
        line_style = {
            "marker": "o",
            "ms": 10,
            "ls": "",
            "mfc": "none",
            "mec": marks.WARNING_COLOUR,
            "zorder": 7,
        }
        marks.trace(ax, grounded, label="Altitude 0 or less: no footprint", **line_style)
    marks.mark_target_and_collisions(ax, [flight])
    marks.set_ground_limits(
        ax, [corner for each in flight.path for corner in marks.footprint(each)]
    )
    ax.grid(False)
