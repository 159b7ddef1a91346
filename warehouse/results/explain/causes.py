"""`failures --by note.KEY`: how the labelled failures divide among the texts of a note."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from warehouse.errors import WarehouseError
from warehouse.output.columns import Column, Row, interval, key_columns
from warehouse.output.notes import Note, listed, of_kind
from warehouse.output.table import Table
from warehouse.stats import estimate_rate
from warehouse.store.snapshot import Snapshot
from warehouse.trials.basis import basis_of
from warehouse.trials.counting import CountedTrials, count_trials
from warehouse.trials.keys import Group, Keys, sorted_groups, split_keys
from warehouse.trials.notes import data_notes, pooling_notes, slots_by_group
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.selected import select_trials
from warehouse.trials.selection import Selection
from warehouse.trials.tallies import task_number

_FIGURES = (
    Column("failures", "count"),
    Column("labelled", "count"),
    Column("share", "share"),
    *interval("share"),
    Column("unlabelled", "count"),
)


def note_keys(by: Keys | None) -> list[str]:
    return [key for key in split_keys(by or ()) if key.startswith("note.")]


def failure_causes(snapshot: Snapshot, selection: Selection, by: Keys) -> Table:
    """Return one row for each cause, in each group that has a labelled failure.

    The notes among the keys make the cause, and a failure is labelled if it has them all. The other
    keys make the groups, in each of which the shares add up to 1.
    """
    keys, notes = split_keys(by), note_keys(by)
    others = [key for key in keys if key not in notes]
    selection.require_outcomes("The table of causes")
    trials = count_trials(select_trials(snapshot, selection), [*others, *notes])
    said = [*trials.notes, *data_notes(trials, trials.copied)]
    group_sql, cause_sql = trials.key_sql[: len(others)], trials.key_sql[len(others) :]
    failed = trials.where(f"(not success or {selection.unscored == 'fail'} and not {IS_SCORED})")
    is_labelled = " and ".join(f"{sql} is not null" for sql in cause_sql)
    unlabelled = Counter(
        {
            tuple(group): count
            for *group, count in snapshot.fetch(
                f"select {', '.join([*group_sql, 'count(*)'])} from {failed.copied} "
                f"where not ({is_labelled}) group by all"
            )
        }
    )
    labelled = failed.where(is_labelled)
    causes = _causes_by_task(labelled, len(others))
    if not causes:
        raise _nothing_labelled(trials, notes, unlabelled.total())

    totals: Counter[Group] = Counter()
    for counts in (counts for tasks in causes.values() for counts in tasks.values()):
        totals.update(counts)
    in_order = sorted(sorted_groups(totals, notes), key=lambda cause: -totals[cause])
    rows = [
        dict(zip([*others, *notes], [*group, *cause], strict=True))
        | _figures(selection, list(causes[group].values()), cause)
        | {"unlabelled": unlabelled[group]}
        for group in sorted_groups(causes, others)
        for cause in in_order
    ]
    said += pooling_notes(others, slots_by_group(labelled, group_sql))
    method = (
        f"Shares are of the labelled failures, and intervals are clustered by {trials.task_word}. "
        "They hold for all failures only if the labelled ones were drawn at random."
    )
    said.append(Note("labelled_shares", method, severity="method"))
    finding = (
        f"Failures with {listed(notes)}: {totals.total():,} of "
        f"{totals.total() + unlabelled.total():,}. Without a label: {unlabelled.total():,}."
    )
    columns = [*key_columns(others), *(Column(key, "key") for key in notes), *_FIGURES]
    return Table.of(columns, rows, said, basis=basis_of(trials), findings=(finding,))


def _causes_by_task(
    trials: CountedTrials, group_keys: int
) -> dict[Group, dict[int, Counter[Group]]]:
    """Count the causes in each group and task. With clusters, a cluster stands for its tasks."""
    task = f"coalesce((cluster_id >> 1)::bigint, {task_number(trials.task_sql)})"
    causes: dict[Group, dict[int, Counter[Group]]] = defaultdict(lambda: defaultdict(Counter))
    for *values, number, count in trials.snapshot.fetch(
        f"select {', '.join(trials.key_sql)}, {task}, count(*) from {trials.copied} group by all"
    ):
        causes[tuple(values[:group_keys])][number][tuple(values[group_keys:])] = count
    return causes


def _figures(selection: Selection, tasks: Sequence[Counter[Group]], cause: Group) -> Row:
    clusters = Counter((counts[cause], counts.total()) for counts in tasks)
    n, count, share, low, high, _ = estimate_rate(clusters, selection.confidence, selection.ci)
    return {"failures": count, "labelled": n, "share": share, "ci_low": low, "ci_high": high}


def _nothing_labelled(trials: CountedTrials, notes: Sequence[str], failures: int) -> WarehouseError:
    text = f"No selected {trials.trial_word} is a failure."
    if failures:
        text = (
            f"No selected failure has {listed(notes)}. Without a label: {failures:,}. "
            "`episodes --outcome failure` lists them, and `annotate` labels them."
        )
    return WarehouseError("\n".join([text, *of_kind(trials.notes, "source_left_out")]))
