"""Reading episode folders into entries. This is the work that is handed to other processes."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import cast

from msgspec import Struct

from warehouse.errors import InputError
from warehouse.files.digest import digest
from warehouse.files.folders import TICK_S, Folder
from warehouse.sources.flysearch import items
from warehouse.sources.flysearch.conversation import Conversation
from warehouse.sources.flysearch.episode import read_episode, read_setup
from warehouse.sources.flysearch.inference import infer_suite
from warehouse.sources.flysearch.layout import PARAMETERS, Listing, listing_of
from warehouse.sources.flysearch.protocol import UNKNOWN
from warehouse.sources.flysearch.records import EpisodeRecord, Record
from warehouse.sources.numbering import episode_number
from warehouse.sources.protocol import (
    Entry,
    EntryProblem,
    Rows,
    RowSpool,
    encode_json,
    encode_lines,
    encode_rows,
)

Opener = Callable[[str], Folder]
Stamps = Sequence[tuple[str, int | None]]  # episode folders, each with its stamp when last read


class FolderEntries(Struct):
    """The entries of the folders that were read, and the rows that they share, by table and key."""

    entries: list[Entry]
    shared: dict[str, dict[int, bytes]]

    def kept_in(self, spool: RowSpool) -> list[Entry]:
        """Hand all rows to the spool, and return the entries."""
        for table, rows in self.shared.items():
            for key, row in rows.items():
                spool.share(table, key, row)
        for entry in self.entries:
            entry.rows = spool.keep(cast(Rows, entry.rows))
        return self.entries


class _Placement(Record):
    """The columns of `episodes` that are not among its `Facts`."""

    episode: int
    repeat: int
    is_whole: bool
    flight_digest: int
    content_digest: int


class _FolderRow(Record):
    folder: str
    state: str
    is_whole: bool
    flight_digest: int
    content_digest: int
    stamp: int | None
    scenario_id: int | None
    image_count: int
    inferred_suite: str | None = None
    is_starting: bool = False


def read_folders(open_folder: Opener, stamps: Stamps) -> FolderEntries:
    """Read the named episode folders, except those that still have the given stamp.

    The files of all of them are fetched before any is parsed. That is faster than taking turns,
    in which system calls keep pushing the parser out of the processor's caches.
    """
    fetched = {name: _fetch(open_folder, name, stamp) for name, stamp in stamps}
    unsure = [
        name for name, each in fetched.items() if isinstance(each, _Fetched) and each.stamp is None
    ]
    if unsure:
        time.sleep(TICK_S)  # another write within the same clock tick would have gone unnoticed
        fetched |= {name: _fetch(open_folder, name, None) for name in unsure}
    reader = _FolderReader()
    entries = [reader.read(name, each) for name, each in fetched.items() if each]
    return FolderEntries(entries, reader.shared)


class _Fetched(Struct, gc=False):
    folder: Folder
    listing: Listing
    stamp: int | None


def _fetch(open_folder: Opener, name: str, known_stamp: int | None) -> _Fetched | InputError | None:
    """Return a folder that is ready to be parsed, why it cannot be, or None if it is unchanged."""
    try:
        folder = open_folder(name)
    except InputError as error:
        return error
    listing = listing_of(folder.names)
    if known_stamp is not None and folder.stamp(*listing.watched) == known_stamp:
        return None
    return _Fetched(folder, listing, folder.stamp(*listing.watched, reads_ahead=True))


def key_of(name: str) -> int:
    return items.episode_key(*episode_number(name) or (0, 0))


class _FolderReader:
    def __init__(self) -> None:
        self.shared: dict[str, dict[int, bytes]] = {
            "scenarios": {},
            "scenario_parameters": {},
            "prompts": {},
        }

    def read(self, name: str, fetched: _Fetched | InputError) -> Entry:
        if isinstance(fetched, InputError):
            return self._unscored(name, None, fetched)
        try:
            episode = read_episode(fetched.folder, name, fetched.listing)
        except InputError as error:
            return self._unscored(name, None if error.may_pass else fetched.stamp, error, fetched)
        return self._scored(name, None if episode.may_improve else fetched.stamp, episode)

    def _scored(self, name: str, stamp: int | None, episode: EpisodeRecord) -> Entry:
        facts, setup, prompt = episode.facts, episode.setup, episode.prompt
        self.shared["scenarios"][facts.scenario_id] = setup.scenario_row
        self.shared["scenario_parameters"][facts.parameters_id] = setup.parameters_row
        if prompt and prompt.prompt_id not in self.shared["prompts"]:
            self.shared["prompts"][prompt.prompt_id] = encode_json(prompt)
        rows = {"episodes": encode_json(facts), "glimpses": encode_lines(episode.glimpses)}
        if episode.messages:
            rows["messages"] = encode_lines(episode.messages)
        if episode.state or episode.extra_images:
            rows |= encode_rows(agent_state=episode.state, extra_images=episode.extra_images)
        number, repeat = episode_number(name) or (0, 0)
        content, is_whole = digest(rows, episode.problems), episode.is_whole
        flight, item = items.identify(episode, items.episode_key(number, repeat), content)
        placement = encode_json(_Placement(number, repeat, is_whole, flight, content))
        rows["episodes"] = b"%s,%s\n" % (rows["episodes"][:-1], placement[1:])
        rows["episode_folders"] = encode_lines(
            [
                _FolderRow(
                    name,
                    "read",
                    is_whole,
                    flight,
                    content,
                    stamp,
                    facts.scenario_id,
                    episode.image_count,
                )
            ]
        )
        return Entry(item, rows, name, stamp, tuple(episode.problems))

    def _unscored(
        self, name: str, stamp: int | None, error: InputError, fetched: _Fetched | None = None
    ) -> Entry:
        setup = None
        if fetched and PARAMETERS in fetched.listing.files:
            with suppress(InputError):
                setup = read_setup(fetched.folder)
        scenario_id = setup.scenario.scenario_id if setup else None
        template_id = scenario_id if fetched and fetched.listing.is_template else None
        suite = infer_suite(setup, Conversation()) if setup else UNKNOWN
        if setup:
            self.shared["scenarios"][setup.scenario.scenario_id] = setup.scenario_row
        flight = template_id or digest(str(error))
        item = items.unscored_item(key_of(name), flight, template_id)
        item.content = digest(flight, setup)
        state, is_whole = ("unreadable", False) if template_id is None else ("template", True)
        row = _FolderRow(name, state, is_whole, flight, item.content, stamp, scenario_id, 0)
        row.inferred_suite = None if suite == UNKNOWN else suite
        row.is_starting = bool(fetched and fetched.listing.is_starting)
        problem = EntryProblem(error.file, error.cause)
        return Entry(item, encode_rows(episode_folders=[row]), name, stamp, (problem,))
