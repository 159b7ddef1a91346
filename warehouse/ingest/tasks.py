"""The work that can run anywhere: look at episode folders, and turn the changed ones into rows."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from warehouse.errors import InputError, WarehouseError
from warehouse.ingest.flight_digests import adds_dialogue, flight_digest, is_same_flight
from warehouse.sources.digest import digest
from warehouse.sources.flysearch.conversation import Conversation
from warehouse.sources.flysearch.episode import read_episode, read_setup
from warehouse.sources.flysearch.inference import infer_suite
from warehouse.sources.flysearch.layout import PARAMETERS, Listing, listing_of
from warehouse.sources.flysearch.parameters import Setup
from warehouse.sources.flysearch.protocol import UNKNOWN
from warehouse.sources.flysearch.records import Episode, Problem
from warehouse.sources.folders import TICK_S, DiskFolder, Folder
from warehouse.version import __version__

Opener = Callable[[str], Folder]

_encoder = msgspec.json.Encoder()


def episode_id(run_id: int, episode: int, repeat: int) -> int:
    """One number for an episode, the same after every ingest. `unscored_episodes` undoes it."""
    return (run_id * 10**9 + episode) * 1000 + repeat


class Known(msgspec.Struct, gc=False):
    """An episode folder, and what the warehouse has for it."""

    name: str
    episode: int
    repeat: int
    seen_name: str | None = None  # the folder as it was last read in this copy of the run
    seen_stamp: int | None = None
    seen_content: int | None = None
    stored_content: int | None = None  # the stored episode, from whichever copy
    stored_flight: int | None = None
    is_stored_whole: bool | None = None


@dataclass
class Task:
    path: str
    location: str
    run_id: int
    source_id: int
    other_copy: str | None  # where else the run still is
    folders: list[Known]
    version: str = __version__


@dataclass
class Batch:
    """Changes to make: rows to delete by episode id, and rows to add as JSON Lines by table."""

    counts: Counter[str] = field(default_factory=Counter)
    stale_folders: list[int] = field(default_factory=list)
    stale_episodes: list[int] = field(default_factory=list)
    lines: dict[str, bytearray] = field(default_factory=lambda: defaultdict(bytearray))
    shared: dict[str, dict[int, bytes]] = field(default_factory=lambda: defaultdict(dict))


@dataclass(slots=True)
class Reading:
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


def run_task(task: Task, open_folder: Opener | None = None) -> Batch:
    if task.version != __version__:
        raise WarehouseError(
            f"A worker has flysearch-wh {__version__}, and this is {task.version}. "
            "Install the same version on both."
        )
    opener = open_folder or disk_opener(task.path)
    batch = Batch()
    for known in task.folders:
        stamp = known.seen_stamp if known.name == known.seen_name else None
        reading = read_folder(opener, known.name, stamp)
        if reading and reading.stamp is None and _could_settle(reading):
            time.sleep(TICK_S)  # a write within this clock tick would go unnoticed: see it out
            reading = read_folder(opener, known.name)
        outcome = _add_rows(batch, task, known, reading) if reading else "unchanged"
        if outcome != "unchanged" or known.stored_content is not None:
            batch.counts[outcome] += 1
    return batch


def disk_opener(path: str) -> Opener:
    return lambda name: DiskFolder(f"{path}/{name}")


def _could_settle(reading: Reading) -> bool:
    if reading.episode:
        return not reading.episode.may_improve
    return not (reading.error and reading.error.may_pass)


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
        reading.stamp = folder.stamp(*listing.watched) if _could_settle(reading) else None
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


def _add_rows(batch: Batch, task: Task, known: Known, reading: Reading) -> str:
    """Add what a folder changes, and say whether its episode is added, updated or unchanged."""
    episode, setup = reading.episode, reading.setup
    number = episode_id(task.run_id, known.episode, known.repeat)
    parts = _encode_parts(episode) if episode else {}
    content = digest(reading.flight_digest, parts, episode.problems if episode else setup)
    is_as_seen = content == known.seen_content
    if is_as_seen and (known.name, reading.stamp) == (known.seen_name, known.seen_stamp):
        return "unchanged"
    is_stored, problems = _judge(task, known, reading, content)
    if known.seen_name is not None:
        batch.stale_folders.append(number)
    source = episode or setup
    if source:
        _share(batch, "scenarios", source.scenario.scenario_id, source.scenario)
    suite = infer_suite(setup, Conversation()) if setup else UNKNOWN
    folder_row = {
        "source_id": task.source_id,
        "folder": known.name,
        "run_id": task.run_id,
        "episode_id": number,
        "state": "read" if episode else "template" if reading.is_template else "unreadable",
        "is_whole": reading.is_whole,
        "scenario_id": source.scenario.scenario_id if source else None,
        "inferred_suite": None if suite == UNKNOWN else suite,
        "image_count": episode.image_count if episode else 0,
        "stamp": reading.stamp,
        "flight_digest": reading.flight_digest,
        "content_digest": content,
    }
    batch.lines["episode_folders"] += _encoder.encode_lines([folder_row])
    for problem in problems:
        problem_row = {
            "origin": task.location,
            "source_id": task.source_id,
            "episode_id": number,
            "path": f"{task.location}/{known.name}/{problem.file}".removesuffix("/"),
            "severity": problem.severity,
            "message": problem.message,
        }
        batch.lines["problems"] += _encoder.encode_lines([problem_row])
    if not (episode and is_stored):
        return "unchanged"

    _share(batch, "scenario_parameters", episode.parameters.parameters_id, episode.parameters)
    if episode.prompt:
        _share(batch, "prompts", episode.prompt.prompt_id, episode.prompt)
    opening = b'{"episode_id":%d,' % number
    batch.lines["episodes"] += (
        b'%s"run_id":%d,"episode":%d,"repeat":%d,"is_whole":%s,'
        b'"flight_digest":%d,"content_digest":%d,%s'
        % (
            *(opening, task.run_id, known.episode, known.repeat),
            b"true" if episode.is_whole else b"false",
            *(reading.flight_digest, content, parts.pop("episodes")[1:]),
        )
    )
    for table, lines in parts.items():  # JSON text holds no raw line break, so each starts a row
        batch.lines[table] += opening + lines[1:].replace(b"\n{", b"\n" + opening)
    if known.stored_content is None:
        return "added"
    batch.stale_episodes.append(number)
    return "updated"


def _encode_parts(episode: Episode) -> dict[str, bytes]:
    parts: dict[str, Sequence[object]] = {
        "episodes": [episode.facts],
        "glimpses": episode.glimpses,
        "messages": episode.messages,
        "agent_state": episode.state,
        "extra_images": episode.extra_images,
    }
    return {table: _encoder.encode_lines(rows) for table, rows in parts.items() if rows}


def _share(batch: Batch, table: str, key: int, row: object) -> None:
    if key not in batch.shared[table]:
        batch.shared[table][key] = _encoder.encode_lines([row])


def _judge(task: Task, known: Known, reading: Reading, content: int) -> tuple[bool, list[Problem]]:
    """Whether the folder's episode takes the place of the stored one, and what to report."""
    episode, label = reading.episode, f"Episode {known.name.strip()}"
    kept = f"{label} keeps the rows stored when it was whole."
    if episode is None:
        assert reading.error is not None
        unscored = f"{label} is not scored; it is read again when its files change."
        consequence = unscored if known.stored_content is None else kept
        return False, [
            Problem(reading.error.file, f"{reading.error.cause}. {consequence}", "error")
        ]

    is_stored = content != known.stored_content
    consequence, problems = f"{label} is scored from its other files.", episode.problems
    if is_stored and known.is_stored_whole and episode.facts.is_damaged:
        is_stored, consequence = False, kept
    elif is_stored and known.stored_content is not None and task.other_copy:
        # Among copies, one that has just changed wins. One that is only newly seen may be stale.
        is_edit = known.seen_content not in (None, content)
        flight, stored_flight = reading.flight_digest, known.stored_flight or 0
        is_fuller = not known.is_stored_whole or adds_dialogue(flight, stored_flight)
        is_stored = is_edit or (episode.is_whole and is_fuller)
        if not is_stored and episode.is_whole and not is_same_flight(flight, stored_flight):
            problems = [*problems, Problem("", f"differs from its copy in {task.other_copy}")]
            consequence = f"{label} stays as it was read from there."
    return is_stored, [Problem(each.file, f"{each.message}. {consequence}") for each in problems]
