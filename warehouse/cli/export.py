"""The command `export`."""

from typing import TYPE_CHECKING

import click

from warehouse.cli import options

if TYPE_CHECKING:
    from warehouse.api import Warehouse


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--out", required=True, metavar="DIR", help="The folder to write into.")
@click.option(
    "--format",
    type=click.Choice(["parquet", "csv", "jsonl", "jsonl-safe"]),
    default="parquet",
    show_default=True,
    help="The files' format. jsonl-safe writes 64-bit ids as text.",
)
@options.database
def export(wh: "Warehouse", names: tuple[str, ...], out: str, format: str) -> None:
    """Write tables and views as Parquet, CSV or JSON Lines.

    Writes those named, or all of them, and a manifest.json of row counts and the schema version.
    It replaces an earlier export in the folder, and leaves other files alone.

    \b
      flysearch-wh export --out data
      flysearch-wh export episode_outcomes glimpses --out data --format csv
    """
    options.print_table(wh.export(out, *names, format=format), "table")
