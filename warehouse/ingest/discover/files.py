"""Discovering what has changed in archives and in files of results."""

import json
import os
import sys
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, nullcontext
from functools import cache

from msgspec.structs import asdict, replace

from warehouse.errors import InputError
from warehouse.files.decoding import clean
from warehouse.files.folders import unreadable
from warehouse.files.names import archive_stem
from warehouse.files.scratch import scratch_database
from warehouse.ingest.discover.remarks import Remarks
from warehouse.ingest.places import STDIN, Place
from warehouse.ingest.readings import earlier_settings, reading_of, with_settings
from warehouse.ingest.stored import StoredCatalog
from warehouse.sources.found import FileProblem
from warehouse.sources.protocol import FileRequest, SnapshotSource
from warehouse.sources.reading import FileReader, HarnessUse, is_worth_reading, stamp_of
from warehouse.store.layout import SourceFileRow, SourceRow

_LARGE_FILE_BYTES = 4 * 1024 * 1024
_FILES_OF_LINES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson")
_LONGEST_PAUSE_IN_A_LINE_S = 10


class FileDiscovery:
    def __init__(
        self,
        stored: StoredCatalog,
        remarks: Remarks,
        settings: Mapping[str, str],
        is_watching: bool,
    ) -> None:
        self._is_watching = is_watching
        self._stored, self._catalog, self._remarks = stored, stored.catalog, remarks
        self._settings = settings  # the options that change how a file is read
        self._entry_counts = cache(lambda source: stored.rows(source).entry_counts())
        self.files_read: dict[str, SourceFileRow] = {}  # to be stored together with their places
        self.readings: dict[str, str | None] = {}  # likewise, for the runs of those files
        self._earlier_readings = cache(lambda: with_settings(self._catalog.runs.values()))
        self.read_differently: list[str] = []  # files whose items may have other keys than before

    def harness_places(
        self, harnesses: Mapping[str, str], named: Collection[str]
    ) -> list[list[Place]]:
        """Return the places at each path of a harness. A new warehouse is made meanwhile."""
        writer = self._stored.writer
        with ExitStack() as stack:
            if harnesses and writer.is_new:
                stack.enter_context(writer.beginning_meanwhile())
            scratch = cache(lambda: stack.enter_context(scratch_database()))
            return [
                places
                for path, name in harnesses.items()
                for places in self.places(path, HarnessUse(name, scratch), was_named=path in named)
            ]

    def places(
        self, path: str, harness: HarnessUse | None = None, *, was_named: bool
    ) -> Iterator[list[Place]]:
        """Yield the places in a file or a harness's results, and an empty one for each lost."""
        row = SourceFileRow(path=clean(path))
        name = os.path.basename(row.path)
        known = self._catalog.files.get(row.path, row)
        sources = [each for each in self._catalog.sources_at(row.path) if not each.merged_as]
        if not (was_named or sources or harness or is_worth_reading(name)):
            return
        held = list(self._held(row.path, sources))
        try:
            remembered = (
                json.loads(known.settings)
                if known.settings
                else earlier_settings(path, name, self._earlier_readings())
            )
            settings = self._settings_after(remembered)
            row.settings = json.dumps(settings, sort_keys=True)
            has_same_settings = known.settings == row.settings
            stamp = stamp_of(path, harness.name if harness else None)
            is_unchanged = stamp and stamp == known.stamp and has_same_settings
            if is_unchanged or (self._is_watching and not harness and _is_in_mid_line(path)):
                self._remarks.not_read_again.add(row.path)
                yield held
                return
            row.stamp = stamp
            reader = FileReader(row.path, self._stored.spool)
            is_archive = not harness and archive_stem(path) is not None
            if harness:
                reader.read_harness(harness, FileRequest(path, name, settings, None, was_named))
            elif is_archive:
                reader.read_archive(path, settings, self._remarks.add_progress)
            else:
                bookmark = known.bookmark if has_same_settings else None
                request = FileRequest(path, name, settings, bookmark, was_named)
                earlier = {self._catalog.source_of(each.run_id) for each in sources}
                is_slow = was_named and os.path.getsize(path) > _LARGE_FILE_BYTES
                with self._stored.writer.beginning_meanwhile() if is_slow else nullcontext():
                    reader.read(request, earlier)
            is_worth_recording = settings or any(run.rows for run in reader.runs)
            reading = reading_of(path, name, settings) if is_worth_recording else None
        except (InputError, OSError) as error:
            return self.refuse(path, error)
        found, row.bookmark = self._take(row.path, reader), reader.bookmark
        for place in found:
            place.reading = reading
        self.readings[row.path] = reading
        if found or sources or is_archive:
            self.files_read[row.path] = row
        has_items = found and not (is_archive or found[0].rows)
        if has_items and not has_same_settings and found[0].source.has_unique_keys:
            self.read_differently.append(row.path)
        if reader.is_continuation:
            self._remarks.not_read_again.add(row.path)
            yield _continued(held, found)
        else:
            yield found + _lost(held, found)

    def places_on_stdin(self) -> Iterator[list[Place]]:
        reader = FileReader(STDIN, self._stored.spool)
        try:
            reader.read_stream(sys.stdin.buffer, self._settings_after({}))
        except InputError as error:
            return self.refuse(STDIN, error)
        yield self._take(STDIN, reader)

    def _settings_after(self, remembered: Mapping[str, str]) -> dict[str, str]:
        settings = {**remembered, **self._settings}
        return {key: value for key, value in settings.items() if value}

    def _take(self, path: str, reader: FileReader) -> list[Place]:
        self._remarks.add_problems(path, reader.problems)
        for note, location in reader.notes:
            self._remarks.paths_by_note[clean(note)].append(location)
        return [Place(**asdict(run)) for run in reader.runs]

    def refuse(self, path: str, error: InputError | OSError) -> None:
        """Name a file as a problem. It does not count as read."""
        self.files_read.pop(path, None)
        self.readings.pop(path, None)
        cause = unreadable(error) if isinstance(error, OSError) else error
        text = str(cause).removeprefix(f"{path}: ")
        self._remarks.add_problems(path, [FileProblem(path, f"{text}. Nothing is taken from it.")])

    def _held(self, path: str, sources: Iterable[SourceRow]) -> Iterator[Place]:
        """Yield the places that a file had when it was last read."""
        for row in sources:
            source = self._catalog.source_of(row.run_id)
            counts = (
                Counter(scored=1) if row.snapshot_id else self._entry_counts(source)[row.source_id]
            )
            if counts["scored"] or counts["unscored"]:
                place = Place(source=source, path=path, member=row.member, part=row.part)
                place.stated_labels = tuple((row.stated_labels or "").split())
                place.missing, place.unchanged = [], counts["scored"]
                yield place


def _is_in_mid_line(path: str) -> bool:
    """Whether a file of lines has just been written to, and its last line has no end yet."""
    if not (path.lower().endswith(_FILES_OF_LINES) and os.path.isfile(path)):
        return False
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        file.seek(max(0, status.st_size - 1))
        is_recent = abs(time.time() - status.st_mtime) < _LONGEST_PAUSE_IN_A_LINE_S
        return is_recent and file.read(1) not in b"\r\n"


def _lost(held: list[Place], found: Iterable[Place]) -> list[Place]:
    there = {place.address for place in found}
    return [
        replace(each, missing=None, unchanged=0)
        for each in held
        if each.address not in there and not isinstance(each.source, SnapshotSource)
    ]


def _continued(held: list[Place], appended: list[Place]) -> list[Place]:
    """Return the places of a file of which only the new end was read."""
    earlier = {place.address: place for place in held}
    for place in appended:
        if start := earlier.pop(place.address, None):
            place.missing, place.unchanged = [], start.unchanged
    return [*appended, *earlier.values()]
