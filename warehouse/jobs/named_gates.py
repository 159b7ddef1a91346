"""A gate between two named sides."""

from contextlib import suppress
from dataclasses import replace

from warehouse.jobs.config import Gate
from warehouse.jobs.moved_rates import FIXED_METHOD, LIVE_METHOD, changes_table, direction_of
from warehouse.jobs.verdicts import GateFinding, JudgedGate, margin_advice
from warehouse.output.columns import Row
from warehouse.reports.sharing import SharedSnapshot
from warehouse.reports.sharing.sides import masked_side
from warehouse.results.compare.differences import compare
from warehouse.results.compare.matchup import match_sides
from warehouse.results.live.comparison import live_comparison, shares_a_cell
from warehouse.results.live.conditions import NoLiveAnswer


def judge_named(gate: Gate, judged: JudgedGate, shared: SharedSnapshot) -> None:
    """Judge by the method of `compare --live`, or by that of `compare` where that one refuses."""
    selection = replace(shared.selection, replicate=gate.replicate or shared.selection.replicate)
    a, b = masked_side(shared, gate.candidate), masked_side(shared, gate.baseline)
    matchup, table, method = match_sides(shared, selection, a, b), None, LIVE_METHOD
    if shares_a_cell(matchup):
        with suppress(NoLiveAnswer):
            table = live_comparison(matchup, margin=gate.margin, is_for_job=True)
    if table is None:
        table, method = compare(shared, selection, a, b, margin=gate.margin), FIXED_METHOD
    rows, task = list(table), matchup.trials.task_word
    if failure := table.gate_failure:
        advice = margin_advice(rows, table.quantity, task) if gate.margin else ""
        subjects: list[object] = [
            (row["entry_a"], row["suite"], row["environment"]) for row in rows if _fails(row)
        ]
        judged.findings.append(GateFinding(failure + advice, "failed", subjects or [""]))
    shown = [
        row | {"entry": row["entry_a"], "against": row["entry_b"], "outcome": _outcome(row)}
        for row in rows
    ]
    changes = changes_table(shown, table.basis, [method], task)
    warnings = (note for note in table.notes if getattr(note, "severity", "") == "warning")
    judged.table = replace(changes, notes=(*warnings, *changes.notes))
    judged.links = [
        {"entry": row["entry_b"], "ahead_of": row["entry_a"]}
        | {key: row[key] for key in ("suite", "environment") if row[key]}
        if row["only_b"]
        else None
        for row in rows
    ]


def _fails(row: Row) -> bool:
    return not row["is_no_worse"] if "margin" in row else row["verdict"] == "b_better"


def _outcome(row: Row) -> str:
    words = [direction_of(row) or "no clear change"]
    if "margin" in row:
        words.append("within the margin" if row["is_no_worse"] else "not shown within the margin")
    return ", ".join(words)
