"""The command `plan`."""

from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options
from warehouse.cli.printing import Printer, note

if TYPE_CHECKING:
    from warehouse.api import Warehouse


@click.command()
@click.argument("side")
@click.option(
    "--like",
    metavar="BASELINE",
    help="Take the tasks of this model, run, selector or template.  [default: all templates]",
)
@click.option("--out", metavar="DIR", help="Write the tasks here, and print how to run them.")
@click.option(
    "--detect",
    type=float,
    metavar="FRACTION",
    help="Say what gives an 80% chance of showing a difference such as 0.05.",
)
@options.selection
@options.output
@options.database
def plan(wh: "Warehouse", side: str, printer: Printer, **arguments: Any) -> None:
    """Find the tasks that SIDE has not finished: the missing, killed and unscored ones.

    Scenarios are written as folders for FlySearch's `benchmark` command, and other tasks as their
    names. Nothing is chosen by outcome, since running failures again inflates a rate.

    \b
      flysearch-wh plan candidate --like GPT4o --out next
      flysearch-wh plan Gemini --like GPT4o --suite FS-1 --detect 0.05
    """
    printer.table(found := wh.plan(side, **arguments))
    if found.commands:
        click.echo("\n" + "\n".join(found.commands), err=printer.format != "table")
    elif found.tasks and printer.format == "table" and printer.notes != "none":
        note("--out DIR writes them, and prints the commands.")
