"""The rows of a live comparison, with their tests."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from warehouse.output.columns import Row
from warehouse.results.compare.differences import row_labels, side_columns
from warehouse.results.compare.matchup import Matchup
from warehouse.results.compare.rows import ComparedRow, ComparedRows
from warehouse.results.live.conditions import require_live_conditions
from warehouse.results.live.order import (
    NOT_BEGUN,
    CellPairs,
    ValuePair,
    as_it_stands,
    cell_pairs,
    whole_rounds,
)
from warehouse.results.live.started import StartedTasks, TaskValue
from warehouse.stats.anytime import Histogram, live_test
from warehouse.stats.findings import judge
from warehouse.stats.pair_tests import PairTest
from warehouse.trials.entry_rows import entry_of, names_of
from warehouse.trials.metrics import common_metric

# These figures assume a number of tasks that was fixed beforehand.
_NOT_LIVE = dict.fromkeys(("detectable", "needed", "available"))


def live_rows(
    matchup: Matchup,
    compared: ComparedRows,
    margin: float | None,
    *,
    is_baseline_fixed: bool = False,
    may_have_ended: bool = False,
    untested: int = 0,
) -> list[Row]:
    """Test A against B in each row that allows it, with Holm's correction.

    `untested` counts the rows that are still to come. With `is_baseline_fixed`, nothing waits for
    B. `may_have_ended` is that of `cell_pairs`. A result has the columns of a comparison, the
    `keys` and the `cells` of its row, `waiting`, `finished`, `expected`,
    the `obstacles` of its cells, `board_entry_a`, and whether A `is_worse_at_worst`.
    """
    selection, confidence = matchup.trials.selection, matchup.trials.selection.confidence
    sides = [side for row in compared.rows for side in (row.a, row.b)]
    require_live_conditions(sides)
    if not sides:
        return []
    started = StartedTasks(sides[0].for_pairing.tallies)
    found = []
    for row in compared.rows:
        of_a, of_b = (started.of(side.for_pairing) for side in (row.a, row.b))
        are_named = row.a.are_tasks_named or row.b.are_tasks_named
        cells = [
            cell_pairs(
                of_a.get(cell, NOT_BEGUN),
                as_it_stands(theirs) if is_baseline_fixed else theirs,
                are_tasks_named=are_named,
                may_have_ended=may_have_ended,
            )
            for cell, theirs in of_b.items()
        ]
        if any(cell.how for cell in cells):
            is_short = "environment" not in compared.keys and _lacks_environment(matchup, row)
            pairs = [] if is_short else whole_rounds([cell.pairs for cell in cells])
            found.append((row, cells, pairs))
    untested += len(compared.rows) - len(found)

    def at_worst(number: int, for_a: bool) -> PairTest:
        """With --unscored fail, the user has said that no unscored trial succeeds."""
        gaps = _extreme_gaps(found[number][2], for_a, can_succeed=selection.unscored == "skip")
        return live_test(gaps, confidence)

    tests = [live_test(_gaps(pairs), confidence) for *_, pairs in found]
    least, most = (
        [live_test(_extreme_gaps(pairs, for_a), confidence) for *_, pairs in found]
        for for_a in (True, False)
    )
    judged = judge(tests, confidence, at_worst, untested)
    judged_at_worst = judge(least, confidence, untested=untested)
    names, rows = names_of(sides), []
    for n, (row, cells, pairs) in enumerate(found):
        rows.append(
            {
                **row_labels(row),
                **side_columns(row.a, "a", names),
                **side_columns(row.b, "b", names),
                **_figures(cells, pairs, tests[n]),
                **judged[n]._asdict(),
                **_NOT_LIVE,
                **(_margin_columns(tests[n], least[n], most[n], margin) if margin else {}),
                "metric": common_metric([row.a.metric, row.b.metric]).name,
                "keys": dict(zip(compared.keys, row.values, strict=True)),
                "cells": {slot.cell for slot in row.b.slots},
                "board_entry_a": entry_of(row.a),
                "depends_on": "unscored" if judged[n].rests_on_unscored else None,
                "is_worse_at_worst": judged_at_worst[n].verdict == "b_better",
            }
        )
    return rows


def _lacks_environment(matchup: Matchup, row: ComparedRow) -> bool:
    """Whether A has not begun an environment that B has in the row's suites."""
    suites = {slot.cell.suite for slot in row.b.slots}
    begun = {batch.cell for batch in matchup.batches_of_a}
    return any(its.suite in suites and its.cell not in begun for its in matchup.batches_of_b)


def _means(pairs: Sequence[ValuePair]) -> list[tuple[float, float]]:
    return [(a.mean, b.mean) for a, b in pairs if a.mean is not None and b.mean is not None]


def _gaps(pairs: Sequence[ValuePair]) -> Histogram:
    return Counter(a - b for a, b in _means(pairs))


def _extreme_gaps(
    pairs: Sequence[ValuePair], for_a: bool, *, can_succeed: bool = True
) -> Histogram:
    """Return the gaps if one side's unscored trials fail, which is A if `for_a`, and the other's
    succeed."""

    def best(value: TaskValue) -> float:
        return value.most if can_succeed or value.mean is None else value.mean

    return Counter(a.least - best(b) if for_a else best(a) - b.least for a, b in pairs)


def _figures(cells: Sequence[CellPairs], pairs: Sequence[ValuePair], test: PairTest) -> Row:
    means, is_paired = _means(pairs), all(cell.how != "unpaired" for cell in cells)
    scored = [(a, b) for a, b in pairs if a.mean is not None and b.mean is not None]
    sums = ("finished", "expected", "unshared_a", "unshared_b")
    return {
        **test._asdict(),
        **{name: sum(getattr(cell, name) for cell in cells) for name in sums},
        "paired": is_paired,
        "n": len(means) * (1 if is_paired else 2),
        "scored_pairs": len(means),
        "only_a": sum(a > b + 1e-9 for a, b in means) if is_paired else None,
        "only_b": sum(b > a + 1e-9 for a, b in means) if is_paired else None,
        "rate_a": round(fmean(a for a, _ in means), 13) if means else None,
        "rate_b": round(fmean(b for _, b in means), 13) if means else None,
        "episodes_a": sum(a.trials for a, _ in scored),
        "episodes_b": sum(b.trials for _, b in scored),
        "waiting": sum(cell.waiting + len(cell.pairs) for cell in cells) - len(pairs),
        "obstacles": [cell.obstacle for cell in cells],
        "is_order_known": all(cell.is_order_known for cell in cells),
        "method": f"{'paired' if is_paired else 'unpaired'}: betting interval and test",
    }


def _margin_columns(test: PairTest, least: PairTest, most: PairTest, margin: float) -> Row:
    """The interval must lie within the margin as scored, and whatever the unscored trials were."""
    passes = test.ci_low > -margin
    is_no_worse = passes and least.ci_low > -margin
    return {
        "margin": margin,
        "passes_as_scored": passes,
        "is_no_worse": is_no_worse,
        "is_equivalent": is_no_worse and max(test.ci_high, most.ci_high) < margin,
        "margin_needed": None,
    }
