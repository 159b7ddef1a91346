"""The command `tasks`."""

from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options
from warehouse.cli.printing import Printer

if TYPE_CHECKING:
    from warehouse.api import Warehouse


@click.command()
@click.option(
    "--solved-by",
    type=click.Choice(["none", "some", "all"]),
    help="Only the tasks that none, some but not all, or all of their entries solved.",
)
@click.option(
    "--moved",
    is_flag=True,
    help="List each task's change from one benchmark version to the next, on the entries that "
    "have it on both.",
)
@click.option("--pool-versions", is_flag=True, help="Give a task one row for all its versions.")
@click.option(
    "--sort",
    multiple=True,
    metavar="KEY,...",
    help="Sort by these columns, or by keys that describe a task, such as class or param.NAME. "
    "-KEY puts the greatest first.  [default: the hardest first, or with --moved the surest move]",
)
@options.limit("csv and json")
@options.everything
@options.filters
@options.criterion
@options.scorer
@options.metric
@options.prices
@options.intervals
@options.output
@options.database
def tasks(wh: "Warehouse", limit: int | None, printer: Printer, **arguments: Any) -> None:
    """List the tasks of any source, with their rates and how many entries solved them.

    `show TASK` then lists every entry's trial of one.

    \b
      flysearch-wh tasks --suite FS-1 --solved-by none
      flysearch-wh tasks --sort -rate --limit 10
      flysearch-wh tasks --moved
    """
    printer.table(wh.tasks(limit=options.rows_to_list(limit, printer), **arguments))
