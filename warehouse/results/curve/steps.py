"""The rate at each step of a curve, its best step, and each step against a baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any

import numpy as np

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.notes import Note, listed
from warehouse.output.rounding import Quantity
from warehouse.results.compare.differences import tested_rows
from warehouse.results.compare.matchup import count_sides, match_up
from warehouse.results.compare.notes import side_notes
from warehouse.results.compare.rows import compared_rows
from warehouse.results.compare.sides import Side, find_sides, side_runs
from warehouse.results.curve.totals import (
    StepParts,
    Weights,
    curve_weights,
    in_cells,
    weighed_tests,
)
from warehouse.results.curve.wording import LearningCurve, Row, curve_columns, describe
from warehouse.stats.checkpoints import cross_fitted_rate, selection_confidence
from warehouse.stats.task_results import mean_table
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import integer_table
from warehouse.trials.basis import basis_of
from warehouse.trials.counting import CountedTrials
from warehouse.trials.coverage import could_overtake, highest_whole, standings_of
from warehouse.trials.entries import Cell, CellLabels, cell_order, entry_order
from warehouse.trials.entry_rows import entries_of, entry_key, entry_of, names_of
from warehouse.trials.keys import natural_order, natural_sorted, split_keys
from warehouse.trials.metrics import common_metric
from warehouse.trials.notes import (
    counting_notes,
    interval_notes,
    replicate_key_notes,
    synthetic_notes,
)
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.selected import SelectedTrials, select_trials
from warehouse.trials.selection import Selection
from warehouse.trials.tallies import Tallies, Tally

# The columns that come from the comparison with the baseline, and their names there.
_AGAINST_BASELINE = {
    "baseline_rate": "rate_b",
    "difference": "difference",
    "difference_low": "ci_low",
    "difference_high": "ci_high",
    "p_value": "p_value",
    "p_adjusted": "p_adjusted",
    "paired": "paired",
    "n_compared": "n",
}


def curve(
    snapshot: Snapshot,
    selection: Selection,
    x: str,
    baseline: str | None = None,
    totals: Sequence[Weights] = (),
) -> LearningCurve:
    """Return a row for each value of the key `x` among the selected trials, in numeric order.

    Where a step has several entries, each has a row. A step pools its trials, unless the `totals`
    of a leaderboard's suites are given. Then it has the figure that it has on that leaderboard.
    """
    if split_keys(x) != [x] or x == selection.replicate:
        raise UsageError(f"--x takes one key, such as tag.step, other than --replicate; not {x!r}.")
    selected = select_trials(snapshot, selection)
    [x_sql] = selected.key_expressions([x])
    has_x = f"coalesce(({x_sql})::varchar != '', false)"
    side = None if baseline is None else find_sides(snapshot, baseline)[0]
    relation = _with_baseline(selected, has_x, side)
    # A tag is a setting where it needs to be. Any other key tells entries apart only here.
    apart = [] if x.startswith("tag.") else [f"case when is_a then {x_sql} end"]
    both = count_sides(replace(selected, relation=relation), [x], apart)
    if weights := curve_weights(both.where("is_a"), totals) if totals else {}:
        both = both.where(f"({in_cells(weights)})")
    trials = both.where("is_a")
    entry_sql = entry_key(trials, [x_sql])
    tallies = Tallies(trials, [x_sql, entry_sql])
    if not tallies.scored:
        if not snapshot.fetch(f"from {selected.relation} where {IS_SCORED} limit 1"):
            raise selected.nothing_matches()
        raise WarehouseError(f"No selected {trials.trial_word} with a score has {x}.")
    cells = sorted({slot.cell for its in tallies.values() for slot in its.slots}, key=cell_order)
    ratings = [cell for cell in cells if trials.metrics.of(cell).is_rating]
    if 0 < len(ratings) < len(cells):
        raise WarehouseError(
            f"The ratings of {listed(ratings)} cannot be averaged with the results of "
            f"{listed(cell for cell in cells if cell not in ratings)}. Choose one with --suite."
        )
    parts = StepParts(tallies, [x_sql, entry_sql], weights)
    names = names_of(tallies.values(), x.removeprefix("tag."))
    groups = sorted(
        tallies, key=lambda g: (natural_order(g[:1], [x]), entry_order(entry_of(tallies[g])))
    )
    blank = dict.fromkeys(each.name for each in curve_columns(x, Quantity(), has_entries=False))
    rows = {group: blank | {x: group[0]} | _row(tallies[group], parts, names) for group in groups}
    rated = {tallies[group]: row for group, row in rows.items() if row["n"]}
    rivals = _mark_best(rated, parts, selection.confidence)
    notes = [
        *trials.notes,
        *counting_notes(trials, tallies.values()),
        *interval_notes(trials, rated),
        *replicate_key_notes(trials, {its: f"{x} {row[x]}" for its, row in rated.items()}),
    ]
    if side is not None:
        notes += _against_baseline(both, side, x, entry_sql, rows, weights)
    notes += _scope_notes(selected, has_x, x, side)
    if len(cells) > 1 or (weights and len(totals) > 1):
        notes.append(_cells_note(cells, is_weighed=bool(weights)))
    notes += synthetic_notes(its.slots for its in tallies.values())
    basis = basis_of(trials, (its.metric for its in rated))
    entries = {
        names[its]: entry for its, entry in entries_of(names, x.removeprefix("tag.")).items()
    }
    table = describe(x, list(rows.values()), notes, basis, trials, baseline, entries, rivals)
    return replace(table, cells=tuple(cells))


def _with_baseline(selected: SelectedTrials, has_x: str, baseline: Side | None) -> str:
    """Return the steps as side A, and as side B the whole baseline, to which only the filters of
    tasks apply."""
    steps = f"select *, true as is_a, false as is_b from {selected.relation} where {has_x}"
    if baseline is None:
        return f"({steps})"
    labels: dict[str, Any] = dict.fromkeys(("run", "model", "agent", "benchmark_version"), ())
    of_tasks = replace(selected.selection, **labels, tags={}, where=None, source=selected.sources)
    relation = select_trials(selected.snapshot, of_tasks, [baseline.condition()]).relation
    return (
        f"({steps} union all by name "
        f"select *, false as is_a, true as is_b from {relation} where {baseline.condition()})"
    )


def _row(tally: Tally, parts: StepParts, names: dict[Tally, str]) -> Row:
    return {
        **parts.rate(tally)._asdict(),
        **(parts.replicate_columns(tally) if tally.n else {}),
        "unscored": tally.unscored,
        "is_best": False,
        "is_partial": True,
        "metric": tally.metric.name,
        "entry": names[tally],
    }


def _mark_best(rows: dict[Tally, Row], parts: StepParts, confidence: float) -> list[Row]:
    """Mark the partial steps, and the earliest of those with the best rate among the others.

    If unscored trials could put other steps ahead of that one, return it followed by those instead.
    """
    if not (tallies := list(filter(parts.has_all, rows))):
        return []
    rates = [rows[its]["rate"] for its in tallies]
    standings = standings_of(rates, parts.by_cell(tallies), parts.weights)
    for its, standing in zip(tallies, standings, strict=True):
        rows[its]["is_partial"] = standing.is_partial
    if not (leaders := highest_whole(standings)):
        return []
    if tallies[leaders[0]].metric.is_failure((best := rows[tallies[leaders[0]]])["rate"]):
        return []
    if rivals := could_overtake(standings, leaders[0]):
        return [best, *(rows[tallies[n]] for n in rivals)]
    whole = [its for its in tallies if not rows[its]["is_partial"]]
    metric = common_metric(its.metric for its in whole)
    tables = [
        mean_table([its.for_pairing.by_task.results(metric) for its in cell])
        for cell in parts.by_cell(whole)
    ]
    sizes = [table.shape[1] for table in tables]
    task_weights = np.repeat(np.divide(parts.weights, sizes) * sum(sizes), sizes).round(12)
    cross_fitted = cross_fitted_rate(metric.sign * np.hstack(tables), task_weights.tolist())
    if cross_fitted is not None:
        cross_fitted = metric.unscaled(metric.sign * cross_fitted + 0.0)
    # Picking the best flatters it, so only the limit on its worse side moves.
    wider = parts.rate(tallies[leaders[0]], selection_confidence(confidence, len(whole)))
    best |= {
        "is_best": True,
        "selection_ci_low": wider.ci_low if metric.sign > 0 else best["ci_low"],
        "selection_ci_high": best["ci_high"] if metric.sign > 0 else wider.ci_high,
        "cross_fitted_rate": cross_fitted,
    }
    return []


def _against_baseline(
    both: CountedTrials,
    baseline: Side,
    x: str,
    entry_sql: str,
    rows: dict[Any, Row],
    weights: Weights,
) -> list[Note]:
    """Add each step's difference from the whole baseline to its row, and return the notes on it."""
    snapshot, stored = both.snapshot, side_runs(both.snapshot)
    run_ids = snapshot.fetch(f"select distinct run_id from {both.copied} where is_a")
    runs = {run_id: stored[run_id] for (run_id,) in run_ids if run_id not in baseline.runs}
    if not runs:
        raise WarehouseError(f"The baseline {baseline.name} holds every selected checkpoint.")
    trials = replace(both.where(f"is_b or run_id in {integer_table(run_id=runs)}"), notes=())
    matchup = match_up(trials, Side("the checkpoint", runs, {"run": []}), baseline)
    if entry_key(matchup.in_common_cells.where("not is_a"), ()) != "null":
        raise WarehouseError(
            f"The baseline {baseline.name} holds several entries, such as checkpoints or versions. "
            "Choose one, as in run=NAME or model=NAME,tag.step=0."
        )
    compared = compared_rows(
        matchup, [x], entry_sql=f"case when is_a then {entry_sql} end", is_b_whole=True
    )
    groups = {tally: (step, entry) for (_, entry, step), tally in compared.tallies.items()}
    tested = tested_rows(matchup, compared)
    if len(weights) > 1:
        tested = weighed_tests(tested, matchup, compared, weights)
    for found in tested:
        columns = {ours: found[theirs] for ours, theirs in _AGAINST_BASELINE.items()}
        rows[groups[found["contrast"].sides[0]]] |= columns | {"verdict": found["verdict"]}
    of_baseline = {found["contrast"].sides[1]: baseline.name for found in tested}
    return [
        *(
            note
            for note in matchup.notes
            if note.values.get("side") != matchup.a.name or note.severity == "warning"
        ),
        *side_notes(matchup, compared, is_a=False),
        *interval_notes(trials, of_baseline),
        *replicate_key_notes(trials, of_baseline),
    ]


def _scope_notes(
    selected: SelectedTrials, has_x: str, x: str, baseline: Side | None
) -> Iterator[Note]:
    """Say which selected runs are not on the curve."""
    lacking = selected.snapshot.fetch(
        f"select distinct run_id, run from {selected.relation} where not {has_x}"
    )
    of_baseline = baseline.runs if baseline else {}
    if runs := natural_sorted(run for run_id, run in lacking if run_id not in of_baseline):
        yield Note("no_step", f"Left out, since they have no {x}: {listed(runs)}.", runs=runs)


def _cells_note(cells: Sequence[Cell], *, is_weighed: bool) -> Note:
    statement = f"The curve pools {listed(starmap(CellLabels(cells).name, cells))}."
    if is_weighed:
        suites = list(dict.fromkeys(str(Cell(cell.suite, None)) for cell in cells))
        figure = "the mean of the totals" if suites[1:] else "the total"
        statement = f"The curve gives {figure} of {listed(suites)}."
    return Note("pooled_cells", statement, "--suite and --environment choose one.")
