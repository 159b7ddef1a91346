"""The overview's section on what a success costs, for trials that have an amount."""

from warehouse.plots.results.pareto_chart import pareto_chart
from warehouse.reports.site.blocks import Block, Section, TableMaker
from warehouse.reports.site.figures import Figures
from warehouse.results.costs.spending import Ledger, amount_for
from warehouse.results.costs.table import costs_of

_MOST_ENTRIES = 40  # the tests grow with the square of their number


def cost_section(figures: Figures) -> Section | None:
    board = figures.board
    trials = board.standings.trials
    if not (amount := amount_for(trials)):
        return None
    ledger = Ledger(trials.snapshot, trials.selection, amount, everything=True)
    is_limited = len(board.names) > _MOST_ENTRIES
    if not (table := costs_of(ledger, set(board.leaders(_MOST_ENTRIES)) if is_limited else None)):
        return None
    title = f"{amount.heading} per success"
    text = f"The mean {amount.words} against the success rate. Higher and further left is better."
    if is_limited:
        text += f" This is limited to the leading models of {len(board.names):,}."
    blocks: list[Block] = []
    if any(rate is not None for rate in table.column("rate")):
        blocks.append(figures.chart_block("pareto", pareto_chart(figures.request, ledger, table)))

    def link(place: int, column: str) -> str | None:
        entry = table.slots[place].entry
        return board.name_cell(entry).link if column == "entry" and entry in board.names else None

    blocks.append(TableMaker(board.draft, "costs", title, table, is_open=not blocks).plain(link))
    return Section("costs", "Costs", text, blocks)
