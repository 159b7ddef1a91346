"""Reading one episode folder for an ingest: its stamp, and what it holds or lacks."""

from collections.abc import Callable
from contextlib import suppress

from warehouse.errors import InputError
from warehouse.files.digest import digest
from warehouse.files.folders import DiskFolder, Folder
from warehouse.ingest.flight_digests import flight_digest
from warehouse.sources.flysearch.episode import read_episode, read_setup
from warehouse.sources.flysearch.layout import PARAMETERS, Listing, listing_of
from warehouse.sources.flysearch.parameters import Setup
from warehouse.sources.flysearch.records import Episode, Record

Opener = Callable[[str], Folder]


class Reading(Record):
    """What came of reading a folder."""

    stamp: int | None
    flight_digest: int
    episode: Episode | None = None
    setup: Setup | None = None
    error: InputError | None = None
    is_template: bool = False

    @property
    def is_whole(self) -> bool:
        return self.episode.is_whole if self.episode else self.is_template

    @property
    def could_settle(self) -> bool:
        """Whether the same files would read the same again, so that a stamp may stand for them."""
        if self.episode:
            return not self.episode.may_improve
        return not (self.error and self.error.may_pass)


def disk_opener(path: str) -> Opener:
    return lambda name: DiskFolder(f"{path}/{name}")


def read_folder(opener: Opener, name: str, stamp: int | None = None) -> Reading | None:
    """Read an episode folder, unless it still has this stamp."""
    try:
        folder = opener(name)
    except InputError as error:
        return Reading(None, digest(str(error)), error=error)
    try:
        listing = listing_of(folder.names)
        if stamp is not None and folder.stamp(*listing.watched) == stamp:
            return None
        reading = _read(folder, name, listing)
        reading.stamp = folder.stamp(*listing.watched) if reading.could_settle else None
        return reading
    finally:
        folder.close()


def _read(folder: Folder, name: str, listing: Listing) -> Reading:
    try:
        episode = read_episode(folder, name, listing)
    except InputError as error:
        reading = Reading(None, digest(str(error)), error=error)
        if PARAMETERS in listing.files:
            with suppress(InputError):
                reading.setup = read_setup(folder)
        if reading.setup and listing.is_template:
            reading.is_template, reading.flight_digest = True, reading.setup.scenario.scenario_id
        return reading
    return Reading(None, flight_digest(episode), episode)
