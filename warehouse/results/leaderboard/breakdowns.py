"""Each entry's success rate along a key, a glimpse budget or a threshold."""

from collections import defaultdict
from collections.abc import Sequence

from warehouse.results.leaderboard.rates import Standings
from warehouse.stats import Rate
from warehouse.trials.abilities import source_can
from warehouse.trials.entries import SLOT_SQL, Slot
from warehouse.trials.keys import Group, sorted_groups
from warehouse.trials.tallies import Tallies

Curves = dict[Slot, dict[Group, Rate]]

_THRESHOLD_STEPS = 20


def rates_by_key(standings: Standings, keys: Sequence[str]) -> Curves:
    """Return each slot's rate for each group of the keys."""
    trials = standings.trials
    expressions = [*SLOT_SQL, *trials.key_expressions(keys)]
    is_by_task = trials.is_one_task(keys)
    tallies = Tallies(trials, expressions, relation=trials.relation, are_trials_units=is_by_task)
    return _curves(standings, tallies, keys)


def rates_by_budget(standings: Standings) -> Curves:
    """Return the share of flights that succeeded with at most so many glimpses.

    The budgets go from 1 to the length of the suite's longest flight.
    """
    standings.trials.selection.require_outcomes("A glimpse budget")
    standings.trials.require("positions", "A glimpse budget")
    budgets = "generate_series(1, max(glimpses) over (partition by suite))"
    return _judged_again(standings, budgets, "success and glimpses <= its_limit")


def rates_by_threshold(standings: Standings) -> Curves:
    """Return the rate at thresholds up to 40 m, or up to twice the selected one if that is more."""
    standings.trials.selection.require_outcomes("The plot of thresholds")
    standings.trials.require("criterion", "A threshold")
    selection = standings.trials.selection
    step = max(40.0, 2 * selection.threshold) / _THRESHOLD_STEPS
    thresholds = {*(n * step for n in range(_THRESHOLD_STEPS + 1)), float(selection.threshold)}
    success = "is_success_within(its_limit, is_in_view, is_claimed, end_z_m, object_top_m)"
    return _judged_again(standings, f"'{sorted(thresholds)}'::double[]", success)


def _curves(standings: Standings, tallies: Tallies, keys: Sequence[str]) -> Curves:
    """Sort tallies, whose groups are a slot followed by the keys, into a curve for each slot."""
    curves: Curves = defaultdict(dict)
    for group in sorted_groups(tallies.scored, [*SLOT_SQL, *keys]):
        if slot := standings.slot(group):
            curves[slot][group[len(SLOT_SQL) :]] = tallies[group].rate()
    return curves


def _judged_again(standings: Standings, limits: str, success: str) -> Curves:
    """Judge every flight at each of a list of limits, which `success` knows as `its_limit`."""
    trials = standings.trials
    flights = trials.where(source_can("positions")).relation
    relation = f"(select *, unnest({limits}) as its_limit from {flights})"
    keys = [*SLOT_SQL, "its_limit"]
    tallies = Tallies(trials, keys, success=success, relation=relation)
    return _curves(standings, tallies, ["its_limit"])
