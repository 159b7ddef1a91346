"""A chart as the browser reads it, and the same figures as rows of a table."""

from collections.abc import Callable, Iterator
from typing import Any

from matplotlib.colors import to_rgb

from warehouse.output.rounding import Quantity
from warehouse.plots.results.chart import (
    FEWEST_SHADED,
    MOST_WITH_INTERVALS,
    Chart,
    ChartAxis,
    ChartMark,
    ChartPart,
    categories_of,
)
from warehouse.reports.site.blocks import PageCell
from warehouse.reports.site.board import Board

LIMITS = {"most_with_intervals": MOST_WITH_INTERVALS, "fewest_shaded": FEWEST_SHADED}


def for_script(chart: Chart, board: Board) -> dict[str, Any]:
    """Return a chart as charts.js reads it, with its figures rounded as in every table.

    Marks refer to their series and category by its place. A series that is an entry of the
    leaderboard has that entry's place, so that the reader can choose it.
    """
    sign = "+" * (chart.axis.kind == "difference")
    series = {part: place for place, part in enumerate(chart.series)}
    categories = {part: place for place, part in enumerate(categories_of(chart.panels.values()))}

    def described(part: ChartPart) -> dict[str, Any]:
        return {"label": part.label, "filter": board.filter_of(part.subject), **part.look._asdict()}

    def scale(axis: ChartAxis) -> dict[str, Any]:
        return {
            "axis": axis.label,
            "unit": "" if sign else axis.quantity.unit,
            "is_mean": axis.quantity != Quantity(),
            "is_fraction": axis.quantity.is_fraction,
        }

    def packed(mark: ChartMark, quantity: Quantity) -> list[Any]:
        def figure(value: float | None) -> str | None:
            return None if value is None else quantity.figure(value, sign)

        replicates = {name: figure(value) for name, value in (mark.replicates or {}).items()}
        short = mark.short_figure(quantity) if chart.form == "groups" else ""
        fields: list[Any] = [*map(figure, mark[:3]), mark.n, mark.hits, int(mark.is_filled), short]
        fields += [mark.remark, mark.role, replicates or ""]
        fields.append(list(map(chart.across.quantity.figure, mark.across)) if mark.across else "")
        while fields[-1] == "":
            fields.pop()
        return fields

    panels = [
        {
            **described(panel),
            "scale": scale(axis := chart.axis.in_suite(panel.suite)),
            "marks": [
                [
                    series[own],
                    [[categories[at], *packed(mark, axis.quantity)] for at, mark in its.items()],
                ]
                for own, its in marks.items()
            ],
        }
        for panel, marks in chart.panels.items()
    ]
    return {
        "form": chart.form,
        "noun": board.standings.trials.trial_word,
        "is_difference": bool(sign),
        "has_links": chart.has_links and not sign,
        "sign": chart.axis.quantity.sign,
        "across": chart.across.label,
        "is_logarithmic": chart.across.kind == "ratio",
        "caption": chart.caption_as(is_heat_map=False) if chart.level else chart.caption,
        "heat_caption": chart.caption_as(is_heat_map=True) if chart.level else None,
        "series": [
            {**described(part), "entry": board.places.get(part.subject.get("entry"))}
            for part in series
        ],
        "categories": [
            {**described(part), "x": part.x, "is_dark": _is_dark(part.look.colour)}
            for part in categories
        ],
        "panels": panels,
    }


def _is_dark(colour: str) -> bool:
    """Whether white text reads better on a colour than black does."""
    red, green, blue = (part**2.2 for part in to_rgb(colour))
    return bool(0.2126 * red + 0.7152 * green + 0.0722 * blue < 0.179)


def number_rows(
    chart: Chart, board: Board, name_cell: Callable[[ChartPart], PageCell]
) -> Iterator[list[PageCell]]:
    """Yield a row for each mark: its series, panel, category, rate, interval and counts."""
    for panel, marks in chart.panels.items():
        quantity = chart.axis.quantity.in_suite(panel.suite)
        for series, its in marks.items():
            for category in sorted(its, key=lambda category: category.x):
                mark, parts = its[category], (series, panel, category)
                link = board.draft.link(*(board.filter_of(part.subject) for part in parts))
                limits = (quantity.figure(end) for end in mark[1:3] if end is not None)
                counts = f"{mark.hits:,} of " if quantity == Quantity() else ""
                yield [
                    *(name_cell(series), PageCell(panel.label), PageCell(category.label)),
                    PageCell(
                        f"{quantity.figure(mark.value or 0)}{quantity.unit}", mark.value, link
                    ),
                    PageCell(" to ".join(limits), mark.low),
                    PageCell(f"{counts}{mark.n:,}", mark.n, link),
                ]
