"""What an ingest says it did. Runs are named at the end, when new ones have their final names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from warehouse.ingest.catalog import Catalog

_MOST_NAMES = 20
_MOST_PATHS = 3

# Notes about one place.
SPLIT = "{path} is now the run {0}. It used to be {1}, whose results {why}."
JOINED = "{path} shows that these runs are one, which is now {0}: {runs}."
UNJOINABLE = (
    "Warning: {path} holds results of the runs {runs}, which differ in a name, a label or a "
    "result. It is kept apart from them; `remove RUN` drops a duplicate."
)
KEPT_NAME = "{path} holds the run {0}, which keeps its name. `label RUN --name NEW` renames it."
LABEL_CONFLICT = "Warning: {path} labels the run {0} differently, and our labels stay: {what}."
NOTE_CONFLICT = "Warning: some notes differ from those that were merged, and ours stay: {what}."
RELABELLED = "The {name} of all of {0} has changed, also for the results that came in with {old}."
NAMED = "The run {old} is now called {0}, the name that its results were given."

# Notes about all the runs to which something happened.
KEPT_LABELS = (
    "These runs keep the labels or the name that they were given earlier: {runs}. To change "
    "those, use `label`, or ingest one run by its own path."
)
UNMATCHED = "The paths of these runs do not end like the pattern of --tags-from: {runs}."
PRUNED = (
    "Archived, because their logs are gone: {runs}. They return when their logs do, or with "
    "`label RUN --no-archive`."
)
RETURNED = "Back from the archive, because their folders or files hold results again: {runs}."
STAYS_ARCHIVED = "These runs stay archived until `label RUN --no-archive`: {runs}."
KEPT_STORED = (
    "Some results on disk now hold less than is stored of them, or are being made again. "
    "The stored ones stay whole in: {runs}."
)
VANISHED = (
    "Results that are no longer on disk still count in: {runs}. `ingest --prune` archives them."
)
MOVED = "These runs have moved, and count once: {runs}."
COPIED = "These runs were found in one more place, and count once: {runs}."
SCENARIO_SETS = "Scenario sets, which `check` compares runs with: {runs}."

# A note about files.
STATED = "The file states the {} itself, so that label is not used. `label` can override it."


def about_files(paths_by_note: Mapping[str, list[str]]) -> Iterator[str]:
    """Yield each note once, after the files to which it applies."""
    for note, paths in paths_by_note.items():
        yield f"{_abridged(list(dict.fromkeys(paths)), _MOST_PATHS)}: {note}"


def _abridged(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


class IngestNotes:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._notes: list[tuple[str, tuple[int, ...], dict[str, str]]] = []
        self._runs_by_note: dict[str, set[int]] = defaultdict(set)
        self._names: dict[int, str] = {}  # for the runs that are gone by the end

    def add(self, template: str, *run_ids: int, **texts: str) -> None:
        """Add a note. In it {0}, {1} and so on stand for the runs, and {runs} for all of them."""
        self._names |= {id: self._catalog.runs[id].name for id in run_ids}
        self._notes.append((template, run_ids, texts))

    def add_run(self, template: str, run_id: int) -> None:
        """Add a run to those that one of the notes above lists."""
        self._names[run_id] = self._catalog.runs[run_id].name
        self._runs_by_note[template].add(run_id)

    def runs_in(self, template: str) -> set[int]:
        return self._runs_by_note[template]

    def sentences(self, archived: Mapping[int, Counter[str]]) -> Iterator[str]:
        runs = self._catalog.runs
        self._names |= {id: runs[id].name for id in self._names.keys() & runs.keys()}
        for template, run_ids, texts in self._notes:
            yield template.format(
                *map(self._names.get, run_ids), runs=self._listed(run_ids), **texts
            )
        for archive_id in archived.keys() & runs.keys():
            archive, noun = runs[archive_id], self._catalog.source_of(archive_id).noun
            what = " and ".join(
                f"{count} {cause} {noun}{'s' * (count != 1)}"
                for cause, count in archived[archive_id].items()
            )
            run = archive.name.rpartition("@")[0]
            yield f"Archived {what} of {run} as {archive.name}, which `runs --archived` lists."
        for template, listed in self._runs_by_note.items():
            if listed:
                yield template.format(runs=self._listed(listed))

    def _listed(self, run_ids: Iterable[int]) -> str:
        return _abridged([self._names[id] for id in sorted(run_ids)], _MOST_NAMES)
