"""The commands that explain results: `behaviour`, `factors`, `episodes` and `annotate`."""

from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options
from warehouse.cli.printing import Printer
from warehouse.cli.show import print_shown

if TYPE_CHECKING:
    from warehouse.api import Warehouse

behaviour_by = options.by("model,suite")
terms = click.option(
    "--terms",
    multiple=True,
    metavar="KEY,...",
    callback=lambda _context, _option, keys: keys or None,
    help="Any keys of --by. A number gets one effect, per WIDTH if it is given as KEY:WIDTH, and "
    "lengths per 10 m.  [default: model,environment,class,height,start_offset_m]",
)


@click.command()
@behaviour_by
@options.filters
@options.criterion
@options.averaging
@options.prices
@options.output
@options.database
def behaviour(wh: "Warehouse", by: tuple[str, ...], printer: Printer, **selection: Any) -> None:
    """How models fly and what they see, with successes and failures apart.

    It summarises the view episode_behaviour.

    \b
      flysearch-wh behaviour --suite FS-1 --by model
    """
    printer.table(wh.behaviour(by or None, **selection))


@click.command()
@terms
@options.filters
@options.criterion
@options.scorer
@options.averaging
@options.prices
@options.unscored
@options.confidence
@options.output
@options.database
def factors(
    wh: "Warehouse", terms: tuple[str, ...] | None, printer: Printer, **selection: Any
) -> None:
    """What makes a scenario hard: a logistic regression of success.

    An odds ratio below 1 goes with fewer successes. effect_points is the average change of the
    success rate, in percentage points.

    \b
      flysearch-wh factors --suite FS-1
      flysearch-wh factors --suite FS-1 --terms model,height,param.sun_y:10
    """
    printer.table(wh.factors(terms, **selection))


@click.command()
@click.option(
    "--outcome",
    multiple=True,
    metavar="GLOB",
    help="Only this outcome, as `failures` names it, or failure for any; repeatable.",
)
@click.option(
    "--sort",
    multiple=True,
    metavar="KEY,...",
    help="Sort by these keys of --by, and show them. -KEY puts the greatest first.",
)
@options.limit("csv, json and --sample")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Draw so many at random.")
@click.option("--seed", type=int, default=0, show_default=True, help="The seed of --sample.")
@click.option("--show", is_flag=True, help="Print each of them whole, as `show` does.")
@options.filters
@options.criterion
@options.output
@options.database
def episodes(
    wh: "Warehouse", limit: int | None, show: bool, printer: Printer, **arguments: Any
) -> None:
    """List the selected episodes, with their notes, under the names that `show` takes.

    With --says or --says-regex, each comes with the passage that matched.

    \b
      flysearch-wh episodes --says smoke --outcome failure --sort -path_m
      flysearch-wh episodes --model GPT4o --sample 20 --format csv
      flysearch-wh episodes --outcome failure --sample 5 --show
    """
    if show and printer.format != "table":
        raise click.UsageError(f"--show prints text, so it takes no --format {printer.format}.")
    limit = (limit or None) if arguments["sample"] else options.rows_to_list(limit, printer)
    table = wh.episodes(limit=limit, **arguments)
    if not show:
        return printer.table(table)
    criterion = {name: arguments[name] for name in ("criterion", "threshold")}
    print_shown(wh, table.column("name"), **criterion)
    printer.print_notes(table.notes)


@click.command()
@click.argument("episode", metavar="[RUN/EPISODE]", required=False)
@click.argument("texts", metavar="[KEY=VALUE]...", nargs=-1, callback=options.pairs)
@click.option(
    "--from",
    "file",
    metavar="FILE",
    help="A CSV file with the columns run and episode, and a column for each key.",
)
@click.option(
    "--revert",
    is_flag=True,
    help="Also store the file's texts that have been replaced or removed since.",
)
@options.output_of_change
@options.database
def annotate(
    wh: "Warehouse", episode: str | None, texts: dict[str, str], printer: Printer, **sheet: Any
) -> None:
    """Put notes on episodes, or on any other trials. KEY= removes a note.

    `--by note.KEY` counts by them. The file may be what `episodes --format csv` wrote, with columns
    of your own added. A blank cell changes nothing, and the text (delete) removes a note. If a row
    names no episode, nothing is stored. `show` lists the texts that a note had earlier.

    \b
      flysearch-wh annotate GPT4o-CityNew/17 cause="wrong car"
      flysearch-wh annotate --from labels.csv
    """
    printer.table(wh.annotate(episode, texts, **sheet))
