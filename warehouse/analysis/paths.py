"""Paths to episodes and runs, on disk or leading into an archive: logs.zip/gpt-5/17."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from weakref import finalize

from warehouse.errors import InputError
from warehouse.files.archives import Archive
from warehouse.files.folders import DiskFolder, Folder, unreadable
from warehouse.files.names import archive_stem
from warehouse.sources.discovery import Survey, survey, walk_archive
from warehouse.sources.flysearch.layout import episode_number, is_text_or_picture


class _Opened:
    """An archive that is closed once nothing refers to this."""

    def __init__(self, path: str) -> None:
        self.archive = Archive(path, is_text_or_picture)
        finalize(self, self.archive.close)


@lru_cache(maxsize=2)
def _open_archive(path: str, *_state: int) -> _Opened:
    """Kept while the file and the process stay the same, since indexing a tar reads all of it."""
    return _Opened(path)


def _in_archive(path: str) -> tuple[_Opened, str] | None:
    if os.path.isdir(path):
        return None
    whole = Path(path)
    for outer in (whole, *whole.parents):
        if archive_stem(outer.name) and os.path.isfile(outer):
            try:
                status = outer.stat()
            except OSError as error:
                raise unreadable(error) from None
            opened = _open_archive(str(outer), status.st_size, status.st_ctime_ns, os.getpid())
            return opened, "/".join(whole.relative_to(outer).parts)
    return None


def _folder(archive: Archive, member: str) -> Folder:
    try:
        return archive.folder(member)
    except InputError:
        raise InputError("is not a folder in the archive") from None


@contextmanager
def open_folder(path: str) -> Iterator[Folder]:
    inside = _in_archive(path)
    with closing(_folder(inside[0].archive, inside[1]) if inside else DiskFolder(path)) as folder:
        yield folder


def episode_folders(path: str) -> list[str]:
    """A run's numbered folders in numeric order, relative to `path`.

    An archive that holds one run stands for that run.
    """
    found: Survey
    prefix = ""
    if inside := _in_archive(path):
        archive, member = inside[0].archive, inside[1]
        _folder(archive, member)
        found = survey(member, archive.listing)
        runs = [] if member else [each for each in walk_archive(archive) if each.episodes]
        if len(runs) == 1:
            found, prefix = runs[0], runs[0].path
    else:
        found = survey(path)
        if not found.is_readable:
            raise InputError((found.problem or "").rstrip("."))
    names = sorted(found.episodes, key=lambda name: (episode_number(name), len(name), name))
    return [os.path.join(prefix, name) for name in names]
