"""The address of a trial, RUN/NAME, by which users and links refer to it.

The name is the task's, as the run's own log spells it, so it holds when a file's rows move. A trial
without a named task has its number. A repeat adds `_r1`. Where that still fits several trials of
the run, the name also says what tells them apart, as in `q1 (suite=easy)`.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from warehouse.output.escape import one_line
from warehouse.sources.numbering import episode_name, episode_number
from warehouse.sources.registry import TRAITS, sources_that
from warehouse.store.sql import Fetch, integer_table, literal


def plain_name(text: str) -> str:
    """Return a name as it can be typed: on one line, with single spaces and composed letters."""
    return one_line(unicodedata.normalize("NFC", " ".join(text.split())))


class NamedTrial(NamedTuple):
    source: str
    trial_id: int
    episode: int  # its number in the view `trials`, which may be only its place in the run
    task: str | None  # likewise from that view, where it may be named after another log
    suite: str | None
    environment: str | None
    stem: str  # its task's own name, or else its number
    repeat: int
    is_numbered: bool

    @property
    def short_name(self) -> str:
        return episode_name(self.stem, self.repeat)

    def long_names(self) -> list[str]:
        suite = f"suite={self.suite or 'unknown'}"
        environment = f"environment={self.environment or 'unknown'}"
        details = (suite, environment, f"{suite}, {environment}", f"task={self.stem}")
        return [plain_name(f"{self.short_name} ({detail})") for detail in details]


class RunNames:
    """The names of one run's trials. Each has the first of its names that fits no other trial."""

    def __init__(self, trials: list[NamedTrial]) -> None:
        self.trials = trials
        self.names: dict[int, str] = {}  # by trial id
        self._fitting: dict[str, list[NamedTrial]] = defaultdict(list)
        for trial in trials:
            self._fitting[trial.short_name].append(trial)
        for trial in [each for each in trials if len(self._fitting[each.short_name]) > 1]:
            for name in trial.long_names():
                self._fitting[name].append(trial)
        numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        for trial in trials:
            name = trial.short_name
            if len(self._fitting[name]) > 1:
                name = self._distinct_name(trial, numbers[name])
            self.names[trial.trial_id] = name

    def _distinct_name(self, trial: NamedTrial, numbers: Iterator[int]) -> str:
        """Trials that nothing tells apart are numbered, in the order stored."""
        for name in trial.long_names():
            if self._fitting.get(name) == [trial]:
                return name
        numbered = (f"{trial.short_name} #{number}" for number in numbers)
        name = next(each for each in numbered if each not in self._fitting)
        self._fitting[name] = [trial]
        return name

    def fitting(self, text: str) -> list[NamedTrial]:
        """Return the trials that a name fits. It may say more than is needed, as in q1_r0."""
        name, exact = plain_name(text), self._fitting.get
        if found := exact(name):
            return found
        stems = (name[: match.start()] for match in re.finditer(r" \(", name))
        found = [each for stem in stems for each in exact(stem, ()) if name in each.long_names()]
        found += [each for each in exact(name[:-3], ()) if name == f"{each.stem}_r0"]
        if not found and (number := episode_number(name)):
            found = [each for each in exact(episode_name(*number), ()) if each.is_numbered]
        return found


def named_trials() -> str:
    """Return a subquery of all trials, each with its `run_id` and the fields of `NamedTrial`."""
    own_names = " union all by name ".join(
        f"select {literal(each.name)} as source, * from ({each.task_names})"
        for each in sources_that("task_names")
    )
    return (
        "(select run_id, source, trial_id, episode, task, suite, environment, "
        "coalesce(own.name, episode::varchar) as stem, "
        # Where a place in the run is all that names a trial, its repeats have other places.
        "case when own.name is null and own.trial_id is not null then 0 "
        "else coalesce(own.repeat, trials.repeat) end as repeat, own.name is null as is_numbered "
        f"from trials left join ({own_names}) as own using (source, trial_id))"
    )


class Addresses:
    """Gives the addresses of trials that are not archived. Each run is read once.

    `stored` is a copy of `named_trials()`, for a caller that reads many runs, a few at a time.
    """

    def __init__(self, fetch: Fetch, stored: str | None = None) -> None:
        self._fetch, self._named_trials = fetch, stored or named_trials()
        self._runs: dict[int, RunNames] = {}

    @cached_property
    def run_ids(self) -> dict[str, int]:
        return dict(self._fetch("select run, run_id from run_labels"))

    def of(self, trial: Mapping[str, Any]) -> str:
        """Return the address of a row of `trials`.

        Two slashes end the run's name where one would let the address fit another run too.
        """
        name = self.name_in_run(trial)
        address = f"{trial['run']}/{name}"
        others = (each for each in self.readings(address) if each[0] != trial["run_id"])
        if any(self.run(run_id).fitting(rest) for run_id, rest in others):
            return f"{trial['run']}//{name}"
        return address

    def name_in_run(self, trial: Mapping[str, Any]) -> str:
        """Return the part of a trial's address that follows its run."""
        if not TRAITS[trial["source"]].task_names:
            return episode_name(trial["episode"], trial["repeat"])
        return self.run(trial["run_id"]).names[trial["trial_id"]]

    def by_id(self, source: str, trial_ids: Iterable[int]) -> dict[int, str]:
        """Return the addresses of some trials of one source, by their ids."""
        columns = ("source", "run", "run_id", "trial_id", "episode", "repeat")
        rows = self._fetch(
            f"select {', '.join(columns)} from trials where source = {literal(source)} "
            f"and trial_id in {integer_table(id=trial_ids)}"
        )
        trials = [dict(zip(columns, row, strict=True)) for row in rows]
        self.expect(trials)
        return {trial["trial_id"]: self.of(trial) for trial in trials}

    def readings(self, address: str) -> list[tuple[int, str]]:
        """Return each run whose exact name begins the address, by its id and with the rest."""
        return [(self.run_ids[run], rest) for run, rest in splits(address) if run in self.run_ids]

    def run(self, run_id: int) -> RunNames:
        if run_id not in self._runs:
            self.load([run_id])
        return self._runs[run_id]

    def expect(self, trials: Iterable[Mapping[str, Any]]) -> None:
        """Read at once what the addresses of these trials need. Run by run is slower."""
        self.load(each["run_id"] for each in trials if TRAITS[each["source"]].task_names)

    def load(self, run_ids: Iterable[int]) -> None:
        found: dict[int, list[NamedTrial]] = {id: [] for id in set(run_ids) - self._runs.keys()}
        if not found:
            return
        for run_id, *columns, stem, repeat, is_numbered in self._fetch(
            f"from {self._named_trials} where run_id in {integer_table(id=found)} order by trial_id"
        ):
            name = plain_name(stem) or '""'
            found[run_id].append(NamedTrial._make((*columns, name, repeat, is_numbered)))
        self._runs |= {id: RunNames(trials) for id, trials in found.items()}


def splits(address: str) -> list[tuple[str, str]]:
    """Return each way to part an address into a run and a name. Both may hold slashes."""
    slashes = (match.start() for match in re.finditer("/", address))
    return [(address[:at], address[at + 1 :]) for at in slashes if 0 < at < len(address) - 1]
