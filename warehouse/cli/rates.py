"""`success` and `evals`."""

from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options
from warehouse.cli.printing import Printer

if TYPE_CHECKING:
    from warehouse.api import Warehouse


@click.command()
@options.by("run,suite,environment")
@click.option("--pivot", metavar="KEY", help="Put this key's values in columns.")
@click.option(
    "--pass-at",
    type=click.IntRange(1),
    metavar="K",
    help="Give pass@k: the chance that at least one of K trials of a task succeeds.",
)
@click.option(
    "--pass-all",
    type=click.IntRange(1),
    metavar="K",
    help="Give pass^k: the chance that all of K trials of a task succeed.",
)
@options.live
@options.selection
@options.output
@options.database
def success(wh: "Warehouse", by: tuple[str, ...], printer: Printer, **selection: Any) -> None:
    """Success rates with intervals.

    The defaults give FlySearch's published figures. An agent evaluation succeeds if it is a full
    match. Every task weighs the same, however often it was tried.

    \b
      flysearch-wh success --model 'GPT4o*' --suite FS-1 --by model,height
      flysearch-wh success --suite FS-1 --by model --pivot class
      flysearch-wh success --by model --pass-at 3
    """
    printer.table(wh.success(by or None, **selection))


@click.command()
@click.option(
    "--by",
    default="run",
    show_default=True,
    metavar="KEY,...",
    help="run, model, agent, benchmark_version, suite, task, action_type, action_name, tag.NAME "
    "or note.NAME.",
)
@click.option(
    "--actions",
    type=click.Choice(["missed", "extra", "matched"]),
    help="List the most frequent such actions instead.",
)
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=5,
    show_default=True,
    help="How many actions to list.",
)
@options.filters
@options.intervals
@options.output
@options.database
def evals(
    wh: "Warehouse", by: str, actions: str | None, limit: int, printer: Printer, **selection: Any
) -> None:
    """Match rates of agent evaluations, with intervals.

    The table format adds the most missed and the most frequent extra actions.

    \b
      flysearch-wh evals --by run,action_type
    """
    if actions:
        printer.table(wh.eval_actions(actions, limit, **selection))
        return
    printer.table(wh.evals(by, **selection))
    for status in ("missed", "extra") if printer.format == "table" else ():
        if frequent := wh.eval_actions(status, limit, **selection):
            click.echo(f"\nMost often {status}:")
            printer.table(frequent)
