"""What a job ingests: `logs` and the `[[inputs]]` sections, each with its paths and options."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec import structs

from warehouse.errors import UsageError
from warehouse.ingest.labels import PathPattern, labels_from
from warehouse.jobs.paths import glob_matches, is_glob, job_path
from warehouse.jobs.schema import InputsSection, JobFile
from warehouse.jobs.sections import SectionReader
from warehouse.sources.readers import file_settings

# These say how an ingest goes about its work. All other options say what a file's results are.
_PROCEDURE = ("prune", "jobs", "scheduler")


@dataclass(frozen=True)
class JobInput:
    """One ingest of a job."""

    key: str  # how messages name its section: logs, or such as inputs[2].paths
    paths: list[Path]
    options: dict[str, Any]
    is_strict: bool = False
    unmatched: list[str] = field(default_factory=list)  # its globs that match nothing


def read_inputs(
    file: Path, given: JobFile, own_paths: Collection[Path], reader: SectionReader
) -> list[JobInput]:
    """Return the job's ingests in their order. No glob matches one of `own_paths`."""
    at_top = {"prune": given.prune, "tags_from": given.tags_from, "task_key": given.task_key}
    defaults = {name: value for name, value in at_top.items() if value}
    _check_options("", defaults, reader)
    sections = [("logs", InputsSection(given.logs))] if given.logs else []
    sections += [(f"inputs[{n}].paths", each) for n, each in enumerate(given.inputs or (), 1)]
    inputs = []
    for key, section in sections:
        options = {
            name: value
            for name, value in structs.asdict(section).items()
            if value is not None and name not in ("paths", "strict")
        }
        _check_options(key.removesuffix("paths"), options, reader)
        found = JobInput(key, [], defaults | options, section.strict)
        for name in section.paths:
            if not is_glob(file, name):
                found.paths.append(job_path(file, name))
            elif matches := glob_matches(file, name, own_paths):
                found.paths.extend(matches)
            else:
                found.unmatched.append(name)
        inputs.append(found)
    return _without_overlaps(inputs, reader)


def _check_options(prefix: str, options: Any, reader: SectionReader) -> None:
    checks: dict[str, Callable[[], object]] = {
        "tags": lambda: labels_from(options),
        "columns": lambda: file_settings(options),
        "tags_from": lambda: PathPattern(options["tags_from"], labels_from(options)),
    }
    for name in filter(options.get, checks):
        try:
            checks[name]()
        except UsageError as error:
            reader.mistake(prefix + name, re.sub(r"^--\S+ |, as in --.*", "", str(error)))


def _without_overlaps(inputs: list[JobInput], reader: SectionReader) -> list[JobInput]:
    """Make sure that each file is read in one way, or it would change at every start of the job.

    A folder's ingest also reads what another section names inside it. So such a path takes on the
    folder's options, and is ingested before the folder.
    """
    owners: dict[Path, JobInput] = {}
    clashes: dict[tuple[str, str], str] = {}
    for each in inputs:
        for path in each.paths:
            first = owners.setdefault(_real(path), each)
            ours, theirs = _meaning(each.options), _meaning(first.options)
            if names := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
                cause = f"{path} is also matched by {first.key}, with another {names[0]}"
                clashes.setdefault((each.key, first.key), cause)

    def parts(each: JobInput) -> Iterator[tuple[int, dict[str, Any], Path]]:
        for path in each.paths:
            options, folders = each.options, [f for f in _real(path).parents if f in owners]
            for folder in folders:
                ours, theirs = _meaning(options), _meaning(owners[folder].options)
                if names := [
                    name for name in theirs if ours.get(name, theirs[name]) != theirs[name]
                ]:
                    cause = f"{path} lies in a folder of {owners[folder].key}, which has another "
                    clashes.setdefault((each.key, owners[folder].key), cause + names[0])
                options = _inheriting(options, owners[folder].options)
            yield len(folders), options, path

    ingests = [(0, replace(each, paths=[])) for each in inputs if each.unmatched]
    for each in inputs:
        for (depth, options), group in groupby(parts(each), key=lambda part: part[:2]):
            paths = list(dict.fromkeys(path for *_, path in group))
            ingests.append((depth, JobInput(each.key, paths, options, each.is_strict)))
    for (key, _), cause in clashes.items():
        reader.mistake(key, cause)
    return [each for _, each in sorted(ingests, key=lambda pair: -pair[0])]


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _meaning(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that bear on a file's results, with a key for each tag and column."""
    flat: dict[str, Any] = {}
    for name, value in options.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{key}": each for key, each in value.items()}
        elif name not in _PROCEDURE:
            flat[name] = value
    return flat


def _inheriting(own: Mapping[str, Any], outer: Mapping[str, Any]) -> dict[str, Any]:
    options = dict(own)
    for name, value in outer.items():
        if isinstance(value, dict):
            options[name] = value | own.get(name, {})
        elif name not in _PROCEDURE:
            options.setdefault(name, value)
    return options
