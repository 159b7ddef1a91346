"""`show`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options

if TYPE_CHECKING:
    from warehouse.api import Warehouse


@click.command()
@click.argument("episode", metavar="RUN/EPISODE")
@click.option("--prompt", is_flag=True, help="Print the prompt too.")
@options.criterion
@options.database
def show(wh: "Warehouse", episode: str, **settings: Any) -> None:
    """One episode: the scenario, the verdict with its reason, and the dialogue.

    EPISODE is the number in the folder's name, with _r1 for a repeat.

    \b
      flysearch-wh show GPT4o-CityNew/17
    """
    sys.stdout.write(wh.show(episode, **settings))
