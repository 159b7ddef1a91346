"""File locks. The kernel frees them when their process dies, so none is ever stale."""

import fcntl
import os
import struct
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from warehouse.store.snapshot import POLL_S, held_error

_FLOCK = "hhqqi4x"  # Linux's struct flock: type, whence, start, length, pid


@contextmanager
def exclusive(path: str, on_wait: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Take a turn among the processes that name this lock file. It exists only while held."""
    while True:
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o666)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                on_wait()
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if _is_at(descriptor, path):  # else the last holder removed it: queue again
                try:
                    yield
                    return
                finally:
                    with suppress(OSError):
                        os.unlink(path)
        finally:
            os.close(descriptor)


def hold_shared(path: str, wait: float) -> int:
    """A descriptor of a database that keeps read-write clients out, and lets readers in."""
    descriptor = os.open(path, os.O_RDONLY)
    deadline = time.monotonic() + wait
    try:
        while not _try_shared(descriptor):
            if time.monotonic() >= deadline:
                raise held_error(path, _holder(descriptor), wait)
            time.sleep(POLL_S)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


def _is_at(descriptor: int, path: str) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), os.stat(path))
    except FileNotFoundError:
        return False


def _try_shared(descriptor: int) -> bool:
    try:
        if sys.platform == "linux":
            # Unlike a plain POSIX lock, this one survives DuckDB closing the same file.
            fcntl.fcntl(
                descriptor, fcntl.F_OFD_SETLK, struct.pack(_FLOCK, fcntl.F_RDLCK, 0, 0, 0, 0)
            )
        else:
            fcntl.lockf(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _holder(descriptor: int) -> str:
    if sys.platform == "linux":
        with suppress(OSError):
            asked = struct.pack(_FLOCK, fcntl.F_RDLCK, 0, 0, 0, 0)
            pid = struct.unpack(_FLOCK, fcntl.fcntl(descriptor, fcntl.F_OFD_GETLK, asked))[4]
            with open(f"/proc/{pid}/comm") as name:
                return f"{name.read().strip()} (PID {pid})"
    return "another program"
