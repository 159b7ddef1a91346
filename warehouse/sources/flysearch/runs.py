"""Reading a run folder, a few episodes at a time, so that other processes can share the work."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from warehouse.errors import WarehouseError
from warehouse.files.folders import DiskFolder, Folder
from warehouse.sources.flysearch.entries import FolderEntries, Stamps, key_of, read_folders
from warehouse.sources.found import FileProblem
from warehouse.version import __version__

if TYPE_CHECKING:
    from warehouse.files.archives import Archive

_FOLDERS_PER_TASK = 100

decode_answer = msgspec.msgpack.Decoder(FolderEntries).decode


class ReadingTask(NamedTuple):
    path: str  # the run's folder
    stamps: Stamps
    is_last: bool  # whether no other task for this run follows
    version: str = __version__


def reading_tasks(path: str, stamps: Stamps) -> Iterator[ReadingTask]:
    for start in range(0, len(stamps) or 1, _FOLDERS_PER_TASK):
        end = start + _FOLDERS_PER_TASK
        yield ReadingTask(path, stamps[start:end], end >= len(stamps))


def read_task(task: ReadingTask) -> bytes:
    """Return the input of `decode_answer`. MessagePack travels faster than a pickle would."""
    if task.version != __version__:
        raise WarehouseError(
            f"A worker has flysearch-wh {__version__}, and this is {task.version}. "
            "Install the same version on both."
        )
    found = read_folders(lambda name: DiskFolder(f"{task.path}/{name}"), task.stamps)
    return msgspec.msgpack.encode(found)


def read_in_archive(archive: "Archive", member: str, names: list[str]) -> Iterator[FolderEntries]:
    def open_folder(name: str) -> Folder:
        return archive.folder(os.path.join(member, name))

    for task in reading_tasks(member, [(name, None) for name in names]):
        yield read_folders(open_folder, task.stamps)


def episode_names(location: str, folders: list[str]) -> tuple[dict[int, str], list[FileProblem]]:
    """Return the episode folders in the order of their keys. Of two with one key, one counts."""
    names: dict[int, str] = {}
    problems = []
    for name in sorted(sorted(folders), key=len):
        if (first := names.setdefault(key_of(name), name)) != name:
            message = f"has the same episode number as the folder {first!r}. It is not counted."
            problems.append(FileProblem(f"{location}/{name}", message))
    return dict(sorted(names.items())), problems
