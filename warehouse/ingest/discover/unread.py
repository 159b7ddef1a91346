"""The tables under a log root that were not read, since a table is read only once it is named."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from os.path import isdir

from warehouse.errors import InputError, WarehouseError
from warehouse.files.decoding import clean, head_text
from warehouse.files.names import split_ending
from warehouse.files.tables.json_objects import LIST_OF_OBJECTS
from warehouse.output.notes import Note, listed
from warehouse.sources.discovery import is_within
from warehouse.sources.inventory import Inventory
from warehouse.sources.reading import is_read_only_if_named

UNREAD_TABLES = "unread_tables"  # the kind of the note, whose value `paths` has them all


class NothingFoundError(WarehouseError):
    """The paths of an ingest gave no results."""

    def __init__(self, message: str, unread_tables: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.unread_tables = unread_tables


def unread_tables(inventory: Inventory, is_accounted_for: Callable[[str], bool]) -> list[str]:
    """Return what may be a table, was not named, and gave neither results nor a problem."""
    datasets = [path for path in inventory.files if isdir(path) and path not in inventory.harnesses]
    return sorted(
        clean(path)
        for path in inventory.files
        if path not in inventory.roots and path not in inventory.harnesses
        if not is_accounted_for(clean(path))
        if not any(path != folder and is_within(path, folder) for folder in datasets)
        if path in datasets or _may_be_table(path)
    )


def unread_note(paths: Sequence[str], advice: str = "To read a table, name it.") -> Note:
    verb = "may be tables of results, and are" if paths[1:] else "may be a table of results, and is"
    return Note(UNREAD_TABLES, f"{listed(paths, 3)} {verb} not read.", advice, paths=paths)


def _may_be_table(path: str) -> bool:
    """A table is known by its name. Most JSON files are none, so those go by how they start."""
    if split_ending(path.rpartition("/")[2])[1] != ".json":
        return is_read_only_if_named(path.rpartition("/")[2])
    with suppress(InputError, OSError):
        return bool(LIST_OF_OBJECTS.match(head_text(path)))
    return False
