"""`failures`."""

from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options
from warehouse.cli.printing import Printer

if TYPE_CHECKING:
    from warehouse.api import Warehouse

failures_by = options.by("model,suite")


@click.command()
@failures_by
@options.filters
@options.criterion
@options.scorer
@options.averaging
@options.prices
@options.intervals
@options.output
@options.database
def failures(wh: "Warehouse", by: tuple[str, ...], printer: Printer, **selection: Any) -> None:
    """Why flights failed: each episode has exactly one outcome.

    csv and json give counts, the other formats shares of n. With a note among the keys, it gives
    each text's share of the failures that have that note, for any source.

    \b
      flysearch-wh failures --model GPT4o --by class
      flysearch-wh failures --by model,note.cause
    """
    printer.table(wh.failures(by or None, **selection))
