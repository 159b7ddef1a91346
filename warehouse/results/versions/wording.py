"""The changes between versions in words."""

from typing import Any

from warehouse.output.notes import Note, listed
from warehouse.output.rounding import Quantity
from warehouse.results.leaderboard.rates import Standings
from warehouse.results.versions.steps import VersionStep
from warehouse.trials.entries import BoardEntry


def unshared_note(standings: Standings, row: dict[str, Any], quantity: Quantity) -> Note:
    """Give a model's rates with the tasks that its paired change leaves out."""
    count = row["unshared_from"] + row["unshared_to"]
    quantity = quantity.in_suite(row["suite_to"])
    new, old = (f"{quantity.figure(its.rate().rate)}{quantity.unit}" for its in row["sides"])
    statement = (
        f"{row['step']}: the rates and ranks of {row['entry']} leave out {count} "
        f"{standings.trials.task_word}s that it has at one end only. With them, its rates are "
        f"{old} and {new}."
    )
    return Note("unshared_tasks", statement, entry=row["entry"], count=count)


def method_note(standings: Standings, quantity: Quantity, methods: list[str]) -> Note:
    statement = (
        f"Changes are in {quantity.gap_name}, with {standings.confidence * 100:g}% intervals; "
        f"paired ones use the shared {standings.trials.task_word}s. p_adjusted is Holm's over the "
        "steps between versions, and apart from those, over the steps between suites."
    )
    return Note(
        "differences",
        statement,
        "",
        "method",
        confidence=standings.confidence,
        quantity=quantity,
        methods=methods,
    )


def ranking_note(
    step: VersionStep,
    holds: bool,
    swaps: dict[tuple[BoardEntry, BoardEntry], bool],
    names: dict[BoardEntry, str],
) -> Note:
    named = {f"{names[a]} with {names[b]}": is_firm for (a, b), is_firm in swaps.items()}
    significant = [pair for pair, is_firm in named.items() if is_firm]
    if significant:
        finding = f"the ranking changes, with a significant reversal ({listed(significant, 4)})"
    elif named:
        finding = f"the ranking changes ({listed(named, 4)}), but no reversal is significant"
    else:
        finding = "the ranking holds" if holds else "the ranking changes, but not among the leaders"
    return Note("ranking", f"{step}: {finding}.", step=str(step), swaps=named)
