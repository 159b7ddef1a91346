"""Discovering the runs in archives, in files of results and on standard input."""

import json
import os
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial

from msgspec.structs import replace

from warehouse.errors import InputError
from warehouse.files import limits, names
from warehouse.files.archives import Archive
from warehouse.files.compression import read_head
from warehouse.files.decoding import clean
from warehouse.files.digest import digest
from warehouse.files.folders import file_stamp, unreadable
from warehouse.ingest.discover_folders import FolderDiscovery
from warehouse.ingest.places import STDIN, Place
from warehouse.ingest.problems import FileProblems
from warehouse.ingest.stored import StoredCatalog
from warehouse.ingest.warehouses.discover import merged_places
from warehouse.sources.discovery import RunFolder, location_of, walk_archive
from warehouse.sources.flysearch.layout import is_text_file
from warehouse.sources.protocol import FileContents, FileRequest, FileSource
from warehouse.sources.registry import FILE_SOURCES
from warehouse.store.bulk.spool import Spool
from warehouse.store.layout import SourceFileRow, SourceRow

_MOST_SKIPPED_MEMBERS_NAMED = 100


class FileDiscovery:
    def __init__(
        self,
        stored: StoredCatalog,
        spool: Spool,
        problems: FileProblems,
        folders: FolderDiscovery,
        settings: Mapping[str, str],
    ) -> None:
        self._stored = stored
        self._catalog = stored.catalog
        self._spool = spool
        self._problems = problems
        self._folders = folders
        self._settings = settings  # the options that change how a file is read
        self._entry_counts = cache(stored.entry_counts)
        self.files_read: list[SourceFileRow] = []  # to be stored together with their places
        self.paths_by_note: dict[str, list[str]] = defaultdict(list)
        self.read_differently: list[str] = []  # files whose items may have other keys than before

    def places(self, path: str, *, was_named: bool) -> list[Place]:
        """Return the places in a file, with an empty one for each that it has lost."""
        known = self._catalog.files.get(clean(path))
        sources = self._catalog.sources_at(clean(path))
        if any(source.merged_as for source in sources):  # it is merged only when it is named
            return []
        is_archive = names.archive_stem(path) is not None
        if not (was_named or sources or is_archive or _is_worth_a_look(os.path.basename(path))):
            return []
        settings = {**json.loads((known and known.settings) or "{}"), **self._settings}
        settings = {key: value for key, value in settings.items() if value}
        row = SourceFileRow(path=clean(path), settings=json.dumps(settings, sort_keys=True))
        if has_other_settings := known and known.settings != row.settings:
            known = None
        try:
            row.stamp = _stamp(path)
            if known and known.stamp is not None and known.stamp == row.stamp:
                self._problems.not_read_again.add(row.path)
                return [self._unchanged(each) for each in sources if self._is_filled(each)]
            if is_archive:
                found = self._in_archive(path, settings)
            else:
                bookmark = known.bookmark if known else None
                found = self._in_file(path, row, settings, bookmark, was_named=was_named)
        except (InputError, OSError) as error:
            cause = unreadable(error) if isinstance(error, OSError) else error
            self._problems.add(path, path, f"{cause}. Nothing is taken from it.")
            return []
        if found or sources or is_archive:
            self.files_read.append(row)
        if has_other_settings and not is_archive and found and found[0].source.has_unique_keys:
            self.read_differently.append(row.path)
        addresses = {place.address for place in found}
        for source in sources:
            place = self._unchanged(source)
            if place.address not in addresses and self._is_filled(source):
                if row.path not in self._problems.not_read_again:
                    place.missing, place.unchanged = None, 0
                found.append(place)
        return found

    def places_in_warehouse(self, path: str, own_path: str, wait: float) -> Iterator[list[Place]]:
        """Yield the runs of another warehouse a few at a time, first those that it has lost."""
        known = self._catalog.files.get(clean(path))
        held = [
            self._unchanged(each)
            for each in self._catalog.sources_at(clean(path))
            if self._is_filled(each)
        ]
        try:
            row = SourceFileRow(path=clean(path), stamp=_stamp(path, f"{path}.wal"))
            if known and known.stamp is not None and known.stamp == row.stamp:
                yield held
                return
            groups = merged_places(path, own_path, wait, self._spool)
            addresses = {place.address for place in next(groups)}
            yield [
                replace(each, missing=None, unchanged=0)
                for each in held
                if each.address not in addresses
            ]
            yield from groups
            self.files_read.append(row)
        except (InputError, OSError) as error:
            cause = unreadable(error) if isinstance(error, OSError) else error
            self._problems.add(path, path, f"{cause}.")

    def places_on_stdin(self) -> list[Place]:
        self._problems.by_origin.setdefault(STDIN, [])
        with tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
            copy.flush()
            settings = {key: value for key, value in self._settings.items() if value}
            try:
                return self._in_file(
                    copy.name, SourceFileRow(path=STDIN), settings, None, was_named=True
                )
            except InputError as error:
                self._problems.add(STDIN, STDIN, f"{error}. Nothing is taken from it.")
                return []

    def _counts(self, source: SourceRow) -> Counter[str]:
        return self._entry_counts(self._catalog.source_of(source.run_id))[source.source_id]

    def _is_filled(self, source: SourceRow) -> bool:
        return self._counts(source)["scored"] + self._counts(source)["unscored"] > 0

    def _unchanged(self, source: SourceRow) -> Place:
        return Place(
            source=self._catalog.source_of(source.run_id),
            path=source.path,
            member=source.member,
            part=source.part,
            stated_labels=tuple((source.stated_labels or "").split()),
            missing=[],
            unchanged=self._counts(source)["scored"],
        )

    def _in_file(
        self,
        path: str,
        row: SourceFileRow,
        settings: Mapping[str, str],
        bookmark: str | None,
        *,
        was_named: bool,
        member: str | None = None,
    ) -> list[Place]:
        """Read the file at `path`, which is the one of `row`, or a copy of it or of its member."""
        location = location_of(row.path, member)
        name, head = os.path.basename(location), read_head(path, limits.HEAD_BYTES)
        report = partial(self._problems.add, row.path, location)
        if names.is_unsupported_archive(name):
            report(
                "is a kind of archive that cannot be read. If it holds results, unpack it.",
                "warning",
            )
            return []
        stored = self._catalog.sources_at(row.path) if member is None else []
        earlier = {self._catalog.source_of(each.run_id) for each in stored}
        for source in FILE_SOURCES:
            is_wanted = was_named or source in earlier
            if not ((is_wanted or source.is_found_under_roots) and source.recognises(name, head)):
                continue
            own_bookmark = bookmark if source in earlier else None
            request = FileRequest(path, name, settings, own_bookmark, was_named)
            contents = source.read_file(request, self._spool)
            if contents and (is_wanted or source.has_fitting_name(name)):
                row.bookmark = contents.bookmark if member is None else None
                for problem in contents.problems:
                    report(problem)
                for note in contents.notes:
                    self.paths_by_note[clean(note)].append(location)
                return list(self._places_of(source, contents, row.path, member))
            if contents:
                report(
                    "seems to hold results, but its name does not say so. To read it, name it.",
                    "warning",
                )
                return []
        if was_named and not stored:
            report("holds no results in a form that can be read.")
        return []

    def _places_of(
        self, source: FileSource, contents: FileContents, path: str, member: str | None
    ) -> Iterator[Place]:
        if contents.is_continuation:
            self._problems.not_read_again.add(path)
        for part, run in contents.runs.items():
            known = self._catalog.source_at((path, member, part))
            place = Place(source=source, path=path, member=member, part=part)
            if known and contents.is_continuation:
                place = self._unchanged(known)
            place.entries, place.preferred_name = run.entries, run.preferred_name
            place.stated_labels = run.stated_labels
            yield place

    def _in_archive(self, path: str, settings: Mapping[str, str]) -> list[Place]:
        found: list[Place] = []
        with Archive(path, lambda name: is_text_file(name) or _is_worth_a_look(name)) as archive:
            for folder in walk_archive(archive):
                if folder.problem:
                    self._problems.add(path, location_of(path, folder.path), folder.problem)
                if folder.episodes:
                    run = RunFolder(path, folder.path, folder.episodes)
                    found.append(self._folders.place_in_archive(run, archive))
                for member in folder.files:
                    found += self._in_member(archive, clean(path), member, settings)
            for cause in archive.skipped[:_MOST_SKIPPED_MEMBERS_NAMED] if found else ():
                self._problems.add(path, path, f"{cause}.", "warning")
        return found

    def _in_member(
        self, archive: Archive, path: str, member: str, settings: Mapping[str, str]
    ) -> list[Place]:
        parent, name = os.path.split(member)
        if names.archive_stem(name) is not None:
            message = "is an archive inside an archive, which is not read. Unpack the outer one."
            self._problems.add(path, location_of(path, member), message, "warning")
        elif _is_worth_a_look(name):
            try:
                with tempfile.NamedTemporaryFile() as copy:
                    copy.write(archive.folder(parent).read(name, limits.LARGE_FILE_BYTES))
                    copy.flush()
                    return self._in_file(
                        copy.name,
                        SourceFileRow(path=path),
                        settings,
                        None,
                        was_named=False,
                        member=member,
                    )
            except InputError as error:
                self._problems.add(
                    path, location_of(path, member), f"{error.cause}. It is not read."
                )
        return []


def _is_worth_a_look(name: str) -> bool:
    is_expected = any(
        source.is_found_under_roots and source.has_fitting_name(name) for source in FILE_SOURCES
    )
    return is_expected or names.may_hide_results(name) or names.is_unsupported_archive(name)


def _stamp(path: str, *more: str) -> int | None:
    companions = [*more, *(each for source in FILE_SOURCES for each in source.companions(path))]
    stamps = [file_stamp(each) for each in (path, *filter(os.path.exists, companions))]
    return None if None in stamps else digest(stamps)
