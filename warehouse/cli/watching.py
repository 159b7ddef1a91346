"""Showing the looks of `ingest --watch`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from warehouse.cli.printing import Printer, note, problem_lines, wrapped
from warehouse.output.screen import screen_of

if TYPE_CHECKING:
    from warehouse.results.watching import Look


@contextmanager
def showing_looks(printer: Printer) -> Iterator[Callable[["Look"], None]]:
    """Give the function that shows a look. In a terminal each takes the place of the one before,
    and anywhere else it is printed after it."""
    if printer.format != "table" or not sys.stdout.isatty():
        yield lambda look: _print(look, printer)
        return
    from rich.live import Live
    from rich.text import Text

    with Live(auto_refresh=False, redirect_stdout=False, redirect_stderr=False) as live:
        yield lambda look: live.update(Text.from_ansi(_frame(look, printer)), refresh=True)


def _heading() -> str:
    return f"{time.strftime('%H:%M:%S')}  Watching; Ctrl-C stops."


def _print(look: "Look", printer: Printer) -> None:
    for line in (_heading(), *problem_lines(look.summary)):
        note(line)
    printer.table(look.summary.table())
    if look.table is not None:
        printer.table(look.table)


def _frame(look: "Look", printer: Printer) -> str:
    """Put the notes last, since a frame that is too tall for the terminal is cut at its end."""
    tables = [table for table in (look.summary.table(), look.table) if table is not None]
    texts = (table.render(wide=printer.wide, screen=screen_of(sys.stdout)) for table in tables)
    notes = [*problem_lines(look.summary), *(n for its in tables for n in printer.notes_of(its))]
    return "\n".join([_heading(), *texts, *(wrapped(each, sys.stdout) for each in notes)]).rstrip()
