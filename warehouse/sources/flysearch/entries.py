"""Reading episode folders into entries. This is the work that is handed to other processes."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from typing import Any

from msgspec import Raw, Struct
from msgspec.structs import astuple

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
from warehouse.sources.protocol import Entry, EntryProblem, encode_json, encode_rows

Opener = Callable[[str], Folder]


class FolderEntries(Struct):
    """The entries of the folders that were read, and the rows that they share, by table and key."""

    entries: list[Entry]
    shared: dict[str, dict[int, bytes]]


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
        with closing(folder):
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

    def _scored(self, name: str, stamp: int | None, episode: EpisodeRecord) -> Entry:
        facts, (number, repeat) = episode.facts, episode_number(name) or (0, 0)
        self._share("scenarios", facts.scenario_id, episode.scenario)
        self._share("scenario_parameters", facts.parameters_id, episode.parameters)
        if episode.prompt:
            self._share("prompts", episode.prompt.prompt_id, episode.prompt)
        parts = {
            "glimpses": _by_column(episode.glimpses),
            "messages": _by_column(episode.messages),
            "agent_state": _by_column(episode.state),
            "extra_images": _by_column(episode.extra_images),
        }
        encoded_facts = encode_json(facts)
        flight = items.flight_digest(episode)
        content = digest(encoded_facts, parts, episode.problems)
        both = {"is_whole": episode.is_whole, "flight_digest": flight, "content_digest": content}
        placed = encode_json({"episode": number, "repeat": repeat, **both})
        rows = {
            **parts,
            "episodes": Raw(b"%s,%s" % (placed[:-1], encoded_facts[1:])),
            "episode_folders": {
                "folder": name,
                "state": "read",
                "scenario_id": facts.scenario_id,
                "image_count": episode.image_count,
                "stamp": stamp,
                **both,
            },
        }
        item = items.flight_item(
            items.episode_key(number, repeat),
            flight,
            content,
            setup=(
                *(facts.scenario_id, facts.parameters_id),
                *(facts.box_min_x_cm, facts.box_min_y_cm, facts.box_min_z_cm),
                *(facts.box_max_x_cm, facts.box_max_y_cm, facts.box_max_z_cm),
            ),
            layout=facts.layout,
            termination=facts.termination,
            has_prompt=episode.prompt is not None,
            positions=[(each.glimpse, each.x_m, each.y_m, each.z_m) for each in episode.glimpses],
            counts=(
                len(episode.glimpses),
                len(episode.messages),
                len(episode.state),
                len([each for each in episode.glimpses if each.image_file]),
                len(episode.extra_images),
            ),
        )
        return Entry(item, encode_rows(rows), name, stamp, tuple(episode.problems))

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
            self._share("scenarios", setup.scenario.scenario_id, setup.scenario)
        flight = template_id or digest(str(error))
        item = items.unscored_item(key_of(name), flight, template_id)
        item.content = digest(flight, setup)
        row = {
            "folder": name,
            "state": "unreadable" if template_id is None else "template",
            "is_whole": template_id is not None,
            "scenario_id": scenario_id,
            "inferred_suite": None if suite == UNKNOWN else suite,
            "image_count": 0,
            "stamp": stamp,
            "flight_digest": flight,
            "content_digest": item.content,
        }
        problem = EntryProblem(error.file, error.cause)
        return Entry(item, encode_rows({"episode_folders": row}), name, stamp, (problem,))

    def _share(self, table: str, key: int, row: Record) -> None:
        self.shared[table][key] = self.shared[table].get(key) or encode_json(row)


def _by_column(rows: Sequence[Record]) -> Raw | None:
    if not rows:
        return None
    columns: Iterable[tuple[Any, ...]] = zip(*map(astuple, rows), strict=True)
    return Raw(encode_json(dict(zip(rows[0].__struct_fields__, columns, strict=True))))
