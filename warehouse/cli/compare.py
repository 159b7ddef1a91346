"""`compare`, `curve`, `leaderboard` and `versions`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options
from warehouse.cli.printing import Printer, note

if TYPE_CHECKING:
    from warehouse.api import Warehouse

compare_by = options.by("suite,environment")
curve_options = options.stacked(
    click.option("--x", required=True, metavar="KEY", help="The steps' key, such as tag.step."),
    click.option(
        "--baseline",
        metavar="SIDE",
        help="Compare each step with this model, run or selector. The filters need not select it.",
    ),
)


@click.command()
@click.argument("a")
@click.argument("b")
@compare_by
@options.margin
@options.live
@click.option("--discordant", is_flag=True, help="List the tasks that only one side solved.")
@click.option(
    "--fail-if-worse",
    is_flag=True,
    help="Exit 1 if A is significantly worse than B in some row or, with --margin, is not shown "
    "to be no worse. A must have scores for nine tenths of B's tasks, and unscored trials "
    "count against it.",
)
@options.selection
@options.output
@options.database
def compare(
    wh: "Warehouse",
    a: str,
    b: str,
    by: tuple[str, ...],
    margin: float | None,
    live: bool,
    discordant: bool,
    fail_if_worse: bool,
    printer: Printer,
    **selection: Any,
) -> None:
    """Test whether A beats B, paired by task, which for flights is the scenario.

    A side is a model, a run or a selector. Differences are A minus B. A verdict needs both the
    interval and the p-value after Holm's correction. A side with several checkpoints, agents or
    versions has a row for each. Agent evaluation runs compare by full matches.

    \b
      flysearch-wh compare GPT4o Gemini
      flysearch-wh compare tuned base --cluster param.repository
      flysearch-wh compare candidate main --margin 0.05 --fail-if-worse
    """
    table = wh.compare(a, b, by or None, margin=margin, live=live, **selection)
    printer.table(wh.discordant(a, b, **selection) if discordant else table)
    if fail_if_worse and (failure := table.gate_failure):
        is_worse = margin is None and "b_better" in table.column("verdict")
        note(f"{'Regression' if is_worse else 'Gate failed'}: {failure}")
        raise click.exceptions.Exit(1)
    if fail_if_worse and table.totals and "b_better" in table.totals.column("verdict"):
        note(
            "Warning: the gate passes, since it tests each environment, but a suite's total is "
            "significantly worse."
        )


@click.command()
@curve_options
@options.selection
@options.output
@options.database
def curve(wh: "Warehouse", printer: Printer, **selection: Any) -> None:
    """Success along training, and what the best checkpoint is worth.

    The filters choose the checkpoints. The best step also gets an interval that allows for its
    selection, and a cross-fitted rate.

    \b
      flysearch-wh curve --model tuned --x tag.step --baseline base
    """
    printer.table(table := wh.curve(**selection))
    if printer.format != "table":
        printer.print_notes(table.findings)


@click.command()
@options.everything
@options.leaderboard_by
@options.uncertainty
@click.option("--pairwise", is_flag=True, help="Test every model against every other instead.")
@click.option(
    "--published",
    metavar="FILE",
    help="Also write the JSON of FlySearch's public leaderboard; - prints it alone.",
)
@options.selection
@options.output
@options.database
def leaderboard(
    wh: "Warehouse",
    uncertainty: str,
    pairwise: bool,
    published: str | None,
    printer: Printer,
    **selection: Any,
) -> None:
    """Who is best: each suite's total and environments, with intervals and ranks.

    Marks each column's best, and the models that may be the best. A model's checkpoints, agents
    and benchmark versions get a row each. The LaTeX table needs booktabs.

    \b
      flysearch-wh leaderboard --suite FS-1 --format latex
    """
    if pairwise and published:
        raise click.UsageError("--published writes the leaderboard, so it excludes --pairwise.")
    if pairwise:
        printer.table(wh.pairwise(**selection))
        return
    table = wh.leaderboard(uncertainty=uncertainty, published=bool(published), **selection)
    if published and published != "-":
        from warehouse.output.files import replacing

        wh._snapshot(out=published).close()
        with replacing(published) as draft:
            draft.write_text(table.render("published"), encoding="utf-8")
    replace(printer, format="published" if published == "-" else printer.format).table(table)


@click.command()
@options.everything
@click.option(
    "--scenarios",
    is_flag=True,
    help="Say which scenarios are unchanged, changed, added and removed, with the rates on each.",
)
@options.selection
@options.output
@options.database
def versions(wh: "Warehouse", printer: Printer, **selection: Any) -> None:
    """Each model's change across benchmark versions and suites.

    A row goes from one version of a suite to the next, or from a model's first suite to another.
    The notes say whether the ranking holds.

    \b
      flysearch-wh versions --environment city
      flysearch-wh versions --scenarios
    """
    printer.table(wh.versions(**selection))
