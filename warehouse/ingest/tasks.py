"""The work that can run anywhere: look at episode folders, and turn the changed ones into rows."""

import time
from collections import Counter
from typing import Any

from msgspec import Struct

from warehouse.errors import WarehouseError
from warehouse.files.digest import digest
from warehouse.files.folders import TICK_S
from warehouse.ingest.flight_digests import adds_dialogue, is_same_flight
from warehouse.ingest.flight_rows import FlightRows, FolderRow, ProblemRow, encode_parts
from warehouse.ingest.reading import Opener, Reading, disk_opener, read_folder
from warehouse.sources.flysearch.conversation import Conversation
from warehouse.sources.flysearch.inference import infer_suite
from warehouse.sources.flysearch.protocol import UNKNOWN
from warehouse.sources.flysearch.records import Problem
from warehouse.version import __version__


def episode_id(run_id: int, episode: int, repeat: int) -> int:
    """One number for an episode, the same after every ingest. `unscored_episodes` undoes it."""
    return (run_id * 10**9 + episode) * 1000 + repeat


class Known(Struct, gc=False):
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


class Task(Struct):
    path: str
    location: str
    run_id: int
    source_id: int
    other_copy: str | None  # where else the run still is
    folders: list[tuple[Any, ...]]  # the fields of each `Known`: plain tuples travel fastest
    version: str = __version__


class Batch(Struct):
    """Changes to make: rows to delete by episode id, and rows to add as JSON Lines by table."""

    counts: Counter[str]
    stale_folders: list[int]
    stale_episodes: list[int]
    lines: dict[str, bytes]
    shared: dict[str, dict[int, bytes]]


def run_task(task: Task, open_folder: Opener | None = None) -> Batch:
    if task.version != __version__:
        raise WarehouseError(
            f"A worker has flysearch-wh {__version__}, and this is {task.version}. "
            "Install the same version on both."
        )
    opener = open_folder or disk_opener(task.path)
    rows, counts = FlightRows(), Counter[str]()
    for fields in task.folders:
        known = Known(*fields)
        stamp = known.seen_stamp if known.name == known.seen_name else None
        reading = read_folder(opener, known.name, stamp)
        if reading and reading.stamp is None and reading.could_settle:
            time.sleep(TICK_S)  # a write within this clock tick would go unnoticed: see it out
            reading = read_folder(opener, known.name)
        outcome = _add_rows(rows, task, known, reading) if reading else "unchanged"
        if outcome != "unchanged" or known.stored_content is not None:
            counts[outcome] += 1
    return Batch(counts, rows.stale_folders, rows.stale_episodes, rows.lines(), rows.shared)


def _add_rows(rows: FlightRows, task: Task, known: Known, reading: Reading) -> str:
    """Add what a folder changes, and say whether its episode is added, updated or unchanged."""
    episode, setup = reading.episode, reading.setup
    number = episode_id(task.run_id, known.episode, known.repeat)
    parts = encode_parts(episode, number) if episode else {}
    content = digest(reading.flight_digest, parts, episode.problems if episode else setup)
    is_as_seen = content == known.seen_content
    if is_as_seen and (known.name, reading.stamp) == (known.seen_name, known.seen_stamp):
        return "unchanged"
    is_stored, problems = _judge(task, known, reading, content)
    if known.seen_name is not None:
        rows.stale_folders.append(number)
    source = episode or setup
    if source:
        rows.share("scenarios", source.scenario.scenario_id, source.scenario)
    suite = infer_suite(setup, Conversation()) if setup else UNKNOWN
    folder = FolderRow(
        source_id=task.source_id,
        folder=known.name,
        run_id=task.run_id,
        episode_id=number,
        state="read" if episode else "template" if reading.is_template else "unreadable",
        is_whole=reading.is_whole,
        scenario_id=source.scenario.scenario_id if source else None,
        inferred_suite=None if suite == UNKNOWN else suite,
        image_count=episode.image_count if episode else 0,
        stamp=reading.stamp,
        flight_digest=reading.flight_digest,
        content_digest=content,
    )
    rows.folders.append(folder)
    for each in problems:
        path = f"{task.location}/{known.name}/{each.file}".removesuffix("/")
        rows.problems.append(
            ProblemRow(task.location, task.source_id, number, path, each.severity, each.message)
        )
    if not (episode and is_stored):
        return "unchanged"
    rows.add_episode(episode, (known.episode, known.repeat), folder, parts)
    if known.stored_content is None:
        return "added"
    rows.stale_episodes.append(number)
    return "updated"


def _judge(task: Task, known: Known, reading: Reading, content: int) -> tuple[bool, list[Problem]]:
    """Whether the folder's episode takes the place of the stored one, and what to report."""
    episode = reading.episode
    if episode and not episode.problems and known.stored_content is None:
        return True, []
    label = f"Episode {known.name.strip()}"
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
