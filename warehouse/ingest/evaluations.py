"""Ingesting files of AgentEvalResult payloads, so that no result is doubled and none merged.

Payloads have no key, and equal ones can be different results. So a file is known by its place,
or else by the order of its payloads, and is then compared with what it held before as a multiset.
"""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from warehouse.errors import InputError
from warehouse.ingest.catalog import Source
from warehouse.ingest.eval_rows import EvalStore, Incoming, Stored
from warehouse.ingest.session import Session
from warehouse.sources.automata.files import Entry, may_hold_payloads, read_file, read_stream
from warehouse.sources.decoding import clean
from warehouse.sources.digest import digest
from warehouse.sources.discovery import has_vanished
from warehouse.sources.folders import file_stamp, unreadable

STDIN = "<stdin>"

_TOO_MANY_FOR_CHANCE = 5  # this many equal payloads in the same order make a file a copy


class EvalLoader:
    def __init__(self, session: Session, run: str | None, *, prune: bool) -> None:
        self._session = session
        self._run = run and clean(run)
        self._prune = prune
        self.emptied: list[Source] = []  # runs that a file no longer has

    @cached_property
    def _store(self) -> EvalStore:
        return EvalStore(self._session)

    def load_stdin(self) -> bool:
        self._session.problems.setdefault(STDIN, set())
        try:
            return self._load(STDIN, list(read_stream(sys.stdin.buffer)))
        except InputError as error:
            self._session.report(STDIN, STDIN, f"{error}. Nothing is taken from it.")
            return False

    def load_file(self, path: str, *, was_named: bool) -> bool:
        """Load a file, and say whether it holds payloads. Unnamed files may be about anything."""
        session = self._session
        is_ours = was_named or clean(path) in session.catalog.stamps
        try:
            stamp = _stamp(path)
            sources = None if self._prune or self._run else session.skip_if_unchanged(path, stamp)
            if sources is not None:
                session.counts["unchanged"] += sum(self._sizes[each.series] for each in sources)
                return bool(sources)
            if not is_ours and not may_hold_payloads(path):
                return False
            entries = list(read_file(path))
        except (InputError, OSError) as error:
            cause = unreadable(error) if isinstance(error, OSError) else error
            session.report(path, path, f"{cause}. Nothing is taken from it.")
            return False
        if not is_ours and not any(entry.is_attempt for entry in entries):
            return False
        has_results = self._load(clean(path), entries)
        if has_results or clean(path) in session.catalog.stamps:
            session.catalog.stamps[clean(path)] = stamp
        return has_results

    def recover(self, paths: Iterable[str]) -> None:
        """After pruning, store the results of these files that were counted under a pruned one."""
        session = self._session
        if session.counts["removed"]:
            counts, session.counts = session.counts, Counter()
            again = EvalLoader(session, self._run, prune=True)
            for path in sorted(paths):
                again.load_file(path, was_named=True)
            counts["removed"] -= session.counts["added"]
            session.counts = counts

    @cached_property
    def _sizes(self) -> Counter[int | None]:
        counts = self._session.writer.fetch(
            "select series, count(*) from eval_results group by all"
        )
        return Counter({series: count for series, count in counts})

    def _load(self, path: str, entries: Iterable[Entry]) -> bool:
        session = self._session
        groups: dict[str | None, list[Incoming]] = defaultdict(list)
        is_sound = True
        for where, result, cause, _ in entries:
            if result:
                groups[clean(result.run_id or "") or None].append(Incoming(result))
            else:
                session.report(path, path, f"{where}: {cause}. This payload is not stored.")
                is_sound = False
        before = session.catalog.sources_at(path)
        for run_id, items in groups.items():
            source = self._source(path, run_id, items, [] if path == STDIN else before)
            session.visit(source)
            self._reconcile(source, items, may_remove=is_sound and path != STDIN)
        if is_sound and groups and path != STDIN:
            self.emptied += [each for each in before if each.source_id not in session.visited]
        return bool(groups)

    def _source(
        self, path: str, run_id: str | None, items: list[Incoming], before: list[Source]
    ) -> Source:
        catalog, store = self._session.catalog, self._store
        name = run_id or self._run or _stem(path)
        new_name = None if run_id else self._run
        for source in before:
            is_default = source.is_default_run
            if is_default if run_id is None else not is_default and self._name(source) == name:
                break
        else:
            alike = store.sources_starting_with(items[0])
            twin = next((each for each in alike if self._is_twin(each, path, name, items)), None)
            if twin and _is_gone(twin):
                if self._name(twin) == _stem(twin.path):
                    new_name = name
                catalog.stamps.pop(twin.path, None)
                catalog.change_source(source := twin, path=path)
            else:
                source = catalog.add_source(
                    twin.run_id if twin else store.run_for(name).run_id, path
                )
                catalog.change_source(source, series=twin.series if twin else catalog.new_series())
                if twin:
                    self._session.notes.append(f"{path} repeats {twin.path}: counted once.")
            source.is_default_run = run_id is None
        if new_name and new_name != self._name(source):
            store.move(source.series, catalog.runs[source.run_id], new_name)
        return source

    def _name(self, source: Source) -> str:
        return self._session.catalog.runs[source.run_id].name

    def _is_twin(self, source: Source, path: str, name: str, items: list[Incoming]) -> bool:
        """Whether a file in a new place is this source's, moved, copied or grown."""
        stored = self._store.series[source.series] if source.series else []
        pairs = list(zip(stored[:1], items, strict=False))
        if not pairs or not _are_alike(*pairs[0]) or (source.path == path != STDIN):
            return False
        pairs = list(zip(stored, items, strict=False))
        if not all(_are_alike(*pair) for pair in pairs):
            return False
        if self._name(source) != name:  # renamed with its file
            is_bare = source.is_default_run and not items[0].result.run_id
            is_file = STDIN not in (path, source.path)
            return is_bare and is_file and len(items) >= len(stored) and _is_gone(source)
        return (
            _is_gone(source)
            or len(pairs) >= _TOO_MANY_FOR_CHANCE
            or (len(pairs) > 1 and os.path.basename(source.path) == os.path.basename(path))
            or any(old.session_id and new.session_id for old, new in pairs)
        )

    def _reconcile(self, source: Source, items: list[Incoming], *, may_remove: bool) -> None:
        session, store = self._session, self._store
        unmatched: dict[tuple[str | None, int], list[Stored]] = defaultdict(list)
        for stored in reversed(store.series[source.series]):
            unmatched[stored.session_id, stored.payload_digest].append(stored)
        with_session = defaultdict(list)
        for key in reversed(unmatched):
            with_session[key[1]].append(unmatched[key])
        added, named = [], []
        met: Counter[tuple[int, str | None, int]] = Counter()
        for item in items:
            session_id, payload = item.session_id, item.payload_digest
            met[source.run_id, session_id, payload] += 1
            if same := unmatched.get((session_id, payload)):
                same.pop()
            elif session_id is None:
                if fuller := next(filter(None, with_session[payload]), None):
                    fuller.pop()
                else:
                    added.append(item)
            elif bare := unmatched.get((None, payload)):
                named.append((bare.pop(), item))
            elif (
                met[source.run_id, session_id, payload]
                > store.sessions[source.run_id, session_id, payload]
            ):
                added.append(item)  # else another file has this session's result

        copies = session.catalog.sources_in(source.series)
        is_shared = any(each is not source and not _is_gone(each) for each in copies)
        rewritten = {item.session_id for item in added}
        removed = [
            stored
            for results in (unmatched.values() if may_remove and not is_shared else ())
            for stored in results
            if self._prune or stored.session_id in rewritten
        ]
        store.name_sessions(named)
        if removed:
            store.remove(source.series, removed)
        store.add(source.run_id, source.series, added)
        updated = min(len(added), len(removed))
        session.counts += Counter(
            added=len(added) - updated,
            updated=updated,
            removed=len(removed) - updated,
            unchanged=len(items) - len(added),
        )


def _are_alike(old: Stored, new: Incoming) -> bool:
    sessions = {old.session_id, new.session_id} - {None}
    return old.payload_digest == new.payload_digest and len(sessions) < 2


def _is_gone(source: Source) -> bool:
    return source.path == STDIN or has_vanished(source.path)


def _stem(path: str) -> str:
    return "stdin" if path == STDIN else os.path.splitext(os.path.basename(path))[0]


def _stamp(path: str) -> int | None:
    """SQLite's write-ahead log is part of its database."""
    stamps = [
        file_stamp(each) for each in (path, f"{path}-wal") if each == path or os.path.exists(each)
    ]
    return None if None in stamps else digest(stamps)
