"""The names of episode folders and of the files in them."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from warehouse.sources.flysearch.records import ExtraImageRecord

PARAMETERS = "scenario_params.json"
BOX = "object_bbox.txt"
CONVERSATIONS = ("simple_conversation.json", "conversation.json")  # in order of preference
TERMINATION = "termination.txt"
AGENT_INFO = "agent_info.json"
USER = "user.txt"
COMPLAINTS = "complaints.json"
ABANDONED = "suspicious.txt"
LEGACY_FILES = ("final_coords.txt", "start_rel_coords.txt")

_MARKERS = {PARAMETERS, BOX, TERMINATION, AGENT_INFO, *CONVERSATIONS}
_READ = {*_MARKERS, USER, COMPLAINTS}
_NUMBERED = re.compile(r"(0|[1-9][0-9]{0,8})(_coords\.txt|\.txt|\.png)")
_EXTRA = re.compile(r"([^.\ud800-\udfff][^\ud800-\udfff]*)_([0-9]{1,9})\.png")


@lru_cache(maxsize=4096)
def _classify(name: str) -> tuple[str, int]:
    if name in _READ:
        return "read", 0
    if name == ABANDONED or name in LEGACY_FILES:
        return "flag", 0
    if match := _NUMBERED.fullmatch(name):
        return match[2], int(match[1])
    if match := _EXTRA.fullmatch(name):
        return "extra", int(match[2])
    return "", 0


def holds_episode(names: Iterable[str], *, is_numbered: bool) -> bool:
    """Return whether a folder with these files is an episode, whole or not."""
    telling = ("_coords.txt", ".txt", ".png") if is_numbered else ("_coords.txt",)
    markers = _MARKERS if is_numbered else (PARAMETERS, BOX, *CONVERSATIONS)
    return any(name in markers or _classify(name)[0] in telling for name in names)


def is_logged_file(name: str) -> bool:
    """Return whether some release of FlySearch writes a file of this name into an episode."""
    return bool(_classify(name)[0])


def is_text_file(name: str) -> bool:
    """Return whether this file may be needed to read an episode without its frames."""
    return _classify(name)[0] in ("read", "_coords.txt", ".txt")


def is_text_or_picture(name: str) -> bool:
    """Return whether this file may be needed to read an episode with its frames."""
    return is_text_file(name) or name.endswith(".png")


class Listing:
    """An episode folder's files by purpose. Any other file plays no part."""

    def __init__(self, names: Iterable[str]) -> None:
        self.files: list[str] = []
        self.flags: list[str] = []
        self.coords: dict[int, str] = {}
        self.replies: dict[int, str] = {}
        self.frames: dict[int, str] = {}
        self.extra_images: list[ExtraImageRecord] = []
        for name in sorted(names):
            kind, number = _classify(name)
            if kind == "_coords.txt":
                self.coords[number] = name
            elif kind == ".txt":
                self.replies[number] = name
            elif kind == "read":
                self.files.append(name)
            elif kind == ".png":
                self.frames[number] = name
            elif kind == "flag":
                self.flags.append(name)
            elif kind == "extra":
                self.extra_images.append(ExtraImageRecord(name.rpartition("_")[0], number, name))
        self.coords = dict(sorted(self.coords.items()))
        # The files that an episode needs to be scored, and lacks.
        self.missing = [file for file in (PARAMETERS, BOX) if file not in self.files]
        self.missing += [] if self.coords else ["0_coords.txt"]
        self.has_both_conversations = all(file in self.files for file in CONVERSATIONS)
        self.has_legacy_files = any(file in self.flags for file in LEGACY_FILES)
        # The files whose content can change the episode, and those that count by name alone.
        watched = [*self.files, *self.coords.values()]
        if not any(name in self.files for name in CONVERSATIONS):
            watched += self.replies.values()
        extras = (each.image_file for each in self.extra_images)
        self.watched = watched, [*self.flags, *self.frames.values(), *extras]

    @property
    def is_starting(self) -> bool:
        """Whether it lacks files that a flight writes at its first glimpse, and shows no end."""
        return bool(self.missing) and not (TERMINATION in self.files or self.flags)

    @property
    def is_template(self) -> bool:
        return self.files == [PARAMETERS] and not (self.coords or self.frames or self.replies)


def listing_of(names: Collection[str]) -> Listing:
    """Return a listing that must not be changed, since folders with equal names share it."""
    return _shared_listing(frozenset(names)) if len(names) < 200 else Listing(names)


_shared_listing = lru_cache(maxsize=512)(Listing)
