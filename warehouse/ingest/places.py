"""A place is one run as it lies on disk. Discovery finds places, and planning identifies them."""

import os

from msgspec import Struct, field

from warehouse.files.names import archive_stem, split_ending
from warehouse.ingest.labels import Labels
from warehouse.sources.discovery import RunFolder, location_of
from warehouse.sources.protocol import Entry, Item, ResultSource
from warehouse.store.layout import RunRow

STDIN = "<stdin>"

Address = tuple[str, str | None, str | None]  # a place's path, member and part


class MergedRun(Struct):
    """What another warehouse knows of one of its runs."""

    run: RunRow
    labels: Labels
    names: frozenset[str]  # its own name, and those of the folders or files that it came from
    archived_from: Address | None  # for RUN@N, the place of RUN
    has_twin: bool  # whether that warehouse has another run with just the same results


class Place(Struct, kw_only=True):
    """A folder of episodes, a file of results, or the part of a file that is one run."""

    source: ResultSource
    path: str  # the folder, archive or file
    member: str | None = None  # the folder or file within the archive; "" for its top
    part: str | None = None  # what tells this run from the others in its file
    entries: list[Entry] = field(default_factory=list)  # those that were read
    # None if all entries were read. Otherwise the others are unchanged, except for these ids.
    missing: list[int] | None = None
    unchanged: int = 0  # how many stored items were not read again
    folder: RunFolder | None = None  # lets a folder that was read in part be read whole
    given_name: str | None = None  # a name that identifies the run, such as that from --run
    preferred_name: str | None = None  # the name for a new run, which identifies nothing
    stated_labels: tuple[str, ...] = ()  # those that the file states, which `labels` leaves out
    labels: Labels = field(default_factory=dict)
    merged: MergedRun | None = None  # set for a run that is read from another warehouse
    fits_pattern: bool = True  # False if --tags-from can read nothing from its path
    is_named_alone: bool = False  # whether the user gave the path of just this run

    @property
    def address(self) -> Address:
        return self.path, self.member, self.part

    @property
    def location(self) -> str:
        return location_of(self.path, self.member)

    @property
    def own_name(self) -> str:
        return own_name(self.source, self.path, self.member)

    @property
    def name(self) -> str:
        return self.given_name or self.preferred_name or self.own_name

    @property
    def items(self) -> list[Item]:
        return [entry.item for entry in self.entries]

    @property
    def has_entries(self) -> bool:
        """False only for a run that its file or archive no longer has."""
        return bool(self.entries) or self.missing is not None

    @property
    def has_changed(self) -> bool:
        return bool(self.entries or self.missing) or self.missing is None


def own_name(source: ResultSource, path: str, member: str | None) -> str:
    """Return the name of a place's folder, or that of its file without the ending."""
    name = os.path.basename(member or path)
    if member == "":
        return archive_stem(name) or name
    return name if source.has_run_folders else split_ending(name)[0].strip("<>") or name
