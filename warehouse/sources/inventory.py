"""The folders and files that lie at the paths that an ingest was given."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate

from warehouse.errors import WarehouseError
from warehouse.files.datasets import files_of_dataset
from warehouse.sources.discovery import (
    RunFolder,
    Survey,
    is_episode,
    survey,
    survey_with_harnesses,
    walk,
)
from warehouse.sources.harnesses.registry import locate
from warehouse.sources.numbering import episode_number


@dataclass
class Inventory:
    """The runs and files that were found, each once, by their resolved paths."""

    roots: dict[str, list[str]] = field(default_factory=dict)  # with the runs and files under each
    runs: dict[str, RunFolder] = field(default_factory=dict)
    files: dict[str, None] = field(default_factory=dict)
    harnesses: dict[str, str] = field(default_factory=dict)  # of those files that are a harness's
    problems: dict[str, str] = field(default_factory=dict)


def require(paths: Iterable[str]) -> None:
    for path in paths:
        try:
            os.stat(path)
        except OSError as error:
            raise WarehouseError(f"{path}: {error.strerror}.") from None
        if not os.path.isdir(path) and not os.path.isfile(path):
            raise WarehouseError(f"{path} is neither a folder nor a file. For a pipe, give -.")


def holds_at_least(folders: Sequence[str], episodes: int) -> bool:
    """Return whether the folders hold about this many episodes, looking no further than needed."""
    surveys = partial(map, survey_with_harnesses)
    counts = (len(found.episodes) for folder in folders for found in walk(folder, surveys))
    return any(total >= episodes for total in accumulate(counts, initial=len(folders)))


def take_inventory(
    paths: Sequence[str],
    survey_all: Callable[[list[str]], Iterable[Survey]],
    *,
    are_tables: bool = False,
) -> Inventory:
    """`are_tables` says that the files which are named are tables, whatever wrote them."""
    found = Inventory()
    for path in paths:
        real = os.path.realpath(path)
        as_episode = [
            each for each in (os.path.abspath(path), real) if episode_number(os.path.basename(each))
        ]
        if os.path.isfile(path) and not are_tables and (located := locate(real)):
            found.roots[real] = [located[0]]
            found.harnesses |= [located]
        elif not os.path.isdir(path) or files_of_dataset(real):
            found.roots[real], found.files[real] = [real], None
        elif as_episode and is_episode(path):
            _add_episode(found, as_episode[0])
        else:
            contents = found.roots[real] = []
            for folder in walk(real, survey_all):
                files = [
                    os.path.realpath(file) if os.path.islink(file) else file
                    for file in folder.files
                ]
                if not folder.episodes and files_of_dataset(folder.path):
                    files.append(folder.path)
                found.files |= dict.fromkeys(files)
                found.harnesses |= folder.located
                contents += [*files, *folder.located]
                if folder.problem:
                    found.problems[folder.path] = folder.problem
                if folder.episodes:
                    found.runs[folder.path] = RunFolder(folder.path, folder.episodes)
                    contents.append(folder.path)
    _add_harness_results(found)
    return found


def _add_harness_results(found: Inventory) -> None:
    """A file that is needed may have turned up in another folder than was expected."""
    there = list(filter(os.path.exists, found.harnesses))
    found.files |= dict.fromkeys(there)
    names = set(map(os.path.basename, there))
    for path, name in found.harnesses.items():
        if os.path.basename(path) not in names:
            found.problems[path] = (
                f"is missing. Without it, the other files of {name} that were found give no rate."
            )


def _add_episode(found: Inventory, path: str) -> None:
    parent, name = os.path.realpath(os.path.dirname(path)), os.path.basename(path)
    if parent not in found.runs:
        found.runs[parent] = RunFolder(parent, survey(parent).episodes or [name], set())
    if (only := found.runs[parent].only) is not None:
        only.add(name)
