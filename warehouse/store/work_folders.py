"""Hidden folders for unfinished work, made so that one left by a killed process blocks nobody.

Each has a new name, so it is never in another's way. It also takes the group and mode of the
folder that it lies in, so that whoever writes there next can delete it.
"""

import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def new_name(stem: str) -> str:
    """Return an unused path for a work folder: `stem` with a random ending."""
    return f"{stem}-{os.urandom(4).hex()}"


def create(path: str) -> None:
    parent = os.stat(os.path.dirname(path))
    os.mkdir(path, 0o700)
    if not parent.st_mode & stat.S_ISVTX:  # in a sticky folder such as /tmp, users share nothing
        with suppress(OSError):
            os.chown(path, -1, parent.st_gid)
        with suppress(OSError):
            os.chmod(path, stat.S_IMODE(parent.st_mode) | stat.S_IRWXU)


def delete_all(stem: str) -> None:
    """Delete the work folders of this stem, as far as we may. The caller must hold its lock."""
    parent, name = os.path.split(stem)
    with suppress(OSError):
        for found in os.listdir(parent):
            if re.fullmatch(rf"{re.escape(name)}(-[0-9a-f]{{8}})?", found):
                shutil.rmtree(os.path.join(parent, found), ignore_errors=True)


@contextmanager
def work_folder(stem: Path) -> Iterator[Path]:
    """Provide an empty work folder during the block. The caller must hold the stem's lock."""
    delete_all(str(stem))
    path = new_name(str(stem))
    create(path)
    try:
        yield Path(path)
    finally:
        shutil.rmtree(path, ignore_errors=True)
