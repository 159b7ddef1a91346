"""`runs`, `schema` and `check`."""

import sys
from typing import TYPE_CHECKING

import click

from warehouse.cli import options

if TYPE_CHECKING:
    from warehouse.api import Warehouse


@click.command()
@click.option("--archived", is_flag=True, help="List the archived runs instead.")
@options.output_format
@options.database
def runs(wh: "Warehouse", archived: bool, format: str) -> None:
    """List the stored runs, with their labels.

    The column n counts a run's episodes, evaluation results or scenarios, by its kind.

    \b
      flysearch-wh runs --format csv
    """
    options.print_table(wh.runs(archived=archived), format)


@click.command()
@click.argument("name", required=False)
@options.output_format
@options.database
def schema(wh: "Warehouse", name: str | None, format: str) -> None:
    """List tables, views and macros, or the one named, with columns and comments.

    \b
      flysearch-wh schema episode_outcomes
    """
    options.print_table(wh.schema(name), format)


@click.command()
@options.output_format
@options.database
def check(wh: "Warehouse", format: str) -> None:
    """Find what could make a number wrong, and exit 1 if there is any.

    Looks for unfinished and unscored episodes, ingest problems, mixed prompts, copied runs and
    broken relations. Once scenario templates are ingested, it also gives each run's coverage.

    \b
      flysearch-wh ingest all_logs templates && flysearch-wh check
    """
    table = wh.check()
    options.print_table(table, format)
    if any(table.column("is_finding")):
        sys.exit(1)
