"""Which stored results a file of payloads is compared with. `docs/evaluations.md` has the rules."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from warehouse.errors import InputError
from warehouse.ingest.catalog import Source
from warehouse.ingest.eval_rows import EvalStore, Incoming, Stored
from warehouse.ingest.session import Session
from warehouse.sources.discovery import has_vanished

STDIN = "<stdin>"

_TOO_MANY_FOR_CHANCE = 5  # this many equal payloads in the same order make a copy
_MOST = 0.8


class EvalSources:
    def __init__(self, session: Session, store: EvalStore, run: str | None) -> None:
        self._session = session
        self._catalog = session.catalog
        self._store = store
        self._run = run
        self._stretches: dict[int, dict[int, int | None]] = {}  # by run: the series that has each

    def source_for(self, path: str, run_id: str | None, items: list[Incoming]) -> Source:
        """The source for a file's payloads of one `run_id`, or of none. Raises InputError rather
        than mix them into a run that is labelled otherwise and only has the file's name."""
        name = run_id or self._run or _stem(path)
        source = self._known(path, run_id)
        if source and not run_id and self._holds_another_run(source, items):
            if not self._run:
                raise _needs_a_name(self._name(source))
            self._catalog.change_source(source, path=source.replaced_path)
            source = None
        new_name = None if run_id else self._run
        if source is None:
            alike = self._store.sources_opening_like(items)
            twin = next((each for each in alike if self._is_twin(each, path, name, items)), None)
            if twin and is_gone(twin):
                if self._name(twin) == _stem(twin.path):
                    new_name = name
                self._catalog.stamps.pop(twin.path, None)
                self._catalog.change_source(source := twin, path=path)
            elif twin:
                source = self._catalog.add_source(twin.run_id, path, series=twin.series)
                self._session.notes.append(f"{path} repeats {twin.path}: counted once.")
            else:
                source = self._new(path, name, is_named=bool(run_id or self._run))
                self._warn_of_copies(source, alike, items)
            source.is_default_run = run_id is None
        if new_name and new_name != self._name(source):
            self._store.move(source.series, self._catalog.runs[source.run_id], new_name)
        return source

    def _name(self, source: Source) -> str:
        return self._catalog.runs[source.run_id].name

    def _known(self, path: str, run_id: str | None) -> Source | None:
        for source in [] if path == STDIN else self._catalog.sources_at(path):
            if source.series and run_id == (None if source.is_default_run else self._name(source)):
                return source
        return None

    def _holds_another_run(self, source: Source, items: list[Incoming]) -> bool:
        """Whether a file was written anew, and is now said to be another run or labelled so."""
        run = self._catalog.runs[source.run_id]
        if self._run == run.name:
            return False
        held = _share_held(self._store.series[source.series], items)
        if self._run and run.name != _stem(source.path):  # both names were chosen
            return held < 1
        return held < _MOST and bool(self._run or run.is_labelled_otherwise(self._session.labels))

    def warn_of_overlap(self, source: Source, added: list[Incoming]) -> None:
        """If payloads about to be added stand in another file of the run too, as after `cat`.

        They still count, since equal payloads can be different results.
        """
        if len(added) < _TOO_MANY_FOR_CHANCE:
            return
        if source.run_id not in self._stretches:
            self._stretches[source.run_id] = {
                stretch: series
                for series, stored in self._store.series.items()
                if series and stored and stored[0].run_id == source.run_id
                for stretch in _stretches(stored)
            }
        seen = self._stretches[source.run_id]
        found = (seen.setdefault(stretch, source.series) for stretch in _stretches(added))
        for series in sorted(filter(None, set(found) - {source.series})):
            for other in self._catalog.sources_in(series)[:1]:
                self._session.notes.append(
                    f"Warning: {source.path} repeats payloads of {other.path}, and both count. "
                    "If they are the same results, keep one file and ingest with --prune."
                )

    def _new(self, path: str, name: str, *, is_named: bool) -> Source:
        run = None if is_named else self._store.run_named(name)
        if run and run.is_labelled_otherwise(self._session.labels):
            raise _needs_a_name(name)
        if run and path != STDIN:
            self._session.notes.append(
                f"Warning: {path} joins the run {name}, since the names are equal. "
                "Ingest it with --run NAME to keep it apart."
            )
        run_id = self._store.run_for(name).run_id
        return self._catalog.add_source(run_id, path, series=self._catalog.new_series())

    def _warn_of_copies(self, source: Source, alike: list[Source], items: list[Incoming]) -> None:
        for other in alike if len(items) >= _TOO_MANY_FOR_CHANCE else ():
            stored = self._store.series[other.series]
            if len(stored) == len(items) and all(map(_are_alike, stored, items)):
                self._session.notes.append(
                    f"Warning: {self._name(source)} looks like a copy of {self._name(other)}: "
                    "every payload is the same. Both are kept; `remove RUN` drops one."
                )
                return

    def _is_twin(self, source: Source, path: str, name: str, items: list[Incoming]) -> bool:
        """Whether a file in a new place is this source's: moved, copied, grown or mended."""
        stored = self._store.series[source.series]
        if not stored or source.path == path != STDIN:
            return False
        is_file = STDIN not in (path, source.path)
        has_its_name = is_file and os.path.basename(source.path) == os.path.basename(path)
        is_bare = source.is_default_run and not items[0].result.run_id
        is_its_run = self._name(source) == name or (has_its_name and is_bare and not self._run)
        if not all(map(_are_alike, stored, items)):
            is_mended = is_its_run and has_its_name and _share_held(stored, items) >= _MOST
            return is_mended and is_gone(source)
        if not is_its_run:  # renamed with its file
            return is_bare and is_file and len(items) >= len(stored) and is_gone(source)
        shared = min(len(stored), len(items))
        return (
            is_gone(source)
            or shared >= _TOO_MANY_FOR_CHANCE
            or (shared > 1 and has_its_name)
            or any(
                old.session_id and new.session_id for old, new in zip(stored, items, strict=False)
            )
        )


def is_gone(source: Source) -> bool:
    return source.path == STDIN or has_vanished(source.path)


def _needs_a_name(run: str) -> InputError:
    return InputError(
        f"would be mixed into the run {run}, which is labelled otherwise. Give it a name of its "
        "own with --run, or change that run with `label` first"
    )


def _are_alike(old: Stored, new: Incoming) -> bool:
    if old.payload_digest != new.payload_digest:
        return False
    return len({old.session_id, new.session_id} - {None}) < 2


def _stretches(results: Sequence[Stored | Incoming]) -> Iterator[int]:
    """A hash of every few results in a row."""
    keys = [(each.session_id, each.payload_digest) for each in results]
    return map(hash, zip(*(keys[n:] for n in range(_TOO_MANY_FOR_CHANCE)), strict=False))


def _share_held(stored: list[Stored], items: list[Incoming]) -> float:
    """The share of the stored payloads that are among the items, in any order."""
    before = Counter(each.payload_digest for each in stored)
    now = Counter(each.payload_digest for each in items)
    return (before & now).total() / len(stored) if stored else 1.0


def _stem(path: str) -> str:
    return "stdin" if path == STDIN else os.path.splitext(os.path.basename(path))[0]
