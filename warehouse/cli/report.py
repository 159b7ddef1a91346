"""The command `report`, which writes a site or runs a job once."""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from warehouse.cli import options
from warehouse.cli.printing import Printer, note
from warehouse.output.escape import terminal

if TYPE_CHECKING:
    from warehouse.api import Warehouse


@click.command()
@click.option("--out", metavar="DIR", help="Write a static site into this folder.")
@click.option("--no-episodes", is_flag=True, help="Leave out the episode browser.")
@click.option("--no-images", is_flag=True, help="Leave out the frames.")
@click.option("--config", metavar="JOB.toml", help="Run this job: ingest, and report what is new.")
@click.option(
    "--accept", is_flag=True, help="With --config: accept the nights that fail a gate as its level."
)
@click.option("--init", is_flag=True, help="Write a commented job.toml, or the file of --config.")
@options.selection
@options.database
def report(
    wh: "Warehouse",
    out: str | None,
    no_episodes: bool,
    no_images: bool,
    config: str | None,
    accept: bool,
    init: bool,
    **selection: Any,
) -> None:
    """Write a static site, or run a scheduled job.

    Prints the path of what it wrote. A job with nothing new prints none, and one with a failed
    gate exits 1.

    \b
      flysearch-wh report --out site --suite FS-1
      flysearch-wh report --init
      flysearch-wh report --config job.toml
    """
    if accept and (init or not config):
        raise click.UsageError("--accept goes only with --config JOB.toml.")
    if init:
        _refuse_other_options("--init")
        click.echo(terminal(str(wh.init_job(config or "job.toml"))))
    elif config:
        _refuse_other_options("--config")
        _run_job(wh, config, accept=accept)
    elif out:
        index = wh.report(
            out, episodes=not no_episodes, images=not no_images, on_note=note, **selection
        )
        click.echo(terminal(str(index)))
    else:
        raise click.UsageError("Give --out DIR for a site, --config JOB.toml for a job, or --init.")


def _refuse_other_options(mode: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and option.name not in ("config", "accept", "init"):
            raise click.UsageError(
                f"{option.opts[0]} does not go with {mode}: the job file holds a job's settings."
            )


def _run_job(wh: "Warehouse", config: str, *, accept: bool) -> None:
    result = wh.run_job(config, accept=accept, on_note=note)
    if result.is_new:
        click.echo(terminal(str(result.report)))
    Printer().print_notes([result.summary, *(() if result.is_new else result.failed_gates)])
    Printer().print_notes(result.failed_commands)
    if result.failed_gates or result.failed_commands:
        raise SystemExit(1)
