"""Which rates moved since the last report, and whether by more than chance.

The rate now contains the episodes of the rate before, so the two are not independent samples.
The test sets the episodes that are new against those of the last report, which share none.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from warehouse.output import rounding
from warehouse.output.table import Table
from warehouse.results.contrast import points
from warehouse.results.entries import Entry, entry_names
from warehouse.results.grouping import natural_order
from warehouse.stats import Difference, compare_paired, compare_unpaired, holm
from warehouse.store.snapshot import Snapshot

Group = tuple[Any, ...]
Scenarios = dict[tuple[int, int, int, int], int]  # (new successes, new, old successes, old): count

# As on the leaderboard, a rate never pools agents, versions, or ablations with other runs.
_GROUP = ("model", "agent", "benchmark_version", "section", "suite", "environment")
_KEYS = ", ".join(_GROUP)
_RATES = f"select {_KEYS}, count(*), count(*) filter (success) from {{}} group by all"
# An episode that was caught in flight and has since grown is one flight, not two.
_SCENARIOS = f"""
select * exclude (scenario_id), count(*) from (
    select
        {_KEYS}, scenario_id,
        count(*) filter (is_new and success), count(*) filter (is_new),
        count(*) filter (not is_new and success), count(*) filter (not is_new)
    from (
        select *, true as is_new from episodes_now where not is_kept
        union all by name
        select *, false as is_new from episodes_before where is_kept or not is_unfinished
    ) group by all
) group by all
"""
_COLUMNS = (
    *("entry", *_GROUP),
    *("n_before", "rate_before", "n", "rate", "test", "n_tested"),
    *("difference", "ci_low", "ci_high", "p_value", "p_adjusted", "verdict"),
)
_METHOD = (
    "The rate now contains the earlier episodes, so the test sets only the new episodes against "
    "those of the last report. If at least half of the new scenarios had been flown, it is paired "
    "on those (mid-p McNemar test, Bonett-Price interval); otherwise it takes the others, unpaired "
    "(mid-p Fisher test, Newcombe interval). Repeats are clustered by scenario. Verdicts use "
    "Holm-adjusted p < {alpha:g} over this report's tests ({tests}); the {confidence:g}% intervals "
    "are not adjusted, and nothing is adjusted for looking at report after report."
)


def moved_rates(snapshot: Snapshot, confidence: float, *, is_same_rule: bool) -> Table:
    """Rates that differ between the temporary tables episodes_before and episodes_now."""
    before, now = (
        {row[:-2]: (row[-2], row[-1] / row[-2]) for row in snapshot.fetch(_RATES.format(table))}
        for table in ("episodes_before", "episodes_now")
    )
    scenarios: dict[Group, Scenarios] = defaultdict(dict)
    for row in snapshot.fetch(_SCENARIOS) if is_same_rule else ():
        scenarios[row[:-5]][row[-5:-1]] = row[-1]
    tests = {g: test for g, each in scenarios.items() if (test := _test(each, confidence))}
    adjusted = dict(zip(tests, holm(test[2].p_value for test in tests.values()), strict=True))
    names = entry_names({Entry(*group[:4]) for group in (*before, *now)})
    rows = []
    for group in sorted(before.keys() | now.keys(), key=natural_order):
        figures: tuple[Any, ...] = (None,) * 7
        if group in tests:
            design, size, gap = tests[group]
            interval = (gap.difference, gap.ci_low, gap.ci_high)
            figures = (design, size, *interval, gap.p_value, adjusted[group])
            direction = "higher" if gap.difference > 0 else "lower"
            is_significant = adjusted[group] < 1 - confidence
            verdict = f"significantly {direction}" if is_significant else "not significant"
        elif before.get(group) == now.get(group):
            continue
        else:
            verdict = "new" if group not in before else "gone" if group not in now else "not tested"
        rates = (*before.get(group, (0, None)), *now.get(group, (0, None)))
        rows.append((names[Entry(*group[:4])], *group, *rates, *figures, verdict))
    rows.sort(key=lambda row: (not row[-1].startswith("significantly"), row[-1] == "new"))
    notes = []
    if tests:
        level = {"alpha": 1 - confidence, "confidence": 100 * confidence}
        notes.append(_METHOD.format(tests=len(tests), **level))
    if any(row[-1] == "not tested" for row in rows):
        notes.append(
            "A rate is not tested if it has no new episodes to set against finished earlier ones, "
            "as after a removal, a label or a filter."
            if is_same_rule
            else "The criterion or threshold changed, so the rates are not tested."
        )
    percent = frozenset({"rate_before", "rate", "difference", "ci_low", "ci_high"})
    return Table(_COLUMNS, rows, tuple(notes), percent, _readable(Table(_COLUMNS, rows)))


def _test(scenarios: Scenarios, confidence: float) -> tuple[str, int, Difference] | None:
    """The design, how many new episodes it uses, and new minus earlier."""
    shared = {key: count for key, count in scenarios.items() if key[1] and key[3]}
    unseen = {key[:2]: count for key, count in scenarios.items() if not key[3]}
    earlier: Counter[tuple[int, int]] = Counter()
    for (_, _, successes, size), count in scenarios.items():
        if size:
            earlier[successes, size] += count
    if not earlier or not (shared or unseen):
        return None
    if sum(shared.values()) >= sum(unseen.values()):
        return "paired", _episodes(shared.items()), compare_paired(shared, confidence)
    return "unpaired", _episodes(unseen.items()), compare_unpaired(unseen, earlier, confidence)


def _episodes(counts: Iterable[tuple[tuple[int, ...], int]]) -> int:
    return sum(key[1] * count for key, count in counts)


def _readable(table: Table) -> Table:
    rows = []
    for row in table:
        rates = [
            f"{rounding.percent(row[rate])}% of {row[n]:,}" if row[n] else None
            for n, rate in (("n_before", "rate_before"), ("n", "rate"))
        ]
        gap, verdict = None, row["verdict"]
        if row["test"]:
            size = points(row["difference"], row["ci_low"], row["ci_high"])
            gap = f"{size}, {row['n_tested']:,} {row['test']}"
            verdict += f", p = {row['p_adjusted']:.2g}"
        rows.append((row["entry"], row["suite"], row["environment"], *rates, gap, verdict))
    figures = ("before", "now", "new minus earlier, points", "verdict")
    return Table(("model", "suite", "environment", *figures), rows)
