"""What a report's filters select, counted for the top of the page and for choosing its sections."""

from collections import Counter
from dataclasses import dataclass

from warehouse.results.grouping import natural_sorted
from warehouse.results.selection import FILTERS, FLIGHTS, Selection
from warehouse.results.trials import SelectedTrials, select_trials
from warehouse.store.snapshot import Snapshot


@dataclass(frozen=True)
class Scope:
    """The contents of a report.

    `trials` are those that the main sections answer for, and `tasks` counts their tasks. The other
    counts are of all selected trials. `filters` is empty for a report on the whole warehouse.
    """

    filters: list[str]
    trials: SelectedTrials
    tasks: int
    scored: Counter[str]  # by source
    unscored: Counter[str]
    models: int
    runs: frozenset[str]
    synthetic_runs: int

    @property
    def has_flights(self) -> bool:
        return bool(self.scored[FLIGHTS] or self.unscored[FLIGHTS])

    @property
    def other_sources(self) -> list[str]:
        """The sources with scored trials that the main sections leave out."""
        return natural_sorted(set(+self.scored) - set(self.trials.sources))

    @property
    def totals(self) -> dict[str, int]:
        """The counts for the top of the page, by the singular of what they count."""
        others = "other trial" if self.has_flights else "trial"
        return {
            "model": self.models,
            "run": len(self.runs),
            "episode": self.scored[FLIGHTS],
            "unscored episode": self.unscored[FLIGHTS],
            self.trials.task_word: self.tasks,
            others: self.scored.total() - self.scored[FLIGHTS],
            f"unscored {others}": self.unscored.total() - self.unscored[FLIGHTS],
        }


def scope_of(snapshot: Snapshot, selection: Selection) -> Scope:
    """Count what is selected. Filters that match nothing are an error, as for any question."""
    trials = select_trials(snapshot, selection)
    runs = list(
        snapshot.table(
            "select source, run, model, is_synthetic, count(success) as scored, "
            f"count(*) - count(success) as unscored from {selection.trials()} group by all"
        )
    )
    if selection.where:  # it cannot rule unscored trials out, even those of a source it is not for
        fitting = {run["source"] for run in runs if run["scored"]}
        runs = [run for run in runs if run["source"] in fitting]
    filters = _in_words(selection)
    if filters and not runs:
        raise trials.nothing_matches()
    scored: Counter[str] = Counter()
    unscored: Counter[str] = Counter()
    for run in runs:
        scored[run["source"]] += run["scored"]
        unscored[run["source"]] += run["unscored"]
    [(tasks,)] = snapshot.fetch(
        f"select count(distinct task_id) from {trials.relation} where success is not null"
    )
    return Scope(
        filters=filters,
        trials=trials,
        tasks=tasks,
        scored=scored,
        unscored=unscored,
        models=len({run["model"] for run in runs}),
        runs=frozenset(run["run"] for run in runs),
        synthetic_runs=sum(run["is_synthetic"] for run in runs),
    )


def _in_words(selection: Selection) -> list[str]:
    words = [
        f"{name.replace('_', ' ')} {' or '.join(patterns)}"
        for name in FILTERS
        if (patterns := getattr(selection, name))
    ]
    words += [f"tag {key}={value}" for key, value in selection.tags.items()]
    return [*words, f"where {selection.where}"] if selection.where else words
