"""Charts of differences: between two sides, between all models, and between versions."""

from dataclasses import replace

from warehouse.errors import WarehouseError
from warehouse.output.rounding import Quantity, p_text
from warehouse.output.table import Table
from warehouse.plots.results.chart import Chart, ChartAxis, ChartMark, ChartPart
from warehouse.plots.results.request import Request, Row, cell_panel
from warehouse.results.compare.wording import Comparison
from warehouse.results.versions.changes import entry_at
from warehouse.trials.entries import Cell

_FILLED = "Filled: significant after Holm's correction, which p includes."


def _mark(quantity: Quantity, row: Row, value: float, sign: int = 1) -> ChartMark:
    """Mark a tested difference. With a `sign` of -1, it is seen from the other side."""
    p = p_text(row["p_adjusted"])
    value, limits = sign * value + 0, sorted(sign * row[end] + 0 for end in ("ci_low", "ci_high"))
    remark = f"{quantity.figure(value, '+')}, p{'' if p[0] == '<' else '='}{p}, n={row['n']}"
    remark += "" if row["paired"] else ", unpaired"
    is_significant = row["verdict"] != "inconclusive"
    return ChartMark(value, limits[0], limits[1], remark=remark, is_filled=is_significant)


def compare_chart(request: Request, table: Comparison) -> Chart:
    title = f"{request.a} minus {request.b}"
    side = "right" if table.quantity.sign > 0 else "left"
    caption = f"{request.intervals}; {side} of zero favours the first. {_FILLED}"
    axis = ChartAxis.of_differences(title, table.quantity)
    chart = request.chart("intervals", title, axis, caption, table.notes)
    for place, (label, row) in enumerate(zip(table.labels, table, strict=True)):
        suite = row["suite"] if table.quantity.suites else None
        mark = _mark(table.quantity.in_suite(suite), row, row["difference"])
        chart.add(ChartPart(suite=suite), ChartPart(label, x=place), mark)
    return chart


def versions_chart(request: Request, table: Table) -> Chart:
    if not table:
        raise WarehouseError("No selected model has a second suite or benchmark version.")
    title, caption = "Change across versions and suites", f"{request.intervals}. {_FILLED}"
    axis = ChartAxis.of_differences("Change", table.quantity)
    chart = request.chart("intervals", title, axis, caption, table.notes)
    series = request.series_of(request.standings.names)
    for row in table:
        later = replace(series[entry_at(row, "to")], label=row["entry"])
        mark = _mark(table.quantity.in_suite(row["suite_to"]), row, row["change"])
        chart.add(ChartPart(row["step"], suite=row["suite_to"]), later, mark)
    return chart


def pairwise_chart(request: Request, table: Table) -> Chart:
    if not table:
        raise WarehouseError("No two selected models share a task.")
    standings = request.standings
    caption = (
        f"Row minus column, in {table.quantity.gap_name}. "
        "Bold and coloured: significant after Holm's correction over the pairs of that suite and "
        "environment."
    )
    if any(row["unshared_a"] or row["unshared_b"] for row in table):
        caption += (
            f" Some pairs are compared on only the {standings.trials.task_word}s that both have."
        )
    axis = ChartAxis.of_differences("Row minus column", table.quantity)
    title = "Every model against every other"
    chart = request.chart("matrix", title, axis, caption, standings.notes)
    series = {its.label: its for its in request.series_of(standings.names).values()}
    for row in table:
        panel = cell_panel(Cell(row["suite"], row["environment"]), standings)
        for own, rival, sign in (("a", "b", 1), ("b", "a", -1)):
            mark = _mark(table.quantity.in_suite(row["suite"]), row, row["difference"], sign)
            chart.add(panel, series[row[own]], mark, ChartPart(row[rival]))
    return chart
