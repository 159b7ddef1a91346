"""Read-only access to a folder of files, and stamps that tell whether it has changed."""

import os
import stat
import time
from collections.abc import Sequence
from operator import attrgetter
from typing import Protocol

from warehouse.errors import InputError
from warehouse.files import limits
from warehouse.files.digest import digest

# Part of every stamp. Raise it when a release reads files differently: all are then read again.
READER_VERSION = 6

TICK_S = 0.02  # above the kernel's longest clock tick
_SECOND_NS = 1_000_000_000
_NEVER_BLOCKING = os.O_RDONLY | os.O_NONBLOCK  # opening a named pipe would wait for a writer
_MOST_FILES_AHEAD, _MOST_BYTES_AHEAD = 100, 256 * 1024  # for each folder
_state_of = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size")


class Folder(Protocol):
    """A folder on disk or in an archive."""

    names: list[str]

    def read(self, name: str, limit: int) -> bytes:
        """Return a file's bytes, or raise InputError."""

    def stamp(
        self, files: Sequence[str], names: Sequence[str], *, reads_ahead: bool = False
    ) -> int | None:
        """Return a number that changes with any of `files` or with `names`, or None if unsure.

        Take it before reading. `reads_ahead` says that `files` will be read, so that the folder
        may fetch the small ones while it has them open.
        """


def unreadable(error: OSError, name: str = "") -> InputError:
    return InputError(f"cannot be read: {error.strerror or error}", name, may_pass=True)


def _is_fresh(changed_ns: int, looked_ns: int) -> bool:
    """Return whether a file is so new that another write might not change its time stamp."""
    tick_ns = TICK_S * _SECOND_NS if changed_ns % _SECOND_NS else 2 * _SECOND_NS
    return -2 * _SECOND_NS < looked_ns - changed_ns < tick_ns


def file_stamp(path: str) -> int | None:
    """Return a file's stamp, or None while it is being written. Take it before reading."""
    for _ in range(2):
        status = os.stat(path)
        if not _is_fresh(status.st_ctime_ns, time.time_ns()):
            return digest(READER_VERSION, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        time.sleep(TICK_S)
    return None


class DiskFolder:
    """A folder on disk."""

    def __init__(self, path: str) -> None:
        self._path, self._listed_ns = path, time.time_ns()
        self._fetched: dict[str, bytes] = {}
        try:
            self.names = os.listdir(path)
        except OSError as error:
            raise unreadable(error) from None

    def read(self, name: str, limit: int) -> bytes:
        data = self._fetched.get(name)
        if data is not None and len(data) <= limit:
            return data
        try:
            descriptor = os.open(os.path.join(self._path, name), _NEVER_BLOCKING)
            try:
                status = os.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode):
                    raise InputError("is not a regular file", name)
                if (size := status.st_size) > limit:
                    raise InputError(limits.too_large(size, limit), name)
                data = os.read(descriptor, size)
                while len(data) < size and (more := os.read(descriptor, size - len(data))):
                    data += more
                return data
            finally:
                os.close(descriptor)
        except OSError as error:
            raise unreadable(error, name) from None

    def stamp(
        self, files: Sequence[str], names: Sequence[str], *, reads_ahead: bool = False
    ) -> int | None:
        try:
            folder = os.open(self._path, os.O_RDONLY | os.O_DIRECTORY)
            try:
                if reads_ahead and len(files) <= _MOST_FILES_AHEAD:
                    states = self._fetch(folder, files)
                else:
                    states = [_state_of(os.stat(name, dir_fd=folder)) for name in files]
            finally:
                os.close(folder)
        except OSError:
            return None
        if states and _is_fresh(max(states)[0], self._listed_ns):
            return None
        return digest(READER_VERSION, files, states, names)

    def _fetch(self, folder: int, files: Sequence[str]) -> list[tuple[int, int, int]]:
        """Keep the small files for `read`, and return the state of each file before it was read."""
        states, room = [], _MOST_BYTES_AHEAD
        for name in files:
            descriptor = os.open(name, _NEVER_BLOCKING, dir_fd=folder)
            try:
                status = os.fstat(descriptor)
                states.append(_state_of(status))
                if (size := status.st_size) <= room and stat.S_ISREG(status.st_mode):
                    room -= size
                    if len(data := os.read(descriptor, size)) == size:
                        self._fetched[name] = data
            finally:
                os.close(descriptor)
        return states
