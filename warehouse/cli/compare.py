"""`compare`, `leaderboard` and `versions`."""

from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options

if TYPE_CHECKING:
    from warehouse.api import Warehouse

everything = click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Also show synthetic runs and ablations, apart from real runs.",
)
compare_by = options.by("suite,environment")


@click.command()
@click.argument("a")
@click.argument("b")
@compare_by
@click.option("--discordant", is_flag=True, help="List the tasks that only one side solved.")
@click.option(
    "--fail-if-worse", is_flag=True, help="Exit 1 if A is significantly worse than B in some row."
)
@options.selection
@options.output_format
@options.database
def compare(
    wh: "Warehouse",
    a: str,
    b: str,
    by: tuple[str, ...],
    discordant: bool,
    fail_if_worse: bool,
    format: str,
    **selection: Any,
) -> None:
    """Test whether A beats B, paired by task, which for flights is the scenario.

    A side is a model, a run or a selector. Differences are A minus B, and verdicts rest on
    p-values after Holm's correction. Agent evaluation runs compare by full matches.

    \b
      flysearch-wh compare GPT4o Gemini
      flysearch-wh compare model=GPT4o,version=1.1 model=GPT4o,version=1.0 --fail-if-worse
    """
    from warehouse.results.compare import is_regression

    table = wh.compare(a, b, by or None, **selection)
    options.print_table(wh.discordant(a, b, **selection) if discordant else table, format)
    if fail_if_worse and is_regression(table):
        options.note(f"Regression: {a} is significantly worse than {b}.")
        raise click.exceptions.Exit(1)


@click.command()
@everything
@click.option("--pairwise", is_flag=True, help="Test every model against every other instead.")
@click.option(
    "--published",
    metavar="FILE",
    help="Also write the JSON of FlySearch's public leaderboard; - prints it alone.",
)
@options.selection
@options.output_format
@options.database
def leaderboard(
    wh: "Warehouse", pairwise: bool, published: str | None, format: str, **selection: Any
) -> None:
    """Models by suite and environment, with intervals.

    Marks each column's best, and the models that cannot be told from it. A model's agents and
    benchmark versions get a row each. The LaTeX table needs booktabs.

    \b
      flysearch-wh leaderboard --suite FS-1 --format latex
    """
    if pairwise and published:
        raise click.UsageError("--published writes the leaderboard, so it excludes --pairwise.")
    table = wh.pairwise(**selection) if pairwise else wh.leaderboard(**selection)
    if published and published != "-":
        from warehouse.output.files import replacing

        with replacing(published) as draft:
            draft.write_text(table.render("published"), encoding="utf-8")
    options.print_table(table, "published" if published == "-" else format)


@click.command()
@everything
@options.selection
@options.output_format
@options.database
def versions(wh: "Warehouse", format: str, **selection: Any) -> None:
    """Each model's change across benchmark versions and suites.

    A row goes from one version of a suite to the next, or from a model's first suite to another.
    The notes say whether the ranking holds.

    \b
      flysearch-wh versions --environment city
    """
    options.print_table(wh.versions(**selection), format)
