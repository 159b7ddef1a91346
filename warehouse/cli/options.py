"""Options that commands share."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, get_args

import click

from warehouse.cli.printing import Printer
from warehouse.trials.options import MetricName

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FORMATS = ("table", "csv", "json", "json-safe", "markdown", "latex")
_LIMIT_FOR_PEOPLE = 50


def stacked(*decorators: Decorator) -> Decorator:
    """Combine decorators into one, which lists their options in the order given."""
    return lambda command: functools.reduce(lambda f, add: add(f), reversed(decorators), command)


def database(command: Command) -> Command:
    """Adds --db and --wait, and passes the command a `Warehouse` as `wh`."""

    @click.option(
        "--db",
        metavar="PATH",
        help="The warehouse.  [default: $FLYSEARCH_WH_DB, else flysearch.duckdb]",
    )
    @click.option(
        "--wait",
        type=click.FloatRange(0),
        metavar="SECONDS",
        help="How long to wait for a program that has it open read-write.  [default: 30]",
    )
    @functools.wraps(command)
    def with_warehouse(db: str | None, wait: float | None, **arguments: Any) -> Any:
        from warehouse.api import Warehouse

        return command(wh=Warehouse(db) if wait is None else Warehouse(db, wait=wait), **arguments)

    return with_warehouse


def pairs(
    _context: click.Context, _option: click.Parameter, texts: Sequence[str]
) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise click.BadParameter(f"expected KEY=VALUE, found {text!r}.")
    return {key.strip(): value for key, _, value in (text.partition("=") for text in texts)}


def _filter(name: str) -> Decorator:
    help = f"Only this {name.replace('-', ' ')}; repeatable."
    return click.option(f"--{name}", multiple=True, metavar="GLOB", help=help)


def _tags(help: str) -> Decorator:
    return click.option(
        "--tag", "tags", multiple=True, metavar="KEY=VALUE", callback=pairs, help=help
    )


def by(default: str) -> Decorator:
    """Return the option --by of a command that groups trials by these keys unless told to."""
    help = (
        "class, height, param.NAME, tag.NAME, note.NAME, or columns of trials, episode_outcomes "
        "or episode_behaviour. KEY:WIDTH bins a number; '' gives one row.  "
        f"[default: {default}]"
    )
    return click.option("--by", multiple=True, metavar="KEY,...", help=help)


def limit(unlimited: str) -> Decorator:
    """Return the option --limit of a list. `unlimited` says when it has none by default."""
    default = f"{_LIMIT_FOR_PEOPLE}, but all for {unlimited}"
    help = f"List at most so many; 0 lists all.  [default: {default}]"
    return click.option("--limit", type=click.IntRange(0), metavar="N", help=help)


def rows_to_list(limit: int | None, printer: Printer) -> int | None:
    """Return the limit that --limit and --format ask for, or None for all rows."""
    is_for_people = printer.format in ("table", "markdown", "latex")
    return _LIMIT_FOR_PEOPLE if limit is None and is_for_people else limit or None


def notes_option(default: str) -> Decorator:
    return click.option(
        "--notes",
        type=click.Choice(["all", "warnings", "none"]),
        default=default,
        show_default=True,
        help="Which notes to print.",
    )


def printing(notes: str = "warnings") -> Decorator:
    """Add --format, --wide and --notes, and pass the command a `Printer` as `printer`."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--format",
            type=click.Choice(FORMATS),
            default="table",
            show_default=True,
            help="How to print.",
        )
        @click.option("--wide", is_flag=True, help="Show working, empty and constant columns too.")
        @notes_option(notes)
        @functools.wraps(command)
        def with_printer(format: str, wide: bool, notes: str, **arguments: Any) -> Any:
            return command(printer=Printer(format, wide, notes), **arguments)

        return with_printer

    return decorate


output = printing()
output_of_change = printing("all")  # the notes of a command that writes say what it did

# These pass the keywords of `results.selection.Options`.
filters = stacked(
    *map(_filter, ("run", "model", "agent", "suite", "environment", "benchmark-version")),
    click.option(
        "--source",
        multiple=True,
        metavar="GLOB",
        help="Only this source: flysearch, automata, inspect or table; repeatable.  "
        "[default: flights, if any are selected]",
    ),
    _tags("Only runs with this tag; repeatable."),
    click.option(
        "--where",
        metavar="SQL",
        help="Only rows for which this condition holds. It can use behaviour columns, param.NAME, "
        "tag.NAME and note.NAME.",
    ),
    click.option(
        "--says",
        metavar="TEXT",
        help="Only trials that have this text, in any case. Of a flight, the replies are searched.",
    ),
    click.option(
        "--says-regex",
        metavar="PATTERN",
        help="Only trials with a text in which this regular expression matches, in any case.",
    ),
)
criterion = stacked(
    click.option(
        "--criterion",
        type=click.Choice(["official", "strict", "unclaimed"]),
        default="official",
        show_default=True,
        help="What counts as claiming the target. For flights only.",
    ),
    click.option(
        "--threshold",
        type=float,
        default=10.0,
        show_default=True,
        metavar="M",
        help="Greatest height above the target, in metres. For flights only.",
    ),
)
everything = click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Also show synthetic runs and ablations, apart from real runs.",
)
margin = click.option(
    "--margin",
    type=float,
    metavar="FRACTION",
    help="Test whether A is no worse than B, or equivalent, within a margin such as 0.05. "
    "For an amount, that is 5% of the other side's mean.",
)
live = click.option(
    "--live",
    is_flag=True,
    help="Give an answer that stays valid however often it is asked, while a run goes on.",
)
leaderboard_by = click.option(
    "--by",
    type=click.Choice(["environment", "suite"]),
    default="environment",
    show_default=True,
    help="Give a row for each environment of a suite, or for the suite's total.",
)
uncertainty = click.option(
    "--uncertainty",
    type=click.Choice(["interval", "sem", "none"]),
    default="interval",
    show_default=True,
    help="What follows a rate in the formats for people; sem is the standard error.",
)
unscored = click.option(
    "--unscored",
    type=click.Choice(["skip", "fail"]),
    default="skip",
    show_default=True,
    help="Leave trials that cannot be scored out of a rate, or count them as failures.",
)
confidence = click.option(
    "--confidence",
    type=float,
    default=0.95,
    show_default=True,
    help="The intervals' level. Tests reject below 1 minus it.",
)
intervals = stacked(
    unscored,
    click.option(
        "--ci",
        type=click.Choice(["exact", "wilson"]),
        default="exact",
        show_default=True,
        help="The interval of a rate; exact is Clopper-Pearson.",
    ),
    confidence,
)
scorer = click.option(
    "--scorer",
    metavar="NAME",
    help="Judge by this scorer, where logs have several.  [default: that of the logs' headline]",
)
metric = click.option(
    "--metric",
    type=click.Choice(get_args(MetricName)),
    help="What is averaged. spl is success weighted by path length. Of an amount, such as cost, "
    "less is better.  [default: success, but leaderboard, compare, curve, versions and "
    "tasks take the score where outcomes are partial credit or ratings]",
)
prices = click.option(
    "--prices",
    metavar="FILE",
    help="A TOML file with each model's price for tokens or for a glimpse. It gives a cost to "
    "the trials that logged none.",
)
averaging = stacked(
    metric,
    click.option(
        "--replicate",
        metavar="KEY",
        help="Allow for the variation between the values of this key, or with none take them all "
        "for repeats.  [default: seeds, or else runs]",
    ),
    click.option(
        "--cluster",
        metavar="KEY",
        help="Allow for tasks that come in groups, such as param.repository or class. none takes "
        "all tasks for independent.  [default: the key that the logs name]",
    ),
)
selection = stacked(filters, criterion, scorer, averaging, prices, intervals)

labels = stacked(
    click.option("--model", metavar="NAME", help="Label the runs with this model."),
    click.option("--agent", metavar="NAME", help="Label them with this agent."),
    click.option("--benchmark-version", metavar="VERSION", help="Label them with this version."),
    click.option("--suite", metavar="NAME", help="Put all their episodes in this suite."),
    click.option("--ablation/--no-ablation", default=None, help="Mark them as ablations, or not."),
    _tags("Tag them; repeatable."),
)
