"""Read-only access to a folder of files, and stamps that tell whether it has changed."""

import os
import stat
import time
from collections.abc import Sequence
from operator import attrgetter
from typing import Protocol, Self

from warehouse.errors import InputError
from warehouse.files import limits
from warehouse.files.digest import digest

# Part of every stamp. Raise it when a release reads files differently: all are then read again.
READER_VERSION = 2

TICK_S = 0.02  # above the kernel's longest clock tick
_SECOND_NS = 1_000_000_000
_NEVER_BLOCKING = os.O_RDONLY | os.O_NONBLOCK  # opening a named pipe would wait for a writer
_state_of = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size")


class Folder(Protocol):
    """A folder on disk or in an archive."""

    names: list[str]

    def read(self, name: str, limit: int) -> bytes:
        """Return a file's bytes, or raise InputError."""

    def stamp(self, files: Sequence[str], names: Sequence[str]) -> int | None:
        """Return a number that changes with any of `files` or with `names`, or None if unsure."""

    def close(self) -> None: ...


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
    """A folder on disk. A stamp describes each file as it was before it was read."""

    def __init__(self, path: str) -> None:
        self._opened_ns = time.time_ns()
        self._seen: dict[str, os.stat_result] = {}
        self._descriptor = -1
        try:
            self._descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
            self.names = os.listdir(self._descriptor)
        except OSError as error:
            self.close()
            raise unreadable(error) from None

    def read(self, name: str, limit: int) -> bytes:
        try:
            descriptor = os.open(name, _NEVER_BLOCKING, dir_fd=self._descriptor)
            try:
                status = self._seen[name] = os.fstat(descriptor)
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

    def stamp(self, files: Sequence[str], names: Sequence[str]) -> int | None:
        seen, folder = self._seen, self._descriptor
        try:
            states = [_state_of(seen.get(name) or os.stat(name, dir_fd=folder)) for name in files]
        except OSError:
            return None
        if states and _is_fresh(max(states)[0], self._opened_ns):
            return None
        return digest(READER_VERSION, files, states, names)

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
