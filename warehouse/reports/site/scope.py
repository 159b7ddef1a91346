"""What a report's filters take in."""

from dataclasses import dataclass

from warehouse.errors import WarehouseError
from warehouse.results.evaluations import selected_results
from warehouse.results.selection import FILTERS, Selection
from warehouse.store.snapshot import Snapshot


@dataclass(frozen=True)
class Scope:
    filters: list[str]  # in words; empty if the report is of the whole warehouse
    episodes: int
    unscored: int
    scenarios: int
    evaluations: int
    models: int
    runs: frozenset[str]
    synthetic_runs: int
    fits_evaluations: bool  # False if a filter names something that evaluations lack


def scope_of(snapshot: Snapshot, selection: Selection) -> Scope:
    """Filters that match nothing at all are an error, as they are for any question."""
    try:
        evaluated = snapshot.fetch(
            f"select run, model, count(*) from {selected_results(selection)} group by all"
        )
        fits_evaluations = True
    except WarehouseError:
        evaluated, fits_evaluations = [], False
    [(episodes, scenarios)] = snapshot.fetch(
        f"select count(*), count(distinct scenario_id) from {selection.episodes()}"
    )
    [(unscored,)] = snapshot.fetch(f"select count(*) from {selection.unscored()}")
    filters = _in_words(selection)
    if filters and not (episodes or evaluated or (unscored and not selection.where)):
        has_flights = snapshot.fetch("select 1 from episodes limit 1")
        if has_flights or not fits_evaluations:
            raise selection.nothing_matches(snapshot)
        raise selection.nothing_matches(snapshot, "agent_eval_results", "agent evaluation")
    flown = snapshot.fetch(
        f"select run, model, is_synthetic from {selection.episodes()} "
        f"union select run, model, is_synthetic from {selection.unscored()}"
    )
    return Scope(
        filters=filters,
        episodes=episodes,
        unscored=unscored,
        scenarios=scenarios,
        evaluations=sum(count for _, _, count in evaluated),
        models=len({model for _, model, _ in flown or evaluated}),
        runs=frozenset(run for run, _, _ in flown + evaluated),
        synthetic_runs=sum(is_synthetic for _, _, is_synthetic in flown),
        fits_evaluations=fits_evaluations,
    )


def _in_words(selection: Selection) -> list[str]:
    words = [
        f"{name.replace('_', ' ')} {' or '.join(patterns)}"
        for name in FILTERS
        if (patterns := getattr(selection, name))
    ]
    words += [f"tag {key}={value}" for key, value in selection.tags.items()]
    return [*words, f"where {selection.where}"] if selection.where else words
