"""What a report remembers of the warehouse, and how the warehouse has changed since."""

import glob
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from warehouse.errors import WarehouseError
from warehouse.files.names import REPORT_MARKER
from warehouse.jobs.moved_rates import is_significant, moved_rates
from warehouse.output.notes import Note
from warehouse.output.table import Table
from warehouse.reports.changes import Changes
from warehouse.reports.folder import PREFIX
from warehouse.reports.privacy import SelectedRuns
from warehouse.reports.sharing import SharedSnapshot
from warehouse.sources.registry import TRAITS, names_with
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import literal
from warehouse.trials.abilities import rows_for
from warehouse.trials.counting import CountedTrials, count_trials
from warehouse.trials.entries import SECTION_SQL, Cell
from warehouse.trials.keys import natural_order
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.selected import select_every_source
from warehouse.trials.temporary_tables import statement

_TRIALS_FILE = f"{PREFIX}-episodes.parquet"

# These statements work on a report's own file and temporary tables, so they are not stored views.
_SEEN_NOW = f"""
create or replace temp table seen_now as
select
    source, run_id, run, episode, repeat, model, agent, benchmark_version,
    {SECTION_SQL} as section, suite, environment, coalesce(task_id, trial_id) as task_id,
    success and {IS_SCORED} as success, is_unfinished, digest as flight_digest, settings,
    is_left_out, coalesce(score, 0) as score, is_task_named, task_session, replicate_name,
    replicate_id, cluster_id
from {{trials}} left join {rows_for("digests")} using (source, trial_id)
where {IS_SCORED} or {{counts_unscored}}
"""
# A report of the first release recorded only flights, and counted the other trials of each run.
_SEEN_BEFORE_WITHOUT_SOURCES = """
create or replace temp table seen_before as
select *, $source as source, scenario_id as task_id from {recorded}
union all by name
from seen_now semi join (select unnest($runs::text[]) as run, unnest($counts::int[]) as n) as old
    on seen_now.run = old.run and seen_now.episode < old.n
where source != $source
"""
# When the filters have changed, what they now leave out is not gone, and must not be named.
_FORGET_UNSELECTED = """
delete from seen_before as old where not exists (
    from seen_now as now
    where (now.run_id = old.run_id or now.run = old.run)
        and now.suite = old.suite and now.environment is not distinct from old.environment
)
"""


class _ReportFacts(msgspec.Struct):
    """What a report remembers besides its trials."""

    rule: tuple[str, float]  # the criterion and the threshold
    problems: list[tuple[str | None, str, str]]
    results: dict[str, int] = {}  # only in reports of the first release: evaluations by run
    counting: tuple[str, str | None] = ("skip", None)  # the options unscored and scorer
    filters: list[str] | None = None  # in words; reports of the first release do not have them
    unscored_runs: list[str] | None = None  # the runs that have no scored trial


def changes_since(
    snapshot: SharedSnapshot, last: Path | None, draft: Path, reasons: Sequence[str]
) -> Changes:
    """Compare with the report in `last`, and leave in `draft` what the next report will need.

    `reasons` name the job's inputs that have changed.
    """
    selection = snapshot.selection.by_outcome  # a report records no amounts or paths
    selected = SelectedRuns(snapshot, selection)
    trials = count_trials(select_every_source(snapshot, selection))
    now = _remember(trials, selected, draft)
    before = _recall(snapshot, last) if last else None
    if last is None or before is None:
        snapshot.fetch("create or replace temp table seen_before as from seen_now limit 0")
        before = _ReportFacts(now.rule, [], counting=now.counting)
        opening = "This is the first report"
        opening += f" since {last.name}, whose records cannot be read:" if last else ":"
        reasons = []
    else:
        opening = f"Since the report of {last.name}:"
        if now.filters and now.filters != before.filters:
            snapshot.fetch(_FORGET_UNSELECTED)
    for this, other in (("now", "before"), ("before", "now")):
        kept = statement("kept_trials", these_trials=f"seen_{this}", other_trials=f"seen_{other}")
        snapshot.fetch(f"create or replace temp table trials_{this} as {kept}")
    runs = _changed_runs(snapshot, selected, before)
    is_same_rule = (before.rule, before.counting) == (now.rule, now.counting)
    rates = moved_rates(trials, is_same_rule=is_same_rule)
    for table in ("trials_now", "trials_before", "seen_now", "seen_before"):
        snapshot.fetch(f"drop table temp.{table}")
    # An earlier release recorded problems as they were stored.
    known = {
        tuple(text and snapshot.masker.text(snapshot.shorten_places(text)) for text in problem)
        for problem in before.problems
    }
    problems = [each for each in now.problems if each not in known]
    sections = [("Rates that moved", rates)]
    counts = Counter({"new run": sum(run["change"].startswith("new") for run in runs)})
    for source in TRAITS.values():
        its, noun = [run for run in runs if run["source"] == source.name], source.full_noun
        sections.append((f"Runs and {noun}s", _runs_table(its, f"{source.item_noun}s")))
        counts[f"new {noun}"] += sum(run["added"] for run in its)
        counts[f"replaced or dropped {noun}"] += sum(run["dropped"] for run in its)
    sections.append(("New problems", Table(("run", "where", "problem"), list(problems))))
    counts["new problem"] = len(problems)
    news = ", ".join(_counted(count, what) for what, count in counts.items() if count)
    summary = [f"{opening} {news or 'no new runs, episodes or problems'}."]
    summary += _summary_of_rates(rates)
    if reasons and (not news or reasons != ["the warehouse"]):
        summary.append(f"Changed: {', '.join(reasons)}.")
    return Changes(" ".join(summary), [(title, table) for title, table in sections if table])


def _remember(trials: CountedTrials, selected: SelectedRuns, draft: Path) -> _ReportFacts:
    """Fill the table seen_now, and record it in the draft together with the problems."""
    snapshot, selection = trials.snapshot, trials.selection
    counts_unscored = selection.unscored == "fail"
    snapshot.fetch(_SEEN_NOW.format(trials=trials.with_left_out, counts_unscored=counts_unscored))
    target = literal(str(draft / _TRIALS_FILE))
    snapshot.fetch(f"copy seen_now to {target} (format parquet, compression zstd)")
    problems = list(selected.problems().rows)
    problems += [
        (row["run"], f"check: {row['check']}", row["detail"])
        for row in selected.checks
        if row["is_finding"] and row["check"] not in ("problems", "unscored")  # listed above
    ]
    facts = _ReportFacts(
        (selection.criterion, selection.threshold),
        problems,
        counting=(selection.unscored, selection.scorer),
        filters=selected.filters,
        unscored_runs=[run["run"] for run in selected.counts if not run["scored"]],
    )
    (draft / REPORT_MARKER).write_bytes(msgspec.json.encode(facts))
    return facts


def _recall(snapshot: Snapshot, last: Path) -> _ReportFacts | None:
    """Fill the table seen_before from the last report. Return None if its records are damaged."""
    path = literal(glob.escape(str(last / _TRIALS_FILE)))
    recorded = f"read_parquet({path}, hive_partitioning = false)"
    try:
        facts = msgspec.json.decode((last / REPORT_MARKER).read_bytes(), type=_ReportFacts)
        if "source" in snapshot.table(f"from {recorded} limit 0").columns:
            snapshot.fetch(f"create or replace temp table seen_before as from {recorded}")
        else:
            counted = {
                "source": names_with("positions")[0],
                "runs": list(facts.results),
                "counts": list(facts.results.values()),
            }
            snapshot.fetch(_SEEN_BEFORE_WITHOUT_SOURCES.format(recorded=recorded), counted)
        completed = statement("earlier_trials")
        snapshot.fetch(f"create or replace temp table seen_before as {completed}")
    except (WarehouseError, OSError, msgspec.DecodeError):
        return None
    return facts


def _changed_runs(
    snapshot: Snapshot, selected: SelectedRuns, before: _ReportFacts
) -> list[dict[str, Any]]:
    """Return the runs that changed, with their counts and with the `change` in words."""
    unscored_before = set(
        (run for run, *_ in before.problems)
        if before.unscored_runs is None
        else before.unscored_runs
    )
    compared = list(snapshot.table(statement("changed_runs")))
    known = unscored_before | {run["run"] for run in compared}
    runs = [
        {**run, "added": 0, "dropped": 0, "n": 0, "change": "new, with nothing scored"}
        for run in selected.counts
        if run["run"] not in known
    ]
    for run in compared:
        if not run["n_before"] and run["run"] in unscored_before:
            change = "scored for the first time"
        elif not run["n_before"] or not run["n"]:
            change = "new" if run["n"] else "gone"
        else:
            noun = TRAITS[run["source"]].item_noun
            kinds = {
                f"was named {run['old_run']}": run["run"] != run["old_run"],
                f"model was {run['old_model']}": run["model"] != run["old_model"],
                f"{noun}s changed": run["added"] or run["dropped"],
            }
            change = "; ".join(kind for kind, applies in kinds.items() if applies)
        if change:
            runs.append({**run, "change": change})
    return sorted(runs, key=lambda run: natural_order([run["run"]]))


def _runs_table(runs: list[dict[str, Any]], trials: str) -> Table:
    columns = ("run", "model", "change", "added", "dropped")
    notes = []
    if any(run["added"] and run["dropped"] for run in runs):
        text = f"Replaced {trials} count both as added and as dropped."
        notes.append(Note("replaced_trials", text, severity="method"))
    rows = [tuple(run[column] for column in (*columns, "n")) for run in runs]
    return Table((*columns, trials), rows, tuple(notes))


def _summary_of_rates(rates: Table) -> list[str]:
    moved = [row for row in rates if row["n_before"] and row["n"]]
    if not moved:
        return []
    significant = [
        f"{row['entry']} on {Cell(row['suite'], row['environment'])} "
        f"({'higher' if row['difference'] > 0 else 'lower'})"
        for row in moved
        if is_significant(row)
    ]
    lead = f"{_counted(len(moved), 'rate')} moved or got new trials"
    if significant:
        named = ", ".join(significant[:3]) + (", ..." if len(significant) > 3 else "")
        return [f"{lead}, {len(significant)} significantly: {named}."]
    is_tested = any(row["test"] for row in moved)
    return [f"{lead}, {'none significantly' if is_tested else 'with nothing to test'}."]


def _counted(count: int, what: str) -> str:
    return f"{count:,} {what}{'' if count == 1 else 's'}"
