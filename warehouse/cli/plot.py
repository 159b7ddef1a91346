"""`plot`, with a command for each kind."""

from typing import TYPE_CHECKING, Any

import click

from warehouse.cli import options
from warehouse.cli.compare import compare_by, curve_options
from warehouse.cli.explain import behaviour_by, terms
from warehouse.cli.failures import failures_by
from warehouse.cli.options import everything
from warehouse.cli.plot_episode import awareness, figure_options, trajectory
from warehouse.cli.printing import Printer, note
from warehouse.output.escape import terminal

if TYPE_CHECKING:
    from warehouse.api import Warehouse


@click.group(subcommand_metavar="KIND [ARGS]...")
def plot() -> None:
    """Draw results or a flight to PNG, SVG or PDF. No display is needed.

    \b
      flysearch-wh plot leaderboard --out leaderboard.pdf
      flysearch-wh plot class --width 3.3in --no-title --out class.pdf
      flysearch-wh plot compare GPT4o Gemini --by class
    """


def _add(kind: str, summary: str, example: str, *own: options.Decorator) -> None:
    @plot.command(kind, help=f"{summary}\n\n\b\n  flysearch-wh plot {kind} {example}")
    @figure_options(kind)
    @options.stacked(*own)
    @options.selection
    @options.notes_option("warnings")
    @options.database
    def command(
        wh: "Warehouse", out: str, notes: str, by: tuple[str, ...] = (), **selection: Any
    ) -> None:
        figure = wh.plot(kind, out, by=by or None, **selection)
        if not selection["title"]:
            note(f"Caption: {getattr(figure, 'caption', '')}")
        Printer(notes=notes).print_notes(getattr(figure, "notes", ()))
        click.echo(terminal(out))


_success_by = options.by("model")
_sides = (click.argument("a"), click.argument("b"))

_add("class", "Success by object class.", "--suite FS-1", everything)
_add("height", "Success by start altitude.", "--run GPT4o-CityNew", everything)
_add("success", "Success by any key.", "--by collisions", _success_by, everything)
_add("leaderboard", "Models by suite and environment.", "-o board.pdf", everything)
_add("compare", "A forest plot of A minus B.", "GPT4o Gemini --by class", *_sides, compare_by)
_add("curve", "Success along training.", "--x tag.step --baseline base", curve_options)
_add("pairwise", "Every model against every other.", "--suite FS-1", everything)
_add(
    "versions",
    "Change across benchmark versions and suites.",
    "--environment city",
    everything,
)
_add("pareto", "Cost against success, and its front.", "--prices prices.toml", everything)
_add("failures", "The mix of outcomes.", "--model GPT4o --by class", failures_by)
_add("budget", "Success by glimpse budget.", "--suite FS-2", everything)
_add("threshold", "Success by threshold.", "--criterion strict", everything)
_add("funnel", "Where each model loses its flights.", "--suite FS-1", behaviour_by)
_add("descent", "Altitude against glimpse.", "--model GPT4o", behaviour_by)
_add("factors", "A forest plot of what goes with success.", "--suite FS-1", terms)
plot.add_command(trajectory)
plot.add_command(awareness)
