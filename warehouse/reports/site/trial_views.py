"""What the episode browser shows of a trial, from the description that its source gives."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from warehouse.output.formats import display
from warehouse.reports.site.overview import Overview
from warehouse.sources.description import TrialDescription, describe_trials
from warehouse.sources.registry import TRAITS
from warehouse.store.addresses import Addresses, named_trials
from warehouse.store.sql import integer_table, literal
from warehouse.trials.entries import SECTION_SQL
from warehouse.trials.outcomes import outcome_of
from warehouse.trials.temporary_tables import temporary_table

Row = dict[str, Any]

_BATCH_TRIALS = 10_000  # how many trials are in memory at a time
_FACTS = {"source": "Source", "task": "Task", "repeat": "Repeat", "score": "Score"}
_LISTED_COLUMNS = """
source, trial_id, run, run_id, episode, repeat, model, agent, benchmark_version, suite, environment,
task, task_id, success, score, is_unfinished, scenario_id, object_class, height_bin
"""
_CAUSES = """
select run_id, trial_id, string_agg(path || ': ' || message, ' ' order by path, message)
from trial_problems group by all
"""
_RUN_GROUPS = f"""
select list(run_id) from (
    select run_id, sum(count(*)) over (order by run_id) // {2 * _BATCH_TRIALS} as run_group
    from {{trials}} group by run_id
) group by run_group order by run_group
"""


class ShownTrial(NamedTuple):
    """A trial's row with its `kind`, its address and the last part of that, and its view."""

    trial: Row
    address: str
    name_in_run: str
    view: Row
    has_frames: bool = False


class TrialViews:
    """Reads the selected trials of a report, with what to show of each."""

    def __init__(self, overview: Overview) -> None:
        self.snapshot, self.selection = overview.snapshot, overview.selection
        self._addresses = Addresses(self.snapshot.fetch)
        self._causes = {(run, trial): why for run, trial, why in self.snapshot.fetch(_CAUSES)}

    def trials(self, relation: str, condition: str, columns: str = "*") -> Iterator[Row]:
        """Return the rows of a relation of trials, with their `kind`, in the order stored."""
        query = f"select {columns}, {SECTION_SQL} as kind from {relation} where {condition}"
        return iter(self.snapshot.table(f"{query} order by run_id, trial_id"))

    def shown(self, trial: Row, view: Row) -> ShownTrial:
        addresses = self._addresses
        return ShownTrial(trial, addresses.of(trial), addresses.name_in_run(trial), view)

    def cause(self, trial: Row, reason: str = "") -> str:
        """Say why a trial is unscored: by the problems that ingest found, or else by `reason`."""
        cause = self._causes.get((trial["run_id"], trial["trial_id"]), reason)
        return f"It cannot be scored: {cause.rstrip('.')}." if cause else "It cannot be scored."

    def described(self, source: str) -> Iterator[ShownTrial]:
        for batch in self._batches(source):
            descriptions = describe_trials(TRAITS[source], self.snapshot.table, batch)
            texts = self._searched_texts(source, batch)
            for trial in self.trials(batch, "true", _LISTED_COLUMNS):
                view = self._view(trial, descriptions.pop(trial["trial_id"], TrialDescription()))
                yield self.shown(trial, view | {"texts": texts.pop(trial["trial_id"], [])})

    def _batches(self, source: str) -> Iterator[str]:
        """Yield tables that together hold a source's trials in order, and read their addresses.

        The trials are judged and named once, and wait in files, since tables would fill the memory.
        """
        fetch = self.snapshot.fetch
        with tempfile.TemporaryDirectory() as scratch:
            selected = f"{self.selection.trials()} where source = {literal(source)}"
            file = self._parquet_file(selected, scratch, "trials")
            names = self._parquet_file(named_trials(), scratch, "names")
            for (run_ids,) in fetch(_RUN_GROUPS.format(trials=file)):
                self._addresses = Addresses(fetch, names)  # this forgets the names in earlier runs
                self._addresses.load(run_ids)
                of_runs = f"from {file} where run_id between {min(run_ids)} and {max(run_ids)}"
                [(ids,)] = fetch(f"select list(trial_id order by run_id, trial_id) {of_runs}")
                for start in range(0, len(ids), _BATCH_TRIALS):
                    chosen = integer_table(id=ids[start : start + _BATCH_TRIALS])
                    batch = temporary_table(self.snapshot, f"{of_runs} and trial_id in {chosen}")
                    yield batch
                    fetch(f"drop table {batch}")

    def _parquet_file(self, relation: str, folder: str, name: str) -> str:
        """Write a relation into a file, and return the SQL that reads it."""
        file = literal(os.path.join(folder, f"{name}.parquet"))
        self.snapshot.fetch(f"copy (from {relation}) to {file} (row_group_size {_BATCH_TRIALS})")
        return file

    def _searched_texts(self, source: str, batch: str) -> dict[int, list[str]]:
        """Return the texts that --says reads, so that the site's search finds the same trials."""
        texts = defaultdict(list)
        if query := TRAITS[source].texts:
            [span] = self.snapshot.fetch(f"select min(trial_id), max(trial_id) from {batch}")
            for trial_id, text in self.snapshot.fetch(
                f"select trial_id, text from ({query}) semi join {batch} using (trial_id) "
                f"where trial_id between {span[0]} and {span[1]} and text != '' "
                "group by all order by min(position)"
            ):
                texts[trial_id].append(text)
        return texts

    def _view(self, trial: Row, description: TrialDescription) -> Row:
        facts = {label: trial[column] for column, label in _FACTS.items()}
        facts |= {"Repeat": trial["repeat"] or None, **description.facts, **description.files}
        reason = description.reason
        if outcome_of(trial) == "unscored":
            reason = self.cause(trial, reason)
        return {
            "reason": reason or None,
            "facts": [
                (label, display(value)) for label, value in facts.items() if value not in (None, "")
            ],
            "passages": list(description.passages.items()),
            "steps": [],
        }
