"""The one rule for which trials form a night, which is one pass of an entry over a cell's tasks.

These functions are pure. `docs/gates.md` states the rule.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import date, datetime
from itertools import groupby, pairwise

from warehouse.trials.coverage import Coverage
from warehouse.trials.entries import Slot

_DATE = re.compile(r"(?<!\d)20\d\d([-_]?)[01]\d\1[0-3]\d")
_NAMES_OF_NIGHTS = {"date", "day", "night", "timestamp", "commit", "sha", "revision", "build"}


@dataclass(eq=False)
class Night:
    """The trials of one night, or of a part of one. Joining two parts unites each of their sets."""

    slot: Slot
    parts: set[int]  # each is the trials of one arrival, run and cell
    arrivals: set[int]
    sightings: set[tuple[datetime, int]]  # when a job saw new trials, and the run that has them
    origins: set[int]  # its runs, with a RUN@N counted as its RUN
    live_runs: set[str]  # the names of those whose trials have not been replaced
    stated_days: set[date]
    tasks: set[int]
    finished: set[int]
    solved: set[int]
    planned_attempts: set[int]  # each task with its epoch, if the log has planned those
    seeded_attempts: set[int]  # each task with its seed, if the entry has several
    is_snapshot: bool  # whether its source replaces a run whole
    is_partial: bool = False
    expected: int = 0  # how many tasks a whole night has
    day: date = date.min
    turn: int = 1  # its place among the nights of that day

    def join(self, other: "Night") -> None:
        for each in fields(self):
            if isinstance(own := getattr(self, each.name), set):
                own |= getattr(other, each.name)

    @property
    def id(self) -> int:
        """What a job remembers it by."""
        return min(self.arrivals)

    @property
    def run_ids(self) -> set[int]:
        return {run_id for _, run_id in self.sightings}

    @property
    def first_seen(self) -> datetime:
        return min(self.sightings)[0]

    @property
    def last_seen(self) -> datetime:
        return max(self.sightings)[0]

    @property
    def label(self) -> str:
        return f"{self.day}" + f" ({self.turn})" * (self.turn > 1)

    def progress(self, finished: int, expected: int, task_word: str) -> str:
        """Say how far an incomplete night is. In a run that has not ended, no trial is finished."""
        if self.solved and not self.finished:
            return f"its run has not ended, after {len(self.tasks):,} of {expected:,} {task_word}s"
        return f"{finished:,} of {expected:,} {task_word}s finished"

    def coverage_of(self, other: "Night") -> Coverage:
        """Say how many of another night's tasks this one has repeated."""
        finished, attempted = (len(own & other.tasks) for own in (self.finished, self.tasks))
        return Coverage(finished, attempted, len(other.tasks))


def day_in(texts: Iterable[str]) -> date | None:
    """Return the first date that one of the texts holds."""
    for found in (found for text in texts for found in _DATE.finditer(text)):
        with suppress(ValueError):
            return date.fromisoformat(found[0].replace("_", "-"))
    return None


def without_date(model: str) -> str:
    """Return the name that the nights of a model share, if it was named after a dated file."""
    if not (found := _DATE.search(model)):
        return model
    return (
        model[: found.start()].rstrip("-_ ./") or model[found.end() :].lstrip("-_ ./") or "results"
    )


def names_nights(key: str, sightings: Sequence[tuple[datetime, str]]) -> bool:
    """Whether a setting only tells a model's nights apart, given its values in order of arrival.

    A date or a commit does. So does a setting whose values follow one another and never return.
    One whose values run side by side, as temperatures do, gives entries of their own.
    """
    if _NAMES_OF_NIGHTS.intersection(re.split("[^a-z]+", key.lower())):
        return True
    if all(day_in([value]) for _, value in sightings if value):
        return True
    by_job = [{value for _, value in its} for _, its in groupby(sightings, lambda each: each[0])]
    seen, alone, together = set(by_job[0]), 0, 0
    for before, values in pairwise(by_job):
        if (values & seen) - before or len(values & seen) > 1:
            return False
        alone += len(values) == 1 and not values <= seen
        together += len(values) > 1
        seen |= values
    return alone > together


def form_nights(parts: Sequence[Night], accepted: Collection[int] = ()) -> list[Night]:
    """Join the parts of one entry in one cell, which are in order of arrival, into its nights.

    The nights that are `accepted` count as whole.
    """
    passes = _passes_of_runs(parts)
    days = [min(its.stated_days, default=None) for its in passes]
    is_dated = None not in days and (len(set(days)) > 1 or len(days) == 1)
    passes.sort(key=lambda its: (min(its.stated_days) if is_dated else date.min, its.id))
    nights: list[Night] = []
    for its in passes:
        if nights and _continues(nights[-1], its):
            nights[-1].join(its)
        else:
            nights.append(its)
    whole = 0
    for before, night in zip([None, *nights], nights, strict=False):
        night.expected = max(whole, len(night.tasks))
        coverage = Coverage(len(night.finished), len(night.tasks), night.expected)
        night.is_partial = coverage.is_partial and night.id not in accepted
        whole = whole if night.is_partial else len(night.tasks)
        night.day = min(night.stated_days) if is_dated else night.first_seen.date()
        night.turn = before.turn + 1 if before and before.day == night.day else 1
    return nights


def _passes_of_runs(parts: Sequence[Night]) -> list[Night]:
    """Join each run's parts first, so that a run that grows is judged as the whole that it is."""
    by_run: dict[int, list[Night]] = defaultdict(list)
    for part in parts:
        passes = by_run[min(part.origins)]
        if passes and _continues_run(passes[-1], part):
            passes[-1].join(part)
        else:
            passes.append(part)
    return [its for passes in by_run.values() for its in passes]


def _continues_run(earlier: Night, part: Night) -> bool:
    if part.arrivals <= earlier.arrivals:
        return True
    if part.is_snapshot and part.run_ids != earlier.run_ids:  # the table was rewritten
        return False
    if part.planned_attempts and part.planned_attempts.isdisjoint(earlier.planned_attempts):
        return True
    return _completes(earlier, part)


def _continues(night: Night, later: Night) -> bool:
    if night.origins & later.origins:  # its own run has told them apart
        return False
    if night.stated_days and later.stated_days and not night.stated_days & later.stated_days:
        return False
    is_together = later.first_seen <= night.last_seen and night.stated_days == later.stated_days
    own, theirs = night.seeded_attempts, later.seeded_attempts
    are_other_seeds = bool(own and theirs) and own.isdisjoint(theirs)
    return (is_together and are_other_seeds) or _completes(night, later)


def _completes(earlier: Night, later: Night) -> bool:
    """Whether later trials go on to other tasks, make up for crashes, or only retry failures."""
    if 10 * len(later.tasks & earlier.tasks) <= min(len(later.tasks), len(earlier.tasks)):
        return True
    if not (redone := later.tasks & earlier.finished):
        return bool(earlier.finished)
    failed = earlier.finished - earlier.solved
    return bool(earlier.solved) and redone <= failed and 2 * len(redone) >= len(failed)
