"""The trials that count. The macro `left_out_trials` has the rule, and this module applies it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from warehouse.errors import UsageError
from warehouse.output.notes import Note, listed
from warehouse.sources.registry import TRAITS
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import identifier, literal
from warehouse.trials.headlines import HEADLINE_COLUMNS, Headlines
from warehouse.trials.keys import key_column, natural_sorted
from warehouse.trials.measures import measured_metrics, with_measure
from warehouse.trials.metrics import CellMetrics, Metric, choose_metrics
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.price_notes import price_notes
from warehouse.trials.reruns import find_reruns
from warehouse.trials.selected import SelectedTrials
from warehouse.trials.selection import NO_CLUSTERS, NO_REPLICATES
from warehouse.trials.temporary_tables import statement, temporary_table

# Copying a million trials takes time, so the labels of their runs are joined on afterwards.
_OF_RUNS = ("run", "model", "agent", "is_ablation", "is_synthetic")
_COPIED = (
    *("source", "trial_id", "run_id", "benchmark_version", "suite", "environment", "task_id"),
    *("logged_repeat", "success", "score", "is_unfinished"),
)
# What sources with scores say of their trials, and what stands in for it where there are none.
_BY_SOURCE = {
    "is_task_named": ("scenario_id is null and is_task_inferred is not true", "false"),
    "task_session": ("task_session", "null::bigint"),
    "logged_seed": ("case when scenario_id is null then seed end", "null::bigint"),
    "are_repeats_planned": ("are_repeats_planned", "false"),
}
# A trial's seed is its run's tag, its own column, or both where they differ.
_SEED_NAME = (
    "case when has_seed_column and logged_seed is not null "
    "then coalesce(nullif(seed_tag, logged_seed::varchar) || '/', '') || logged_seed "
    "else seed_tag end"
)
_NONE_LEFT_OUT = (
    "select '' as source, 0::bigint as trial_id, 0::ubigint as entry_id, '' as run, '' as reason "
    "where false"
)


@dataclass(frozen=True, kw_only=True)
class CountedTrials(SelectedTrials):
    """The selected trials that count, and those that cannot be scored.

    `relation` has all their columns. `copied` is far quicker to read, and has only those that a
    tally needs and those that were asked for. Both add the columns `settings`, `entry_id`,
    `replicate_name`, `replicate_id`, `cluster_id` and `is_task_named`. `key_sql` is the SQL of the
    keys that were asked for, and `with_left_out` is `relation` with the trials that do not count,
    which its column `is_left_out` marks.
    """

    copied: str
    key_sql: list[str]
    with_left_out: str
    metrics: CellMetrics = field(repr=False)
    may_repeat: bool  # false if it is known that no entry has a task twice in a cell
    is_rerun: str | None  # the condition for a trial that a rerun has settled, if there are any
    has_guessed_repeats: bool
    cluster_key: str | None  # that of --cluster, or else what the logs name
    has_reducers: bool  # whether some log reduces its epochs by another rule than the mean

    @property
    def task_sql(self) -> str:
        """What is equal for the trials that a rate takes for repeats of one task.

        An inferred task is only a guess, so its different sessions in one run are not repeats.
        """
        return "task_id, task_session" if self.has_guessed_repeats else "task_id"

    @property
    def in_rates(self) -> str:
        """The part of `copied` that is in the n of a rate."""
        is_all = self.selection.are_unscored_zero
        return self.copied if is_all else f"(from {self.copied} where {self.has_value})"

    @property
    def has_value(self) -> str:
        """The condition for a trial that is scored, and whose amount is known if that is asked."""
        return (
            f"({self.metrics.outcome}) is not null" if self.metrics.usual.is_amount else IS_SCORED
        )

    def where(self, condition: str, columns: str = "*") -> "CountedTrials":
        """Narrow the trials, without deciding again which of them count."""
        return replace(
            self,
            relation=f"(select {columns} from {self.relation} where {condition})",
            copied=f"(select {columns} from {self.copied} where {condition})",
        )

    def key_expressions(self, keys: Sequence[str]) -> list[str]:
        others = iter(super().key_expressions([key for key in keys if key != "settings"]))
        return [key if key == "settings" else next(others) for key in keys]


def count_trials(
    trials: SelectedTrials,
    keys: Sequence[str] = (),
    *,
    columns: Sequence[str] = (),
    apart: Sequence[str] = (),
) -> CountedTrials:
    """Form the entries, and leave out the trials that do not count.

    `keys` are those that the question groups by, and `columns` any others that it reads. Trials
    that differ in one of the SQL expressions `apart` are never of the same entry.
    """
    snapshot, selection = trials.snapshot, trials.selection
    replicate = None if selection.replicate == NO_REPLICATES else selection.replicate
    cluster = None if selection.cluster == NO_CLUSTERS else selection.cluster
    used = [key for key in (*keys, replicate, cluster) if key and key != "settings"]
    sql = dict(zip(used, trials.key_expressions(used), strict=True)) | {"settings": "settings"}
    has_scores = bool(trials.sources_with("scores"))
    described = ", ".join(f"{both[not has_scores]} as {name}" for name, both in _BY_SOURCE.items())
    undescribed = f"columns(lambda c: c not in {tuple(_BY_SOURCE)})"
    whole = f"(select {undescribed}, {described} from {with_measure(trials)})"
    names = [*_COPIED, *columns, *filter(None, map(key_column, used))]
    names += [] if selection.is_by_outcome else [str(selection.metric)]
    names += [*_BY_SOURCE, "is_judged_by_score"] if has_scores else []
    names += HEADLINE_COLUMNS if (has_headlines := trials.sources_with("headlines")) else ()
    wanted = (identifier(name) for name in dict.fromkeys(names) if name not in _OF_RUNS)
    table = temporary_table(snapshot, f"select {', '.join(wanted)} from {whole}")
    copied = table if has_scores else f"(select *, {described} from {table})"

    has_seeds = has_scores and bool(
        snapshot.fetch(f"select 1 from {table} where logged_seed is not null limit 1")
    )
    runs = _runs_with_settings(trials, table, has_seeds)
    labelled = f"(from {table} inner join {runs} using (run_id))"
    headlines = Headlines(snapshot, labelled if has_headlines else None)
    logged_keys = [] if selection.cluster else headlines.cluster_keys
    cluster_sql = sql[cluster] if cluster else "cluster_key || '=' || logged_cluster"
    is_clustered = cluster or logged_keys
    added = _added_columns(trials, sql, apart, has_seeds, cluster_sql if is_clustered else None)
    copied = f"(select *, {added} from {copied} inner join {runs} using (run_id))"
    runs = f"(select run_id, settings, pass_name, seed_tag, has_seed_column from {runs})"
    whole = f"(select *, {added} from {whole} inner join {runs} using (run_id))"
    attempts = temporary_table(snapshot, f"from {copied}", "view")
    # A large table often has each task once, and finding that out is quicker than the rules.
    may_repeat = not has_scores or snapshot.fetch(statement("has_repeats", attempts=attempts))[0][0]
    left_out = _left_out(snapshot, attempts if may_repeat else None)
    with_left_out = (
        f"(select * exclude (reason), reason is not null as is_left_out from {whole} left join "
        f"(select * exclude (run) from {left_out}) using (source, trial_id, entry_id))"
    )
    without = f"anti join {left_out} using (source, trial_id, entry_id)"
    is_rerun = _reruns(trials, f"(from {copied} {without})", left_out) if may_repeat else None
    if left_out_notes := list(_left_out_notes(trials, left_out)):
        copied, whole = f"(from {copied} {without})", f"(from {whole} {without})"
    if cluster:
        _require_clusters_of_tasks(trials, copied)
    metrics = CellMetrics(Metric(selection.metric or "success"), {}, "success::double")
    if not selection.is_by_outcome:
        metrics = measured_metrics(trials, copied)
    elif has_scores:
        metrics = choose_metrics(snapshot, selection.metric, copied)
    return CountedTrials(
        snapshot,
        selection,
        whole,
        trials.sources,
        trials.task_source,
        (
            *trials.notes,
            *headlines.notes(),
            *left_out_notes,
            *_replaced_notes(trials, table),
            *price_notes(trials),
        ),
        copied=copied,
        key_sql=[sql[key] for key in keys],
        with_left_out=with_left_out,
        metrics=metrics,
        may_repeat=may_repeat,
        cluster_key=cluster or " or ".join(logged_keys) or None,
        has_reducers=headlines.has_reducers,
        is_rerun=is_rerun,
        has_guessed_repeats=has_scores
        and bool(snapshot.fetch(f"from {table} where task_session > 1 limit 1")),
    )


def _left_out(snapshot: Snapshot, attempts: str | None) -> str:
    """Return a table of the trials that do not count. It is often plain that there are none."""
    if not (attempts and snapshot.fetch(f"from uneven_slots('{attempts}')")):
        return temporary_table(snapshot, _NONE_LEFT_OUT)
    uneven = temporary_table(snapshot, f"from uneven_attempts('{attempts}')")
    return temporary_table(snapshot, f"from left_out_trials('{uneven}')")


def _reruns(trials: SelectedTrials, kept: str, left_out: str) -> str | None:
    """Return `is_rerun`. An unscored trial that was made up for must not count as a failure, so if
    unscored trials do, it is added to the table `left_out`."""
    selection = trials.selection
    has_outcome = "score is not null" if selection.metric == "score" else IS_SCORED
    is_rerun = find_reruns(trials.snapshot, kept, has_outcome)
    if is_rerun and selection.unscored == "fail":
        trials.snapshot.fetch(
            f"insert into {left_out} select source, trial_id, entry_id, run, 'made_up' "
            f"from {kept} where {is_rerun} and not ({has_outcome})"
        )
    return is_rerun


def _runs_with_settings(trials: SelectedTrials, table: str, has_seeds: bool) -> str:
    """Return a table of the runs, with their settings and the columns of `run_passes.sql`."""
    seeded = (
        statement("seeded_models", attempts=table) if has_seeds else "select '' as model limit 0"
    )
    snapshot, runs = trials.snapshot, f"({statement('run_passes', seeded_models=f'({seeded})')})"
    if not snapshot.fetch("from all_run_tags limit 1"):
        return temporary_table(snapshot, f"select *, '' as settings from {runs}")
    attempts = temporary_table(snapshot, f"from {table} inner join {runs} using (run_id)", "view")
    replicate = trials.selection.replicate or ""
    tag = literal(replicate.removeprefix("tag.") if replicate.startswith("tag.") else "seed")
    return temporary_table(
        snapshot,
        f"select * replace (coalesce(settings, '') as settings) from {runs} "
        f"left join run_settings('{attempts}', replicate_tag := {tag}) using (run_id)",
    )


def _added_columns(
    trials: SelectedTrials,
    sql: dict[str, str],
    apart: Sequence[str],
    has_seeds: bool,
    cluster_sql: str | None,
) -> str:
    selection = trials.selection
    entry = "entry_id(model, agent, benchmark_version, is_ablation, is_synthetic, settings)"
    seed = _SEED_NAME if has_seeds else "seed_tag"
    name = f"coalesce({seed}, pass_name)"
    if selection.replicate:
        key = "null" if selection.replicate == NO_REPLICATES else sql[selection.replicate]
        name = f"coalesce(({key})::varchar, '')"
        seed = seed if selection.replicate == NO_REPLICATES else f"nullif({name}, '')"
    cluster = "null::ubigint"
    if cluster_sql:
        value = f"({cluster_sql})::varchar"
        cluster = f"case when {value} != '' then hash({value}) end"
    return (
        f"hash({', '.join([entry, *apart])}) as entry_id, {name} as replicate_name, "
        f"hash({name}) as replicate_id, {seed} as seed_name, {cluster} as cluster_id"
    )


def _require_clusters_of_tasks(trials: SelectedTrials, copied: str) -> None:
    key, task = trials.selection.cluster, trials.task_word
    if trials.snapshot.fetch(
        f"select 1 from {copied} where task_id is not null "
        "group by benchmark_version, suite, environment, task_id "
        "having min(cluster_id) != max(cluster_id) limit 1"
    ):
        raise UsageError(
            f"--cluster takes a key that groups whole {task}s, but the {trials.trial_word}s of one "
            f"{task} differ in {key}. For runs or seeds, use --replicate."
        )


def _left_out_notes(trials: SelectedTrials, left_out: str) -> Iterator[Note]:
    words, task = f"{trials.trial_word}s", trials.task_word
    for reason, count, runs in trials.snapshot.fetch(
        f"select reason, count(*), list(distinct run) from {left_out} group by all order by all"
    ):
        runs = natural_sorted(runs)
        if reason == "killed":
            text = (
                f"Killed {words} left out, since the same model finished a retry of their "
                f"{task}: {count}."
            )
            yield Note("retried", text, count=count, runs=runs)
        elif reason == "made_up":
            text = f"Unscored {words} left out, since their {task} was run again: {count}."
            yield Note("made_up", text, count=count, runs=runs)
        else:
            text = (
                f"Only {task}s that had failed were tried again, so only first attempts count. "
                f"Retries left out: {count}, in {listed(runs)}."
            )
            yield Note("selective_retries", text, count=count, runs=runs)


def _replaced_notes(trials: SelectedTrials, attempts: str) -> Iterator[Note]:
    """Warn of each run in which most of the finished flights that were replaced were failures."""
    snapshot, selection = trials.snapshot, trials.selection
    macros = [TRAITS[name].replaced_trials for name in trials.sources_with("replaced_trials")]
    if not (macros and snapshot.fetch("from runs where archived_from is not null limit 1")):
        return
    rule = f"({float(selection.threshold)!r}, '{selection.criterion}')"
    rows = [
        row
        for macro in macros
        for row in snapshot.fetch(
            statement("replaced_failures", replaced_flights=macro + rule, attempts=attempts)
        )
    ]
    if counts := {run: (failures, replaced) for run, failures, replaced in rows}:
        runs = listed("{} of {} in {}".format(*counts[run], run) for run in natural_sorted(counts))
        text = (
            f"the flights that were replaced were mostly failures ({runs}). Flying failures again "
            "inflates the rate."
        )
        advice = "`runs --archived` lists the earlier flights."
        yield Note("replaced_failures", text, advice, "warning", runs=counts)
