"""`compare --live`: differences and verdicts that hold at every look."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from warehouse.errors import WarehouseError
from warehouse.output.columns import Row
from warehouse.output.notes import Note, listed, without_kind
from warehouse.output.table import Table
from warehouse.results.compare.columns import compared_columns
from warehouse.results.compare.gates import require_margin
from warehouse.results.compare.matchup import Matchup, match_sides, on_shared_versions
from warehouse.results.compare.notes import side_notes
from warehouse.results.compare.rows import ComparedRows, compared_rows
from warehouse.results.compare.wording import Comparison, describe
from warehouse.results.live.conditions import WAITING, live_notes
from warehouse.results.live.gates import live_gate_failure
from warehouse.results.live.rows import live_rows
from warehouse.store.snapshot import Snapshot
from warehouse.trials.basis import basis_of
from warehouse.trials.entries import Cell
from warehouse.trials.keys import Keys, split_keys
from warehouse.trials.selection import Selection


def compare_live(
    snapshot: Snapshot,
    selection: Selection,
    a: str,
    b: str,
    by: Keys | None = None,
    *,
    margin: float | None = None,
) -> Comparison:
    """Return the `live_comparison` of the sides that two names stand for."""
    require_margin(margin)
    keys = None if by is None else split_keys(by)
    return live_comparison(match_sides(snapshot, selection, a, b, keys or ()), keys, margin)


def live_comparison(
    matchup: Matchup,
    keys: Sequence[str] | None = None,
    margin: float | None = None,
    *,
    is_for_job: bool = False,
) -> Comparison:
    """Return A minus B in the columns of any comparison, and with no totals.

    `keys` are those that the trials were counted with. `is_for_job` says that B will not go on, so
    that nothing waits for its missing or killed tasks, and that A may have ended too.
    """
    a, b, task = matchup.a.name, matchup.b.name, matchup.trials.task_word
    if not shares_a_cell(matchup):
        raise WarehouseError(
            f"A live comparison is made within a suite and environment, and {a} and {b} share none."
        )

    def tested(matchup: Matchup) -> tuple[ComparedRows, list[Row]]:
        compared = compared_rows(matchup, keys)
        return compared, live_rows(
            matchup, compared, margin, is_baseline_fixed=is_for_job, may_have_ended=is_for_job
        )

    compared, rows = tested(matchup)
    if not rows:
        raise WarehouseError(f"{a} and {b} share no scored {task}, so they cannot be compared.")
    table = live_table(matchup, compared, rows, keys)
    gated = on_shared_versions(matchup)
    gated_rows = tested(gated)[1] if gated else rows
    failure = live_gate_failure(gated or matchup, gated_rows, margin, table.quantity)
    sides = [side for side in "ab" if compared.has_entries(side == "a")]
    described = describe(table, rows, [], matchup, keys, sides, failure)
    return replace(
        described,
        notes=tuple(without_kind(described.notes, "margin", "unpaired")),
        sides=f"{described.sides} Intervals and verdicts hold at every look.",
    )


def shares_a_cell(matchup: Matchup) -> bool:
    return matchup.shared_keys == Cell._fields


def live_table(
    matchup: Matchup, compared: ComparedRows, rows: Sequence[Row], keys: Sequence[str] | None
) -> Table:
    """Return the table of some `live_rows`. A row in which no task counts has no difference."""
    basis = basis_of(matchup.trials, (its.a.metric for its in compared.rows))
    sides = [side for side in "ab" if compared.has_entries(side == "a")]
    names = matchup.a.name, matchup.b.name
    unknown = dict.fromkeys(("difference", "ci_low", "ci_high"))
    return Table.of(
        [*compared_columns(rows, keys, compared.keys, sides, names, basis.quantity), WAITING],
        (
            row
            | {key: value for key, value in row["keys"].items() if key not in Cell._fields}
            | ({} if row["n"] else unknown)
            for row in rows
        ),
        (*matchup.notes, *_notes(matchup, compared, rows)),
        basis=basis,
    )


def _notes(matchup: Matchup, compared: ComparedRows, rows: Sequence[Row]) -> Iterator[str]:
    task = matchup.trials.task_word
    for is_a in (True, False):
        yield from without_kind(side_notes(matchup, compared, is_a=is_a), "unfinished")
    if groups := compared.one_sided:
        statement = f"Groups that are not compared, since only one side has them: {len(groups)}."
        yield Note("one_sided_groups", statement, groups=groups)
    if count := len(compared.rows) - len(rows):
        statement = f"rows that are left out, since the sides share no {task} there: {count}."
        yield Note("no_shared_task", statement, severity="warning", count=count)
    if cells := {cell for row in rows if not row["paired"] for cell in row["cells"]}:
        statement = (
            f"The sides drew different {task}s in {listed(sorted(map(str, cells)))}, so each is "
            "set against the one that the other side started in the same place. n counts both."
        )
        yield Note("unpaired_in_order", statement)
    is_known = all(row["is_order_known"] for row in rows)
    waiting = sum(row["waiting"] for row in rows)
    obstacles = [its for row in rows for its in row["obstacles"]]
    yield from live_notes(matchup.trials, waiting, obstacles, is_order_known=is_known)
