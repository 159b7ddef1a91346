"""The paths and globs of a job file, which are relative to that file."""

import glob
import os
import re
from collections.abc import Collection
from pathlib import Path

from natsort import natsorted

from warehouse.errors import WarehouseError
from warehouse.files.names import REPORT_MARKER
from warehouse.sources.discovery import is_within
from warehouse.sources.reading import is_read_only_if_named


def job_path(file: Path, name: str) -> Path:
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        raise WarehouseError(f"{file}: the path {name} needs a UTF-8 locale.") from None
    return file.parent / os.path.expanduser(name)


def is_glob(file: Path, name: str) -> bool:
    """A path that exists is never a glob, whatever characters it has."""
    return bool(re.search(r"[*?[]", name)) and not os.path.lexists(job_path(file, name))


def glob_matches(file: Path, pattern: str, own_paths: Collection[Path]) -> list[Path]:
    """Return a glob's matches in natural order, less the job's own files and any job's reports.

    A folder that matches stands for all that is in it, except for tables, which must be named.
    """
    own = [os.path.realpath(path) for path in own_paths]
    names = glob.glob(os.path.expanduser(pattern), root_dir=file.parent, recursive=True)
    found = {
        path
        for path in (file.parent / name for name in names)
        if os.path.isfile(path) or os.path.isdir(path)
        if not any(is_within(os.path.realpath(path), each) for each in own)
        if not any(os.path.exists(folder / REPORT_MARKER) for folder in (path, *path.parents))
    }
    return natsorted(
        (
            path
            for path in found
            if found.isdisjoint(path.parents) or is_read_only_if_named(path.name)
        ),
        key=str,
    )
