"""`episodes`: a list of the selected trials, under the names that `show` and `annotate` take."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.output.columns import Column, Kind, Visibility
from warehouse.output.table import Table
from warehouse.sources.registry import shared_traits
from warehouse.store.addresses import Addresses
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import integer_table
from warehouse.trials.abilities import rows_for
from warehouse.trials.keys import Keys, kept_table, natural_sorted
from warehouse.trials.notes import data_notes
from warehouse.trials.options import Patterns
from warehouse.trials.outcomes import IS_SCORED, OUTCOME
from warehouse.trials.selected import SelectedTrials, select_trials
from warehouse.trials.selection import Selection, matches
from warehouse.trials.sorting import part_note, require_count, sort_order, sorted_rows

Row = dict[str, Any]

# These keep a line short. The name holds the run and the episode.
_VISIBILITIES: dict[str, Visibility] = {
    **dict.fromkeys(("run", "episode", "success", "scenario_id"), "for_programs"),
    **dict.fromkeys(("model", "task", "environment"), "working"),
}
_LETTERS_BEFORE, _PASSAGE_LETTERS = 35, 90


def list_episodes(
    snapshot: Snapshot,
    selection: Selection,
    outcomes: Patterns = (),
    sort: Keys = (),
    limit: int | None = None,
    sample: int | None = None,
    seed: int = 0,
) -> Table:
    """Return a row for each selected, scored trial, with its notes and the keys that it is sorted
    by. The sample is drawn first, then sorted, then cut to the limit."""
    require_count("limit", limit)
    require_count("sample", sample)
    trials = with_outcome(select_trials(snapshot, replace(selection, unscored="skip")))
    notes = [*trials.notes, *data_notes(trials, trials.relation)]
    wanted, total = _with_outcomes(trials, [outcomes] if isinstance(outcomes, str) else outcomes)

    columns = ["model", "suite", "success", *shared_traits(trials.sources).listed_columns]
    order = sort_order(sort)
    if "name" in order:
        is_descending = order.pop("name")
        order |= dict.fromkeys(("run", "episode"), is_descending)
    keys = [key for key in (*order, *note_keys_of(trials)) if key not in ("run", "episode")]
    columns = list(dict.fromkeys([*columns, *keys]))
    # A digest of the name puts a trial at the same place in every warehouse and DuckDB release.
    shuffled = f"order by md5(concat_ws('/', {int(seed)}, run, episode, repeat)) limit {sample}"
    values = dict(zip(keys, trials.key_expressions(keys), strict=True))
    values = {name: values.get(name, name) for name in columns}
    rows = trial_rows(trials, values, f"where {wanted} {shuffled if sample else ''}")
    rows = sorted_rows(rows, order | {"run": order.get("run", False)})[:limit]
    drawn = f", drawn at random with seed {seed}" if sample and sample < total else ""
    advice = "" if len(rows) == sample else "--limit shows more."
    notes += part_note(len(rows), total, f"{trials.trial_word}s{drawn}", advice)
    if selection.text_patterns:
        columns.append("passage")
        passages = _passages(snapshot, selection.text_patterns[0], rows)
        for row in rows:
            row["passage"] = passages[row["source"], row["trial_id"]]
    for name in {"model", "task"}.intersection(columns):
        keys += [name] * any(str(row[name]) not in row["name"] for row in rows)
    declared = [_column(name, keys) for name in ("run", "episode", *columns)]
    return Table.of([Column("name", "key"), *declared], rows, notes)


def with_outcome(trials: SelectedTrials) -> SelectedTrials:
    """Give every trial an `outcome`. That of a flight also says how it failed."""
    outcome = f"coalesce(outcome, {OUTCOME})" if trials.sources_with("positions") else OUTCOME
    query = f"select columns(lambda c: c != 'outcome'), {outcome} as outcome from {trials.relation}"
    return replace(trials, relation=kept_table(trials.snapshot, query))


def trial_rows(trials: SelectedTrials, values: Mapping[str, str], clauses: str = "") -> list[Row]:
    """Return each trial's `name` and these values, which are SQL, in the order of its run.

    `clauses` follow the query's `from`, to choose among the trials.
    """
    own = ("source", "trial_id", "run_id", "run", "episode", "repeat")
    columns = {name: name for name in own} | dict(values)
    query = f"select {', '.join(columns.values())} from {trials.relation} {clauses}"
    rows = [dict(zip(columns, row, strict=True)) for row in trials.snapshot.fetch(query)]
    addresses = Addresses(trials.snapshot.fetch)
    addresses.expect(rows)
    rows.sort(key=lambda row: (row["episode"], row["repeat"]))
    for row in rows:
        row["name"], row["episode"] = addresses.of(row), addresses.name_in_run(row)
    return rows


def _column(name: str, keys: Sequence[str]) -> Column:
    """The `keys` are shown, although they might otherwise be left out."""
    visibility = "default" if name in keys else _VISIBILITIES.get(name, "default")
    spec = ".1f" if name.endswith("_m") else ""
    kind: Kind = "outcome" if name == "outcome" else "number" if spec else "text"
    return Column(name, kind, "", visibility, usual="unknown", spec=spec)


def _with_outcomes(trials: SelectedTrials, outcomes: Sequence[str]) -> tuple[str, int]:
    """Return the condition for a scored trial with one of the outcomes, and how many meet it."""
    test = matches("outcome", outcomes) if outcomes else "true"
    test = f"{IS_SCORED} and ({test} or {'failure' in outcomes} and not success)"
    [(total, present)] = trials.snapshot.fetch(
        f"select count(*) filter ({test}), list(distinct outcome) filter ({IS_SCORED}) "
        f"from {trials.relation}"
    )
    if not total:
        raise WarehouseError(
            f"No selected {trials.trial_word} has the outcome {' or '.join(outcomes)}. "
            f"Their outcomes are: {', '.join(sorted(present))}."
        )
    return test, total


def note_keys_of(trials: SelectedTrials) -> list[str]:
    rows = trials.snapshot.fetch(
        f"select distinct key from notes_on_trials semi join {trials.relation} "
        "using (source, trial_id)"
    )
    return natural_sorted(f"note.{key}" for (key,) in rows)


def _passages(snapshot: Snapshot, pattern: str, rows: Sequence[Row]) -> dict[tuple[str, int], str]:
    """Return, by source and trial id, the words around the pattern's first match in its texts."""
    ids = integer_table(trial_id=(row["trial_id"] for row in rows))
    passages = {}
    for source, trial_id, text, is_cut_before, is_cut_after in snapshot.fetch(
        f"select source, trial_id, substr(found, start, {_PASSAGE_LETTERS}), start > 1, "
        f"start + {_PASSAGE_LETTERS} <= length(found) from ("
        "select source, trial_id, "
        f"arg_min(text, position) filter (regexp_matches(text, {pattern}, 'i')) as found, "
        f"greatest(1, length(regexp_split_to_array(found, {pattern}, 'i')[1]) + 1 "
        f"- {_LETTERS_BEFORE}) as start "
        f"from {rows_for('texts')} semi join {ids} using (trial_id) "
        "group by source, trial_id having found is not null)"
    ):
        words = " ".join(text.split())
        passages[source, trial_id] = "..." * is_cut_before + words + "..." * is_cut_after
    return passages
