"""The task that a worker is given."""

from typing import NamedTuple

import msgspec

from warehouse.errors import WarehouseError
from warehouse.files.folders import DiskFolder
from warehouse.sources.flysearch.entries import read_folders
from warehouse.version import __version__


class ReadingTask(NamedTuple):
    path: str  # the run's folder
    stamps: list[tuple[str, int | None]]  # each episode folder, with its stamp when last read
    version: str = __version__


def read_task(task: ReadingTask) -> bytes:
    """Return the `FolderEntries` as MessagePack, which travels faster than a pickle of them."""
    if task.version != __version__:
        raise WarehouseError(
            f"A worker has flysearch-wh {__version__}, and this is {task.version}. "
            "Install the same version on both."
        )
    found = read_folders(lambda name: DiskFolder(f"{task.path}/{name}"), task.stamps)
    return msgspec.msgpack.encode(found)
