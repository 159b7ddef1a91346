"""Drawing helpers that the trajectory and awareness charts share.

They work on 3D axes, and on 2D axes that show the flight from above.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from warehouse.episodes.flights import Flight, Position
from warehouse.plots import style
from warehouse.plots.frame import Frame
from warehouse.plots.page import Page

WARNING_COLOUR = "#c1121f"

_MOST_DOTS = 60  # a longer flight has a thinner line, and a dot at only some glimpses


def trace(ax: Any, points: Sequence[Position], **line_style: Any) -> Any:
    """Plot positions as a line or as markers. On 2D axes the altitude is dropped."""
    return ax.plot(*np.array(points).T[: 3 if ax.name == "3d" else 2], **line_style)[0]


def flown_path(flight: Flight) -> Sequence[Position]:
    """Return the path without the positions that an earlier flight left in the folder."""
    return flight.path[: max(1, len(flight.path) - len(flight.stray_glimpses))]


def mark_path(ax: Any, flight: Flight, colour: Any, label: str, **line_style: Any) -> None:
    """Draw a flight's path, with a dot at each glimpse and a square at the start."""
    line_style = {"color": colour, "mec": "white", "mew": 0.5, "zorder": 6, **line_style}
    flown = flown_path(flight)
    every = math.ceil(len(flown) / _MOST_DOTS)
    width = 1.4 if every == 1 else 0.6
    trace(ax, flown, marker="o", ms=4.5, markevery=every, lw=width, label=label, **line_style)
    if strays := flight.path[len(flown) :]:
        look = {"marker": "x", "ms": 5, "ls": "", "color": style.MUTED, "zorder": 5}
        trace(ax, strays, label="Left by an earlier flight", **look)
    trace(ax, flight.path[:1], marker="s", ms=6.5, **line_style)


def mark_target_and_collisions(ax: Any, flights: Sequence[Flight]) -> None:
    line_style = {"ls": "", "mec": style.INK, "mew": 0.7, "zorder": 5}
    trace(ax, [(0, 0, 0)], marker="*", ms=14, color="#ffd23f", label="Target", **line_style)
    if collisions := [position for flight in flights for position in flight.collisions]:
        line_style |= {"mec": "white", "zorder": 8}
        trace(
            ax,
            collisions,
            marker="X",
            ms=7.5,
            color=WARNING_COLOUR,
            label=f"Collisions: {len(collisions)}",
            **line_style,
        )


def footprint(position: Position) -> list[Position]:
    """Return the corners of the ground that a 90 degree camera sees from this position."""
    x, y, z = position
    z = max(z, 0)
    return [(x - z, y - z, 0), (x + z, y - z, 0), (x + z, y + z, 0), (x - z, y + z, 0)]


def set_ground_limits(ax: Any, points: Sequence[Position]) -> float:
    """Limit the axes to a square around the points and the target. Return its side in metres."""
    ground = np.array([(0, 0, 0), *points])[:, :2]
    centre = (ground.min(axis=0) + ground.max(axis=0)) / 2
    side = max(float(np.ptp(ground, axis=0).max()), 10) * 1.14
    ax.set_xlim(centre[0] - side / 2, centre[0] + side / 2)
    ax.set_ylim(centre[1] - side / 2, centre[1] + side / 2)
    ax.set_xlabel("x from the target (m)")
    ax.set_ylabel("y from the target (m)")
    if ax.name != "3d":
        ax.set_aspect("equal")
    return side


def caption(text: str, width: int = 64) -> str:
    """Wrap and shorten text from the logs so that it fits a title or a legend."""
    return style.wrapped(text, width, most_lines=2)


def target_name(flight: Flight) -> str:
    target = flight.scenario.object_type.lower().replace("_", " ")
    return f"{target}{' (synthetic data)' if flight.is_synthetic else ''}"


def finish(figure: style.StyledFigure, page: Page, title: str, panels_height_in: float) -> None:
    """Add the title and the legend, and lay the figure out, so that labels can then be placed."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    page.resize_text(figure)
    legend = dict(zip(labels, handles, strict=True))
    caption = "" if page.has_title or "(synthetic data)" not in title else "Synthetic data."
    Frame(title, legend, caption).put_around(figure, page, panels_height_in)
    engine = figure.get_layout_engine()
    assert engine is not None
    engine.execute(figure)
