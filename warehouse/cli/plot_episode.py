"""The commands `plot trajectory` and `plot awareness`."""

from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options
from warehouse.output.escape import terminal

if TYPE_CHECKING:
    from warehouse.api import Warehouse


def _out_option(kind: str) -> options.Decorator:
    help = "The file to write: .png, .svg or .pdf."
    return click.option(
        "--out",
        "--output",
        "-o",
        default=f"{kind}.png",
        show_default=True,
        metavar="FILE",
        help=help,
    )


@click.command()
@click.argument("episodes", metavar="RUN/EPISODE...", nargs=-1, required=True)
@click.option(
    "--overlay",
    multiple=True,
    metavar="GLOB",
    help="Add this model's or run's flights of the same scenario; repeatable.",
)
@click.option(
    "--view",
    type=click.Choice(["3d", "above", "both"]),
    help="[default: 3d for one flight, both for several]",
)
@_out_option("trajectory")
@options.criterion
@options.database
def trajectory(wh: "Warehouse", episodes: tuple[str, ...], out: str, **settings: Any) -> None:
    """Plot the path of a flight, or of several flights of one scenario.

    \b
      flysearch-wh plot trajectory GPT4o-CityNew/17 --overlay Gemini --out paths.pdf
    """
    wh.plot_trajectory(*episodes, out=out, **settings)
    click.echo(terminal(out))


@click.command()
@click.argument("episode", metavar="RUN/EPISODE")
@_out_option("awareness")
@options.database
def awareness(wh: "Warehouse", episode: str, out: str) -> None:
    """Plot the ground that a flight saw, coloured by the best resolution reached.

    \b
      flysearch-wh plot awareness GPT4o-CityNew/17 --out seen.png
    """
    wh.plot_awareness(episode, out=out)
    click.echo(terminal(out))
