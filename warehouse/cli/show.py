"""The command `show`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options

if TYPE_CHECKING:
    from warehouse.api import Warehouse


@click.command()
@click.argument("episode", metavar="RUN/EPISODE|SCENARIO")
@click.option("--prompt", is_flag=True, help="Print the prompt too.")
@options.criterion
@options.database
def show(wh: "Warehouse", episode: str, **settings: Any) -> None:
    """Show one flight or evaluation, with its verdict and the reason for it.

    A flight is shown with its dialogue. EPISODE is the number in its folder's name, with _r1 for
    a repeat. An evaluation is shown with its matched, missed and extra actions. EPISODE is its
    place in the run, from 0, or its task's name if that is not a number. --prompt, --criterion and
    --threshold apply only to flights. A scenario_id, as in the view scenario_difficulty, lists
    every flight of that scenario.

    \b
      flysearch-wh show GPT4o-CityNew/17
      flysearch-wh show baseline/0
    """
    sys.stdout.write(wh.show(episode, **settings))
