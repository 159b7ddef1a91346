"""`costs`."""

from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options
from warehouse.cli.printing import Printer

if TYPE_CHECKING:
    from warehouse.api import Warehouse


@click.command()
@options.everything
@options.selection
@options.output
@options.database
def costs(wh: "Warehouse", printer: Printer, **arguments: Any) -> None:
    """What a success costs, and who may be on the front of cost against success.

    --metric names the amount. By default it is cost, or else the first of output_tokens,
    input_tokens, glimpses and seconds that is logged.

    \b
      flysearch-wh costs --suite FS-1
      flysearch-wh costs --prices prices.toml
      flysearch-wh costs --metric seconds
    """
    printer.table(wh.costs(**arguments))
