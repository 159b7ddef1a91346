"""The command line: parse, call the library, print."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from warehouse.errors import UsageError, WarehouseError, unmasked_interrupts
from warehouse.version import __version__

# The commands by the user's task, each with its module and summary. Only one is imported.
GROUPS = {
    "Get started": {
        "demo": ("demo", "Try it on synthetic logs, or dry-run your own agent."),
    },
    "Bring results in": {
        "ingest": ("ingest", "Read logs, tables or another warehouse."),
        "runs": ("inventory", "List the stored runs."),
        "label": ("manage", "Set the model, agent, version, suite or tags of runs."),
        "remove": ("manage", "Remove runs from the warehouse."),
        "check": ("inventory", "Find what could make a number wrong."),
    },
    "See how models did": {
        "success": ("rates", "Success rates with intervals."),
        "leaderboard": ("compare", "Who is best in each suite and environment."),
        "compare": ("compare", "Test whether one model beats another."),
        "curve": ("compare", "Success along training, and the best checkpoint."),
        "versions": ("compare", "Models across benchmark versions and suites."),
        "plan": ("plan", "What to run next, and how much a comparison needs."),
        "costs": ("costs", "What a success costs, and who is better and cheaper."),
        "evals": ("rates", "Match rates of agent evaluations."),
    },
    "Find out why": {
        "failures": ("failures", "Why episodes failed."),
        "behaviour": ("explain", "How models fly, and what they see."),
        "factors": ("explain", "What makes a scenario hard."),
        "tasks": ("tasks", "Which tasks are hard, and which moved between versions."),
        "episodes": ("explain", "List, search and sample episodes."),
        "show": ("show", "Episodes with their dialogue, or all trials of a task."),
        "annotate": ("explain", "Put notes on episodes."),
    },
    "Ask your own questions": {
        "sql": ("sql", "Run a read-only query, or open a prompt."),
        "schema": ("inventory", "List the views to start from, and their columns."),
    },
    "Hand results on": {
        "plot": ("plot", "Draw results or a flight to PNG, SVG or PDF."),
        "report": ("report", "Write a static site, or run a scheduled job."),
        "paper": ("paper", "Write a results section: tables, figures and numbers."),
        "appendix": ("appendix", "Write episodes as a TeX appendix."),
        "submit": ("paper", "Check and pack runs for FlySearch's leaderboard."),
        "export": ("export", "Back up the warehouse, or write data files."),
        "schedule": ("schedule", "Print a crontab line or systemd units for a job."),
    },
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"{__name__}.{COMMANDS[cmd_name][0]}")
        return getattr(module, cmd_name)  # type: ignore[no-any-return]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, group in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, (_, text) in group.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with unmasked_interrupts():
                result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except UsageError as error:
            raise click.UsageError(_message(str(error))) from None
        except WarehouseError as error:
            raise click.ClickException(_message(str(error))) from None

    def main(self, *arguments: Any, **keywords: Any) -> Any:
        """Report the system's errors, also those in printing the help. click ends quietly on a
        closed pipe."""
        try:
            return super().main(*arguments, **keywords)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # standard output may be what failed
            where = f"{error.filename}: " if error.filename else ""
            click.ClickException(_message(f"{where}{error.strerror or error}.")).show()
            sys.exit(1)


def _message(text: str) -> str:
    """Wrap the text of an error, allowing for the word that click puts before it."""
    from warehouse.cli.printing import wrapped

    return wrapped(f"Error: {text}", sys.stderr).removeprefix("Error:").removeprefix(" ")


class _StandardOutput(io.FileIO):
    """Standard output, with its name in its errors."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            error.filename = "Standard output cannot be written"
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="flysearch-wh")
def cli() -> None:
    """A SQL results warehouse for agent benchmarks.

    \b
      flysearch-wh ingest all_logs
      flysearch-wh success
      flysearch-wh compare GPT4o Gemini
    """


def main() -> None:
    gc.set_threshold(200_000)  # start-up makes many objects and no garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads only slow the start
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(_StandardOutput(sys.stdout.fileno(), "w", closefd=False)),
            sys.stdout.encoding,
            "backslashreplace",
            line_buffering=sys.stdout.line_buffering or sys.stdout.write_through,
        )
    try:
        cli(prog_name="flysearch-wh")
    finally:
        gc.freeze()  # so that Python skips its final garbage collection, which is slow
