"""The tests of a comparison's rows, and the table of their results."""

from collections.abc import Sequence
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.output.notes import listed
from warehouse.output.table import Table
from warehouse.results.compare.available import add_available_tasks
from warehouse.results.compare.columns import compared_columns
from warehouse.results.compare.gates import gate_failure, margin_columns, require_margin
from warehouse.results.compare.matchup import Matchup, match_sides, on_shared_versions
from warehouse.results.compare.notes import row_notes
from warehouse.results.compare.rows import ComparedRow, ComparedRows, compared_rows
from warehouse.results.compare.totals import suite_totals
from warehouse.results.compare.wording import Comparison, Row, describe
from warehouse.stats.findings import Judgement, judge
from warehouse.stats.pair_tests import compare_cells
from warehouse.store.snapshot import Snapshot
from warehouse.trials.basis import basis_by_suite
from warehouse.trials.contrast import (
    Contrast,
    contrast,
    judge_contrasts,
)
from warehouse.trials.entries import Cell
from warehouse.trials.entry_rows import names_of
from warehouse.trials.keys import Keys, natural_sorted, split_keys
from warehouse.trials.selection import Selection
from warehouse.trials.tallies import Tally


def compare(
    snapshot: Snapshot,
    selection: Selection,
    a: str,
    b: str,
    by: Keys | None = None,
    *,
    margin: float | None = None,
) -> Comparison:
    """Return A minus B for each suite and environment that both have, or for each group of `by`
    within those. A side that holds several entries has a row for each."""
    require_margin(margin)
    keys = None if by is None else split_keys(by)
    matchup = match_sides(snapshot, selection, a, b, keys or ())
    compared, rows = _rows(matchup, keys, margin)
    basis = basis_by_suite(matchup.trials, ((row["suite"], row["contrast"].metric) for row in rows))
    sides = [side for side in "ab" if compared.has_entries(side == "a")]
    if keys is None:
        add_available_tasks(snapshot, rows)
    table = Table.of(
        compared_columns(
            rows, keys, compared.keys, sides, (matchup.a.name, matchup.b.name), basis.quantity
        ),
        (
            {**row, **{k: v for k, v in row["keys"].items() if k not in Cell._fields}}
            for row in rows
        ),
        (*matchup.notes, *row_notes(matchup, compared, rows)),
        basis=basis,
    )
    if gated := on_shared_versions(matchup):
        failure = gate_failure(gated, *_rows(gated, keys, margin), margin, basis.quantity)
    else:
        failure = gate_failure(matchup, compared, rows, margin, basis.quantity)
    totals = suite_totals(rows, matchup) if keys is None else []
    return describe(table, rows, totals, matchup, keys, sides, failure)


def _rows(
    matchup: Matchup, keys: Sequence[str] | None, margin: float | None
) -> tuple[ComparedRows, list[Row]]:
    compared = compared_rows(matchup, keys)
    rows = tested_rows(matchup, compared)
    if margin is not None:
        for row in rows:
            row |= margin_columns(row["contrast"], margin, matchup.trials.selection.confidence)
    return compared, rows


def tested_rows(matchup: Matchup, compared: ComparedRows) -> list[Row]:
    """Test A against B in each row that allows it, with Holm's correction over those rows.

    A result has the columns of the table, and its `keys`, its `contrast` and what its verdict
    `depends_on`. It is an error if no row can be tested.
    """
    a, b, confidence = matchup.a.name, matchup.b.name, matchup.trials.selection.confidence
    if not compared.rows:
        raise WarehouseError(f"{a} and {b} have no {listed(compared.keys)} in common. Change --by.")
    tested = [
        (row, found) for row in compared.rows if (found := contrast(row.a, row.b, confidence))
    ]
    if not tested:
        raise WarehouseError(
            f"{a} and {b} share no scored task, so they cannot be compared. Tasks are the same if "
            "they have the same name in the same suite and environment."
        )
    contrasts = [found for _, found in tested]
    names = names_of(side for row, _ in tested for side in (row.a, row.b))
    # A row that passes Holm's strictest step is settled whatever the other rows do.
    strictest = 1 - (1 - confidence) / len(tested)
    rows = []
    for (row, found), judged, is_ahead in zip(
        tested,
        judge_contrasts(contrasts, confidence),
        _are_ahead(contrasts, confidence),
        strict=True,
    ):
        has_others = len(tested) > 1 and found.pair.is_plain
        power = (has_others and contrast(row.a, row.b, strictest)) or found
        depends_on = _what_decides(found, judged, is_ahead)
        is_open = judged.verdict == "inconclusive" and not depends_on
        rows.append(
            {
                **found.columns(),
                **judged._asdict(),
                **row_labels(row),
                **side_columns(row.a, "a", names),
                **side_columns(row.b, "b", names),
                "detectable": power.test.detectable,
                "needed": power.test.needed if is_open else None,
                "keys": dict(zip(compared.keys, row.values, strict=True)),
                "contrast": found,
                "depends_on": depends_on,
                "available": None,
            }
        )
    return rows


def _what_decides(found: Contrast, judged: Judgement, is_ahead: bool) -> str | None:
    """Return what keeps a lead from being a finding, if it is not just the number of tasks."""
    if judged.rests_on_unscored:
        return "unscored"
    if found.rate_gap * found.test.difference < 0:
        return "guessed_tasks"
    return "runs" if is_ahead and judged.verdict == "inconclusive" else None


def _are_ahead(contrasts: Sequence[Contrast], confidence: float) -> list[bool]:
    """Return whether each row has replicates, and would be a finding if they were only repeats."""
    pooled = [
        compare_cells([found.pair.pooled], confidence=confidence)
        if found.pair.has_replicates
        else found.pair_test
        for found in contrasts
    ]
    return [
        found.pair.has_replicates and judged.verdict != "inconclusive"
        for found, judged in zip(contrasts, judge(pooled, confidence), strict=True)
    ]


def side_columns(tally: Tally, side: str, names: dict[Tally, str]) -> dict[str, Any]:
    columns = {"unscored": tally.unscored, "entry": names[tally], **tally.replicate_columns()}
    return {f"{name}_{side}": value for name, value in columns.items()}


def row_labels(row: ComparedRow) -> dict[str, str | None]:
    """Return a row's suite, environment and version. Where the sides differ: `FS-1 vs FS-2`."""
    labels: dict[str, str | None] = {}
    for n, key in enumerate((*Cell._fields, "benchmark_version")):
        a, b = (
            ", ".join(
                natural_sorted({v for s in its.slots if (v := (*s.cell, s.entry.version)[n])}, key)
            )
            for its in (row.a, row.b)
        )
        labels[key] = (a or None) if a == b else f"{a or 'none'} vs {b or 'none'}"
    return labels
