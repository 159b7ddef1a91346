"""Reading episode folders into entries. This is the work that is handed to other processes."""

import time
from collections.abc import Callable, Iterable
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
from warehouse.sources.flysearch.layout import PARAMETERS, Listing, episode_number, listing_of
from warehouse.sources.flysearch.protocol import UNKNOWN
from warehouse.sources.flysearch.records import EpisodeRecord, Record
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


def read_folders(open_folder: Opener, stamps: Iterable[tuple[str, int | None]]) -> FolderEntries:
    """Read the named episode folders, except those that still have the given stamp."""
    reader = _FolderReader(open_folder)
    entries = (reader.read(name, stamp) for name, stamp in stamps)
    return FolderEntries([entry for entry in entries if entry], reader.shared)


def key_of(name: str) -> int:
    return items.episode_key(*episode_number(name) or (0, 0))


class _FolderReader:
    def __init__(self, open_folder: Opener) -> None:
        self._open_folder = open_folder
        self.shared: dict[str, dict[int, bytes]] = {
            "scenarios": {},
            "scenario_parameters": {},
            "prompts": {},
        }

    def read(self, name: str, known_stamp: int | None, *, may_wait: bool = True) -> Entry | None:
        try:
            folder = self._open_folder(name)
        except InputError as error:
            return self._unscored(name, None, error)
        try:
            listing = listing_of(folder.names)
            if known_stamp is not None and folder.stamp(*listing.watched) == known_stamp:
                return None
            found: EpisodeRecord | InputError
            try:
                found = read_episode(folder, name, listing)
                may_improve = found.may_improve
            except InputError as error:
                found, may_improve = error, error.may_pass
            stamp = None if may_improve else folder.stamp(*listing.watched)
            if stamp is None and may_wait and not may_improve:
                time.sleep(TICK_S)  # another write within this clock tick would go unnoticed
                return self.read(name, None, may_wait=False)
            if isinstance(found, InputError):
                return self._unscored(name, stamp, found, (folder, listing))
            return self._scored(name, stamp, found)
        finally:
            folder.close()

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
        self,
        name: str,
        stamp: int | None,
        error: InputError,
        opened: tuple[Folder, Listing] | None = None,
    ) -> Entry:
        setup = None
        if opened and PARAMETERS in opened[1].files:
            with suppress(InputError):
                setup = read_setup(opened[0])
        scenario_id = setup.scenario.scenario_id if setup else None
        template_id = scenario_id if opened and opened[1].is_template else None
        suite = infer_suite(setup, Conversation()) if setup else UNKNOWN
        if setup:
            self.shared["scenarios"][setup.scenario.scenario_id] = setup.scenario_row
        flight = template_id or digest(str(error))
        item = items.unscored_item(key_of(name), flight, template_id)
        item.content = digest(flight, setup)
        state, is_whole = ("unreadable", False) if template_id is None else ("template", True)
        row = _FolderRow(name, state, is_whole, flight, item.content, stamp, scenario_id, 0)
        row.inferred_suite = None if suite == UNKNOWN else suite
        problem = EntryProblem(error.file, error.cause)
        return Entry(item, encode_rows(episode_folders=[row]), name, stamp, (problem,))
