"""The leaderboard as people see it: a line for each entry and a column for each result."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from warehouse.output.rounding import Quantity
from warehouse.output.shown import BEST_MARKS, MISSING, ShownCell
from warehouse.results.leaderboard.columns import BoardColumn
from warehouse.trials.entries import BoardEntry, CellLabels

Row = dict[str, Any]

_SECTION_HEADINGS = {"synthetic": "Synthetic runs", "ablation": "Ablations"}
UNCERTAINTIES = ("interval", "sem", "none")


class BoardLine(NamedTuple):
    """One entry. `heading` is set on the first line of a block, such as the ablations.

    `results` has a row, with the columns of the leaderboard's rows, for each cell and total that
    the entry has. That includes the columns that the grid does not show.
    """

    entry: BoardEntry
    name: str
    heading: str | None
    results: dict[BoardColumn, Row]


@dataclass(frozen=True)
class BoardGrid:
    """The columns to show and the lines, both in order, and how to word a result."""

    columns: list[BoardColumn]
    lines: list[BoardLine]
    uncertainty: str
    confidence: float
    quantity: Quantity = Quantity()  # noqa: RUF009
    labels: CellLabels = field(default_factory=CellLabels, compare=False)

    def labelled(self, column: BoardColumn) -> BoardColumn:
        """Return a column as people read it, which is with a label for a blank environment."""
        if column.kind != "cell":
            return column
        return column._replace(environment=self.labels.environment(*column[1:]))

    @property
    def figures_legend(self) -> str:
        """What the figures and their uncertainties mean."""
        spread = {
            "interval": f" with {self.confidence * 100:g}% intervals",
            "sem": " \N{PLUS-MINUS SIGN} its standard error, or with its interval where that is 0",
            "none": "",
        }
        return f"{self.quantity.heading}{spread[self.uncertainty]}.{self.quantity.direction}"

    @property
    def legend(self) -> str:
        """What the figures and their marks mean."""
        return (
            f"{self.figures_legend} A column's best is {BEST_MARKS}. \N{DAGGER} may be the "
            "best: no other model is significantly better after Holm's correction."
        )

    def cell(self, row: Row) -> ShownCell:
        has_dagger = row["is_tied_with_best"] and not row["is_best"]
        return ShownCell(self.rate_text(row), self.detail(row), row["is_best"], has_dagger)

    def figure(self, row: Row, name: str) -> str:
        """Return one of a row's figures, in the unit of its suite."""
        return self.quantity.in_suite(row["suite"]).figure(row[name])

    def rate_text(self, row: Row) -> str:
        return self.figure(row, "rate") if row["n"] else MISSING

    def leads_its_suite(self, column: BoardColumn) -> bool:
        """Whether this is a suite's main result: its total, or else its first cell."""
        return column == next(each for each in self.columns if each.suite == column.suite)

    def spread(self, row: Row) -> str:
        """Return a rate's uncertainty. A standard error of 0 would read as certainty, so the
        interval stands in for it."""
        if row["ci_low"] is None or self.uncertainty == "none":
            return ""
        if self.uncertainty == "sem" and row["sem"]:
            return f"\N{PLUS-MINUS SIGN} {self.figure(row, 'sem')}"
        return f"[{self.figure(row, 'ci_low')}, {self.figure(row, 'ci_high')}]"

    def detail(self, row: Row) -> str:
        """Return all that follows a rate: its uncertainty and its counts."""
        return f"{self.spread(row)} {self.counts_text(row)}".strip()

    def counts_text(self, row: Row) -> str:
        """Return, in brackets, the n of a partial or human result and the count of unscored trials,
        and then the rate if those that no rerun made up for are failures."""
        n, unscored = row["n"], row["unscored"]
        counts = [f"n={n}"] if n and (row["is_partial"] or row["is_reference"]) else []
        counts += [f"{unscored} {self.quantity.lack}"] if unscored else []
        text = f"({', '.join(counts)})" if counts else ""
        if 0 < n < (total := row["n_with_unscored"]):
            text += f" {self.figure(row, 'rate_with_unscored')} over all {total}"
        return text


def block_heading(entry: BoardEntry) -> str | None:
    return "Human reference" if entry.is_reference else _SECTION_HEADINGS.get(entry.section)


def rank_text(row: Row) -> str:
    """Return a rank or a range of ranks, or nothing for an entry that is not ranked."""
    ranks = dict.fromkeys((row["rank_low"], row["rank_high"]))
    return "\N{EN DASH}".join(str(rank) for rank in ranks if rank)
