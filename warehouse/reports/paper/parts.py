"""The parts that a paper can have. Each is a table and a figure of the same name."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.latex.columns import tex_table
from warehouse.output.notes import listed
from warehouse.output.shown import ShownTable
from warehouse.plots.results.chart import Chart
from warehouse.plots.results.rate_charts import success_chart
from warehouse.plots.results.request import Request
from warehouse.reports.paper.costs import cost_charts, cost_table, cost_topic, has_costs
from warehouse.reports.paper.evidence import Evidence
from warehouse.reports.paper.figures import curve_charts, main_charts, outcome_charts
from warehouse.reports.paper.tables import breakdown_table, curve_table, outcome_table


class PaperPart(NamedTuple):
    """`topic` completes the sentence "The table shows ...". The figure is the first of `charts`
    that a page can hold.

    `needs` says, for an error, what data that fail `applies` would have to be. A table or figure
    that is not for the results section goes to the appendix.
    """

    name: str
    topic: Callable[[Evidence], str]
    table: Callable[[Evidence], ShownTable]
    charts: Callable[[Evidence, Request], Iterable[Chart]]
    applies: Callable[[Evidence], bool] = lambda evidence: True
    needs: str = ""
    is_table_in_section: bool = False
    is_figure_in_section: bool = False


def _breakdown(key: str, words: str) -> PaperPart:
    return PaperPart(
        key,
        lambda evidence: f"the {evidence.subject} by {words}",
        lambda evidence: breakdown_table(evidence, key),
        lambda _, request: [success_chart(replace(request, by=key))],
        lambda evidence: key in evidence.breakdowns,
        "flights alone",
    )


MAIN = PaperPart(
    "main",
    lambda evidence: f"the {evidence.subject}",
    lambda evidence: tex_table(evidence.leaderboard),
    main_charts,
    is_table_in_section=True,
    is_figure_in_section=True,
)
_CURVE = PaperPart(
    "curve",
    lambda evidence: f"the {evidence.subject} by {evidence.step_name}",
    curve_table,
    curve_charts,
    lambda evidence: evidence.curve is not None,
    "--curve KEY, such as tag.step",
    is_figure_in_section=True,
)
_FAILURES = PaperPart(
    "failures",
    lambda evidence: "how episodes ended",
    outcome_table,
    outcome_charts,
    lambda evidence: bool(evidence.outcomes),
    "flights alone",
    is_figure_in_section=True,
)
PARTS = {
    part.name: part
    for part in (
        MAIN,
        _CURVE,
        _FAILURES,
        _breakdown("class", "class of target"),
        _breakdown("height", "start altitude in metres"),
        PaperPart("costs", cost_topic, cost_table, cost_charts, has_costs, "verdicts with amounts"),
    )
}


def chosen_parts(evidence: Evidence) -> list[PaperPart]:
    """Return the parts that were asked for, or by default all that the data allow."""
    names = evidence.request.parts
    for name in names:
        if name not in PARTS:
            raise UsageError(f"A paper has no part {name!r}. The parts are {listed(PARTS)}.")
        if not PARTS[name].applies(evidence):
            raise WarehouseError(
                f"The part {name} needs {PARTS[name].needs}. Otherwise leave it out of --parts."
            )
    return [
        part
        for part in PARTS.values()
        if part.applies(evidence) and (not names or part.name in names or part is _CURVE)
    ]
