"""Finding the trial that a name such as gpt-5/17 stands for, whatever its source."""

import glob
import os
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from natsort import natsorted

from warehouse.errors import UsageError, WarehouseError
from warehouse.files.decoding import clean
from warehouse.results.selection import FLIGHTS
from warehouse.sources.flysearch.layout import episode_number
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import literal

_MAX_LISTED_NAMES = 30


def episode_name(episode: int, repeat: int) -> str:
    """Return the part of RUN/EPISODE after the slash, such as 5, or 5_r1 for a repeat."""
    return f"{episode}_r{repeat}" if repeat else str(episode)


def find_trial(snapshot: Snapshot, name: str) -> dict[str, Any]:
    """Return the row of `trials` for RUN/EPISODE. The run's name may itself contain slashes.

    Raises WarehouseError if there is no such trial, or if it cannot be scored.
    """
    run_pattern, _, episode = name.rstrip("/").rpartition("/")
    if not run_pattern or not (number := episode_number(episode)):
        raise UsageError(f"Name an episode as RUN/EPISODE, such as gpt-5/17, not {name!r}.")
    run = _find_run(snapshot, run_pattern)
    trials = snapshot.table(f"from trials where run_id = {run['run_id']}")
    trials_by_name = {_name_in_run(trial): trial for trial in trials}
    if not (trial := trials_by_name.get(episode_name(*number))):
        known = f"Its episodes are: {_listed(trials_by_name)}." if trials else "It has no results."
        raise WarehouseError(f"The run {run['run']} has no episode {episode.strip()}. {known}")
    if trial["success"] is None:
        raise WarehouseError("\n".join([f"{name} cannot be scored.", *_causes(snapshot, trial)]))
    return trial


def _name_in_run(trial: Mapping[str, Any]) -> str:
    # FlySearch gives repeats the same episode number. Other sources number every trial.
    return episode_name(trial["episode"], trial["repeat"] if trial["source"] == FLIGHTS else 0)


def _causes(snapshot: Snapshot, trial: Mapping[str, Any]) -> list[str]:
    problems = snapshot.table(
        f"from trial_problems where run_id = {trial['run_id']} and trial_id = {trial['trial_id']}"
    )
    causes = natsorted(f"{problem['path']}: {problem['message']}" for problem in problems)
    return causes or ["`flysearch-wh check` lists what could not be read."]


def _find_run(snapshot: Snapshot, pattern: str) -> dict[str, Any]:
    """Return the one run that a pattern names, which must not be archived.

    Besides what `runs_matching` accepts, the pattern may be the end of a run's name, or any path
    to its folder, such as a relative one.
    """
    for candidate in (pattern, f"*/{glob.escape(pattern)}", os.path.realpath(pattern)):
        matching = snapshot.table(
            f"from all_run_labels semi join runs_matching({literal(clean(candidate))}) "
            "using (run_id)"
        )
        runs = [run for run in matching if not run["is_archived"]] or list(matching)
        if len(runs) > 1:
            names = _listed(run["run"] for run in runs)
            raise WarehouseError(f"Several runs match {pattern}. Name one of: {names}.")
        if runs and runs[0]["is_archived"]:
            raise WarehouseError(
                f"The run {runs[0]['run']} is archived. Bring it back with "
                f"`flysearch-wh label {shlex.quote(runs[0]['run'])} --no-archive`."
            )
        if runs:
            return runs[0]
    names = _listed(snapshot.table("select run from run_labels").column("run")) or "none"
    raise WarehouseError(f"There is no run {pattern}. The runs are: {names}.")


def _listed(names: Iterable[str]) -> str:
    """Join names in natural order, leaving out the middle of a long list."""
    ordered = natsorted(names)
    if len(ordered) > _MAX_LISTED_NAMES:
        ordered[_MAX_LISTED_NAMES - 5 : -1] = ["..."]
    return ", ".join(ordered)
