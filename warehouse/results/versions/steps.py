"""The steps that models have made, from one benchmark version or suite to another."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from warehouse.results.leaderboard.rates import Standings
from warehouse.trials.entries import (
    SECTION_SQL,
    UNKNOWN,
    BoardEntry,
    Cell,
    Slot,
    slot_of,
    version_name,
)
from warehouse.trials.keys import natural_order
from warehouse.trials.task_changes import Setups, task_setups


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


def steps_of(standings: Standings) -> dict[VersionStep, list[StepEnds]]:
    """Return the steps in order, each with the models that made it."""
    steps = defaultdict(list)
    for ends in _all_ends(standings):
        old, new = ends
        labels = (old.cell.suite, old.entry.version, new.cell.suite, new.entry.version)
        steps[VersionStep(old.entry.section, old.cell.environment, *labels)].append(ends)
    return {step: steps[step] for step in sorted(steps, key=VersionStep.order)}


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
    # Suites of drawn tasks are one task at several difficulties. Any others are unrelated.
    for first, *others in by_suite.values() if standings.trials.task_source.drawn_tasks else ():
        yield from (StepEnds(first, other) for other in others)


def setups_by_slot(standings: Standings) -> Callable[[Slot], Setups]:
    """Return a function that gives all models' tasks on the version and in the cell of a slot."""
    setups = task_setups(standings.trials, ["benchmark_version", SECTION_SQL, *Cell._fields])

    def of(slot: Slot) -> Setups:
        entry, cell = slot_of(standings.groups[slot])
        return setups[entry.version, entry.section, *cell]

    return of
