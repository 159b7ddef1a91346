"""Printing results to standard output, and notes to standard error."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TextIO

import click

from warehouse.output.escape import one_line, terminal
from warehouse.output.notes import Note, listed, of_kind
from warehouse.output.screen import screen_of

if TYPE_CHECKING:
    from warehouse.ingest.summary import IngestSummary
    from warehouse.output.table import Table

_PROBLEMS_SHOWN = 20
# These say what the rows are, and so are printed with the warnings.
_ALWAYS_SAID = ("synthetic", "part_listed", "findings", "no_discordant_tasks")


def wrapped(text: str, stream: TextIO) -> str:
    """Make a text safe to print, and wrap it if the stream is a terminal."""
    screen = screen_of(stream)
    return screen.wrapped(terminal(text)) if screen else terminal(text)


def note(text: str) -> None:
    click.echo(wrapped(text, sys.stderr), err=True)


@dataclass(frozen=True)
class Printer:
    """The values of --format, --wide and --notes."""

    format: str = "table"
    wide: bool = False
    notes: str = "all"

    def table(self, table: "Table") -> None:
        sys.stdout.write(table.render(self.format, wide=self.wide, screen=screen_of(sys.stdout)))
        _print_lines(self.notes_of(table))

    def notes_of(self, table: "Table") -> list[str]:
        """Return the lines that are printed under a table."""
        said = table.notes_in_layout() if self.format == "table" else set()
        return self._chosen(each for each in table.notes if each not in said)

    def print_notes(self, notes: Iterable[str]) -> None:
        _print_lines(self._chosen(notes))

    def _chosen(self, notes: Iterable[str]) -> list[str]:
        """Return the chosen notes, and count the rest. Warnings come last, where the eye falls."""
        notes = [] if self.notes == "none" else sorted(dict.fromkeys(notes), key=_is_warning)
        chosen = [each for each in notes if self.notes == "all" or _is_urgent(each)]
        if count := len(notes) - len(chosen):
            rest = f"{count} {'more ' * bool(chosen)}note{'s' * (count > 1)}"
            sources = listed(each.values["source"] for each in of_kind(notes, "source_left_out"))
            left_out = f" Left out: --source {sources}." * bool(sources)
            chosen.append(f"{rest}: --notes all shows {'them' if count > 1 else 'it'}.{left_out}")
        return chosen


def problem_lines(summary: "IngestSummary") -> list[str]:
    """Word the first of an ingest's problems, and count the rest."""
    lines = [
        one_line(f"{'Warning: ' if severity == 'warning' else ''}{path}: {message}")
        for path, message, severity in summary.problem_list[:_PROBLEMS_SHOWN]
    ]
    if (more := summary.problems - _PROBLEMS_SHOWN) > 0:
        lines.append(f'... and {more} more: flysearch-wh sql "from ingest_problems"')
    return lines


def _print_lines(lines: Iterable[str]) -> None:
    sys.stdout.flush()
    for line in lines:
        note(line)


def _is_warning(text: str) -> bool:
    return isinstance(text, Note) and text.severity == "warning"


def _is_urgent(text: str) -> bool:
    return not isinstance(text, Note) or _is_warning(text) or text.kind in _ALWAYS_SAID
