"""Numbering the glimpses of a path so that the numbers stay readable where glimpses crowd."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Affine2D, Bbox
from mpl_toolkits.mplot3d import proj3d

from warehouse.episodes.flights import Position
from warehouse.plots.page import page_of

# These three sizes are in typographic points. A label is tried at each gap from its glimpse.
_FONT_SIZE = 8
_SHARED_LABEL_DISTANCE = 8
_GAPS = (4, 12, 22, 34, 48)
_DIRECTIONS = ((1, 1), (-1, 1), (1, 0), (-1, 0), (0, 1), (1, -1), (-1, -1), (0, -1))

_RANGES_PER_LINE = 4
_MAX_RANGES = 12
_MAX_LABELS = 60
_LABELS_OF_A_LONG_FLIGHT = 10


def number_ranges(numbers: Sequence[int]) -> str:
    """Write ascending numbers with consecutive ones as a range, such as 1, 4-7."""
    ranges = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in pairs)
        ranges.append(f"{first}\N{EN DASH}{rest[-1]}" if rest else str(first))
    if len(ranges) > _MAX_RANGES:
        ranges[_MAX_RANGES - 2 : -1] = ["..."]
    starts = range(0, len(ranges), _RANGES_PER_LINE)
    return ",\n".join(", ".join(ranges[start : start + _RANGES_PER_LINE]) for start in starts)


def _pixel(ax: Any, position: Position) -> Any:
    flat = proj3d.proj_transform(*position, ax.get_proj()) if ax.name == "3d" else position
    return ax.transData.transform(flat[:2])


def _anchor_transform(ax: Axes, position: Position, _renderer: object) -> Affine2D:
    """Locate a glimpse on the canvas.

    Matplotlib calls this at every redraw, so a label follows its glimpse when a 3D view is rotated.
    """
    return Affine2D().translate(*_pixel(ax, position))


def _thinned(positions: Mapping[int, Position]) -> list[tuple[int, Position]]:
    """Return every glimpse, or of a long flight a few at even steps and the last."""
    every = list(positions.items())
    if len(every) <= _MAX_LABELS:
        return every
    return [*every[: -1 : math.ceil(len(every) / _LABELS_OF_A_LONG_FLIGHT)], every[-1]]


def label_glimpses(ax: Axes, paths: Sequence[tuple[Mapping[int, Position], Any]]) -> None:
    """Number the glimpses of each path, given as (positions, colour).

    Glimpses that fall on the same spot share a label, and labels avoid each other. Call this after
    the limits of the axes are set.
    """
    ax.apply_aspect()
    font_size = page_of(ax).points(_FONT_SIZE)
    scale = 72 / ax.figure.dpi
    frame = Bbox(ax.bbox.get_points() * scale)
    labels = []
    for positions, colour in paths:
        places: list[tuple[Any, list[int]]] = []
        for number, position in _thinned(positions):
            point = _pixel(ax, position) * scale
            gaps = np.hypot(*(np.array([at for at, _ in places]).reshape(-1, 2) - point).T)
            if places and gaps.min() < _SHARED_LABEL_DISTANCE:
                places[gaps.argmin()][1].append(number)
            else:
                places.append((point, [number]))
        labels += [(point, numbers, positions[numbers[0]], colour) for point, numbers in places]
    points = [_pixel(ax, (0, 0, 0)) * scale, *(point for point, *_ in labels)]
    taken = [Bbox([point - 3, point + 3]) for point in points]
    for point, numbers, position, colour in labels:
        text = number_ranges(numbers)
        lines = text.split("\n")
        half_size = np.array([max(map(len, lines)) * 0.33, len(lines) * 0.62]) * font_size + (
            3,
            0.5,
        )
        gap, offset = _least_crowded_offset(point, half_size, taken, frame)
        taken.append(Bbox([point + offset - half_size, point + offset + half_size]))
        leader = {"arrowstyle": "-", "color": "0.45", "lw": 0.5, "shrinkA": 0, "shrinkB": 2}
        ax.annotate(
            text,
            (0, 0),
            xycoords=partial(_anchor_transform, ax, position),
            xytext=tuple(offset),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=font_size,
            color=colour,
            path_effects=[withStroke(linewidth=2.2, foreground="white")],
            arrowprops=leader if gap > _GAPS[0] else None,
            bbox={"pad": 0, "fc": "none", "ec": "none"},
            zorder=20,
        ).set_in_layout(False)


def _least_crowded_offset(
    point: Any, half_size: Any, taken: Sequence[Bbox], frame: Bbox
) -> tuple[int, Any]:
    """Return the gap and offset of the nearest place where a label overlaps the fewest others."""

    def cost(place: tuple[int, Any]) -> int:
        low, high = point + place[1] - half_size, point + place[1] + half_size
        is_inside = frame.contains(*low) and frame.contains(*high)
        return 2 * Bbox([low, high]).count_overlaps(taken) + (not is_inside)

    places = [
        (gap, np.array(direction) * (half_size + gap * 0.8))
        for gap in _GAPS
        for direction in _DIRECTIONS
    ]
    return next((place for place in places if not cost(place)), None) or min(places, key=cost)
