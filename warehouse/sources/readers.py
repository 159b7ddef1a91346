"""The readers of the registered sources, which only a write imports."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from warehouse.files.decoding import clean
from warehouse.sources.automata import traits as automata
from warehouse.sources.flysearch import traits as flysearch
from warehouse.sources.protocol import (
    FileSource,
    FolderSource,
    ObjectSource,
    ResultSource,
    SnapshotSource,
)
from warehouse.sources.registry import TRAITS
from warehouse.sources.table.columns import column_settings
from warehouse.sources.table.traits import TABLE

_READERS = {name: resolve_name(source.reader)() for name, source in TRAITS.items()}

FOLDER_SOURCE: FolderSource = _READERS[flysearch.FLYSEARCH.name]
OBJECT_SOURCE: ObjectSource = _READERS[automata.AUTOMATA.name]
HARNESS_SOURCE: ResultSource = _READERS[TABLE.name]  # a harness's trials are a table's rows
SNAPSHOT_SOURCES = {name: its for name, its in _READERS.items() if isinstance(its, SnapshotSource)}
ITEM_SOURCES: tuple[ResultSource, ...] = tuple(
    each for each in _READERS.values() if each.name not in SNAPSHOT_SOURCES
)
FILE_SOURCES: tuple[FileSource, ...] = tuple(
    reader for reader in _READERS.values() if not reader.has_run_folders
)
SOURCE_OF_KIND: dict[str, ResultSource] = {
    kind: source for source in _READERS.values() for kind in source.run_kinds
}


def file_settings(options: Mapping[str, Any]) -> dict[str, str]:
    """Return the options that a file is read with, and remembers. "" makes it forget one."""
    given = {key: options.get(key) for key in ("run", "task_key", "scorer", "success_when")}
    given |= column_settings(options.get("columns") or {})
    return {key: clean(str(value)) for key, value in given.items() if value is not None}
