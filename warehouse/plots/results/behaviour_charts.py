"""The charts that explain results: the outcomes, the funnel, the descent and the factors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from warehouse.output.notes import of_kind
from warehouse.output.rounding import Quantity
from warehouse.output.table import Table
from warehouse.plots.results.chart import Chart, ChartAxis, ChartMark, ChartPart, Look
from warehouse.plots.results.request import Placed, Request, Row, placed_by_keys, varied
from warehouse.plots.style import (
    AHEAD,
    BEHIND,
    MUTED,
    OUTCOME_COLOURS,
    OUTCOME_HATCHES,
    model_colours,
)
from warehouse.results.explain.behaviour import STAGE_NAMES
from warehouse.results.explain.failures import OUTCOME_LABELS

_SHARES = ChartAxis("Share of episodes")
_STAGE_COLOURS = ("#e69f00", "#d6e6f4", "#89bedc", "#2b7bba", "#08306b")
_MOST_BANDS = 3


def _placed(table: Table, first_figure: str) -> Placed:
    """Place the rows that have flights by their keys, which stand before the first figure."""
    keys = table.columns[: table.columns.index(first_figure)]
    return placed_by_keys((row for row in table if row["n"]), keys)


def failure_chart(request: Request, table: Table, placed: Placed | None = None) -> Chart:
    """Chart the shares of outcomes. By default the table's keys make the panels and series."""
    if not any(table.column("n")):
        raise request.selection.nothing_matches(request.snapshot, "episode", "positions")
    caption = "Each episode has one outcome."
    if any(table.column("inferred")):
        caption += " *: with endings inferred from the dialogue."
    placed = _placed(table, "n") if placed is None else placed
    return outcome_chart(request, placed, caption, table.notes)


def outcome_chart(request: Request, placed: Placed, caption: str, notes: Sequence[str]) -> Chart:
    """Chart rows that have `n`, a count of each of their outcomes, and how many were `inferred`."""
    chart = request.chart("stacks", "How episodes ended", _SHARES, caption, notes)
    labels = OUTCOME_LABELS | (
        {"unscored": "unscored"} if request.selection.unscored == "fail" else {}
    )
    for panel, series, row in placed:
        remark = f"n={row['n']}{'*' * bool(row.get('inferred'))}"
        for place, (outcome, label) in enumerate(labels.items()):
            if count := row.get(outcome):
                look = Look(OUTCOME_COLOURS[outcome], hatch=OUTCOME_HATCHES.get(outcome))
                mark = ChartMark(count / row["n"], n=row["n"], hits=count, remark=remark)
                chart.add(panel, series, mark, ChartPart(label, {"outcome": outcome}, look, place))
    return chart


def funnel_chart(request: Request, table: Table, placed: Placed | None = None) -> Chart:
    """Chart the share of flights that came as far as each stage, and no further."""
    caption = (
        "Each episode is counted at the furthest stage that it reached. Approached: in view from "
        "at most 20 m above."
    )
    chart = request.chart("stacks", "How far flights came", _SHARES, caption, table.notes)
    stages: dict[tuple[ChartPart, ChartPart], list[Row]] = defaultdict(list)
    for panel, series, row in _placed(table, "stage") if placed is None else placed:
        stages[panel, series].append(row)
    # An unscored flight that counts as a failure has no stage, and stands with the first.
    unscored = [None] * (request.selection.unscored == "fail")
    for (panel, series), rows in stages.items():
        n = rows[0]["n"]
        reached = [{"rate": 1, "reached": n}, *rows, {"rate": 0, "reached": 0}]
        for number, (here, further) in enumerate(pairwise(reached)):
            if count := here["reached"] - further["reached"]:
                name = STAGE_NAMES[number]
                category = ChartPart(
                    name + ": success" * (name == STAGE_NAMES[-1]),
                    {"stage": [name, *unscored * (number == 0)]},
                    Look(_STAGE_COLOURS[number]),
                    x=-number,
                )
                mark = ChartMark(here["rate"] - further["rate"], n=n, hits=count, remark=f"n={n}")
                chart.add(panel, series, mark, category)
    return chart


def descent_chart(request: Request, table: Table) -> Chart:
    """Chart the median altitude at each glimpse, with a panel for successes and for failures."""
    keys = [key for key in table.columns[: table.columns.index("glimpse")] if key != "success"]
    placed = placed_by_keys(table, keys)
    lines = list(dict.fromkeys(series for _, series, _ in placed))
    own = model_colours(line.label for line in lines)
    colours = (
        request.colour(line.subject["model"]) if "model" in keys else own[line.label]
        for line in lines
    )
    looks = dict(zip(lines, varied(colours), strict=True))
    caption = (
        "Median altitude above the target, of the flights that lasted that long. Successes are "
        f"solid and failures open. With up to {_MOST_BANDS} lines, bands hold the middle half."
    )
    axis = ChartAxis("Altitude, m", Quantity("altitude", is_fraction=False))
    chart = request.chart("lines", "Altitude by glimpse", axis, caption, table.notes)
    chart.across = ChartAxis("Glimpse")
    for cell in dict.fromkeys(panel for panel, *_ in placed):
        rows = [(series, row) for panel, series, row in placed if panel == cell]
        has_bands = len({series for series, _ in rows}) <= _MOST_BANDS
        for series, row in sorted(rows, key=lambda each: not each[1]["success"]):
            word = "successes" if row["success"] else "failures"
            panel = ChartPart(f"{cell.label}, {word}" if cell.label else word.capitalize())
            mark = ChartMark(row["median_m"], is_filled=row["success"])
            if has_bands:
                mark = mark._replace(low=row["lower_quartile_m"], high=row["upper_quartile_m"])
            glimpse = ChartPart(str(row["glimpse"]), x=row["glimpse"])
            chart.add(panel, replace(series, look=looks[series]), mark, glimpse)
    return chart


def _effect_label(term: str, versus: str) -> str:
    """Name an effect briefly. Models, classes and environments are known by their values alone."""
    key, _, level = term.partition("=")
    if key in ("class", "environment"):
        return f"{level} {versus}".replace("_", " ")
    return f"{level if key == 'model' else term} {versus}"


def factors_chart(request: Request, table: Table) -> Chart:
    """Chart the odds ratios as a forest plot."""
    caveats = of_kind(table.notes, "dropped", "no_interval", "pooled_suites", "associations")
    caption = [
        f"Bars are {request.intervals}, and a marker is open if its bar includes 1. On the right "
        "is the average effect on the success rate.",
        *(note.statement for note in caveats),
    ]
    axis = ChartAxis("Odds ratio of success", kind="ratio", reference=1)
    title = "What goes with success"
    chart = request.chart("intervals", title, axis, " ".join(caption), table.notes)
    for place, row in enumerate(table):
        ratio, low, high = row["odds_ratio"], row["ci_low"], row["ci_high"]
        look = Look(MUTED if low is None else AHEAD if ratio > 1 else BEHIND)
        remark, is_clear = (
            f"{row['effect_points']:+.1f} points",
            low is None or not low <= 1 <= high,
        )
        series = ChartPart(_effect_label(row["term"], row["versus"]), look=look, x=place)
        chart.add(
            ChartPart(), series, ChartMark(ratio, low, high, remark=remark, is_filled=is_clear)
        )
    return chart
