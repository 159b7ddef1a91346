"""The overview's section on what changed, which only a scheduled report has."""

from collections.abc import Callable, Sequence

from warehouse.plots.results.nights_chart import nights_chart
from warehouse.reports.changes import Changes, TrialFilter
from warehouse.reports.site.blocks import Block, Section, TableMaker
from warehouse.reports.site.draft import SiteDraft
from warehouse.reports.site.figures import Figures


def change_section(changes: Changes, draft: SiteDraft, figures: Figures | None) -> Section:
    """Return the charts of the nights and the tables. The verdict is at the top of the page."""
    blocks: list[Block] = []
    folded: list[Block] = []
    for number, table in enumerate(changes.nights, 1):
        if figures:
            name = "nights" if number == 1 else f"nights-{number}"
            chart = nights_chart(figures.request, table)
            blocks.append(figures.chart_block(name, chart))
            title = f"{chart.title}, in numbers"
            folded.append(TableMaker(draft, name, title, table, is_open=False).plain())
    entries = figures.board.entry_named if figures else {}

    def linker(filters: Sequence[TrialFilter | None]) -> Callable[[int, str], str | None]:
        def link(place: int, column: str) -> str | None:
            if column != "flipped" or not (wanted := filters[place]):
                return None
            is_known = all(wanted[key] in entries for key in ("entry", "ahead_of") if key in wanted)
            return draft.link(wanted) if is_known else None

        return link

    for number, (title, table) in enumerate(changes.sections):
        link = linker(changes.links[number] if number < len(changes.links) else ())
        blocks.append(TableMaker(draft, f"changes-{number + 1}", title, table).plain(link))
    return Section("changes", "What changed", changes.summary, [*blocks, *folded])
