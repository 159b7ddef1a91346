"""Finding the runs, archives and payload files under a log root."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from warehouse.errors import InputError
from warehouse.files.decoding import clean
from warehouse.files.folders import unreadable
from warehouse.files.names import REPORT_MARKER, is_litter
from warehouse.sources.flysearch.layout import holds_episode
from warehouse.sources.numbering import episode_number

if TYPE_CHECKING:
    from warehouse.files.archives import Archive

Lister = Callable[[str], tuple[list[str], list[str]]]

_MISNAMED = "holds an episode's files, but is not named like one (7 or 7_r0). It is not counted."


@dataclass
class RunFolder:
    """A folder of episodes on disk."""

    path: str
    episodes: list[str]
    only: set[str] | None = None  # the episodes asked for, if not all

    @property
    def name(self) -> str:
        return os.path.basename(self.location)

    @property
    def location(self) -> str:
        return clean(self.path)


@dataclass
class Survey:
    """What one folder holds."""

    path: str
    episodes: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    located: dict[str, str] = field(default_factory=dict)  # each harness's results, with its name
    problem: str | None = None
    is_readable: bool = True


def _list_disk(path: str) -> tuple[list[str], list[str]]:
    folders, files = [], []
    try:
        with os.scandir(path) as entries:
            for entry in entries:
                try:
                    is_folder = entry.is_dir()
                except OSError:  # a loop of links
                    continue
                # A link to an episode that leads nowhere is still an episode to account for.
                if is_folder or (entry.is_symlink() and episode_number(entry.name)):
                    folders.append(entry.name)
                elif entry.is_file():
                    files.append(entry.name)
    except OSError as error:
        raise unreadable(error) from None
    return folders, files


def is_episode(path: str, list_folder: Lister = _list_disk) -> bool:
    """Return whether a numbered folder is an episode, rather than a run such as step 1000."""
    folders, files = _listed(path, list_folder)
    if holds_episode(files, is_numbered=False):
        return True
    inner = (os.path.join(path, name) for name in folders if episode_number(name))
    return holds_episode(files, is_numbered=True) and not any(
        holds_episode(_listed(each, list_folder)[1], is_numbered=False) for each in inner
    )


def _listed(path: str, list_folder: Lister) -> tuple[list[str], list[str]]:
    try:
        return list_folder(path)
    except InputError:
        return [], []


def survey(path: str, list_folder: Lister = _list_disk) -> Survey:
    """List one folder. If any numbered folder in it is an episode, all of them count as such."""
    try:
        folders, files = list_folder(path)
    except InputError as error:
        return Survey(path, problem=f"{error.cause}.", is_readable=False)
    found = Survey(path)
    if REPORT_MARKER in files:
        return found
    numbered = [sys.intern(name) for name in folders if episode_number(name)]  # runs share them
    if any(is_episode(os.path.join(path, name), list_folder) for name in numbered):
        found.episodes = numbered
    elif holds_episode(files, is_numbered=False):
        found.problem, files = _MISNAMED, []
    others = sorted(name for name in {*folders} - {*found.episodes} if not is_litter(name))
    found.folders = [os.path.join(path, name) for name in others]
    found.files = [os.path.join(path, name) for name in sorted(files) if not is_litter(name)]
    return found


def survey_with_harnesses(path: str) -> Survey:
    """List a folder on disk. What belongs to a harness's results is located, and not listed."""
    from warehouse.sources.harnesses.registry import locate

    if whole := locate(path):
        return Survey(path, located=dict([whole]))
    found = survey(path)
    located = {file: locate(file) for file in found.files}
    found.files = [file for file in found.files if not located[file]]
    found.located = dict(filter(None, located.values()))
    return found


def walk(
    root: str,
    survey_all: Callable[[list[str]], Iterable[Survey]] = lambda paths: map(survey, paths),
) -> Iterator[Survey]:
    """Survey each folder under `root` once, level by level. Links are followed and resolved."""
    level = [os.path.realpath(root)]
    seen = set(level)
    while level:
        surveys, level = survey_all(level), []
        for found in surveys:
            yield found
            for path in map(os.path.realpath, found.folders):
                # A link to a folder above the root would bring in all that lies beside the root.
                if path not in seen and not is_within(os.path.realpath(root), path):
                    seen.add(path)
                    level.append(path)


def walk_archive(archive: "Archive") -> Iterator[Survey]:
    pending = [""]
    while pending:
        found = survey(pending.pop(), archive.listing)
        pending += reversed(found.folders)
        yield found


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def has_vanished(path: str, *, is_run_folder: bool) -> bool:
    """Return whether a file, or all episodes of a folder, are gone. Unreadable is not gone."""
    if "\\udc" in path:  # a name that is not UTF-8 is stored in a form that finds nothing
        return False
    try:
        if is_run_folder:
            return not any(map(episode_number, os.listdir(path)))
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
