"""How a result's trials were judged, in words that can stand under its table."""

from warehouse.output.table import Basis
from warehouse.results.selection import FLIGHTS
from warehouse.results.trials import SelectedTrials


def basis_of(trials: SelectedTrials) -> Basis:
    """Return the criterion of success that applies to these trials, and the confidence level."""
    selection = trials.selection
    criteria = []
    if FLIGHTS in trials.sources:
        criteria.append(f"{selection.criterion}, with a threshold of {selection.threshold:g} m")
    if others := [source for source in trials.sources if source != FLIGHTS]:
        criteria.append(f"the success that the {' and '.join(others)} results record")
    return Basis(f"Criterion: {'; '.join(criteria)}.", selection.confidence)
