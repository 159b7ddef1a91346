"""What a report remembers of the warehouse, and how the warehouse differs from that."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from warehouse.errors import WarehouseError
from warehouse.files.names import REPORT_MARKER
from warehouse.output.table import Table
from warehouse.reports.changes import Changes
from warehouse.reports.folder import PREFIX
from warehouse.reports.jobs.moved_rates import moved_rates
from warehouse.results.entries import SECTION_SQL
from warehouse.results.evaluations import selected_results
from warehouse.results.grouping import natural_order
from warehouse.results.health import check
from warehouse.results.selection import Selection
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import literal

_EPISODES = f"{PREFIX}-episodes.parquet"


# A run keeps its id when it is renamed, and its name when the warehouse is built anew.
_MARK_KEPT = """
create or replace temp table {name} as
with kept as (
    select this.episode_id from {this} as this semi join {other} as other
    on this.flight_digest = other.flight_digest and this.episode = other.episode
        and this.repeat = other.repeat and (this.run_id = other.run_id or this.run = other.run)
)
select *, episode_id in (from kept) as is_kept from {this}
"""
_RUNS = """
with now as (
    select run, any_value(model) as model, any_value(run_id) as run_id, count(*) as n,
        count(*) filter (not is_kept) as added
    from episodes_now group by run
), before as (
    select run, any_value(model) as model, any_value(run_id) as run_id, count(*) as n,
        count(*) filter (not is_kept) as dropped
    from episodes_before group by run
)
select
    coalesce(now.run, before.run), coalesce(now.model, before.model),
    before.run, before.model, coalesce(before.n, 0), coalesce(now.n, 0),
    coalesce(added, 0), coalesce(dropped, 0)
from now full join before on before.run = coalesce(
    (select any_value(run) from before as old where old.run_id = now.run_id and added < now.n
        and dropped < old.n and old.run not in (select run from now)),
    now.run
)
"""


class _Facts(msgspec.Struct):
    rule: tuple[str, float]
    results: dict[str, int]  # of agent evaluations, by run
    problems: list[tuple[str | None, str, str]]


def changes_since(
    snapshot: Snapshot, selection: Selection, last: Path | None, draft: Path, reasons: Sequence[str]
) -> Changes:
    """Compare with the report in `last`, and leave in `draft` what the next report will need.

    `reasons` are the inputs that changed.
    """
    now = _remember(snapshot, selection, draft)
    before = _recall(snapshot, last) if last else None
    if last is None or before is None:
        snapshot.fetch("create or replace temp table flown_before as from flown_now limit 0")
        before = _Facts(now.rule, {}, [])
        opening = "This is the first report"
        opening += f" since {last.name}, whose records cannot be read:" if last else ":"
        reasons = []
    else:
        opening = f"Since the report of {last.name}:"
    for side, other in (("now", "before"), ("before", "now")):
        names = {"name": f"episodes_{side}", "this": f"flown_{side}", "other": f"flown_{other}"}
        snapshot.fetch(_MARK_KEPT.format(**names))
    runs = _runs(snapshot)
    rates = moved_rates(snapshot, selection.confidence, is_same_rule=before.rule == now.rule)
    for table in ("episodes_now", "episodes_before", "flown_now", "flown_before"):
        snapshot.fetch(f"drop table temp.{table}")
    results = [
        (run, before.results.get(run, 0), now.results.get(run, 0))
        for run in sorted({*before.results, *now.results})
        if before.results.get(run) != now.results.get(run)
    ]
    known = set(before.problems)
    problems = [each for each in now.problems if each not in known]
    sections = [
        ("Rates that moved", rates),
        ("Runs and episodes", runs),
        ("Agent evaluations", Table(("run", "results before", "results now"), list(results))),
        ("New problems", Table(("run", "where", "problem"), list(problems))),
    ]
    counts = {
        "new run": runs.column("change").count("new"),
        "new episode": sum(runs.column("added")),
        "replaced or dropped episode": sum(runs.column("dropped")),
        "new evaluation result": sum(max(0, new - old) for _, old, new in results),
        "new problem": len(problems),
    }
    news = ", ".join(_counted(count, what) for what, count in counts.items() if count)
    summary = [f"{opening} {news or 'no new runs, episodes or problems'}.", *_on_rates(rates)]
    if not news or reasons != ["the warehouse"]:
        summary += [f"Changed: {', '.join(reasons)}."] if reasons else []
    return Changes(" ".join(summary), [(title, table) for title, table in sections if table])


def _remember(snapshot: Snapshot, selection: Selection, draft: Path) -> _Facts:
    snapshot.fetch(
        "create or replace temp table flown_now as select episode_id, run_id, run, episode, repeat,"
        f" model, agent, benchmark_version, {SECTION_SQL} as section, suite, environment,"
        " scenario_id, success, is_unfinished, flight_digest from "
        f"{selection.episodes()} join (select episode_id, flight_digest from episodes) "
        "using (episode_id)"
    )
    target = literal(str(draft / _EPISODES))
    snapshot.fetch(f"copy flown_now to {target} (format parquet, compression zstd)")
    problems = snapshot.fetch("select run, path, message from ingest_problems")
    problems += [
        (row["run"], f"check: {row['check']}", row["detail"])
        for row in check(snapshot)
        if row["is_finding"] and row["check"] not in ("problems", "unscored")  # listed above
    ]
    results = _results_by_run(snapshot, selection)
    facts = _Facts((selection.criterion, selection.threshold), results, problems)
    (draft / REPORT_MARKER).write_bytes(msgspec.json.encode(facts))
    return facts


def _results_by_run(snapshot: Snapshot, selection: Selection) -> dict[str, int]:
    try:
        counts = f"select run, count(*) from {selected_results(selection)} group by run"
        return {run: count for run, count in snapshot.fetch(counts)}
    except WarehouseError:  # the filters use columns that only episodes have
        return {}


def _recall(snapshot: Snapshot, last: Path) -> _Facts | None:
    try:
        snapshot.fetch(
            "create or replace temp table flown_before as "
            f"from read_parquet({literal(glob.escape(str(last / _EPISODES)))}, "
            "hive_partitioning = false)"
        )
        return msgspec.json.decode((last / REPORT_MARKER).read_bytes(), type=_Facts)
    except (WarehouseError, OSError, msgspec.DecodeError):
        return None


def _runs(snapshot: Snapshot) -> Table:
    rows: list[tuple[Any, ...]] = []
    for run, model, old_run, old_model, before, now, added, dropped in snapshot.fetch(_RUNS):
        if not before or not now:
            change = "new" if now else "gone"
        else:
            kinds = {
                f"was named {old_run}": run != old_run,
                f"model was {old_model}": model != old_model,
                "episodes changed": added or dropped,
            }
            change = "; ".join(kind for kind, applies in kinds.items() if applies)
        if change:
            rows.append((run, model, change, added, dropped, now))
    rows.sort(key=lambda row: natural_order(row[:1]))
    notes = ["An episode that was flown again is both added and dropped."]
    is_replaced = any(row[3] and row[4] for row in rows)
    columns = ("run", "model", "change", "added", "dropped", "episodes")
    return Table(columns, rows, tuple(notes if is_replaced else ()))


def _on_rates(rates: Table) -> list[str]:
    moved = [row for row in rates if row["verdict"] not in ("new", "gone")]
    if not moved:
        return []
    significant = [
        f"{row['entry']} on {row['suite']} {row['environment']} ({row['verdict'].split()[1]})"
        for row in moved
        if row["verdict"].startswith("significantly")
    ]
    lead = f"{_counted(len(moved), 'rate')} moved or got new episodes"
    if significant:
        named = ", ".join(significant[:3]) + (", ..." if len(significant) > 3 else "")
        return [f"{lead}, {len(significant)} significantly: {named}."]
    is_tested = any(row["test"] for row in moved)
    return [f"{lead}, {'none significantly' if is_tested else 'with nothing to test'}."]


def _counted(count: int, what: str) -> str:
    return f"{count:,} {what}{'' if count == 1 else 's'}"
