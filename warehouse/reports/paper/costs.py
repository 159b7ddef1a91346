"""The table and the figure of a paper's part on costs."""

from collections.abc import Iterator

from warehouse.output.latex.columns import tex_table
from warehouse.output.shown import ShownTable
from warehouse.plots.results.chart import Chart
from warehouse.plots.results.pareto_chart import pareto_chart
from warehouse.plots.results.request import Request
from warehouse.reports.paper.evidence import Evidence


def has_costs(evidence: Evidence) -> bool:
    """Whether some trials have both an amount and a verdict."""
    return bool(evidence.ledger) and any(row["rate"] is not None for row in evidence.costs)


def cost_topic(evidence: Evidence) -> str:
    assert evidence.ledger is not None
    return f"the {evidence.ledger.amount.words} against success"


def cost_table(evidence: Evidence) -> ShownTable:
    table = tex_table(evidence.costs)
    sentences = ["The interval of the amount per success is after Zou and Donner's MOVER."]
    if evidence.selection.prices:
        sentences.append(
            "A cost that was not logged follows from our prices of tokens or glimpses."
        )
    return table._replace(legend=[*table.legend, *sentences])


def cost_charts(evidence: Evidence, request: Request) -> Iterator[Chart]:
    assert evidence.ledger is not None
    yield pareto_chart(request, evidence.ledger, evidence.costs)
