"""The path of a flight, or of several flights of one scenario, in 3D and from above."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from warehouse.episodes.description import verdict_text
from warehouse.episodes.flights import Flight
from warehouse.errors import UsageError
from warehouse.plots import style
from warehouse.plots.flights import flight_marks as marks
from warehouse.plots.flights.glimpse_labels import label_glimpses
from warehouse.plots.page import Page, page_of

_PROJECTIONS_BY_VIEW = {"3d": ("3d",), "above": (None,), "both": ("3d", None)}
# Each path has its own dashes, so that all of them stay visible where they overlap.
_DASHES = ("-", (0, (5, 3)), (0, (2, 3)), (0, (6, 2, 1, 2)))
# With more flights than this, only the last glimpse of each is numbered.
_MAX_NUMBERED_FLIGHTS = 4
_NARROWEST_PANEL_IN = 3  # on a narrower page, two views stand under one another


def chart(
    flights: Sequence[Flight],
    view: str | None = None,
    *,
    models: Sequence[str] = (),
    small: bool = False,
    page: Page | None = None,
) -> Figure:
    """Return a figure with the paths of the flights.

    By default one flight is shown in 3D, and several flights both in 3D and from above. A `small`
    figure fits half a page. `models` lists all models in the warehouse, so that each has the same
    colour in every chart.
    """
    first, is_overlay = flights[0], len(flights) > 1
    if not (panels := _PROJECTIONS_BY_VIEW.get(view or ("both" if is_overlay else "3d"))):
        raise UsageError(f"The view is 3d, above or both, not {view}.")
    colours = [_colour(flight, models) for flight in flights]
    page = page or Page()
    width = page.width_in or (4.4 if small else 6.0) * len(panels) * page.scale
    columns = len(panels) if page.room >= _NARROWEST_PANEL_IN * len(panels) else 1
    rows = len(panels) // columns
    height = 0.92 * rows * width / columns
    figure = style.figure(width, height, page)
    for number, projection in enumerate(panels, start=1):
        _draw(figure.add_subplot(rows, columns, number, projection=projection), flights, colours)
    if is_overlay:
        title = marks.caption(f"{len(flights)} flights of one scenario: {marks.target_name(first)}")
    elif small:
        title = verdict_text(first)
    else:
        title = (
            f"{marks.caption(f'{first.name}: {marks.target_name(first)}')}\n{verdict_text(first)}"
        )
    marks.finish(figure, page, title, height)
    for ax in figure.axes:
        _number_glimpses(ax, flights, colours)
    return figure


def draw(ax: Any, flight: Flight) -> None:
    """Draw one flight on the caller's axes, with its title and legend."""
    colours = [_colour(flight)]
    _draw(ax, [flight], colours)
    ax.set_title(f"{marks.caption(marks.target_name(flight))}\n{verdict_text(flight)}", fontsize=10)
    ax.legend(loc="upper left", fontsize=7, framealpha=0.6)
    _number_glimpses(ax, [flight], colours)


def _colour(flight: Flight, models: Sequence[str] = ()) -> str:
    model = flight.verdict["model"] or flight.run
    return style.model_colours([*models, model])[model]


def _draw(ax: Any, flights: Sequence[Flight], colours: Sequence[str]) -> None:
    is_overlay = len(flights) > 1
    for flight, colour, dashes in zip(flights, colours, cycle(_DASHES), strict=False):
        end = flight.path[-1]
        remaining = f"{flight.distance_m:.1f} m"
        labels = [
            "Path and glimpses",
            f"Remaining distance: {remaining}",
            "Final 90\N{DEGREE SIGN} view",
        ]
        if is_overlay:
            about = f"{flight.name.lstrip('_')}: {verdict_text(flight).lower()}, {remaining} away"
            labels = [about, "", ""]
        marks.mark_path(ax, flight, colour, labels[0], ls=dashes)
        dotted = {"color": colour if is_overlay else style.INK, "ls": ":", "lw": 1, "zorder": 4}
        marks.trace(ax, [end, (0, 0, 0)], label=labels[1], **dotted)
        _draw_final_view(ax, flight, colour, labels[2], alpha=0.04 if is_overlay else 0.1)
    marks.mark_target_and_collisions(ax, flights)
    points = [p for flight in flights for p in (*flight.path, *marks.footprint(flight.path[-1]))]
    side = marks.set_ground_limits(ax, points)
    if ax.name == "3d":
        low, high = min(z for *_, z in points), max(z for *_, z in points)
        height = max((high - low) * 1.05, side * 0.4)
        # A steep flight is given more ground, so that all three axes can have the same scale.
        if height > side * 1.2:
            wider = (height / 1.2 - side) / 2
            ax.set_xlim(ax.get_xlim()[0] - wider, ax.get_xlim()[1] + wider)
            ax.set_ylim(ax.get_ylim()[0] - wider, ax.get_ylim()[1] + wider)
            side += 2 * wider
        ax.set_zlim(low, low + height)
        ax.set_zlabel("Altitude (m)")
        is_narrow = page_of(ax).room < 5
        if is_narrow:
            ax.set(xlabel="x (m)", ylabel="y (m)")
        ax.set_box_aspect((side, side, height), zoom=0.82 if is_narrow else 0.88)
        ax.locator_params(nbins=5)
        ax.tick_params(grid_color=style.GRID)
        ax.computed_zorder = False
        for axis in (ax.xaxis, ax.yaxis, ax.zaxis):
            axis.set_tick_params(labelsize=style.FONT_SIZE, pad=0)
            axis.label.set_fontsize(style.FONT_SIZE)
            axis.labelpad = -3 if is_narrow else 0
            axis.set_pane_color((0.97, 0.97, 0.97, 0.6))


def _draw_final_view(ax: Any, flight: Flight, colour: Any, label: str, alpha: float) -> None:
    """Shade what the camera saw at the last glimpse: a square, or in 3D a pyramid."""
    end = flight.path[-1]
    if end[2] <= 0:
        return
    corners = marks.footprint(end)
    marks.trace(ax, [*corners, corners[0]], color=colour, lw=0.8, alpha=0.6, label=label, zorder=3)
    if ax.name != "3d":
        ax.add_patch(Polygon([corner[:2] for corner in corners], color=colour, alpha=alpha, lw=0))
        return
    faces = [[end, corners[n - 1], corners[n]] for n in range(4)]
    ax.add_collection3d(Poly3DCollection(faces, facecolor=colour, alpha=alpha, lw=0, zorder=2))
    for corner in corners:
        marks.trace(ax, [end, corner], color=colour, lw=0.5, alpha=0.5, zorder=3)


def _number_glimpses(ax: Any, flights: Sequence[Flight], colours: Sequence[str]) -> None:
    paths = []
    for flight, colour in zip(flights, colours, strict=True):
        positions = flight.positions
        if len(flights) > _MAX_NUMBERED_FLIGHTS:
            positions = dict([positions.popitem()])
        paths.append((positions, colour if len(flights) > 1 else style.INK))
    label_glimpses(ax, paths)
