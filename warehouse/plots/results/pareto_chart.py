"""The chart of cost against success."""

from warehouse.errors import WarehouseError
from warehouse.output.notes import of_kind
from warehouse.plots.results.chart import Chart, ChartAxis, ChartMark, is_spread_widely, marks_of
from warehouse.plots.results.request import Request, cell_panel
from warehouse.results.costs.spending import Ledger
from warehouse.results.costs.table import Costs


def pareto_chart(request: Request, ledger: Ledger, table: Costs) -> Chart:
    """Chart a point for each row that has both a mean amount and a success rate."""
    rows = [its for its in zip(table.slots, table, strict=True) if ledger.spending[its[0]].has_rate]
    if not rows:
        raise WarehouseError(
            "Ratings have no success rate to set against their cost. `ingest --success-when` says "
            "which ratings succeed."
        )
    caption = (
        f"Bars are {request.intervals}. Filled: may be on the front, since no other is shown to be "
        "both better and cheaper. The line joins the observed front."
    )
    for note in of_kind(table.notes, "unknown_amounts"):
        caption += f" {note.statement[0].upper()}{note.statement[1:]}"
    title = f"{ledger.amount.heading} against success"
    chart = request.chart("points", title, ChartAxis.of(table.quantity), caption, table.notes)
    chart.across = ChartAxis.of(ledger.standings.basis.quantity)
    series = request.series_of(ledger.standings.names)
    for slot, row in rows:
        mark = ChartMark(
            row["rate"],
            row["ci_low"],
            row["ci_high"],
            ledger.spending[slot].success.n,
            row["successes"],
        )._replace(
            is_filled=bool(row["may_be_on_front"]),
            role="front" if row["is_on_observed_front"] else "",
            across=(row["mean"], row["mean_low"] or 0, row["mean_high"] or 0),
        )
        chart.add(cell_panel(slot.cell, ledger.standings), series[slot.entry], mark)
    is_wide = any(is_spread_widely(marks_of([its])) for its in chart.panels.values())
    if is_wide and all(row["mean_low"] for _, row in rows):
        chart.across = chart.across._replace(kind="ratio")
    return chart
