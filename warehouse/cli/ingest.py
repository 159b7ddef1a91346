"""`ingest`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from warehouse.cli import options
from warehouse.cli.printing import Printer, note, problem_lines
from warehouse.cli.watching import showing_looks
from warehouse.errors import unmasked_interrupts

if TYPE_CHECKING:
    from warehouse.api import Warehouse
    from warehouse.results.watching import Look

_INTERRUPTED = 130  # the status that a shell gives a program which Ctrl-C ended
_OPTIONS_OF_WATCH = (
    *("against", "margin", "until_settled"),
    *("metric", "replicate", "cluster", "confidence"),
)


def _column_names(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    names: dict[str, str] = {}
    for role, equals, name in (pair.partition("=") for pair in pairs):
        if not equals:
            raise click.BadParameter(f"expected ROLE=NAME, as in success=reward, found {role!r}.")
        if names.setdefault(role, name) != name:
            raise click.BadParameter(f"{role} is given two columns, {names[role]} and {name}.")
    return names


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.labels
@click.option("--run", metavar="NAME", help="The run of a table, or of payloads without a run_id.")
@click.option(
    "--tags-from",
    metavar="PATTERN",
    help="Read tags from the end of each run's path, as in 'seed{seed}-step{step}'. "
    "{model} sets the model.",
)
@click.option(
    "--task-key",
    metavar="FIELD",
    help="The field of a payload that names its task.  [default: task_id]",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=NAME",
    callback=_column_names,
    help="The column of a table that has this role, as in success=reward; repeatable.",
)
@click.option(
    "--scorer",
    metavar="NAME",
    help="The scorer that decides success, in logs with several.  [default: their headline]",
)
@click.option(
    "--success-when",
    metavar="SQL",
    help="A condition on a table's columns or on Inspect's scores, as in 'rating >= 4'.",
)
@click.option("--prune", is_flag=True, help="Archive what has vanished from under the paths.")
@click.option("--strict", is_flag=True, help="Exit 1 on any problem.")
@click.option(
    "--watch",
    is_flag=True,
    help="Keep following the paths, and show rates with intervals that hold at every look.",
)
@click.option(
    "--against",
    metavar="SIDE",
    help="Compare the watched runs, as side A, with this model, run or selector.",
)
@options.margin
@click.option(
    "--until-settled",
    is_flag=True,
    help="End the watch: with status 1 once the runs are worse in some suite and environment, and "
    "with 0 once all of the baseline's are settled otherwise or complete.",
)
@options.averaging
@options.confidence
@click.option(
    "--interval",
    type=click.FloatRange(0),
    default=2.0,
    show_default=True,
    metavar="SECONDS",
    help="The pause between passes of --watch.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Parse workers.  [default: one a core, to 8]",
)
@click.option("--scheduler", metavar="tcp://HOST:PORT", help="Scan and parse on this Dask cluster.")
@options.output_of_change
@options.database
def ingest(
    wh: "Warehouse",
    paths: tuple[str, ...],
    strict: bool,
    watch: bool,
    interval: float,
    printer: Printer,
    **settings: Any,
) -> None:
    """Read logs, evaluation payloads and tables of results into the warehouse.

    A PATH is a log root, a run, an episode, a zip or tar archive, a log of Inspect AI, a file of
    AgentEvalResult payloads, the results of Harbor, SWE-bench, tau2-bench or lm-evaluation-harness,
    a table (CSV, TSV, JSON Lines or Parquet), or - for standard input.
    Only what changed is read again, and nothing is ever deleted: a result that is replaced moves
    to an archived run. A file remembers its --column, --scorer and --success-when.

    \b
      flysearch-wh ingest all_logs
      flysearch-wh ingest logs/2025-06-01 --model GPT-5 --tag temperature=0
      flysearch-wh ingest airline.csv --column success=reward --model GPT-4o
      flysearch-wh ingest logs/new --watch --against GPT4o --until-settled
    """
    following = {name: settings.pop(name) for name in _OPTIONS_OF_WATCH}
    if watch:
        look = _follow(wh.follow(*paths, interval=interval, **following, **settings), printer)
        if following["until_settled"]:
            _exit_unless_passed(look)
        summary = look.summary if look else None
    else:
        source = click.get_current_context().get_parameter_source
        if given := [name for name in following if source(name) != ParameterSource.DEFAULT]:
            raise click.UsageError(f"--{given[0].replace('_', '-')} needs --watch.")
        with _progress_bar() as on_progress:
            summary = wh.ingest(*paths, on_progress=on_progress, on_note=note, **settings)
        for line in problem_lines(summary):
            note(line)
        printer.table(summary.table())
    if strict and summary and summary.problems:
        sys.exit(1)


def _follow(looks: Iterator["Look"], printer: Printer) -> "Look | None":
    """Show the looks until they end or Ctrl-C is pressed, and return the last."""
    look = None
    with suppress(KeyboardInterrupt), unmasked_interrupts(), showing_looks(printer) as show:
        for look in looks:
            show(look)
    return look


def _exit_unless_passed(look: "Look | None") -> None:
    if not (look and look.is_settled):
        note("Stopped before the comparison was settled.")
        sys.exit(_INTERRUPTED)
    if look.failure:
        note(f"Regression: {look.failure}")
        sys.exit(1)


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], object]]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading episodes", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
