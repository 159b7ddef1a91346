"""How a result's trials were judged, in words that can stand under its table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from warehouse.output.rounding import Quantity
from warehouse.output.table import Basis
from warehouse.sources.registry import TRAITS
from warehouse.trials.metrics import Metric
from warehouse.trials.selected import SelectedTrials


def recorded_outcome(sources: Sequence[str], scorer: str | None, quantity: Quantity) -> str:
    """Word the criterion of trials that come with a verdict or a score of their own."""
    outcome = quantity.name.replace("success rate", "verdict").replace("mean ", "")
    words = f"the {outcome} that the evaluation recorded"
    has_scorers = any(TRAITS[source].scorers for source in sources)
    return f"{words}, by the scorer {scorer}" if scorer and has_scorers else words


def quantity_of(metrics: Iterable[Metric]) -> Quantity:
    """Return what figures with these metrics measure, in words."""
    different = set(metrics)
    quantities = sorted({its.quantity for its in different or [Metric()]}, reverse=True)
    name = " or ".join(dict.fromkeys(its.name for its in quantities))
    return quantities[0]._replace(name=name, is_fraction=all(m.is_fraction for m in different))


def basis_of(trials: SelectedTrials, metrics: Iterable[Metric] = ()) -> Basis:
    """Return how these trials were judged, the confidence level, and what the figures measure."""
    selection, quantity = trials.selection, quantity_of(metrics)
    criteria = []
    if trials.sources_with("criterion"):
        criteria.append(f"{selection.criterion}, with a threshold of {selection.threshold:g} m")
    if others := trials.sources_without("criterion"):
        outcome = recorded_outcome(others, selection.scorer, quantity)
        criteria.append(f"for other trials than flights, {outcome}" if criteria else outcome)
    return Basis(f"Criterion: {'; '.join(criteria)}.", selection.confidence, quantity)


def basis_by_suite(trials: SelectedTrials, metrics: Iterable[tuple[str | None, Metric]]) -> Basis:
    """Return the basis of figures that each have a suite, and keep that suite's unit."""
    suites = defaultdict(list)
    for suite, metric in metrics:
        suites[suite].append(metric)
    basis = basis_of(trials, (metric for its in suites.values() for metric in its))
    quantities = {suite: quantity_of(its) for suite, its in suites.items()}
    return basis._replace(quantity=basis.quantity.with_suites(quantities))
