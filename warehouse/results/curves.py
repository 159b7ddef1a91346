"""Each entry's success rate along a key, a glimpse budget or a threshold."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from warehouse.results.grouping import key_expressions
from warehouse.results.selection import Selection
from warehouse.results.standings import SLOT_SQL, Slot, Standings
from warehouse.results.success import Group, scenario_clusters
from warehouse.stats import Rate, estimate_rate
from warehouse.store.snapshot import Snapshot

Curves = dict[Slot, dict[Group, Rate]]

_THRESHOLD_STEPS = 20


def rates_by_key(
    snapshot: Snapshot, selection: Selection, standings: Standings, keys: Sequence[str]
) -> Curves:
    expressions = [*SLOT_SQL, *key_expressions(snapshot, keys)]
    curves: Curves = defaultdict(dict)
    for group, clusters in scenario_clusters(snapshot, selection, expressions)[0].items():
        if slot := standings.slot(group):
            rate = estimate_rate(clusters, selection.confidence, selection.ci)
            curves[slot][group[len(SLOT_SQL) :]] = rate
    return curves


def rates_by_budget(snapshot: Snapshot, selection: Selection, standings: Standings) -> Curves:
    """The share that succeeded using at most so many glimpses, up to the suite's longest flight."""
    longest = dict(
        snapshot.fetch(f"select suite, max(glimpses) from {selection.episodes()} group by all")
    )
    budgets = range(1, max(longest.values()) + 1)
    tests = {float(budget): f"success and glimpses <= {budget}" for budget in budgets}
    return {
        (entry, cell): {at: rate for at, rate in curve.items() if at[0] <= longest[cell.suite]}
        for (entry, cell), curve in _rates_by_test(snapshot, selection, standings, tests).items()
    }


def rates_by_threshold(snapshot: Snapshot, selection: Selection, standings: Standings) -> Curves:
    """The rate from 0 to 40 m, or to twice the selected threshold if that is more."""
    step = max(40.0, 2 * selection.threshold) / _THRESHOLD_STEPS
    thresholds = {*(n * step for n in range(_THRESHOLD_STEPS + 1)), float(selection.threshold)}
    tests = {
        metres: f"is_success_within({metres!r}, is_in_view, is_claimed, end_z_m, object_top_m)"
        for metres in sorted(thresholds)
    }
    return _rates_by_test(snapshot, selection, standings, tests)


def _rates_by_test(
    snapshot: Snapshot, selection: Selection, standings: Standings, tests: dict[float, str]
) -> Curves:
    keys = ", ".join(f"{expression} as key_{n}" for n, expression in enumerate(SLOT_SQL))
    counts = ", ".join(f"count(*) filter ({test})" for test in tests.values())
    clusters: dict[Slot, list[Counter[tuple[int, int]]]] = defaultdict(
        lambda: [Counter() for _ in tests]
    )
    for *key, episodes, successes, scenarios in snapshot.fetch(
        f"select * exclude (scenario_id), count(*) from (select {keys}, scenario_id, "
        f"count(*) as episodes, [{counts}] as successes from {selection.episodes()} group by all) "
        "group by all"
    ):
        if slot := standings.slot(key):
            for histogram, solved in zip(clusters[slot], successes, strict=True):
                histogram[solved, episodes] += scenarios
    return {
        slot: {
            (at,): estimate_rate(histogram, selection.confidence, selection.ci)
            for at, histogram in zip(tests, histograms, strict=True)
        }
        for slot, histograms in clusters.items()
    }
