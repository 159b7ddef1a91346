"""Which runs and problems are new since a job's last report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from warehouse.jobs.memory import JobMemory, ReportedRun
from warehouse.jobs.nights import Nights
from warehouse.output.notes import Note
from warehouse.output.table import Table
from warehouse.reports.changes import Changes
from warehouse.reports.privacy import SelectedRuns
from warehouse.reports.sharing import SharedSnapshot
from warehouse.sources.registry import TRAITS
from warehouse.trials.keys import natural_order


def changes_of_runs(
    shared: SharedSnapshot, nights: Nights, memory: JobMemory, reasons: Sequence[str]
) -> Changes:
    """Compare the runs and the problems with those in `memory`, and put today's there.

    `reasons` name the job's inputs that have changed.
    """
    selected = SelectedRuns(shared, shared.selection)
    ids = dict(shared.fetch("select run, run_id from run_labels"))
    now = {
        ids[run["run"]]: ReportedRun(run["source"], run["run"], run["model"], run["scored"])
        for run in selected.counts
    }
    added = nights.scored_since(memory.last_arrival)
    runs = list(_changed_runs(now, added, memory, selected.filters == memory.filters))
    runs.sort(key=lambda run: natural_order([run["run"]]))
    problems = list(selected.problems().rows) + [
        (row["run"], f"check: {row['check']}", row["detail"])
        for row in selected.checks
        if row["is_finding"] and row["check"] not in ("problems", "unscored")  # listed already
    ]
    known = set(memory.problems)
    new_problems = [each for each in problems if each not in known]
    memory.runs, memory.problems, memory.filters = now, problems, selected.filters

    sections = []
    counts = Counter({"new run": sum(run["change"].startswith("new") for run in runs)})
    for source in TRAITS.values():
        its, noun = [run for run in runs if run["source"] == source.name], source.full_noun
        sections.append((f"Runs and {noun}s", _runs_table(its, f"{source.item_noun}s")))
        counts[f"new {noun}"] += sum(run["added"] for run in its)
        counts[f"replaced or dropped {noun}"] += sum(run["dropped"] for run in its)
    sections.append(("New problems", Table(("run", "where", "problem"), new_problems)))
    counts["new problem"] = len(new_problems)
    news = ", ".join(_counted(count, what) for what, count in counts.items() if count)
    opening = (
        f"Since the report of {memory.report}" if memory.report else "This is the first report"
    )
    summary = f"{opening}: {news or 'no new runs, episodes or problems'}."
    if reasons and (not news or reasons != ["the warehouse"]):
        summary += f" Changed: {', '.join(reasons)}."
    return Changes(summary, [(title, table) for title, table in sections if table])


def _changed_runs(
    now: dict[int, ReportedRun], added: dict[int, int], memory: JobMemory, has_same_filters: bool
) -> Iterator[dict[str, Any]]:
    """What other filters leave out is not gone, and must not be named."""
    for run_id in now.keys() | (memory.runs.keys() if has_same_filters else set()):
        new, old = now.get(run_id), memory.runs.get(run_id)
        run, n = new or memory.runs[run_id], new.scored if new else 0
        gained, lost = n, old.scored if old else 0
        if not old:
            change = "new" if n else "new, with nothing scored"
        elif not new:
            change = "gone"
        elif n and not old.scored:
            change = "scored for the first time"
        else:
            gained, lost = added.get(run_id, 0), 0
            if has_same_filters:
                gained = max(gained, n - old.scored)
                lost = old.scored + gained - n
            kinds = {
                f"was named {old.run}": new.run != old.run,
                f"model was {old.model}": new.model != old.model,
                f"{TRAITS[run.source].item_noun}s changed": gained or lost,
            }
            change = "; ".join(kind for kind, applies in kinds.items() if applies)
        if change:
            labels = {"source": run.source, "run": run.run, "model": run.model}
            yield labels | {"change": change, "added": gained, "dropped": lost, "n": n}


def _runs_table(runs: list[dict[str, Any]], trials: str) -> Table:
    columns = ("run", "model", "change", "added", "dropped")
    notes = []
    if any(run["added"] and run["dropped"] for run in runs):
        text = f"Replaced {trials} count both as added and as dropped."
        notes.append(Note("replaced_trials", text, severity="method"))
    rows = [tuple(run[column] for column in (*columns, "n")) for run in runs]
    return Table((*columns, trials), rows, tuple(notes))


def _counted(count: int, what: str) -> str:
    return f"{count:,} {what}{'' if count == 1 else 's'}"
