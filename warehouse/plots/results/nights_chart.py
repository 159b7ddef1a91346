"""The chart of each entry's rate over the nights of a scheduled job."""

from collections import Counter
from dataclasses import replace

from warehouse.output.table import Table
from warehouse.plots.results.chart import Chart, ChartAxis, ChartMark, ChartPart
from warehouse.plots.results.request import Request, varied
from warehouse.trials.entries import UNKNOWN, Cell, cell_order


def nights_chart(request: Request, nights: Table) -> Chart:
    """Chart a table with a row for each entry, cell and night. Days stand at their distances."""
    quantity, rows = nights.quantity, list(nights)
    caption = f"The band gives each night's {request.intervals}."
    title = f"{quantity.title} over the nights"
    chart = request.chart("lines", title, ChartAxis.of(quantity), caption, ())
    # An earlier night's trials may have been replaced, so no mark links to a list of them.
    chart = replace(chart, across=ChartAxis("", kind="names"), has_links=False)
    models = {row["entry"]: row["model"] for row in rows}
    looks = dict(zip(models, varied(map(request.colour, models.values())), strict=True))
    turns = Counter(day for day, _ in {(row["day"], row["turn"]) for row in rows})
    first_day = min(turns)
    for row in sorted(rows, key=lambda row: cell_order(Cell(row["suite"], row["environment"]))):
        cell = Cell(row["suite"], row["environment"])
        panel = ChartPart("All tasks" if cell == Cell(UNKNOWN, None) else str(cell))
        x = (row["day"] - first_day).days + (row["turn"] - 1) / turns[row["day"]]
        mark = ChartMark(*(row[name] for name in ("rate", "ci_low", "ci_high", "n", "successes")))
        mark = mark._replace(
            role="failed" if row["has_failed"] else "partial" if row["is_partial"] else "",
            is_filled=not row["is_partial"],
        )
        series = ChartPart(row["entry"], look=looks[row["entry"]])
        chart.add(panel, series, mark, ChartPart(row["night"], x=x))
    if any(row["has_failed"] for row in rows):
        chart.caption += " A ring marks a night that failed a gate."
    if any(row["is_partial"] for row in rows):
        chart.caption += " An open point is a night that is incomplete."
    return chart
