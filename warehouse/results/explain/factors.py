"""`factors`: what goes with success, by a logistic regression that is clustered by task."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.columns import Column, interval
from warehouse.output.notes import Note, listed, of_kind
from warehouse.output.table import Table
from warehouse.results.explain.factor_design import (
    DesignColumn,
    Floats,
    design_columns,
    observe,
    term_keys,
)
from warehouse.results.explain.factor_replicates import replicated_entries, replicated_tasks
from warehouse.sources.registry import TRAITS
from warehouse.stats import holm
from warehouse.stats.regression import FitError, fit_logistic, independent_columns
from warehouse.store.snapshot import Snapshot
from warehouse.trials.basis import basis_of
from warehouse.trials.counting import CountedTrials, count_trials
from warehouse.trials.entry_rows import entry_name_sql, labels_apart
from warehouse.trials.keys import KEY_ALIASES, Keys, split_keys
from warehouse.trials.notes import data_notes, interval_notes, pooling_notes, slots_by_group
from warehouse.trials.selected import select_trials
from warehouse.trials.selection import Selection

_COLUMNS = (
    Column("term", "key", detail=lambda row: row["versus"]),
    Column("versus", visibility="for_programs"),
    Column("odds_ratio", "number", spec="#.3g"),
    *interval("odds_ratio"),
    Column("p_value", "p", visibility="working"),
    Column("effect_points", "number", "Effect (points)", spec="+.1f"),
    Column("p_adjusted", "p"),
)

# A fit needs this many successes, and as many failures: in all, and for each coefficient.
_FEWEST_EVENTS, _FEWEST_EVENTS_EACH = 10, 2


def factors(snapshot: Snapshot, selection: Selection, terms: Keys | None = None) -> Table:
    """Return a row for each effect, with the other terms held fixed.

    Raises WarehouseError if the data are too few or too regular for a fit.
    """
    selection.require_outcomes("The regression of factors")
    selected = select_trials(snapshot, replace(selection, metric=selection.metric or "success"))
    defaults = max((TRAITS[name].factor_terms for name in selected.sources), key=len)
    if not (keys := split_keys(defaults if terms is None else terms)):
        raise UsageError("Name at least one term, as in --terms model,start_offset_m.")
    trials = count_trials(selected, list(term_keys(keys).values()))
    if terms is None and labels_apart(trials):  # the first term is the model
        trials = replace(trials, key_sql=[entry_name_sql(trials), *trials.key_sql[1:]])
    notes = [*trials.notes, *data_notes(trials, trials.copied), *_pooling_notes(trials, keys)]
    replicated, replicated_group = replicated_entries(trials, keys)
    data = observe(trials, keys, replicated_group)
    notes += data.notes
    counts, successes = data.trials[data.kept], data.successes[data.kept]
    weights = data.weights[data.kept]
    try:
        _require_events(counts, successes, _FEWEST_EVENTS)
        columns = list(design_columns(data))
        design = np.column_stack([np.ones(len(counts)), *(each.values for each in columns)])
        independent = independent_columns(design)
        if redundant := [each.name for n, each in enumerate(columns, 1) if n not in independent]:
            reason = "constant, or determined by the terms before"
            statement = f"Dropped {listed(redundant, 20)} from the terms: {reason}."
            notes.append(Note("dropped", statement, terms=redundant, reason=reason, count=0))
        columns, design = [columns[n - 1] for n in independent[1:]], design[:, independent]
        if not columns:
            raise FitError(f"there is no variation in {listed(keys)}")
        _require_events(counts, successes, _FEWEST_EVENTS_EACH * len(independent))
        fit = fit_logistic(
            design, data.weighted_successes[data.kept], weights, data.tasks[data.kept]
        ).with_replicates(replicated_tasks(data, design, replicated))
    except FitError as error:
        lines = [f"The fit fails: {error}. Select more {trials.trial_word}s, or use fewer --terms."]
        raise WarehouseError("\n".join(lines + data.notes)) from None

    with np.errstate(over="ignore"):
        odds = np.exp([fit.coefficients, *fit.interval(selection.confidence)])
    figures = [
        [None if math.isnan(figure) else figure for figure in row]
        for row in np.column_stack([*odds, fit.p_values()])[1:].tolist()
    ]
    effects = _average_effects(columns, fit.coefficients[1:], design @ fit.coefficients, weights)
    adjusted = holm(1.0 if p is None else p for *_, p in figures)
    rows = [
        (column.name, column.versus, *its_figures, effect, None if None in its_figures else p)
        for column, its_figures, effect, p in zip(columns, figures, effects, adjusted, strict=True)
    ]
    if untested := [row[0] for row in rows if None in row]:
        statement = (
            f"No interval for {listed(untested)}: the effect is the same on every "
            f"{trials.task_word}, so its error cannot be estimated."
        )
        notes.append(Note("no_interval", statement, terms=untested))
    notes += _method_notes(trials, int(counts.sum()), fit.clusters)
    notes += of_kind(list(interval_notes(trials, replicated)), "replicates")
    return Table.of(_COLUMNS, rows, notes, basis=basis_of(trials))


def _require_events(trials: Floats, successes: Floats, fewest: int) -> None:
    won, lost = int(successes.sum()), int((trials - successes).sum())
    if min(won, lost) < fewest:
        raise FitError(
            f"it needs at least {fewest} successes and {fewest} failures, and has {won} and {lost}"
        )


def _average_effects(
    columns: Sequence[DesignColumn], coefficients: Floats, log_odds: Floats, trials: Floats
) -> Iterator[float]:
    """Yield the mean change in the chance of success, in points, for each column.

    A number goes up by one unit. A level takes the place of its reference level.
    """
    parts: dict[str, Floats] = {}
    for column, coefficient in zip(columns, coefficients, strict=True):
        key = KEY_ALIASES.get(column.key, column.key)
        parts[key] = parts.get(key, 0) + coefficient * column.values
    if "environment" in parts:  # environments are compared by their reference classes
        parts["environment"] = parts["environment"] + parts.get("object_class", 0)
    for column, coefficient in zip(columns, coefficients, strict=True):
        before, weights = log_odds, trials
        if column.scope is not None:
            before = log_odds - parts[KEY_ALIASES.get(column.key, column.key)]
            weights = trials * column.scope
        yield 100 * float(np.average(expit(before + coefficient) - expit(before), weights=weights))


def _pooling_notes(trials: CountedTrials, keys: Sequence[str]) -> Iterator[Note]:
    labels = {
        key: sql
        for key, sql in zip(keys, trials.key_sql, strict=True)
        if key in ("run", "model", "agent", "settings", "version", "benchmark_version")
        or key.startswith("tag.")
    }
    slots = slots_by_group(trials, list(labels.values()))
    if of_kind(pooling_notes(list(labels), slots), "pooled_entries"):
        statement = (
            "the fit pools a model's agents, versions, settings, ablations or synthetic runs."
        )
        yield Note("pooled_entries", statement, "The term run keeps them apart.", "warning")
    suites = sorted({slot.cell.suite for its in slots.values() for slot in its})
    if len(suites) > 1 and "suite" not in keys:
        statement = f"The fit pools the suites {listed(suites)}."
        yield Note("pooled_suites", statement, "--suite picks one.")


def _method_notes(trials: CountedTrials, count: int, tasks: int) -> Iterator[Note]:
    selection = trials.selection
    unit = trials.cluster_key or trials.task_word
    units = "clusters" if trials.cluster_key else f"{unit}s"
    is_score = selection.metric == "score" or bool(trials.metrics.others)
    statement = (
        f"Logistic regression{' of the score' * is_score} on {count:,} "
        f"{trials.trial_word}s of {tasks:,} {units}, with {selection.confidence * 100:g}% "
        f"intervals clustered by {unit}. Adjusted p-values are Holm's over the rows."
    )
    yield Note("regression", statement, severity="method", n=count, tasks=tasks)
    statement = "These are associations with the other terms held fixed, and need not be causes."
    yield Note("associations", statement)
