"""`success --live`: rates with intervals that hold at every look."""

from collections import Counter
from dataclasses import replace
from statistics import fmean
from typing import Any

from warehouse.output.columns import key_columns
from warehouse.output.table import Table
from warehouse.results.live.conditions import WAITING, live_notes, require_live_conditions
from warehouse.results.live.order import finished_prefix, is_order_known, obstacle_of, whole_rounds
from warehouse.results.live.started import CellTasks, StartedTasks
from warehouse.stats.anytime import RATES, live_interval
from warehouse.trials.basis import quantity_of
from warehouse.trials.columns import rate_columns
from warehouse.trials.keys import sorted_groups
from warehouse.trials.notes import unscored_note
from warehouse.trials.tallies import Tallies


def live_rates(tallies: Tallies, keys: list[str]) -> Table:
    """Return a row for each group, with the figures of the tasks that count so far."""
    require_live_conditions(tallies.values())
    trials, started = tallies.trials, StartedTasks(tallies)
    groups = {key: list(started.of(tallies[key]).values()) for key in sorted_groups(tallies, keys)}
    figures = [_figures(cells, trials.selection.confidence) for cells in groups.values()]
    columns = [*rate_columns(quantity_of(its.metric for its in tallies.values())), WAITING]
    table = Table.of(
        [*key_columns(keys), *columns],
        (
            (*group, *(its[column.name] for column in columns))
            for group, its in zip(groups, figures, strict=True)
        ),
    )
    is_known = all(is_order_known(cell) for cells in groups.values() for cell in cells)
    waiting = sum(its["waiting"] for its in figures)
    obstacles = [obstacle_of(cell) for cells in groups.values() for cell in cells]
    notes = list(live_notes(trials, waiting, obstacles, is_order_known=is_known))
    if unscored := sum(its["unscored"] for its in figures):
        notes.append(unscored_note(trials, unscored))
    return replace(table, notes=tuple(notes))


def _figures(cells: list[CellTasks], confidence: float) -> dict[str, Any]:
    values = whole_rounds([finished_prefix(cell) for cell in cells])
    means = [value.mean for value in values if value.mean is not None]
    low, high = live_interval(Counter(means), RATES, confidence) if means else (None, None)
    return {
        "n": sum(value.trials for value in values),
        "successes": sum(value.successes for value in values),
        "rate": round(fmean(means), 13) if means else None,
        "ci_low": low,
        "ci_high": high,
        "sem": None,
        "unscored": sum(value.unscored for value in values),
        "waiting": sum(len(cell.tasks) for cell in cells) - len(values),
    }
