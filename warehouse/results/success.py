"""Success rates with intervals."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from warehouse.output.table import Table
from warehouse.results.entries import ENTRY_SQL
from warehouse.results.grouping import Keys, key_expressions, natural_order, split_keys
from warehouse.results.scratch import statistics_loading
from warehouse.results.selection import Selection
from warehouse.stats import estimate_rate
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import identifier

Group = tuple[Any, ...]

DEFAULT_KEYS = ("run", "suite", "environment")
RATE_COLUMNS = ("n", "successes", "rate", "ci_low", "ci_high", "sem", "unscored")
RATE_PERCENT = frozenset({"rate", "ci_low", "ci_high", "sem"})


def success(snapshot: Snapshot, selection: Selection, by: Keys = DEFAULT_KEYS) -> Table:
    keys = split_keys(by)
    expressions = key_expressions(snapshot, keys)
    with statistics_loading():
        clusters, unfinished = scenario_clusters(snapshot, selection, expressions)
    unscored = unscored_counts(snapshot, selection, expressions)
    if not clusters and (not unscored or selection.where):
        raise selection.nothing_matches(snapshot)
    rows = []
    for group in sorted({*clusters, *unscored}, key=natural_order):
        rate = estimate_rate(clusters.get(group, {}), selection.confidence, selection.ci)
        figures = (rate.n, rate.successes, rate.rate, rate.ci_low, rate.ci_high, rate.sem)
        rows.append((*group, *figures, unscored[group]))
    notes = pooling_notes(snapshot, selection, expressions)
    if any(size > 1 for counts in clusters.values() for _, size in counts):
        notes.append(
            "Where a row holds a scenario more than once, its interval is clustered by scenario."
        )
    if unfinished:
        notes.append(
            f"Unfinished episodes counted as they stand: {unfinished}. `check` names them."
        )
    if unscored:
        notes.append(
            f"Unscored episodes, which are not in n: {unscored.total()}. `check` names them."
        )
    return Table((*keys, *RATE_COLUMNS), rows, tuple(notes), RATE_PERCENT)


def scenario_clusters(
    snapshot: Snapshot, selection: Selection, expressions: Sequence[str]
) -> tuple[dict[Group, dict[tuple[int, int], int]], int]:
    """By group, how many scenarios have each (successes, episodes); and how many are unfinished."""
    keys = "".join(f"{expression} as key_{n}, " for n, expression in enumerate(expressions))
    rows = snapshot.fetch(
        "select * exclude (scenario, unfinished), count(*), sum(unfinished) from ("
        f"select {keys}scenario_id as scenario, count(*) filter (success) as successes, "
        "count(*) as episodes, count(*) filter (is_unfinished) as unfinished "
        f"from {selection.episodes()} group by all) group by all"
    )
    clusters: dict[Group, dict[tuple[int, int], int]] = defaultdict(dict)
    for *group, successes, episodes, scenarios, _ in rows:
        clusters[tuple(group)][successes, episodes] = scenarios
    return clusters, sum(row[-1] for row in rows)


def pooling_notes(
    snapshot: Snapshot, selection: Selection, expressions: Sequence[str]
) -> list[str]:
    """A warning if some group holds more than one of a model's rows on the leaderboard."""
    if identifier("run") in expressions:
        return []
    keys = "".join(f"{expression}, " for expression in expressions)
    rows = snapshot.fetch(
        f"select distinct {keys}{', '.join(ENTRY_SQL)} from {selection.episodes()}"
    )
    if len({row[: len(expressions) + 1] for row in rows}) == len(rows):  # the keys and the model
        return []
    return [
        "Warning: some rows pool a model's agents, versions, ablations or synthetic runs; "
        "--by run keeps them apart."
    ]


def unscored_counts(
    snapshot: Snapshot, selection: Selection, expressions: Sequence[str]
) -> Counter[Group]:
    """By group, the episodes that cannot be scored."""
    if not snapshot.fetch(  # mostly there are none, and this is much quicker to find out
        "select 1 from episode_folders inner join runs using (run_id) "
        "where state != 'read' and kind = 'flights' limit 1"
    ):
        return Counter()
    keys = "".join(f"{expression}, " for expression in expressions)
    rows = snapshot.fetch(f"select {keys}count(*) from {selection.unscored()} group by all")
    return Counter({row[:-1]: row[-1] for row in rows if row[-1]})
