"""What the charts of a flight share. Each mark goes on 3D axes, or on plain ones from above."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from warehouse.episodes.flights import Flight, Position
from warehouse.plots import style

ALARM = "#c1121f"


def trace(ax: Any, points: Sequence[Position], **look: Any) -> Any:
    return ax.plot(*np.array(points).T[: 3 if ax.name == "3d" else 2], **look)[0]


def mark_path(ax: Any, flight: Flight, colour: Any, label: str, **look: Any) -> None:
    look = {"color": colour, "mec": "white", "mew": 0.5, "zorder": 6, **look}
    trace(ax, flight.path, marker="o", ms=4.5, lw=1.4, label=label, **look)
    trace(ax, flight.path[:1], marker="s", ms=6.5, **look)


def mark_target_and_collisions(ax: Any, flights: Sequence[Flight]) -> None:
    look = {"ls": "", "mec": style.INK, "mew": 0.7, "zorder": 5}
    trace(ax, [(0, 0, 0)], marker="*", ms=14, color="#ffd23f", label="Target", **look)
    if hits := [position for flight in flights for position in flight.collisions]:
        look |= {"mec": "white", "zorder": 8}
        trace(ax, hits, marker="X", ms=7.5, color=ALARM, label=f"Collisions: {len(hits)}", **look)


def footprint(position: Position) -> list[Position]:
    """The corners of the ground that a 90 degree camera sees from here."""
    x, y, z = position
    z = max(z, 0)
    return [(x - z, y - z, 0), (x + z, y - z, 0), (x + z, y + z, 0), (x - z, y + z, 0)]


def frame_ground(ax: Any, points: Sequence[Position]) -> float:
    """Show a square of ground that holds these points and the target, and give its side."""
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
    """Text from the logs, short enough for a title or a legend."""
    return style.wrapped(text, width, most_lines=2)


def subject(flight: Flight) -> str:
    target = flight.scenario.object_type.lower().replace("_", " ")
    return f"{target}{' (synthetic data)' if flight.is_synthetic else ''}"


def legend_below(figure: Any, columns: int) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(
        handles, labels, loc="outside lower center", ncols=columns, fontsize=8, frameon=False
    )


def settle(figure: Any) -> None:
    """Lay the figure out, so that labels are placed for the axes' real size."""
    style.set_fonts(figure)
    figure.get_layout_engine().execute(figure)
