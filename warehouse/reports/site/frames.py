"""An episode's pictures as files of the site.

They come from the logs. Where those are gone, an earlier report may hold the last copy, so the
frames of a flight that has not changed are taken from there.
"""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from warehouse.episodes.frames import FrameSource, decode_frame
from warehouse.output.notes import Note, listed
from warehouse.reports.site.draft import read_script
from warehouse.reports.site.wording import counted
from warehouse.sources.flysearch.frames import Frames
from warehouse.store.snapshot import Snapshot

Row = dict[str, Any]
Links = dict[int | None, str]  # by glimpse, with the example picture under None

_LONGEST_SIDE = 1000
_LINK = re.compile(r"frames/\d+/(\d+|example)\.jpg")


class EarlierFlight(NamedTuple):
    """A flight with frames in the earlier report."""

    name: str
    links: Links


class FrameWriter:
    """Writes the frames of flights into `site`, and counts those that the logs no longer have."""

    def __init__(self, snapshot: Snapshot, site: Path, earlier: Path, *, is_wanted: bool) -> None:
        self._site, self._earlier_site, self._is_wanted = site, earlier, is_wanted
        self._source = FrameSource(snapshot)
        logged = snapshot.fetch("select episode_id from episode_locations where image_count > 0")
        self._had_frames = {episode_id for (episode_id,) in logged}
        self._kept: list[str] = []
        self._missing: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._source.__exit__()

    def add(self, name: str, episode_id: int, flight: Row, frames: Frames | None = None) -> bool:
        """Write a flight's pictures and put their links into it. Return whether it has frames.

        Unless `frames` are given, they are read from the logs.
        """
        if not self._is_wanted:
            return False
        frames = frames or self._source.frames(episode_id)
        pictures: dict[int | None, bytes | None] = {None: frames.example}
        pictures |= {
            step["glimpse"]: frames.glimpses.get(step["glimpse"]) for step in flight["steps"]
        }
        earlier = self._earlier_links(name, episode_id, flight)
        links: Links = {}
        is_kept = False
        for glimpse, data in pictures.items():
            link = f"frames/{episode_id}/{'example' if glimpse is None else glimpse}.jpg"
            if _write_jpeg(data, self._site / link):
                links[glimpse] = link
            elif glimpse in earlier:
                (self._site / link).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self._earlier_site / earlier[glimpse], self._site / link)
                links[glimpse], is_kept = link, True
        flight["example"] = links.pop(None, None)
        for step in flight["steps"]:
            if step["glimpse"] in links:
                step["frame"] = links[step["glimpse"]]
        if is_kept:
            self._kept.append(name)
        elif not links and episode_id in self._had_frames:
            self._missing.append(name)
        return bool(links)

    def notes(self) -> list[Note]:
        """Say which flights' frames could not be read from the logs."""
        fates = {
            "frames_kept": (self._kept, "were kept from the earlier report"),
            "frames_missing": (self._missing, "are missing"),
        }
        return [
            Note(
                kind,
                f"The frames of {counted(len(names), 'flight')} {fate}, since they cannot be read "
                f"from the logs: {listed(names, 3)}.",
                "If the logs have moved, ingest them from their new place.",
                count=len(names),
            )
            for kind, (names, fate) in fates.items()
            if names
        ]

    def _earlier_links(self, name: str, episode_id: int, flight: Row) -> Links:
        """Find the same flight in the earlier report.

        An episode keeps its id when its run is renamed, and its name in a new warehouse.
        """
        for earlier in self._earlier.get(_course(flight), []) if self._earlier else []:
            folders = {link.split("/")[1] for link in earlier.links.values()}
            if earlier.name == name or str(episode_id) in folders:
                return earlier.links
        return {}

    @cached_property
    def _earlier(self) -> dict[int, list[EarlierFlight]]:
        flights = defaultdict(list)
        if (self._earlier_site / "frames").is_dir():
            for script in (self._earlier_site / "data").glob("episodes-*.js"):
                with suppress(OSError, ValueError, LookupError, TypeError):  # it is damaged
                    for course, flight in self._flights_with_frames(script):
                        flights[course].append(flight)
        return flights

    def _flights_with_frames(self, script: Path) -> Iterator[tuple[int, EarlierFlight]]:
        for name, flight in read_script(script)["episodes"].items():
            named = {step["glimpse"]: step.get("frame") for step in flight["steps"]}
            links = {
                glimpse: link
                for glimpse, link in {**named, None: flight.get("example")}.items()
                if link and _LINK.fullmatch(link) and (self._earlier_site / link).is_file()
            }
            if links:
                yield _course(flight), EarlierFlight(name, links)


def _course(flight: Row) -> int:
    """Hash a flight's path and replies. Reports of the first release had y with its logged sign."""
    steps = flight["steps"]
    path = [(x, abs(y), z) for x, y, z in filter(None, (step["position"] for step in steps))]
    replies = [text for step in steps for kind, text in step["messages"] if kind == "reply"]
    return hash((*path, *replies))


def _write_jpeg(data: bytes | None, path: Path) -> bool:
    """Write a picture as JPEG, which is far smaller than PNG. Return False if it is damaged."""
    if data is None or (logged := decode_frame(data)) is None:
        return False
    picture = logged.convert("RGB")
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, quality=85)
    return True
