"""What an ingest says it did. Runs are named at the end, when new ones have their final names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from warehouse.ingest.labels import changes_in
from warehouse.ingest.plan.changes import RunNote
from warehouse.ingest.stored import StoredCatalog
from warehouse.output.notes import Note, Severity, listed
from warehouse.sources.registry import TRAITS

_MOST_NAMES = 20
_MOST_PATHS = 3

# The notes about runs, by their kinds. {0} and {1} stand for one run each, and {runs} for all.
_SENTENCES = {
    "split": "{path} is now the run {0}. It used to be {1}, whose results {why}.",
    "shared": "The new results in {path} came with another name or label, and are the run {0}. "
    "The earlier ones stay in {1}. `label` changes the labels of stored results.",
    "joined": "{path} shows that these runs are one, which is now {0}: {runs}.",
    "unjoinable": "{path} holds results of the runs {runs}, which differ in a name, a label or a "
    "result. It is kept apart from them; `remove RUN` drops a duplicate.",
    "kept_name": "{path} holds the run {0}, which keeps its name. "
    "`label RUN --name NEW` renames it.",
    "label_conflict": "{path} labels the run {0} differently, and our labels stay: {what}.",
    "note_conflict": "some notes differ from those that were merged, and ours stay: {what}. "
    "The view trial_note_history has theirs.",
    "archived_there": "The other warehouse has archived these runs, which still count here: "
    "{runs}. `label RUN --archive` archives them here too.",
    "some_archived_there": "{path} has archived {what} of the run {0} that still count here.",
    "overlapping": "the run {0} from {path} and the run {1} have some equal results, but too few "
    "to be taken for one run. Both count. If one is outdated, use `label RUN --archive`.",
    "part_of_later": "{path} has a later version of the table {0}, but lacks rows that you have, "
    "so yours stays. To take that version, merge the warehouse, or an export of the whole run.",
    "own_tables": "These tables of {path} are not merged, since results get new ids here: {what}. "
    "Ingesting it into a new warehouse restores them.",
    "relabelled": "All of {0} now has the given {names}, also its results from other files.",
    "replaced_label": "The run {0} {what}. `label` changes that back.",
    "name_taken": "The new results are the run {0}, since they differ from the run {1} in {what}.",
    "name_in_use": "The new results are the run {0}, since another kind of run is called {name}.",
    "named": "The run {old} is now called {0}, the name that its results were given.",
    "empty_root": "No logs in {root}.",
    "no_trials": "No trials in {root}.",
    "unused_name": "--run is not used, since it is only for tables and for payloads without a "
    "run_id. `label RUN --name NEW` renames any run.",
    "archived": "Archived {what} of {1} as {0}, which `runs --archived` lists.",
    "followed": "The rows that were appended to {path} came with other labels, so they are a run "
    "of their own. The earlier rows stay in {0}.",
    "kept_labels": "These runs keep the labels or the name that they were given earlier: {runs}. "
    "To change those, use `label`.",
    "unmatched": "The paths of these runs do not end like the pattern of --tags-from: {runs}.",
    "pruned": "Archived, because their logs are gone: {runs}. They return when their logs do, or "
    "with `label RUN --no-archive`.",
    "returned": "Back from the archive, because their folders or files hold results again: {runs}.",
    "stays_archived": "These runs stay archived until `label RUN --no-archive`: {runs}.",
    "kept_stored": "Some results on disk now hold less than is stored of them, or are being made "
    "again. The stored ones stay whole in: {runs}.",
    "vanished": "Results that are no longer on disk still count in: {runs}. "
    "`ingest --prune` archives them.",
    "moved": "These runs have moved, and count once: {runs}.",
    "copied": "These runs were found in one more place, and count once: {runs}.",
    "scenario_sets": "Scenario sets, which `check` compares runs with: {runs}.",
    "copy": "{runs} {look} of {original}: {every} result is the same. All are kept; "
    "`remove RUN` drops one.",
    "contained": "{whole} holds every result of {runs} too, and both count. "
    "`remove RUN` drops a run.",
}
_WARNINGS = (
    "unjoinable",
    "label_conflict",
    "note_conflict",
    "overlapping",
    "part_of_later",
    "archived_there",
    "some_archived_there",
    "copy",
    "contained",
)

STATED = "The file states the {} itself, so that label is not used. `label` can override it."


def about_files(paths_by_note: Mapping[str, list[str]]) -> Iterator[Note]:
    """Yield each note once, after the files to which it applies."""
    for text, paths in paths_by_note.items():
        yield Note("file", f"{listed(dict.fromkeys(paths), _MOST_PATHS)}: {text}", paths=paths)


class IngestNotes:
    def __init__(self, stored: StoredCatalog) -> None:
        self._stored, self._catalog = stored, stored.catalog
        self._notes: list[tuple[str, Iterable[int], dict[str, str]]] = []
        self._names: dict[int, str] = {}  # for the runs that are gone by the end
        self.note_conflicts: list[str] = []
        self.runs_by_kind: dict[str, set[int]] = defaultdict(set)

    def add(self, kind: str, *run_ids: int, **texts: str) -> None:
        self.add_planned(RunNote(kind, {id: self._catalog.runs[id].name for id in run_ids}, texts))

    def add_run(self, kind: str, run_id: int) -> None:
        self.add(kind, run_id)

    def add_planned(self, note: RunNote) -> None:
        """Add a note. Those of one kind that have only runs make a single note."""
        self._names |= note.runs
        if note.runs and not note.texts:
            self.runs_by_kind[note.kind].update(note.runs)
        else:
            self._notes.append((note.kind, note.runs, note.texts))

    def finish(self, archived: Mapping[tuple[int, str], int], grown: set[int]) -> Iterator[Note]:
        """Yield the notes, and then those about archives and about copies among the grown runs."""
        runs = self._catalog.runs
        if self.note_conflicts:
            self.add("note_conflict", what=listed(self.note_conflicts, _MOST_NAMES))
        parts = defaultdict(list)
        for (id, cause), count in archived.items():
            if id in runs:
                noun = self._catalog.source_of(id).noun
                parts[id].append(f"{count} {cause} {noun}{'s' * (count != 1)}")
        for id in sorted(parts):
            self.add("archived", id, runs[id].archived_from or id, what=listed(parts[id]))
        self._notes += ((kind, sorted(ids), {}) for kind, ids in self.runs_by_kind.items() if ids)
        self._add_taken_names()
        self._add_copies(grown & runs.keys())
        for kind, run_ids, texts in self._notes:
            names = [runs[id].name if id in runs else self._names[id] for id in run_ids]
            text = _SENTENCES[kind].format(*names, runs=listed(names, _MOST_NAMES), **texts)
            root = {"root": texts["root"]} if "root" in texts else {}
            severity: Severity = "warning" if kind in _WARNINGS else "caution"
            yield Note(kind, text, "", severity, runs=names, **root)

    def _add_taken_names(self) -> None:
        """Name each new run that could not have the name it was given, unless a note does so."""
        catalog = self._catalog
        told = {id for kind, ids, _ in self._notes if kind in ("split", "shared") for id in ids}
        for id in sorted((catalog.unnamed & catalog.runs.keys()) - told):
            run, ours = catalog.runs[id], catalog.labels_of(id)
            other = catalog.run_named(run.base_name)
            if other is None or other is run or run.archived_from:
                continue
            if catalog.source_of(other.run_id) is not catalog.source_of(id):
                self.add("name_in_use", id, name=other.name)
            elif run.is_named:
                theirs = {**dict.fromkeys(ours), **catalog.labels_of(other.run_id)}
                what = " and ".join(
                    f"the {name} ({ours.get(name, 'none')}, not {theirs[name] or 'none'})"
                    for name in changes_in({**dict.fromkeys(theirs), **ours}, theirs)
                )
                self.add("name_taken", id, other.run_id, what=what or "what their files state")

    def _add_copies(self, grown: set[int]) -> None:
        """Warn of duplicates, towards which the identity rule errs."""
        catalog, runs = self._catalog, self._catalog.runs
        names = {runs[id].name for id in grown}

        def groups(query: str) -> Iterator[tuple[Any, ...]]:
            rows = self._stored.fetch(f"select {query} group by all order by all") if grown else []
            return (row for row in rows if row[0] in names or not grown.isdisjoint(row[-1]))

        copies = "original_run, is_identical, list(run_id order by run_id) from run_copies"
        for original, is_identical, ids in groups(copies):
            look = "look like copies" if ids[1:] else "looks like a copy"
            every = "every" if is_identical else "nearly every"
            self.add("copy", *ids, look=look, original=original, every=every)
        views = {TRAITS[catalog.source_of(id).name].contained_runs for id in grown}
        for view in sorted(views - {""}) if len(runs) > 1 else ():
            for whole, ids in groups(f"containing_run, list(run_id order by run) from {view}"):
                self.add("contained", *ids, whole=whole)
