"""`success`: success rates, pass@k and pass^k, with intervals."""

from collections.abc import Sequence
from dataclasses import replace

from warehouse.errors import UsageError
from warehouse.output.columns import Column, Kind, Visibility, key_columns, program_columns
from warehouse.output.notes import Note, of_kind
from warehouse.output.rounding import Quantity
from warehouse.output.table import Table
from warehouse.results.rates.pass_rates import pass_rates
from warehouse.results.rates.pivot import pivoted
from warehouse.stats import Rate
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import integer_table
from warehouse.trials.abilities import source_can
from warehouse.trials.basis import basis_of, quantity_of
from warehouse.trials.columns import rate_columns
from warehouse.trials.counting import CountedTrials, count_trials
from warehouse.trials.keys import Group, Keys, sorted_groups, split_keys
from warehouse.trials.metrics import Metric, choose_metrics
from warehouse.trials.notes import counting_notes, interval_notes, pooling_notes
from warehouse.trials.selected import SelectedTrials, select_trials
from warehouse.trials.selection import Selection
from warehouse.trials.tallies import Tallies, Tally, reducer_of

DEFAULT_KEYS = ("run", "suite", "environment")


def success(
    snapshot: Snapshot,
    selection: Selection,
    by: Keys = DEFAULT_KEYS,
    *,
    pivot: str | None = None,
    pass_at: int | None = None,
    pass_all: int | None = None,
    live: bool = False,
) -> Table:
    """Return one row for each group of trials, with its rate and its count of unscored trials."""
    k = _k_of(selection, pass_at, pass_all)
    if live and k is not None:
        raise UsageError("--pass-at and --pass-all have no interval that holds at every look.")
    if pivot is not None and len(split_keys(pivot)) != 1:
        raise UsageError(f"--pivot takes one key, such as class, not {pivot!r}.")
    keys = split_keys([*split_keys(by), pivot or ""])
    selection = replace(selection, metric=selection.metric or "success")
    trials = _counted(select_trials(snapshot, selection), keys)
    is_by_task = k is None and trials.is_one_task(keys)
    tallies = Tallies(trials, trials.key_sql, are_trials_units=is_by_task)
    if not tallies.scored and (not tallies or selection.where):
        raise trials.nothing_matches()
    rated = [its for its in tallies.values() if its.has_ratings]
    if rated and k is not None:
        raise UsageError(
            "--pass-at and --pass-all count successes, and ratings have none. "
            "`ingest --success-when` says which ratings succeed, and --suite leaves them out."
        )
    shows_scores = selection.metric != "success"
    if rated and pivot is not None and not shows_scores:  # a pivot has one figure for each group
        return success(snapshot, replace(selection, metric="score"), by, pivot=pivot, live=live)
    shown = [its for its in tallies.values() if shows_scores or not its.has_ratings]
    metrics = [its.metric if shows_scores else Metric() for its in shown if its.n or not rated]
    basis = basis_of(trials, metrics or [its.metric for its in rated])
    if live:
        from warehouse.results.live.rates import live_rates  # NumPy is slow to import

        table = live_rates(tallies, keys)
    elif k is None:
        table = _rates(tallies, keys, basis.quantity)
    else:
        table = pass_rates(tallies, keys, k, pass_at is None)
    notes = [
        *trials.notes,
        *pooling_notes(keys, {group: its.slots for group, its in tallies.items()}),
        *table.notes,
        *(() if live else counting_notes(trials, tallies.values())),
    ]
    if pivot is not None:
        statement = f"{basis.quantity.heading}."
        notes.append(Note("intervals", statement, "", "method", confidence=selection.confidence))
        table = pivoted(table, keys, pivot.strip(), basis.quantity.lack)
    return replace(table, notes=tuple(notes), basis=basis)


def _counted(selected: SelectedTrials, keys: Sequence[str]) -> CountedTrials:
    """Count the trials. By run, a log that broke off keeps a row with its harness's own figure,
    although all its trials give way to those of a later log."""
    trials = count_trials(selected, keys)
    has_own_figures = trials.sources_without("criterion")
    if not ("run" in keys and has_own_figures and of_kind(trials.notes, "retried")):
        return trials
    rows = trials.snapshot.fetch(
        f"select run_id from {trials.with_left_out} where not {source_can('criterion')} "
        "group by run_id having bool_and(is_left_out and is_unfinished)"
    )
    is_broken_off = f"run_id in {integer_table(run_id=(run_id for (run_id,) in rows))}"
    return count_trials(selected, keys, apart=[f"case when {is_broken_off} then run_id end"])


def _k_of(selection: Selection, pass_at: int | None, pass_all: int | None) -> int | None:
    if pass_at is not None and pass_all is not None:
        raise UsageError("Give either --pass-at or --pass-all, since both set the rate.")
    if (k := pass_all if pass_at is None else pass_at) is None:
        return None
    if not (isinstance(k, int) and k >= 1):
        raise UsageError(f"K is a number of trials, from 1 up, not {k}.")
    if selection.metric not in (None, "success"):
        raise UsageError(
            "--pass-at and --pass-all count successes, so they take no "
            f"--metric {selection.metric}."
        )
    return k


def _rates(tallies: Tallies, keys: Sequence[str], quantity: Quantity) -> Table:
    trials, groups = tallies.trials, sorted_groups(tallies, keys)
    is_score = trials.selection.metric != "success"
    columns = [*key_columns(keys), *rate_columns(quantity)]
    rows = [(*group, *_figures(tallies[group], is_score=is_score)) for group in groups]
    rated = [its for its in tallies.values() if its.has_ratings and not is_score]
    notes = list(
        interval_notes(trials, (its for its in tallies.values() if is_score or not its.has_ratings))
    )
    if trials.selection.is_by_outcome and "score" not in keys and (scores := _scores(tallies)):
        statement = f"score is the mean with partial credit. Each {trials.task_word} counts once."
        if rated:
            statement = "Ratings have no success rate, and score is their mean."
            advice = "--metric score gives its interval, and `ingest --success-when` a rate."
            notes.append(Note("ratings", statement, advice))
        elif not is_score:
            notes.append(Note("partial_credit", statement, "", "method"))
        kind: Kind = (
            "share" if quantity_of(its.metric for its in scores.values()).is_fraction else "number"
        )
        visibility: Visibility = "for_programs" if is_score else "default"
        columns.append(Column("score", kind, "Mean score", visibility, spec=".2f"))
        means = {group: round(its.sums[0] / its.tasks, 13) for group, its in scores.items()}
        rows = [(*row, means.get(group)) for group, row in zip(groups, rows, strict=True)]
    if trials.has_reducers and "reducer" not in keys:
        columns.append(Column("reducer"))
        rows = [(*row, reducer_of([tallies[key]])) for key, row in zip(groups, rows, strict=True)]
    if is_score:
        columns += program_columns("metric")
        rows = [(*row, trials.selection.metric) for row in rows]
    return Table.of(columns, rows, notes)


def _figures(tally: Tally, *, is_score: bool) -> tuple[int | float | None, ...]:
    """Return a group's `rate_columns`. With ratings among its trials, it has no success rate."""
    has_rate = is_score or not tally.has_ratings
    rate = tally.rate() if has_rate else Rate(tally.n, None, None, None, None, None)
    return *rate, tally.unscored


def _scores(tallies: Tallies) -> dict[Group, Tally]:
    """Return each group's tally of scores, or nothing if no trial has partial credit."""
    trials = tallies.trials
    if not trials.sources_with("scores"):
        return {}
    metrics = choose_metrics(trials.snapshot, "score", trials.copied)
    if not any(metric.is_graded for metric in metrics.others.values()):
        return {}
    scored = replace(trials, metrics=metrics)
    scores = Tallies(scored, trials.key_sql, are_trials_units=tallies.are_trials_units)
    return {group: its for group, its in scores.items() if its.n}
