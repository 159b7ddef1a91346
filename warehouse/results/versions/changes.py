"""`versions`: how each model changes from one benchmark version or suite to another."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from math import comb
from typing import Any, NamedTuple

from warehouse.output.columns import Column, interval, program_columns
from warehouse.output.notes import Note, listed, of_kind
from warehouse.output.table import Table
from warehouse.results.leaderboard.rates import Standings
from warehouse.results.versions.steps import (
    StepEnds,
    VersionStep,
    setups_by_slot,
    steps_of,
)
from warehouse.results.versions.wording import method_note, ranking_note, unshared_note
from warehouse.store.snapshot import Snapshot
from warehouse.trials.columns import P_ADJUSTED, PAIRED, change_verdict
from warehouse.trials.contrast import judge_contrasts
from warehouse.trials.entries import BoardEntry, unversioned_names
from warehouse.trials.keys import natural_sorted
from warehouse.trials.selection import Selection
from warehouse.trials.task_changes import changed_tasks_note

_COLUMNS = (
    *program_columns(
        "model", "environment", "suite_from", "version_from", "suite_to", "version_to"
    ),
    PAIRED,
    Column("n", "count"),
    Column("rate_from", "rate", "Before"),
    Column("rate_to", "rate", "After"),
    Column("change", "difference"),
    *interval("change"),
    Column("p_value", "p", visibility="working"),
    P_ADJUSTED,
    Column("rank_from", heading="Rank", text=lambda row: f"{row['rank_from']} to {row['rank_to']}"),
    *program_columns("rank_to", "ranking_holds"),
    Column("entry", "key", "Model"),
    *program_columns("agent", "section"),
    Column("step", "section"),
    *program_columns("unshared_from", "unshared_to", "verdict", "metric", "settings"),
)
_MOST_TESTED = 50  # models of a step whose reversals are tested, since pairs grow with the square


class StepRates(NamedTuple):
    """One model's rates before and after a step, times the metric's sign."""

    old: float
    new: float


def versions(snapshot: Snapshot, selection: Selection, everything: bool = False) -> Table:
    """Return one row for each model and step.

    A step leads from one version of a suite to the model's next, or from its first suite to
    another. Ranks are among the models that made the same step.
    """
    return versions_of(Standings(snapshot, selection, everything))


def versions_of(standings: Standings) -> Table:
    """Return the steps of standings that have been counted already."""
    names, basis = unversioned_names(standings.entries), standings.basis
    made, sign = steps_of(standings), standings.sign
    changes = {
        e: its for ends in made.values() for e in ends if (its := standings.contrast(e.new, e.old))
    }
    steps = {
        step: kept for step, ends in made.items() if (kept := [e for e in ends if e in changes])
    }
    rows: list[dict[str, Any]] = []
    notes: list[Note] = []
    for step, models in steps.items():
        # Ranks go by the rates that the rows show, which for a paired change are on shared tasks.
        rates = {
            e: StepRates(sign * changes[e].test.rate_b, sign * changes[e].test.rate_a)
            for e in models
        }
        models.sort(key=lambda ends: -rates[ends].old)
        holds = _ranking_holds(list(rates.values())) if len(models) > 1 else None
        ranks_from, ranks_to = (_ranks(its) for its in zip(*rates.values(), strict=True))
        if holds is not None:
            notes.append(ranking_note(step, holds, _swaps(standings, models, rates), names))
        for ends in models:
            entry, found = ends.old.entry, changes[ends]
            rows.append(
                {
                    **entry._asdict(),
                    **step._asdict(),
                    **found.columns(),
                    "rate_from": found.test.rate_b,
                    "rate_to": found.test.rate_a,
                    "contrast": found,
                    "change": found.test.difference,
                    "rank_from": ranks_from[rates[ends].old],
                    "rank_to": ranks_to[rates[ends].new],
                    "ranking_holds": holds,
                    "entry": names[entry],
                    "step": str(step),
                    "unshared_from": found.unshared_b,
                    "unshared_to": found.unshared_a,
                }
            )
    for is_between_suites in (False, True):
        family = [r for r in rows if (r["suite_from"] != r["suite_to"]) == is_between_suites]
        judgements = judge_contrasts([row["contrast"] for row in family], standings.confidence)
        for row, judged in zip(family, judgements, strict=True):
            row |= {
                "p_adjusted": judged.p_adjusted,
                "verdict": change_verdict(judged.verdict, row["change"]),
            }
    notes += [*_pairing_notes(standings, steps, rows), *standings.notes]
    if alone := natural_sorted(set(names.values()) - {row["entry"] for row in rows}):
        statement = f"No second suite or version that can be compared: {listed(alone)}."
        notes.append(Note("no_step", statement, entries=alone))
    return Table.of(_COLUMNS, rows, notes, basis=basis, findings=tuple(of_kind(notes, "ranking")))


def entry_at(row: dict[str, Any], end: str) -> BoardEntry:
    """Return the entry that a row's step leads "from" or "to"."""
    labels = ("model", "agent", f"version_{end}", "section", "settings")
    return BoardEntry(*(row[label] for label in labels))


def _pairing_notes(
    standings: Standings, steps: dict[VersionStep, list[StepEnds]], rows: list[dict[str, Any]]
) -> Iterator[Note]:
    quantity = standings.basis.quantity
    for row in rows:
        if row["paired"] and (row["unshared_from"] or row["unshared_to"]):
            yield unshared_note(standings, row, quantity)
    if between_versions := [step for step in steps if step.suite_from == step.suite_to]:
        setups = setups_by_slot(standings)
        for step in between_versions:
            yield from changed_tasks_note(standings.trials, str(step), *map(setups, steps[step][0]))
    if any(len(models) > _MOST_TESTED for models in steps.values()):
        statement = f"Reversals are tested only among the {_MOST_TESTED} leaders of each step."
        yield Note("limited_pairs", statement, leaders=_MOST_TESTED)
    if rows:
        yield method_note(standings, quantity, sorted({row["method"] for row in rows}))


def _ranks(rates: Sequence[float]) -> dict[float, int]:
    """Return the rank of each rate. Equal rates share the better rank."""
    ranks: dict[float, int] = {}
    for rank, rate in enumerate(sorted(rates, reverse=True), 1):
        ranks.setdefault(rate, rank)
    return ranks


def _ranking_holds(rates: Sequence[StepRates]) -> bool:
    """Whether no model that was below another has come out above it."""
    return all(lower.new <= higher.new for lower, higher in pairwise(sorted(rates)))


def _swaps(
    standings: Standings, models: list[StepEnds], rates: dict[StepEnds, StepRates]
) -> dict[tuple[BoardEntry, BoardEntry], bool]:
    """Return the pairs that change places, and whether each differs significantly at both ends.

    `models` are in the order of their old rates.
    """
    swaps = [
        (a, b)
        for a, b in combinations(models[:_MOST_TESTED], 2)
        if rates[a].old > rates[b].old and rates[a].new < rates[b].new
    ]
    untested = comb(len(models), 2) - len(swaps)
    is_firm = [True] * len(swaps)
    # A reversal needs a finding at both ends. Any pair of the step could have shown one.
    for end, expected in enumerate(("a_better", "b_better")):
        found = {
            n: its for n, (a, b) in enumerate(swaps) if (its := standings.contrast(a[end], b[end]))
        }
        judgements = judge_contrasts(
            list(found.values()), standings.confidence, untested + len(swaps) - len(found)
        )
        verdicts = {n: judged.verdict for n, judged in zip(found, judgements, strict=True)}
        is_firm = [firm and verdicts.get(n) == expected for n, firm in enumerate(is_firm)]
    return {(a.old.entry, b.old.entry): firm for (a, b), firm in zip(swaps, is_firm, strict=True)}
