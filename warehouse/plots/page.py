"""The size at which a plot is printed, and measuring and wrapping text for it.

Charts are written for text of `FONT_SIZE`, and measure in inches at that size. `Page.resize_text`
brings the text to the size that was asked for, and `Page.room` allows for that.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, Tick
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from warehouse.errors import UsageError
from warehouse.plots.style import FONT_SIZE, font_families, wrapped

LINE_IN = FONT_SIZE * 1.25 / 72
SMALLEST_FONT_SIZE = 7.0
BOLD_WIDENING = 1.16  # how much wider bold text is

_LARGEST_FONT_SIZE = 48.0
_WIDTHS_IN = (2, 60)
_UNITS_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}
_LENGTH = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(in|cm|mm|pt)?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Page:
    """How a plot is to be printed. Without a width, it is as wide as its content needs."""

    width_in: float | None = None
    font_size: float = FONT_SIZE
    has_title: bool = True

    @classmethod
    def of(
        cls, width: str | float | None = None, font_size: float | None = None, title: bool = True
    ) -> Self:
        """Check a user's options. `width` is a number of inches, or text such as "8.4cm"."""
        if font_size is not None and not SMALLEST_FONT_SIZE <= font_size <= _LARGEST_FONT_SIZE:
            raise UsageError(
                f"The font size is from {SMALLEST_FONT_SIZE:g} to {_LARGEST_FONT_SIZE:g} points, "
                f"not {font_size:g}."
            )
        return cls(None if width is None else _inches(str(width)), font_size or FONT_SIZE, title)

    @property
    def scale(self) -> float:
        return self.font_size / FONT_SIZE

    @property
    def room(self) -> float:
        """The width that a chart may use, in inches at `FONT_SIZE`."""
        return math.inf if self.width_in is None else self.width_in / self.scale

    def points(self, size: float) -> float:
        """Return the printed size of text that a chart draws at `size`."""
        return max(SMALLEST_FONT_SIZE, size * self.scale)

    def resize_text(self, artist: Artist) -> None:
        """Bring all text in an artist to its printed size. Call it once, after drawing."""
        of_ticks = {text for tick in artist.findobj(Tick) for text in (tick.label1, tick.label2)}
        for text in set(artist.findobj(Text)) - of_ticks:
            text.set_fontsize(self.points(float(text.get_fontsize())))
        for axis in artist.findobj(Axis):  # an axis makes more ticks when it is drawn
            size = axis.get_tick_params().get("labelsize", FONT_SIZE)
            axis.set_tick_params(labelsize=self.points(size))

    def too_narrow(self) -> UsageError:
        return UsageError(
            f"This plot does not fit {self.width_in:.3g}in with text of {self.font_size:g} pt. "
            "Give a larger --width or a smaller --font-size, or select less."
        )


def page_of(axes: Axes) -> Page:
    """Return the page that these axes are drawn for. A user's own have no limit on width."""
    return getattr(axes.figure, "page", None) or Page()


def _inches(width: str) -> float:
    if not (found := _LENGTH.fullmatch(width)):
        raise UsageError(f"The width is a length such as 3.3in, 8.4cm or 240pt, not {width!r}.")
    inches = float(found[1]) / _UNITS_PER_INCH[(found[2] or "in").lower()]
    least, most = _WIDTHS_IN
    if not least <= inches <= most:
        raise UsageError(f"The width is from {least}in to {most}in, not {width}.")
    return inches


def text_size(texts: Iterable[str]) -> tuple[float, float]:
    """Return the width of the widest of these texts and the height of the tallest, in inches."""
    lines = [text.split("\n") for text in texts] or [[""]]
    width = max(sum(map(_character_width, line)) for text in lines for line in text)
    return width, max(map(len, lines)) * LINE_IN


def fitted(text: str, width_in: float, most_lines: int = 3, most_characters: int = 34) -> str:
    """Escape text and wrap it to a width, as `wrapped` does to a number of characters."""
    for characters in range(min(most_characters, 2 * len(text) + 2), 4, -1):
        if text_size([lines := wrapped(text, characters, most_lines)])[0] <= width_in:
            return lines
    return wrapped(text, 4, most_lines)


def filled(text: str, width_in: float) -> str:
    """Break text that is escaped already into as many lines of this width as it needs."""
    lines: list[str] = []
    for paragraph in text.split("\n"):
        lines.append("")
        for word in paragraph.split(" "):
            is_too_long = text_size([word])[0] > width_in
            pieces = re.findall(r"\\\$|.", word) if is_too_long else [word]
            for number, piece in enumerate(pieces):
                longer = f"{lines[-1]}{'' if number else ' '}{piece}".lstrip()
                if lines[-1] and text_size([longer])[0] > width_in:
                    lines.append(piece)
                else:
                    lines[-1] = longer
    return "\n".join(lines)


@lru_cache(maxsize=4096)
def _character_width(character: str) -> float:
    """Return a character's width in inches, with a little to spare for hinting on a screen."""
    font = FontProperties(family=font_families(), size=FONT_SIZE)
    between, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return 1.04 * (between - without) / 72
