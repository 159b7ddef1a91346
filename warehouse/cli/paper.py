"""`paper` and `submit`."""

from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options
from warehouse.cli.printing import Printer, note
from warehouse.output.escape import terminal

if TYPE_CHECKING:
    from warehouse.api import Warehouse

_out = click.option("--out", "-o", required=True, metavar="DIR", help="The folder to write into.")


@click.command()
@_out
@click.option(
    "--layout",
    type=click.Choice(["one-column", "two-column"]),
    default="one-column",
    show_default=True,
    help="Text 5.5in wide, or two columns of 3.25in.",
)
@click.option(
    "--parts",
    multiple=True,
    metavar="NAME,...",
    help="Which tables and figures to write: main, failures, class, height, costs.  "
    "[default: all that the data allow]",
)
@options.uncertainty
@options.leaderboard_by
@options.everything
@click.option(
    "--compare",
    type=(str, str),
    multiple=True,
    metavar="A B",
    help="Add a paragraph and a table on A minus B; repeatable.",
)
@options.margin
@click.option("--curve", metavar="KEY", help="Add a learning curve along a key such as tag.step.")
@click.option(
    "--baseline",
    metavar="SIDE",
    help="Compare each step of the curve with this model, run or selector, which the filters "
    "must select.",
)
@click.option("--pdf", is_flag=True, help="Compile main.tex and supplement.tex with pdflatex.")
@click.option(
    "--check",
    is_flag=True,
    help="Write nothing. List the numbers and files that have changed, and exit 1 if any has.",
)
@click.option(
    "--used-in",
    multiple=True,
    metavar="FILE",
    help="With --check, list only the numbers that this TeX file and its inputs quote; repeatable.",
)
@options.selection
@options.database
def paper(
    wh: "Warehouse", out: str, pdf: bool, check: bool, used_in: tuple[str, ...], **settings: Any
) -> None:
    """Write a results section: findings, tables, figures, numbers as macros, and methods.

    Input section.tex in your paper, and appendix.tex for the breakdowns. main.tex and
    supplement.tex show them as documents. The same data give the same bytes. --check takes its
    options from the folder's manifest.

    \b
      flysearch-wh paper --out results --compare GPT4o Gemini --pdf
      flysearch-wh paper --out results --curve tag.step --uncertainty sem
      flysearch-wh paper --out results --check --used-in paper.tex
    """
    if used_in and not check:
        raise click.UsageError("--used-in narrows a check, so it needs --check.")
    if not check:
        click.echo(terminal(str(wh.paper(out, pdf=pdf, on_note=note, **settings))))
    elif changes := wh.check_paper(out, used_in=used_in, **settings):
        Printer().table(changes)
        raise click.exceptions.Exit(1)
    else:
        Printer().print_notes(changes.notes)


def _only(name: str) -> options.Decorator:
    help = f"Only this {name.replace('-', ' ')} of the model; repeatable."
    return click.option(f"--{name}", multiple=True, metavar="GLOB", help=help)


@click.command()
@click.argument("model")
@_out
@click.option("--name", required=True, help="The entry's name on the leaderboard.")
@click.option("--oss/--no-oss", default=None, help="Whether the system is open source.  [required]")
@click.option("--site", metavar="URL", help="Where to read more about it.")
@click.option("--date", metavar="YYYY-MM-DD", help="The day of the experiment.")
@click.option("--logs", metavar="URL", help="The link at which you will publish runs.zip.")
@click.option(
    "--reproduce", metavar="FILE", help="Instructions, in Markdown, that give the results again."
)
@click.option(
    "--force", is_flag=True, help="Write it in spite of gaps, and state them in the text."
)
@options.stacked(*map(_only, ("run", "agent", "suite", "environment", "benchmark-version")))
@options.database
def submit(wh: "Warehouse", model: str, out: str, **settings: Any) -> None:
    """Check a model's runs, and write a submission for FlySearch's leaderboard.

    Writes runs.zip, issue.md and leaderboard.json, or exits 1 with the reasons why the runs are
    not complete. Without --date, --logs or --reproduce, issue.md has a TODO in that place. It sends
    nothing anywhere.

    \b
      flysearch-wh submit GPT4o --out submission --name GPT-4o --no-oss
    """
    if settings["oss"] is None:
        raise click.UsageError("Give --oss or --no-oss: FlySearch asks whether it is open source.")
    click.echo(terminal(str(wh.submit(model, out, on_note=note, **settings))))
