"""Ingesting FlySearch runs: hand out the episode folders, and load what comes back."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from warehouse.errors import InputError
from warehouse.files import limits
from warehouse.files.archives import Archive
from warehouse.files.decoding import clean
from warehouse.files.folders import Folder, file_stamp, unreadable
from warehouse.files.names import archive_stem, is_payload_name
from warehouse.ingest.catalog import Source
from warehouse.ingest.identity import Identities
from warehouse.ingest.reading import Opener, disk_opener
from warehouse.ingest.reuse import release_reused
from warehouse.ingest.runners import Runner
from warehouse.ingest.session import Session
from warehouse.ingest.stored import FOLDERS_PER_QUERY, StoredIndex
from warehouse.ingest.tasks import Batch, Task, episode_id, run_task
from warehouse.sources.automata.files import mentions_payloads
from warehouse.sources.discovery import RunFolder, location_of, walk_archive
from warehouse.sources.flysearch.layout import episode_number, is_text_file

_FOLDERS_PER_TASK = 200
_SHARED_KEYS_REMEMBERED = 100_000
_NOTHING = (None, None, None)


class _Pending(NamedTuple):
    source: Source
    folders: int
    result: Callable[[], Batch]


class FlightLoader:
    def __init__(
        self, session: Session, runner: Runner, on_progress: Callable[[int, int], object]
    ) -> None:
        self._session = session
        self._runner = runner
        self._on_progress = on_progress
        self._pending: deque[_Pending] = deque()
        self._shared: set[tuple[str, int]] = set()
        self._stored_runs = set(session.catalog.runs)
        self._visited_runs: set[int] = set()
        self._index = StoredIndex(session.writer)
        self._done = self._total = 0
        self.identities = Identities(session.writer, session.catalog, self.drain)
        self.vanished: dict[int, list[int]] = {}  # episode ids by source
        self.grown_runs: set[int] = set()
        self.unreadable_archives: list[str] = []

    def load_folders(self, folders: list[RunFolder], archive: Archive | None = None) -> None:
        """Known places come first, so that new ones are compared with what is there now."""
        self._total += sum(len(folder.only or folder.episodes) for folder in folders)

        def opener_of(folder: RunFolder) -> Opener:
            return partial(_open_member, archive, folder) if archive else disk_opener(folder.path)

        release_reused(self._session, self.identities, folders, opener_of)
        known = [(self.identities.known(folder), folder) for folder in folders]
        self._index.expect(
            ((source, len(folder.episodes)) for source, folder in known if source),
            self._session.catalog.sources.values(),
        )
        for source, folder in sorted(known, key=lambda pair: pair[0] is None):
            opener = opener_of(folder)
            source = source or self.identities.adopt(folder, opener)
            self._load_run(source, folder, opener if archive else None)
        self.drain()

    def load_archive(self, path: str, *, must_read: bool) -> bool:
        """Load an archive's runs, and say whether there is anything of ours in it."""
        session = self._session
        try:
            stamp = file_stamp(path)
            sources = None if must_read else session.skip_if_unchanged(path, stamp)
            if sources is not None:
                [(count,)] = session.writer.fetch(
                    "select count(*) from episode_folders semi join episodes using (episode_id) "
                    "where source_id in (select unnest($1))",
                    [[source.source_id for source in sources]],
                )
                session.counts["unchanged"] += count
                return bool(sources)
            archive = Archive(path, lambda name: is_text_file(name) or is_payload_name(name))
        except (InputError, OSError) as error:
            cause = unreadable(error) if isinstance(error, OSError) else error
            session.report(path, path, f"{cause}. Nothing is taken from it.")
            self.unreadable_archives.append(clean(path))
            return False
        with archive:
            folders = list(self._runs_in(archive, path))
            members = {folder.member for folder in folders}
            for source in session.catalog.sources_at(clean(path)):
                if source.member not in members:
                    self.identities.mark_gone(source)
            self.load_folders(folders, archive)
        session.catalog.stamps[clean(path)] = stamp
        return bool(folders)

    def drain(self) -> None:
        while self._pending:
            self._collect()
        self._session.writer.flush()

    def _runs_in(self, archive: Archive, path: str) -> Iterator[RunFolder]:
        report = partial(self._session.report, path)
        skipped = list(archive.skipped)
        is_ours = False
        for found in walk_archive(archive):
            if found.problem:
                report(location_of(path, found.path), found.problem)
            if found.episodes:
                is_ours = True
                yield RunFolder(path, found.path, found.episodes)
            for file in found.files:
                name = os.path.basename(file)
                is_archive = archive_stem(name) is not None
                if is_archive or _holds_payloads(archive.folder(found.path), name):
                    is_ours |= not is_archive
                    skipped.append(f"{file} is not read from inside an archive: unpack it")
        for cause in skipped[:100] if is_ours else ():
            report(path, f"{cause}.", "warning")

    def _load_run(self, source: Source, folder: RunFolder, opener: Opener | None) -> None:
        session = self._session
        if source.run_id in self._visited_runs:  # another copy of it may still be under way
            self.drain()
            self._stored_runs.add(source.run_id)
        self._visited_runs.add(source.run_id)
        session.visit(source)
        copies = [each for each in session.catalog.sources_of(source.run_id) if each is not source]
        other = next((each.location for each in copies if not self.identities.is_gone(each)), None)
        for chunk in self._chunks(source, folder):
            task = Task(folder.path, folder.location, source.run_id, source.source_id, other, chunk)
            if opener:
                result: Callable[[], Batch] = partial(run_task, task, opener)
            else:
                result = self._runner.submit(run_task, task)
            self._pending.append(_Pending(source, len(chunk), result))
            if len(self._pending) >= self._runner.window:
                self._collect()

    def _chunks(self, source: Source, folder: RunFolder) -> Iterator[list[tuple[Any, ...]]]:
        """The run's folders in order, each with what is stored for it, as a `Known`'s fields."""
        folders = self._numbered(source, folder)
        ids = list(folders)
        low = episode_id(source.run_id, 0, 0)
        for start in range(0, len(ids), FOLDERS_PER_QUERY):
            window = ids[start : start + FOLDERS_PER_QUERY]
            high = window[-1] if window[-1] != ids[-1] else episode_id(source.run_id + 1, 0, 0) - 1
            is_stored = source.run_id in self._stored_runs
            seen, stored = self._index.between(source, low, high) if is_stored else ({}, {})
            low = high + 1
            known = [
                folders[key] + seen.pop(key, _NOTHING) + stored.get(key, _NOTHING) for key in window
            ]
            if folder.only is None:
                self.vanished.setdefault(source.source_id, []).extend(seen)
            else:
                known = [each for each in known if each[0] in folder.only]
            for first in range(0, len(known), _FOLDERS_PER_TASK):
                yield known[first : first + _FOLDERS_PER_TASK]

    def _numbered(self, source: Source, folder: RunFolder) -> dict[int, tuple[str, int, int]]:
        folders: dict[int, tuple[str, int, int]] = {}
        for name in sorted(sorted(folder.episodes), key=len):
            episode, repeat = episode_number(name) or (0, 0)
            key = episode_id(source.run_id, episode, repeat)
            first = folders.setdefault(key, (name, episode, repeat))[0]
            if first != name:
                message = f"has the same episode number as the folder {first!r}. It is not counted."
                self._session.report(folder.path, f"{folder.location}/{name}", message)
        return dict(sorted(folders.items()))

    def _collect(self) -> None:
        session, writer = self._session, self._session.writer
        source, folders, result = self._pending.popleft()
        if source.run_id not in self._stored_runs:
            writer.begin()  # while the workers parse
        batch = result()
        session.remover.folders(source.source_id, batch.stale_folders)
        session.remover.episodes(batch.stale_episodes)
        if len(self._shared) > _SHARED_KEYS_REMEMBERED:
            self._shared.clear()
        for table, rows in batch.shared.items():
            new = [key for key in rows if (table, key) not in self._shared]
            self._shared.update((table, key) for key in new)
            writer.insert_lines(table, b"".join(rows[key] for key in new))
        for table, lines in batch.lines.items():
            writer.insert_lines(table, lines)
        if batch.lines:
            session.catalog.changed_runs.add(source.run_id)
        if batch.counts["added"]:
            self.grown_runs.add(source.run_id)
        session.counts += batch.counts
        self._done += folders
        self._on_progress(self._done, self._total)
        session.publish_if_due()


def _open_member(archive: Archive, folder: RunFolder, name: str) -> Folder:
    return archive.folder(os.path.join(folder.member or "", name))


def _holds_payloads(folder: Folder, name: str) -> bool:
    try:
        return mentions_payloads(folder.read(name, limits.TEXT_BYTES))
    except InputError:
        return False
