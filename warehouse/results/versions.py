"""`versions`: how each model changes from one benchmark version or suite to another."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from warehouse.output.notes import Note, listed
from warehouse.output.rounding import p_text, percent, points
from warehouse.output.table import Table
from warehouse.results.basis import basis_of
from warehouse.results.entries import UNKNOWN, BoardEntry, Cell, Slot, entry_names, version_name
from warehouse.results.grouping import natural_order, natural_sorted
from warehouse.results.selection import Selection
from warehouse.results.standings import Standings
from warehouse.stats import holm
from warehouse.store.snapshot import Snapshot

_COLUMNS = (
    *("model", "environment", "suite_from", "version_from", "suite_to", "version_to", "paired"),
    *("n", "rate_from", "rate_to", "change", "ci_low", "ci_high", "p_value", "p_adjusted"),
    *("rank_from", "rank_to", "ranking_holds", "entry", "agent", "section", "step"),
    *("unshared_from", "unshared_to"),
)
_PERCENT = frozenset({"rate_from", "rate_to", "change", "ci_low", "ci_high"})
_HEADINGS = ("step", "model", "paired", "n", "from", "to", "change", "p_adjusted", "rank")


class VersionStep(NamedTuple):
    """A change of benchmark version or of suite, which several models may have gone through."""

    section: str
    environment: str | None
    suite_from: str
    version_from: str
    suite_to: str
    version_to: str

    def __str__(self) -> str:
        old, new = version_name(self.version_from), version_name(self.version_to)
        if self.suite_from == self.suite_to:
            return f"{Cell(self.suite_from, self.environment)}: {old} to {new}"
        place = f"{self.environment}, {old}" if self.environment else old
        return f"{place}: {self.suite_from} to {self.suite_to}"

    def order(self) -> tuple[bool, list[Any]]:
        """Return a sort key under which steps between versions precede those between suites."""
        keys = [name.removesuffix("_from").removesuffix("_to") for name in self._fields]
        return self.suite_from != self.suite_to, natural_order(self, keys)


class StepEnds(NamedTuple):
    """One model's results before and after a step."""

    old: Slot
    new: Slot


def versions(snapshot: Snapshot, selection: Selection, everything: bool = False) -> Table:
    """Return one row for each model and step.

    A step leads from one version of a suite to the model's next, or from its first suite to
    another. Ranks are among the models that made the same step.
    """
    return versions_of(Standings(snapshot, selection, everything))


def versions_of(standings: Standings) -> Table:
    """Return the steps of standings that have been counted already."""
    steps = _steps(standings)
    unversioned = entry_names({entry._replace(version=UNKNOWN) for entry in standings.entries})
    names = {entry: unversioned[entry._replace(version=UNKNOWN)] for entry in standings.entries}
    swaps = {step: _swaps(standings, its) for step, its in steps.items() if len(its) > 1}
    notes = [_ranking_note(step, its, names) for step, its in swaps.items()]
    made = [(step, ends) for step, its in steps.items() for ends in its]
    changes = standings.contrasts([(ends.new, ends.old) for _, ends in made])
    adjusted = holm(found.test.p_value for found in changes)
    rows = []
    for (step, ends), found, p in zip(made, changes, adjusted, strict=True):
        entry = ends.old.entry
        rows.append(
            {
                **entry._asdict(),
                **step._asdict(),
                **found.columns(),
                "rate_from": found.test.rate_b,
                "rate_to": found.test.rate_a,
                "change": found.test.difference,
                "p_adjusted": p,
                "rank_from": _rank(standings, ends.old, [each.old for each in steps[step]]),
                "rank_to": _rank(standings, ends.new, [each.new for each in steps[step]]),
                "ranking_holds": not swaps[step] if step in swaps else None,
                "entry": names[entry],
                "step": str(step),
                "unshared_from": found.unshared_b,
                "unshared_to": found.unshared_a,
            }
        )
        if found.paired and (count := found.unshared_a + found.unshared_b):
            statement = (
                f"{step}: the change of {names[entry]} leaves out {count} "
                f"{standings.trials.task_word}s that it has at one end only. Its ranks are by all "
                f"of its {standings.trials.trial_word}s, at {percent(found.overall_b)}% and "
                f"{percent(found.overall_a)}%."
            )
            notes.append(Note("unshared_tasks", statement, entry=names[entry], count=count))
    if rows:
        statement = (
            f"Changes are in points, with {standings.confidence * 100:g}% intervals; paired ones "
            f"use the shared {standings.trials.task_word}s. p_adjusted is Holm's over all rows."
        )
        notes.append(Note("differences", statement, "", "method", confidence=standings.confidence))
    if alone := natural_sorted(set(names.values()) - {row["entry"] for row in rows}):
        statement = f"No second suite or version in any environment: {listed(alone)}."
        notes.append(Note("no_step", statement, entries=alone))
    values = [tuple(row[column] for column in _COLUMNS) for row in rows]
    return Table(
        _COLUMNS,
        values,
        (*notes, *standings.notes),
        _PERCENT,
        _readable(rows),
        basis=basis_of(standings.trials),
    )


def _readable(rows: list[dict[str, Any]]) -> Table:
    lines = [
        (
            *(row[name] for name in ("step", "entry", "paired", "n", "rate_from", "rate_to")),
            points(row["change"], row["ci_low"], row["ci_high"]),
            p_text(row["p_adjusted"]),
            f"{row['rank_from']} to {row['rank_to']}",
        )
        for row in rows
    ]
    return Table(_HEADINGS, lines, percent=frozenset({"from", "to"}))


def _rank(standings: Standings, slot: Slot, among: list[Slot]) -> int:
    return 1 + sum(standings.rate(*other) > standings.rate(*slot) for other in among)


def _all_ends(standings: Standings) -> Iterator[StepEnds]:
    by_version: dict[tuple[BoardEntry, Cell], list[Slot]] = defaultdict(list)
    by_suite: dict[tuple[BoardEntry, str | None], list[Slot]] = defaultdict(list)
    for entry in sorted(standings.entries, key=lambda e: natural_order([e.version], ["version"])):
        for cell in standings.cells:
            if standings.has(entry, cell):
                by_version[entry._replace(version=UNKNOWN), cell].append(Slot(entry, cell))
                by_suite[entry, cell.environment].append(Slot(entry, cell))
    for slots in by_version.values():
        yield from (StepEnds(old, new) for old, new in pairwise(slots))
    for first, *others in by_suite.values():
        yield from (StepEnds(first, other) for other in others)


def _steps(standings: Standings) -> dict[VersionStep, list[StepEnds]]:
    """Return the steps in order, each with the models that made it, the best first."""
    steps = defaultdict(list)
    for ends in sorted(_all_ends(standings), key=lambda each: -standings.rate(*each.old)):
        old, new = ends
        labels = (old.cell.suite, old.entry.version, new.cell.suite, new.entry.version)
        steps[VersionStep(old.entry.section, old.cell.environment, *labels)].append(ends)
    return {step: steps[step] for step in sorted(steps, key=VersionStep.order)}


def _swaps(
    standings: Standings, models: list[StepEnds]
) -> dict[tuple[BoardEntry, BoardEntry], bool]:
    """Return the pairs that change places, and whether each differs significantly at both ends."""

    def lead(a: Slot, b: Slot) -> float:
        return standings.rate(*a) - standings.rate(*b)

    pairs = list(combinations(models, 2))
    swaps = [(a, b) for a, b in pairs if lead(a.old, b.old) * lead(a.new, b.new) < 0]
    before = standings.contrasts([(a.old, b.old) for a, b in swaps])
    after = standings.contrasts([(a.new, b.new) for a, b in swaps])
    # A reversal needs both ends, so its p-value is the larger. Any pair could have shown one.
    p_values = [
        max(old.test.p_value, new.test.p_value)
        if old.test.difference * new.test.difference < 0
        else 1
        for old, new in zip(before, after, strict=True)
    ]
    adjusted = holm(p_values + [1.0] * (len(pairs) - len(swaps)))
    return {
        (a.old.entry, b.old.entry): p < 1 - standings.confidence
        for (a, b), p in zip(swaps, adjusted, strict=False)
    }


def _ranking_note(
    step: VersionStep,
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
        finding = "the ranking holds"
    return Note("ranking", f"{step}: {finding}.", step=str(step), swaps=named)
