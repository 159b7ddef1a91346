"""Reading a file with the source that knows it. An archive may hold results of several sources."""

import io
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from msgspec.structs import asdict, replace

from warehouse.errors import InputError
from warehouse.files import limits, names
from warehouse.files.archives import Archive
from warehouse.files.datasets import files_of_dataset
from warehouse.files.decoding import head_text
from warehouse.files.digest import digest
from warehouse.files.folders import file_stamp
from warehouse.sources.discovery import walk_archive
from warehouse.sources.flysearch.layout import is_text_file
from warehouse.sources.flysearch.runs import episode_names, read_in_archive
from warehouse.sources.found import FileProblem, FoundRun, location_of
from warehouse.sources.harnesses.registry import companions
from warehouse.sources.protocol import FileContents, FileRequest, ResultSource, RowSpool
from warehouse.sources.readers import FILE_SOURCES, FOLDER_SOURCE, HARNESS_SOURCE

if TYPE_CHECKING:
    from warehouse.files.scratch import Scratch

_MOST_SKIPPED_MEMBERS_NAMED = 100
_PACKED_TABLE = "A table in an archive is not read. If it holds results, unpack it and name it."
_PACKED_HARNESS = (
    "The results of other harnesses are not read from an archive. Unpack it for those."
)


class HarnessUse(NamedTuple):
    """A harness's name, and what gives a scratch database. Opening one for each job is slow."""

    name: str
    scratch: Callable[[], "Scratch"]


class FileReader:
    """Collects what one file holds. `path` is what runs and problems call the file."""

    def __init__(self, path: str, spool: RowSpool) -> None:
        self._path = path
        self._spool = spool
        self.runs: list[FoundRun] = []
        self.problems: list[FileProblem] = []
        self.notes: list[tuple[str, str]] = []  # each a sentence, and the file that it is about
        self.bookmark: str | None = None
        self.is_continuation = False

    def read(
        self,
        request: FileRequest,
        earlier: Collection[ResultSource] = (),
        member: str | None = None,
    ) -> None:
        """Read a file that is no archive. `earlier` are the sources that it had results of."""
        location, head = location_of(self._path, member), _head_of(request.path)
        if names.is_unsupported_archive(request.name):
            cause = "is a kind of archive that cannot be read. If it holds results, unpack it."
            return self._warn(member, cause)
        for source in FILE_SOURCES:
            is_wanted = request.was_named or source in earlier
            may_fit = is_wanted or source.is_found_under_roots
            if not (may_fit and source.recognises(request.name, head)):
                continue
            own_request = request if source in earlier else replace(request, bookmark=None)
            if not (contents := source.read_file(own_request, self._spool)):
                continue
            if not (is_wanted or source.has_fitting_name(request.name)):
                cause = "seems to hold results, but its name does not say so. To read it, name it."
                return self._warn(member, cause)
            if member is None:
                self.bookmark, self.is_continuation = contents.bookmark, contents.is_continuation
            return self._take(source, contents, member)
        if request.was_named and not earlier:
            self.problems.append(
                FileProblem(location, "holds no results in a form that can be read.")
            )

    def read_harness(self, harness: HarnessUse, request: FileRequest) -> None:
        from warehouse.sources.harnesses.staging import read_harness  # it imports DuckDB

        contents = read_harness(harness.name, request, harness.scratch(), self._spool.new_file())
        self._take(HARNESS_SOURCE, contents, None)

    def _take(self, source: ResultSource, contents: FileContents, member: str | None) -> None:
        location = location_of(self._path, member)
        self.problems += (FileProblem(location, problem) for problem in contents.problems)
        self.notes += ((note, location) for note in contents.notes)
        self.runs += (
            FoundRun(source=source, path=self._path, member=member, part=part, **asdict(run))
            for part, run in contents.runs.items()
        )

    def read_stream(
        self, stream: BinaryIO, settings: Mapping[str, str], member: str | None = None
    ) -> None:
        """Read standard input or a member of an archive. Sources need a file, so it is copied."""
        with tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.flush()
            name = os.path.basename(member or self._path)
            self.read(FileRequest(copy.name, name, settings, None, member is None), member=member)

    def read_archive(
        self, path: str, settings: Mapping[str, str], on_progress: Callable[[int, int], object]
    ) -> None:
        """`on_progress` is told how many more episodes have been read, and how many more found."""
        with Archive(path, lambda name: is_text_file(name) or _may_hold_results(name)) as archive:
            for folder in walk_archive(archive):
                if folder.problem:
                    self.problems.append(
                        FileProblem(location_of(path, folder.path), folder.problem)
                    )
                if folder.episodes:
                    run = FoundRun(source=FOLDER_SOURCE, path=self._path, member=folder.path)
                    episodes, problems = episode_names(run.location, folder.episodes)
                    on_progress(0, len(episodes))
                    for found in read_in_archive(archive, folder.path, list(episodes.values())):
                        run.entries += found.kept_in(self._spool)
                        on_progress(len(found.entries), 0)
                    self.runs.append(run)
                    self.problems += problems
                for member in folder.files:
                    self._read_member(archive, member, settings)
            if not (self.runs or self.problems or self.notes):
                self.notes.append((_PACKED_HARNESS, self._path))
            for cause in archive.skipped[:_MOST_SKIPPED_MEMBERS_NAMED] if self.runs else ():
                self._warn(None, f"{cause}.")

    def _read_member(self, archive: Archive, member: str, settings: Mapping[str, str]) -> None:
        parent, name = os.path.split(member)
        if is_read_only_if_named(name) and not _is_expected(name):
            self.notes.append((_PACKED_TABLE, location_of(self._path, member)))
        if names.archive_stem(name) is not None:
            cause = "is an archive inside an archive, which is not read. Unpack the outer one."
            self._warn(member, cause)
        elif _may_hold_results(name):
            try:
                data = archive.folder(parent).read(name, limits.LARGE_FILE_BYTES)
                self.read_stream(io.BytesIO(data), settings, member)
            except InputError as error:
                message = f"{error.cause}. It is not read."
                self.problems.append(FileProblem(location_of(self._path, member), message))

    def _warn(self, member: str | None, message: str) -> None:
        self.problems.append(FileProblem(location_of(self._path, member), message, "warning"))


def _head_of(path: str) -> str:
    """A folder that is one table begins with its first file."""
    return head_text([*files_of_dataset(path), path][0])


def is_worth_reading(name: str) -> bool:
    """Return whether a file under a root is looked at, though the user did not name it."""
    return names.archive_stem(name) is not None or _may_hold_results(name)


def is_read_only_if_named(name: str) -> bool:
    return any(
        not each.is_found_under_roots and each.has_fitting_name(name) for each in FILE_SOURCES
    )


def _is_expected(name: str) -> bool:
    return any(each.is_found_under_roots and each.has_fitting_name(name) for each in FILE_SOURCES)


def _may_hold_results(name: str) -> bool:
    return _is_expected(name) or names.may_hide_results(name) or names.is_unsupported_archive(name)


def stamp_of(path: str, harness: str | None) -> int | None:
    """Return the stamp of a file together with those that belong to it, such as DuckDB's log."""
    if harness:
        others = companions(harness, path)
    else:
        others = [f"{path}.wal", *(each for its in FILE_SOURCES for each in its.companions(path))]
    stamps = [file_stamp(path)]
    for each in others:
        with suppress(FileNotFoundError):
            stamps.append(file_stamp(each))
    return None if None in stamps else digest(stamps)
