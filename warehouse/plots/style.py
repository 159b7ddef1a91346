"""The house style. Nothing here uses pyplot, a display or matplotlib's global settings."""

import io
import os
import textwrap
import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matplotlib import font_manager, rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from warehouse.errors import UsageError
from warehouse.output.escape import one_line
from warehouse.output.files import replacing
from warehouse.output.rounding import Quantity
from warehouse.sources.registry import TRAITS
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import literal

if TYPE_CHECKING:
    from warehouse.plots.page import Page

INK, MUTED, GRID = "#222222", "#666666", "#e4e4e4"
AHEAD, BEHIND = "#0072b2", "#d55e00"
FONT_SIZE = 8.5

# Okabe and Ito's colours without yellow, then some of Paul Tol's muted ones.
_FIRST_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MORE_COLOURS = ("#882255", "#999933", "#332288", "#888888", "#44aa99")
_MARKERS = dict(zip(_FIRST_COLOURS + _MORE_COLOURS, "os^DvPX<>ph*", strict=True))

OUTCOME_COLOURS = {
    "success": "#009e73",
    "claimed_out_of_view": "#d55e00",
    "claimed_too_high": "#e69f00",
    "in_position_unclaimed": "#f0e442",
    "out_of_glimpses": "#56b4e9",
    "unparsable_reply": "#332288",
    "out_of_corrections": "#cc79a7",
    "error": "#000000",
    "unfinished": "#777777",
    "unknown": "#cccccc",
    "unscored": "#a6976f",
}

# Outcomes whose colours print as similar greys differ in their hatching.
OUTCOME_HATCHES = {
    "claimed_out_of_view": "/////",
    "out_of_glimpses": "....",
    "out_of_corrections": "xxxx",
    "error": "\\" * 5,
    "unfinished": "||||",
    "unknown": "----",
}

_FALLBACK_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Zen Hei"),
    *("Droid Sans Fallback", "Noto Sans", "Arial Unicode MS", "Microsoft YaHei"),
)
# Without a date, the same plot is the same file.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_MOST_PIXELS = 40e6


def model_colours(models: Iterable[str]) -> dict[str, str]:
    """Return each model's colour: the one that its name picks, or else the next that is free.

    The models choose in order, so a later one changes no colour.
    """
    colours: dict[str, str] = {}
    taken: set[str] = set()
    for name in dict.fromkeys(models):
        start = zlib.crc32(name.encode(errors="replace")) % len(_FIRST_COLOURS)
        choices = (*_FIRST_COLOURS[start:], *_FIRST_COLOURS[:start], *_MORE_COLOURS)
        colours[name] = next(each for each in choices if each not in taken)
        taken = taken | {colours[name]} if len(taken) + 1 < len(choices) else set()
    return colours


def stored_models(snapshot: Snapshot, *, has_drawn_tasks: bool = True) -> list[str]:
    """Return the models of the sources whose tasks are drawn at random, or else of the others.

    The two are ranked apart, so each has all the colours to itself.
    The oldest comes first, so that a new model does not change the colour of any other.
    """
    kinds = [s.run_kind for s in TRAITS.values() if s.can("drawn_tasks") == has_drawn_tasks]
    rows = snapshot.fetch(
        f"select model from run_labels where kind in ({', '.join(map(literal, kinds))}) "
        "group by model order by min(run_id)"
    )
    return [model for (model,) in rows]


def marker(colour: str) -> str:
    """Return the shape that goes with a colour, so that models differ in a grey print too."""
    return _MARKERS.get(colour, "o")


class StyledFigure(Figure):
    """A figure whose axes get the house style.

    `notes` are those of the table behind it. `caption` explains it, whether it is drawn or not.
    """

    notes: tuple[str, ...] = ()
    caption: str = ""
    page: "Page | None" = None

    def add_subplot(self, *args: Any, **kwargs: Any) -> Any:
        axes = super().add_subplot(*args, **kwargs)
        if axes.name == "rectilinear":
            style_axes(axes)
        return axes


def figure(width: float, height: float, page: "Page | None" = None) -> StyledFigure:
    """Return an empty figure of this size in inches, which lays itself out."""
    drawing = StyledFigure(figsize=(width, height), layout="constrained", facecolor="white")
    drawing.page = page
    return drawing


def style_axes(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(MUTED)
    axes.tick_params(labelsize=FONT_SIZE, color=MUTED, labelcolor=INK)
    axes.xaxis.label.set_fontsize(FONT_SIZE)
    axes.yaxis.label.set_fontsize(FONT_SIZE)
    axes.set_axisbelow(True)


class SparseTicks(MaxNLocator):
    """Up to seven ticks at round numbers, and fewer on an axis too short for their labels."""

    def __init__(self, *, integer: bool = False) -> None:
        super().__init__(steps=[1, 2, 5, 10], integer=integer)

    def __call__(self) -> Sequence[float]:
        axis = self.axis
        assert isinstance(axis, Axis)
        low, high = sorted(axis.get_view_interval())
        is_x, box = axis is axis.axes.xaxis, axis.axes.bbox
        font_size = axis.get_tick_params().get("labelsize", FONT_SIZE)
        length_em = (box.width if is_x else box.height) * 72 / axis.axes.figure.dpi / font_size
        for bins in range(6, 0, -1):
            self.set_params(nbins=bins, min_n_ticks=min(bins, 2))
            ticks = super().__call__()
            labels = axis.get_major_formatter().format_ticks([t for t in ticks if low <= t <= high])
            needed_em = 0.7 * max(map(len, labels), default=0) + 0.6 if is_x else 1.8
            if length_em * (ticks[1] - ticks[0]) / (high - low) >= needed_em:
                break
        return ticks


def percent_ticks(quantity: Quantity | None = None) -> FuncFormatter:
    """Return a formatter that writes fractions in percent, without needless decimals. Ratings stay
    as they are."""
    factor, unit = (100, "%") if quantity is None or quantity.is_fraction else (1, "")
    return FuncFormatter(lambda value, _: f"{round(value * factor, 12) + 0:.10g}{unit}")


def image_format(path: str | os.PathLike[str]) -> str:
    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in _METADATA:
        raise UsageError(f"{os.fspath(path)}: a plot's file ends in .png, .svg or .pdf.")
    return ending


def save(figure: Figure, path: str | os.PathLike[str]) -> Path:
    """Write PNG, SVG or PDF, by the path's ending, whole or not at all."""
    ending = image_format(path)
    set_fonts(figure)
    is_for_print = getattr(getattr(figure, "page", None), "width_in", None)
    dpi = min(
        300 if is_for_print else 150,
        (_MOST_PIXELS / figure.get_figwidth() / figure.get_figheight()) ** 0.5,
    )
    # Publishers refuse Type 3 fonts, matplotlib's default in PDF.
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "warehouse"}):
        # In memory, because its PDF writer answers a full disk with an unrelated error.
        image = io.BytesIO()
        figure.savefig(image, format=ending, dpi=dpi, metadata=_METADATA[ending])
    with replacing(path) as draft:
        draft.write_bytes(image.getbuffer())
    return Path(path)


def set_fonts(artist: Artist) -> None:
    """Turn TeX off for all text, and set the fallback fonts on text that is not ASCII."""
    for text in artist.findobj(Text):
        text.set_usetex(False)
        if not text.get_text().isascii():
            text.set_fontfamily(font_families())


def plain(text: str) -> str:
    """Escape text for matplotlib. A character that no installed font has becomes [U+4E2D]."""
    return "\n".join(map(_drawable, text.split("\n"))).replace("$", r"\$")


def wrapped(text: str, width: int = 34, most_lines: int = 3) -> str:
    """Escape and wrap text. If it needs more than `most_lines`, its middle is cut out."""
    text = _drawable(text)
    width = width if all(sign < "\u2e80" for sign in text) else width * 3 // 5
    lines = textwrap.wrap(text, width) or [""]
    if len(lines) > most_lines:
        start = text[: width // 2] if most_lines == 1 else ""
        lines[most_lines - 1 :] = [
            f"{start}\N{HORIZONTAL ELLIPSIS}{text[1 + len(start) - width :]}"
        ]
    return plain("\n".join(lines))


def _drawable(text: str) -> str:
    return "".join(
        sign if sign.isascii() or ord(sign) in _glyphs() else f"[U+{ord(sign):04X}]"
        for sign in one_line(text)
    )


@cache
def font_families() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]


@cache
def _glyphs() -> frozenset[int]:
    paths = (
        font_manager.findfont(font_manager.FontProperties(family=[f])) for f in font_families()
    )
    return frozenset().union(*(font_manager.get_font(path).get_charmap() for path in paths))
