"""A matrix of differences, with a row and a numbered column for each series."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from warehouse.errors import WarehouseError
from warehouse.plots.drawing.layout import Painting
from warehouse.plots.drawing.rows import RowText, label_rows, rows_size
from warehouse.plots.page import Page
from warehouse.plots.results.chart import Chart, ChartPart, marks_of
from warehouse.plots.style import AHEAD, BEHIND, FONT_SIZE, INK, MUTED

_MOST_SERIES = 40
_COLUMNS_IN = (0.46, 0.24)  # the width of a difference with its decimal, and without
_AMOUNT_COLUMN_IN = 0.62


def matrix(chart: Chart, page: Page) -> Painting:
    if (count := len(chart.series)) > _MOST_SERIES:
        raise WarehouseError(
            f"{count} models are too many for a matrix. Choose up to {_MOST_SERIES} with --model, "
            "or use `leaderboard --pairwise`."
        )
    texts = {
        panel: [RowText(f"{number}. {series.label}") for number, series in enumerate(marks, 1)]
        for panel, marks in chart.panels.items()
    }

    def size(panel: ChartPart, column_width: float) -> tuple[float, float]:
        return rows_size(texts[panel], column_width * max(3, len(texts[panel])), page)

    # An amount can be far below 1, so it needs all its digits.
    widths = [_AMOUNT_COLUMN_IN] if chart.axis.quantity.is_amount else _COLUMNS_IN
    fitting = [w for w in widths if all(size(panel, w)[0] <= page.room for panel in texts)]
    if not fitting:
        raise page.too_narrow()

    def paint(axes: Axes, panels: Sequence[ChartPart]) -> None:
        places = label_rows(axes, {panel: texts[panel] for panel in panels})
        _paint_squares(axes, chart, panels, places, has_decimals=fitting[0] == _COLUMNS_IN[0])

    return Painting(chart, paint, lambda panel: size(panel, fitting[0]), can_squeeze=False)


def _paint_squares(
    axes: Axes, chart: Chart, panels: Sequence[ChartPart], places: list[int], *, has_decimals: bool
) -> None:
    quantity, shown = chart.axis.quantity, [chart.panels[panel] for panel in panels]
    columns = max(map(len, shown))
    widest = 1 if quantity.is_fraction else max(abs(m.value or 0) for m in marks_of(shown)) or 1
    colours = [[to_rgba("white")] * columns for _ in range(places[-1] + 1)]
    rows = ((marks, its) for marks in shown for its in marks.values())
    for y, (marks, its) in zip(places, rows, strict=True):
        for x, rival in enumerate(marks):
            if not (mark := its.get(ChartPart(rival.label))) or mark.value is None:
                continue
            colour = AHEAD if quantity.sign * mark.value > 0 else BEHIND
            shade = to_rgba(colour, 0.2 + abs(mark.value) / widest / 2)
            colours[y][x] = shade if mark.is_filled else to_rgba("#f2f2f2")
            text = quantity.figure(mark.value, "+")
            text = text if has_decimals or quantity.is_amount else str(round(float(text)))
            weight, ink = ("bold", INK) if mark.is_filled else ("normal", MUTED)
            label = axes.text(x, y, text, size=FONT_SIZE - 1.5, weight=weight, color=ink)
            label.set(ha="center", va="center", in_layout=False)
    edges = [[n - 0.5 for n in range(count + 1)] for count in (columns, len(colours))]
    axes.pcolormesh(*edges, colours, edgecolors="white", linewidth=1)
    axes.set_xticks(range(columns), [str(n + 1) for n in range(columns)])
    axes.tick_params(axis="x", length=0)
    axes.spines["bottom"].set_visible(False)
    axes.set_xlabel("Opponent, by number")
