"""Ingesting a job's inputs, and naming the tables that none of them reads."""

import glob
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, cast

from warehouse.errors import WarehouseError
from warehouse.ingest.discover.unread import UNREAD_TABLES, NothingFoundError, unread_note
from warehouse.ingest.options import IngestOptions
from warehouse.ingest.start import ingest
from warehouse.jobs.config import Job
from warehouse.output.notes import Note, of_kind, without_kind
from warehouse.store.opening import is_absent

_MOST_PROBLEMS = 10
_MOST_GLOBS = 8
_DATE_OR_NUMBER = re.compile(r"\d+([-_.:T]\d+)*(?=.*\.)")  # but not in the ending, as in .bz2


class IngestedInputs(NamedTuple):
    unread: Note | None  # on the tables under the job's folders that no input names
    empty_files: list[str]  # the named files, and the jobs of harnesses, that gave no results


def ingest_inputs(job: Job, notify: Callable[[str], object]) -> IngestedInputs:
    database = str(job.warehouse)
    unread: list[str] = []
    empty: list[str] = []
    empty_paths: list[str] = []
    problems: list[str] = []
    for each in job.inputs:
        for pattern in each.unmatched:
            notify(f"{each.key}: nothing matches {pattern!r} yet.")
        if not each.paths:
            continue
        options = cast(IngestOptions, {**each.options, "on_note": notify})
        paths = list(map(str, each.paths))
        try:
            summary = ingest(
                database, job.wait, paths, options, allow_empty=not is_absent(database)
            )
        except NothingFoundError as error:
            empty.append(str(error))
            unread += error.unread_tables
            problems += [str(error)] if each.is_strict else []
            continue
        for note in without_kind(summary.notes, UNREAD_TABLES):
            notify(note)
        for about in of_kind(summary.notes, UNREAD_TABLES):
            unread += about.values["paths"]
        for about in of_kind(summary.notes, "empty_root", "no_trials"):
            if about.kind == "no_trials" or os.path.isfile(about.values["root"]):
                empty_paths.append(about.values["root"])
        if each.is_strict:
            problems += (f"{problem.path}: {problem.message}" for problem in summary.problem_list)
    named = {os.path.realpath(path) for each in job.inputs for path in each.paths}
    unread = [path for path in dict.fromkeys(unread) if path not in named]
    advice = _lines_that_read(job, unread)
    if job.inputs and is_absent(database):
        lines = empty or [f"No input of {job.file} matches a file, and there is no warehouse yet."]
        raise WarehouseError("\n".join([*lines, advice] if unread else lines))
    for text in empty:
        notify(text)
    if problems:
        first = f"A strict input of {job.file} has problems, so no report was written:"
        raise WarehouseError("\n  ".join([first, *problems[:_MOST_PROBLEMS]]))
    about_unread = unread_note(unread, advice) if unread else None
    return IngestedInputs(about_unread, empty_paths)


def _lines_that_read(job: Job, tables: list[str]) -> str:
    globs = list(dict.fromkeys(_glob_for(job, Path(table)) for table in tables))
    paths = json.dumps(globs[:_MOST_GLOBS], ensure_ascii=False)
    return f"To read such tables, add this to {job.file.name}:\n  [[inputs]]\n  paths = {paths}"


def _glob_for(job: Job, table: Path) -> str:
    """Return a glob for the table and for those of later nights, which differ in their numbers."""
    for root in (path for each in job.inputs for path in each.paths):
        if table.is_relative_to(real := os.path.realpath(root)):
            folder = (
                root.relative_to(job.file.parent)
                if job.file.parent in (root, *root.parents)
                else root
            )
            below = _DATE_OR_NUMBER.sub("*", glob.escape(str(table.relative_to(real))))
            return str(Path(glob.escape(str(folder)), below))
    return glob.escape(str(table))
