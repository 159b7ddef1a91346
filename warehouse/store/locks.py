"""File locks. The kernel frees a lock when its process dies, so a crash never leaves one held."""

import fcntl
import os
import struct
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from warehouse.errors import WarehouseError

POLL_S = 0.1
_FLOCK = "hhqqi4x"  # Linux's struct flock: type, whence, start, length, pid
_LONGEST_CREATION_S = 2.0  # a lock file is opened to all users well within this time


@contextmanager
def exclusive(path: str, on_wait: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Wait until no other process holds this lock file, and hold it during the block.

    The file is deleted afterwards. One that a killed process left is reused, by any user.
    """
    while True:
        descriptor = _open_lock_file(path)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                on_wait()
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if is_at(descriptor, path):  # otherwise the last holder deleted it, so we start again
                try:
                    yield
                    return
                finally:
                    with suppress(OSError):
                        os.unlink(path)
        finally:
            os.close(descriptor)


def _open_lock_file(path: str) -> int:
    """Open or create an empty lock file that every user can open, whatever our umask is."""
    deadline = time.monotonic() + _LONGEST_CREATION_S
    while True:
        with suppress(FileExistsError):
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL)
            with suppress(OSError):  # some file systems have no modes
                os.fchmod(descriptor, 0o666)
            return descriptor
        for access in (os.O_RDWR, os.O_RDONLY):  # NFS locks only files that are open for writing
            with suppress(PermissionError, FileNotFoundError):
                return os.open(path, access | os.O_NOFOLLOW)
        if time.monotonic() >= deadline:
            _delete_private_lock_file(path)
            deadline = time.monotonic() + _LONGEST_CREATION_S
        time.sleep(POLL_S)


def _delete_private_lock_file(path: str) -> None:
    """Delete a lock file whose creator died before it could open the file to other users."""
    try:
        with suppress(FileNotFoundError):
            os.unlink(path)
    except PermissionError:
        raise WarehouseError(
            f"{path} is another user's lock file, which you may neither open nor delete. "
            "Ask its owner to delete it."
        ) from None


def hold_shared(path: str, wait: float) -> int:
    """Open a database with a lock that admits readers but no read-write client, until closed."""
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


def held_error(path: str, holder: str, wait: float) -> WarehouseError:
    return WarehouseError(
        f"{path} is locked by {holder}, still after {wait:g} s. Close it there, or open it "
        "read-only; --wait sets how long to wait."
    )


def is_at(descriptor: int, path: str) -> bool:
    """Return whether the open file is still the one that `path` names."""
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
