"""Which earlier runs the watched runs resume."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from warehouse.results.compare.sides import Side, SideRun, side_runs
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import integer_table
from warehouse.trials.counting import count_trials
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.selected import select_trials
from warehouse.trials.selection import Selection

_TASK = "hash(suite, environment, task_id)"


@dataclass
class _Pass:
    """Runs of one entry that together go through the tasks once."""

    runs: set[int] = field(default_factory=set)
    attempted: set[int] = field(default_factory=set)
    finished: set[int] = field(default_factory=set)

    def add(self, other: "_Pass") -> None:
        self.runs |= other.runs
        self.attempted |= other.attempted
        self.finished |= other.finished


def resumed_runs(snapshot: Snapshot, selection: Selection, a: Side, b: Side) -> dict[int, SideRun]:
    """Return the runs on neither side that the runs of A complete, as to the tasks of B.

    An entry's runs form passes, in the order of their ingests. Each joins the largest pass that has
    finished none of its tasks, or else begins a new one. The runs of A come last.
    """
    models = {run.model for run in a.runs.values()}
    others = {
        id: run
        for id, run in side_runs(snapshot).items()
        if run.model in models and id not in a.runs and id not in b.runs
    }
    if not others:
        return {}
    trials = select_trials(snapshot, selection, [a.condition()])
    relation = f"(from {trials.relation} where run_id in {integer_table(run_id=a.runs | others)})"
    of_b = f"select distinct {_TASK} from {selection.trials()} where {b.condition()}"
    wanted = {task for (task,) in snapshot.fetch(of_b)}
    passes: dict[int, list[_Pass]] = defaultdict(list)
    watched: dict[int, _Pass] = defaultdict(_Pass)
    for entry, run, attempted, finished in snapshot.fetch(
        f"select entry_id, run_id, list({_TASK}), "
        f"list({_TASK}) filter ({IS_SCORED} and is_unfinished is not true) "
        f"from {count_trials(replace(trials, relation=relation)).copied} "
        "where task_id is not null group by all order by run_id"
    ):
        its = _Pass({run}, wanted.intersection(attempted), wanted.intersection(finished or ()))
        if run in a.runs:
            watched[entry].add(its)
        elif earlier := _completed_by(its, passes[entry]):
            earlier.add(its)
        elif its.attempted:
            passes[entry].append(its)
    found = (_completed_by(its, passes[entry]) for entry, its in watched.items())
    return {run: others[run] for its in found if its for run in sorted(its.runs)}


def _completed_by(new: _Pass, passes: list[_Pass]) -> _Pass | None:
    """Of equally large passes that fit, return the latest."""
    fitting = (its for its in passes[::-1] if new.attempted and not its.finished & new.attempted)
    return max(fitting, key=lambda its: len(its.finished), default=None)
