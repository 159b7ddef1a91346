"""What changed between two reports."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, NamedTuple

from warehouse.output import escape
from warehouse.output.table import Table

Tone = Literal["bad", "good", "plain"]
TrialFilter = dict[str, Any]
"""Columns of the site's list of trials, each with a value or a list of values."""

MOST_LINES = 10
_MOST_ROWS = 30


class ChangeLine(NamedTuple):
    """One change in words, with the filter for the trials that flipped."""

    text: str
    tone: Tone
    link: TrialFilter | None = None


class Flips(NamedTuple):
    """A column for the site's list, which says of some trials that they went worse or better."""

    label: str
    trials: Mapping[tuple[str, int], str]  # by source and id


@dataclass(frozen=True)
class Changes:
    """A `summary` of the runs in plain text, and titled tables. A table's notes belong under it.

    People read the `verdict` and the `lines` first. `links` has a filter for each row of the first
    sections, and `flips` has the columns that those name. `nights` are the tables to chart.
    """

    summary: str
    sections: list[tuple[str, Table]]
    _: KW_ONLY
    verdict: str = ""
    tone: Tone = "plain"
    lines: Sequence[ChangeLine] = ()
    links: Sequence[Sequence[TrialFilter | None]] = ()
    flips: Mapping[str, Flips] = field(default_factory=dict)
    nights: Sequence[Table] = ()
    are_nights_pooled: bool = False  # whether an entry has several that were not replaced

    @property
    def first_lines(self) -> list[ChangeLine]:
        """The lines that fit a message or a first screen, and one that counts the rest."""
        rest = len(self.lines) - MOST_LINES
        more = [ChangeLine(f"And {rest:,} more, in the tables.", "plain")] * (rest > 0)
        return [*self.lines[:MOST_LINES], *more]

    @property
    def text(self) -> str:
        """All but the tables, as one paragraph. The first line of bad news says the verdict too."""
        verdict = [self.verdict] * (self.tone != "bad")
        return " ".join([*verdict, *(line.text for line in self.first_lines), self.summary])

    def markdown(self, job: str, report: str) -> str:
        """Return the changes as Markdown for mail or chat. What matters is above the tables."""
        parts = [
            f"# {escape.markdown(job)}: {escape.markdown(self.verdict)}",
            "\n".join(f"- {escape.markdown(line.text)}" for line in self.first_lines),
            escape.markdown(f"{self.summary} The whole report is in the folder {report}."),
        ]
        notes: dict[str, None] = {}
        for heading, table in self.sections:
            first = replace(table, rows=table.rows[:_MOST_ROWS])
            parts += [f"## {escape.markdown(heading)}", first.render("markdown").rstrip()]
            if len(table) > len(first):
                parts.append(f"And {len(table) - len(first):,} more.")
            new = (note for note in table.notes if note not in notes)
            parts += (escape.markdown(n) for n in new if getattr(n, "severity", "") != "method")
            notes |= dict.fromkeys(table.notes)
        return "\n\n".join(filter(None, parts)) + "\n"
