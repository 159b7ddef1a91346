"""The overview's sections that set one rate against another: pairs of models, and versions."""

from collections import defaultdict
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.output.notes import of_kind
from warehouse.output.table import Table
from warehouse.plots.results.difference_charts import pairwise_chart, versions_chart
from warehouse.reports.site.blocks import PageCell, Section, TableMaker, value_cell
from warehouse.reports.site.figures import Figures
from warehouse.results.leaderboard.pairwise import pairwise_of
from warehouse.results.leaderboard.rates import Standings
from warehouse.results.versions.changes import entry_at, versions_of
from warehouse.trials.entries import Cell

Row = dict[str, Any]

_MOST_PAIRED = 20  # the pairs among so many entries of each cell are listed
_OF_CHANGE = ("change", "p_adjusted", "rank_from")
_VERDICTS = {
    "a_better": ("better", "worse"),
    "b_better": ("worse", "better"),
    "inconclusive": ("not clearly different",) * 2,
}


def tested_pairs(standings: Standings) -> Table:
    try:
        return pairwise_of(standings, most=_MOST_PAIRED)
    except WarehouseError:  # no cell has two models
        return Table((), [])


class Comparisons:
    """The tests between the entries of the main leaderboard."""

    def __init__(self, figures: Figures) -> None:
        self.figures, self.board, self.draft = figures, figures.board, figures.board.draft
        self.standings, self.quantity = self.board.standings, self.board.table.quantity
        self.pairs, self.changes = tested_pairs(self.standings), versions_of(self.standings)
        self.limit = " ".join(n.statement for n in of_kind(self.pairs.notes, "limited_pairs"))

    def by_model(self) -> dict[str, list[Row]]:
        """Return each entry's tests, seen from its own side, as model.js reads them."""
        tests = defaultdict(list)
        for row in self.pairs:
            sides = zip("ab", "ba", (1, -1), _VERDICTS[row["verdict"]], strict=True)
            for own, rival, sign, verdict in sides:
                low, high = sorted((sign * row["ci_low"], sign * row["ci_high"]))
                difference = sign * row["difference"] + 0.0  # never -0.0
                counts = {"n": row["n"], "own": row[f"only_{own}"], "theirs": row[f"only_{rival}"]}
                quantity = self.quantity.in_suite(row["suite"])
                unit = quantity.gap_unit * bool(self.quantity.suites)  # or else it is in the head
                tests[row[own]].append(
                    {
                        "cell": self.standings.labels.name(row["suite"], row["environment"]),
                        "rival": row[rival],
                        "verdict": verdict,
                        "difference": difference,
                        "points": quantity.gap(difference, low, high) + unit,
                        "counts": counts if row["paired"] else None,
                    }
                )
        return tests

    def pairwise(self) -> Section | None:
        if not self.pairs:
            return None
        task = self.standings.trials.task_word
        chart = self.figures.chart_block(
            "pairwise", pairwise_chart(self.figures.request, self.pairs)
        )
        maker = TableMaker(self.draft, "pairwise", "Pairs of models", self.pairs)
        headings = ["Pair", "Suite", "The first is", *maker.headings("difference", "p_adjusted")]
        counts, which = ["Only the first", "Only the second"], "that only one of them solved"
        if not self.standings.trials.selection.is_by_outcome:
            counts, which = ["First better", "Second better"], "on which one of them did better"
        headings += [*counts, f"{task.capitalize()}s"]
        block = maker.of_cells(
            headings, [self._pair_cells(maker, n) for n in range(len(self.pairs))]
        )
        text = (
            f"Each model against each other, on the {task}s that both attempted. Choose a count "
            f"to see the {task}s {which}. {self.limit}"
        )
        return Section("pairwise", "Pairwise comparisons", text, [chart, block])

    def _pair_cells(self, maker: TableMaker, number: int) -> list[PageCell]:
        row = self.pairs[number]
        cell, both = Cell(row["suite"], row["environment"]), [row["a"], row["b"]]
        place = self.board.cell_filter([cell])
        link = self.draft.link(
            {"entry": both}, place, {"shared_with": both} if row["paired"] else {}
        )

        def only(own: str, rival: str) -> PageCell:
            entry = self.board.entry_filter(self.board.entry_named[row[own]])
            ahead = self.draft.link(entry, place, {"ahead_of": row[rival]})
            return value_cell(row[f"only_{own}"], link=ahead if row[f"only_{own}"] else None)

        return [
            PageCell(f"{row['a']} against {row['b']}"),
            PageCell(self.standings.labels.name(*cell)),
            PageCell(_VERDICTS[row["verdict"]][0]),
            *maker.cells(number, "difference", link=link),
            *maker.cells(number, "p_adjusted"),
            *(only("a", "b"), only("b", "a")),
            PageCell(_size(row), row["n"], link),
        ]

    def versions(self) -> Section | None:
        if not (table := self.changes):
            return None
        chart = self.figures.chart_block("versions", versions_chart(self.figures.request, table))
        maker = TableMaker(self.draft, "versions", "Changes and ranks", table)
        headings = maker.headings("entry", "step", "rate_from", "rate_to", *_OF_CHANGE)
        headings.append(f"{self.standings.trials.task_word.capitalize()}s")
        block = maker.of_cells(headings, [self._step_cells(maker, n) for n in range(len(table))])
        text = "How each model changes from one benchmark version or suite to another."
        return Section("versions", "Versions and suites", text, [chart, block])

    def _step_cells(self, maker: TableMaker, number: int) -> list[PageCell]:
        row = maker.result[number]
        entries = {end: entry_at(row, end) for end in ("from", "to")}

        def rate(end: str, other: str) -> PageCell:
            shared = {
                "shared_with": self.board.names[entries[other]],
                "their_suite": row[f"suite_{other}"],
            }
            link = self.draft.link(
                self.board.entry_filter(entries[end]),
                self.board.cell_filter([Cell(row[f"suite_{end}"], row["environment"])]),
                shared if row["paired"] else {},
            )
            return maker.cells(number, f"rate_{end}", link=link)[0]

        return [
            self.board.name_cell(entries["to"])._replace(text=row["entry"]),
            PageCell(row["step"]),
            *(rate("from", "to"), rate("to", "from")),
            *maker.cells(number, *_OF_CHANGE),
            PageCell(_size(row), row["n"]),
        ]


def _size(row: Row) -> str:
    return f"{row['n']:,} {'shared' if row['paired'] else 'unpaired'}"
