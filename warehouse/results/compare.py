"""Whether one side beats another."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from warehouse.errors import WarehouseError
from warehouse.output.table import Table
from warehouse.results.compare_layout import Comparison, describe
from warehouse.results.contrast import (
    CONTRAST_COLUMNS,
    CONTRAST_PERCENT,
    contrast,
    has_both_sides,
    verdict,
)
from warehouse.results.entries import listed
from warehouse.results.grouping import Keys, key_expressions, natural_order, split_keys
from warehouse.results.matchup import Matchup, open_matchup
from warehouse.results.selection import Selection
from warehouse.results.success import Group, unscored_counts
from warehouse.stats import holm
from warehouse.store.snapshot import Snapshot

_CELL = ("suite", "environment")
_COLUMNS = (
    *(*_CELL, *CONTRAST_COLUMNS, "p_adjusted", "verdict", "detectable", "needed"),
    *("unshared_a", "unshared_b", "episodes_a", "episodes_b", "unscored_a", "unscored_b", "method"),
)
_SCORES = (
    "sum(if(is_a, successes, 0)) as successes_a, sum(if(is_a, episodes, 0)) as episodes_a, "
    "sum(if(is_a, 0, successes)) as successes_b, sum(if(is_a, 0, episodes)) as episodes_b"
)


@dataclass
class _Row:
    tally: Counter[tuple[int, int, int, int]] = field(default_factory=Counter)
    cells_a: set[tuple[str, str]] = field(default_factory=set)
    cells_b: set[tuple[str, str]] = field(default_factory=set)

    def place(self, index: int) -> str:
        """The row's suites (0) or environments (1)."""
        a, b = (", ".join(sorted({c[index] for c in cs})) for cs in (self.cells_a, self.cells_b))
        return a if a == b else f"{a} vs {b}"


def compare(
    snapshot: Snapshot, selection: Selection, a: str, b: str, by: Keys | None = None
) -> Comparison:
    """A minus B, per suite and environment that both have, or else per `by` within those."""
    keys = [] if by is None else split_keys(by)
    with open_matchup(snapshot, selection, a, b, keys) as matchup:
        keys = list(matchup.shared_keys) if by is None else keys
        groups = _tallies(snapshot, matchup, keys if by is None else _numbered(keys))
    order = sorted((g for g in groups if has_both_sides(groups[g].tally)), key=natural_order)
    if not order:
        raise WarehouseError(f"{a} and {b} have no {listed(keys)} in common. Change --by.")
    unscored_a, unscored_b = _unscored(snapshot, selection, matchup, keys)
    contrasts = [contrast(groups[group].tally, selection.confidence) for group in order]
    adjusted = holm(found.test.p_value for found in contrasts)
    extra_keys = [key for key in keys if key not in _CELL]
    # A row that passes Holm's strictest step is settled whatever the other rows do.
    strictest = 1 - (1 - selection.confidence) / len(order)
    rows = []
    for group, found, p in zip(order, contrasts, adjusted, strict=True):
        row = groups[group]
        power = contrast(row.tally, strictest).test if len(order) > 1 else found.test
        result = verdict(found.test.difference, p, selection.confidence)
        place = (row.place(0), row.place(1) if matchup.is_flights else None)
        outlook = (result, power.detectable, power.needed if result == "inconclusive" else None)
        counts = (*found[5:], unscored_a[group], unscored_b[group])
        values = [value for key, value in zip(keys, group, strict=True) if key in extra_keys]
        rows.append((*place, *found.figures(), p, *outlook, *counts, found.test.method, *values))
    notes = [*matchup.notes, *_left_out(matchup, groups, (unscored_a, unscored_b))]
    if by is not None and any(len(groups[group].cells_a) > 1 for group in order):
        notes.append(
            "Rows pool suites or environments; add suite,environment to --by to part them."
        )
    table = Table((*_COLUMNS, *extra_keys), rows, tuple(notes), CONTRAST_PERCENT | {"detectable"})
    shown_keys = keys if by is not None else _CELL[: 1 + matchup.is_flights]
    return describe(table, matchup, shown_keys, selection.confidence)


def is_regression(table: Table) -> bool:
    """Whether A is significantly worse than B in some row, after Holm's correction."""
    return "b_better" in table.column("verdict")


def _numbered(keys: Sequence[str]) -> list[str]:
    return [f"key_{n}" for n in range(len(keys))]


def _tallies(snapshot: Snapshot, matchup: Matchup, columns: Sequence[str]) -> dict[Group, _Row]:
    keys = "".join(f"{column} as group_{n}, " for n, column in enumerate(columns))
    # Sides in different suites can still have flown the same scenarios.
    suites = (
        "suite as suite_a, suite as suite_b"
        if "suite" in matchup.shared_keys
        else "min(suite) filter (is_a) as suite_a, min(suite) filter (not is_a) as suite_b"
    )
    groups: dict[Group, _Row] = defaultdict(_Row)
    for *group, environment, suite_a, suite_b, a, m, b, n, scenarios in snapshot.fetch(
        f"select * exclude (unit), count(*) from (select {keys}unit, environment, {suites}, "
        f"{_SCORES} from {matchup.results} group by all) group by all"
    ):
        row = groups[tuple(group)]
        row.tally[a, m, b, n] += scenarios
        if m:
            row.cells_a.add((suite_a, environment))
        if n:
            row.cells_b.add((suite_b, environment))
    return groups


def _unscored(
    snapshot: Snapshot, selection: Selection, matchup: Matchup, keys: Sequence[str]
) -> tuple[Counter[Group], Counter[Group]]:
    counts: tuple[Counter[Group], Counter[Group]] = (Counter(), Counter())
    if matchup.is_flights:
        sides = [f"({side.condition()})" for side in (matchup.a, matchup.b)]
        found = unscored_counts(snapshot, selection, [*sides, *key_expressions(snapshot, keys)])
        for key, episodes in found.items():
            for side in (0, 1):
                counts[side][key[2:]] += episodes if key[side] else 0
    return counts


def _left_out(
    matchup: Matchup, groups: dict[Group, _Row], unscored: Sequence[Counter[Group]]
) -> Iterator[str]:
    if alone := [group for group, row in groups.items() if not has_both_sides(row.tally)]:
        names = (" ".join(map(str, group)) for group in sorted(alone, key=natural_order))
        yield f"Not compared, since only one side has them: {listed(names)}."
    for side, counts in zip((matchup.a, matchup.b), unscored, strict=True):
        if counts.total():
            yield (
                f"Unscored episodes of {side.name}, which are not compared: {counts.total()}. "
                "`check` names them."
            )


def discordant(snapshot: Snapshot, selection: Selection, a: str, b: str) -> Table:
    """The shared scenarios on which one side did better, with an episode of each to look at:
    a success of the better side and a failure of the other."""
    with open_matchup(snapshot, selection, a, b) as matchup:
        cell = ", ".join(k if k in matchup.shared_keys else f"min({k}) as {k}" for k in _CELL)
        examples = ", ".join(
            f"min({name}) filter ({side}) as {name}_{letter}"
            for letter, side in (("a", "is_a"), ("b", "not is_a"))
            for name in ("won", "lost")
        )
        gaps = (
            "(select *, successes_a * episodes_b - successes_b * episodes_a as lead "
            f"from (select {cell}, unit, {_SCORES}, {examples} from {matchup.results} group by all)"
            ") as gaps"
        )
        parts = _FLIGHT_PARTS if matchup.is_flights else _EVALUATION_PARTS
        table = snapshot.table(
            f"select gaps.suite, {parts['unit']}, if(lead > 0, $a, $b) as solved_by, "
            f"successes_a, episodes_a, successes_b, episodes_b, {parts['where']} from {gaps} "
            f"inner join {parts['results']} as a on a.{parts['id']} = if(lead > 0, won_a, lost_a) "
            f"inner join {parts['results']} as b on b.{parts['id']} = if(lead > 0, lost_b, won_b) "
            f"where lead != 0 order by gaps.suite, gaps.environment, lead < 0, a.{parts['id']}",
            {"a": a, "b": b},
        )
    empty = [] if table else [f"The sides differ on no shared {matchup.unit}."]
    return Table(table.columns, table.rows, (*empty, *matchup.notes))


_FLIGHT_PARTS = {
    "results": "episode_facts",
    "id": "episode_id",
    "unit": "gaps.environment, a.scenario_id, a.seed, a.object_type, a.start_altitude_m",
    "where": "a.run as run_a, a.episode as episode_a, a.repeat as repeat_a, "
    "b.run as run_b, b.episode as episode_b, b.repeat as repeat_b",
}
_EVALUATION_PARTS = {
    "results": "agent_eval_results",
    "id": "result_id",
    "unit": "a.task_id",
    "where": "a.run as run_a, a.session_id as session_a, b.run as run_b, b.session_id as session_b",
}
