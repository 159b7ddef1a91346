"""Ingesting files of AgentEvalResult payloads, so that no result is doubled and none merged.

Payloads have no key, and equal ones can be different results. So a file is known by its place,
or else by the order of its payloads, and is then compared with what it held before as a multiset.
"""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from warehouse.errors import InputError
from warehouse.files.decoding import clean
from warehouse.files.digest import digest
from warehouse.files.folders import file_stamp, unreadable
from warehouse.ingest.catalog import Source
from warehouse.ingest.eval_identity import STDIN, EvalSources, is_gone
from warehouse.ingest.eval_rows import EvalStore, Incoming, Stored
from warehouse.ingest.session import Session
from warehouse.sources.automata.files import Entry, may_hold_payloads, read_file, read_stream


class EvalLoader:
    def __init__(self, session: Session, run: str | None, *, prune: bool) -> None:
        self._session = session
        self._run = run and clean(run)
        self._prune = prune
        self.emptied: list[Source] = []  # runs that a file no longer has

    @cached_property
    def _store(self) -> EvalStore:
        return EvalStore(self._session)

    @cached_property
    def _sources(self) -> EvalSources:
        return EvalSources(self._session, self._store, self._run)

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
            if not is_ours and not any(entry.is_attempt for entry in entries):
                return False
            has_results = self._load(clean(path), entries)
        except InputError as error:
            session.report(path, path, f"{error}. Nothing is taken from it.")
            return False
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

    def _load(self, path: str, entries: list[Entry]) -> bool:
        session = self._session
        groups: dict[str | None, list[Incoming]] = defaultdict(list)
        for where, result, cause, _ in entries:
            if result:
                groups[clean(result.run_id or "") or None].append(Incoming(result))
            else:
                session.report(path, path, f"{where}: {cause}. This payload is not stored.")
        is_sound = all(entry.result for entry in entries)
        is_being_written = not is_sound and all(entry.result for entry in entries[:-1])
        # Payloads without a run_id can be refused, which has to come before any change.
        for run_id, items in sorted(groups.items(), key=lambda group: group[0] is not None):
            source = self._sources.source_for(path, run_id, items)
            session.visit(source)
            # A bad payload could be a stored one, damaged; not so a last line beyond them all.
            stored = self._store.series[source.series]
            may_remove = is_sound or (is_being_written and len(items) >= len(stored))
            self._reconcile(source, items, may_remove=may_remove and path != STDIN)
        if is_sound and groups and path != STDIN:
            here = session.catalog.sources_at(path)
            self.emptied += [each for each in here if each.source_id not in session.visited]
        return bool(groups)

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

        missing = sorted(chain(*unmatched.values()), key=lambda stored: stored.result_id)
        copies = session.catalog.sources_in(source.series) if missing else []
        copy = next((each for each in copies if each is not source and not is_gone(each)), None)
        removed = self._replaced(missing, added) if may_remove and not copy else []
        if copy and added:
            session.notes.append(
                f"Warning: {source.path} differs from its copy {copy.path}. The results of both "
                "count, until one is deleted and pruned."
            )
        self._sources.warn_of_overlap(source, added)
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

    def _replaced(self, missing: list[Stored], added: list[Incoming]) -> list[Stored]:
        """Each new result takes the place of a missing one of its session, or without one."""
        room = Counter(item.session_id for item in added)
        replaced = []
        for stored in missing:
            room[stored.session_id] -= 1
            if self._prune or room[stored.session_id] >= 0:
                replaced.append(stored)
        return replaced


def _stamp(path: str) -> int | None:
    """SQLite's write-ahead log is part of its database."""
    files = [path, *filter(os.path.exists, [f"{path}-wal"])]
    try:
        stamps = [file_stamp(each) for each in files]
    except OSError as error:
        raise unreadable(error) from None
    return None if None in stamps else digest(stamps)
