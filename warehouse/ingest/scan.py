"""What lies at the paths that an ingest was given."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from warehouse.errors import WarehouseError
from warehouse.files.names import archive_stem
from warehouse.sources.discovery import RunFolder, Survey, is_episode, survey, walk
from warehouse.sources.flysearch.layout import episode_number


@dataclass
class Scan:
    """Paths are resolved, and nothing is listed twice."""

    roots: dict[str, list[str]] = field(default_factory=dict)  # and the runs and files under each
    runs: dict[str, RunFolder] = field(default_factory=dict)
    archives: dict[str, bool] = field(default_factory=dict)  # True: named, not merely found
    payload_files: dict[str, bool] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    def _add_file(self, path: str, *, was_named: bool) -> str:
        files = self.archives if archive_stem(path) else self.payload_files
        real = os.path.realpath(path)
        files[real] = files.get(real, False) or was_named
        return real

    def _add_episode(self, path: str) -> None:
        parent, name = os.path.realpath(os.path.dirname(path)), os.path.basename(path)
        if parent not in self.runs:
            self.runs[parent] = RunFolder(parent, None, survey(parent).episodes or [name], set())
        if (only := self.runs[parent].only) is not None:
            only.add(name)


def require(paths: Iterable[str]) -> None:
    for path in paths:
        try:
            os.stat(path)
        except OSError as error:
            raise WarehouseError(f"{path}: {error.strerror}.") from None
        if not os.path.isdir(path) and not os.path.isfile(path):
            raise WarehouseError(f"{path} is neither a folder nor a file. For a pipe, give -.")


def holds_at_least(folders: Sequence[str], episodes: int) -> bool:
    """Roughly, and without looking further than need be. Each folder may be an episode itself."""
    counts = (len(found.episodes) for folder in folders for found in walk(folder))
    return any(total >= episodes for total in accumulate(counts, initial=len(folders)))


def scan(paths: Sequence[str], survey_all: Callable[[list[str]], Iterable[Survey]]) -> Scan:
    found = Scan()
    for path in paths:
        real = os.path.realpath(path)
        as_episode = [
            each for each in (os.path.abspath(path), real) if episode_number(os.path.basename(each))
        ]
        if not os.path.isdir(path):
            found.roots[real] = [found._add_file(path, was_named=True)]
        elif as_episode and is_episode(path):
            found._add_episode(as_episode[0])
        else:
            contents = found.roots[real] = []
            for folder in walk(real, survey_all):
                contents += [found._add_file(file, was_named=False) for file in folder.files]
                if folder.problem:
                    found.problems[folder.path] = folder.problem
                if folder.episodes:
                    found.runs[folder.path] = RunFolder(folder.path, None, folder.episodes)
                    contents.append(folder.path)
    return found
