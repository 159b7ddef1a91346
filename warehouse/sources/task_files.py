"""The files that tell a harness which tasks to run."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from warehouse.output.escape import one_line
from warehouse.output.table import Table
from warehouse.sources.traits import Traits


class WantedTask(NamedTuple):
    """A task of a baseline or of a list of tasks. `run_id` is the run that it is taken from."""

    suite: str
    environment: str | None
    task_id: int
    name: str
    run_id: int


@dataclass
class TaskBatch:
    """Tasks that a harness can run in one go. By default they are a file with a name on each line.

    `suite_label` is the suite that their results must be given, if the results will not tell it.
    """

    name: str
    tasks: list[WantedTask] = field(default_factory=list)
    suite_label: str | None = None

    def write(self, folder: Path, stem: str) -> Path:
        """Write the batch into a folder, under a name that starts with `stem`. Return its path."""
        path = folder / f"{stem}.txt"
        path.write_text("".join(f"{one_line(task.name)}\n" for task in self.tasks), "utf-8")
        return path

    def command(self, path: Path, run_name: str, agent: str | None) -> tuple[str, str] | None:
        """Return the shell command that runs the batch at `path`, and where its results go."""
        return None


Query = Callable[[str], Table]
TaskWriter = Callable[[Query, Sequence[WantedTask]], Sequence[TaskBatch]]
"""It keeps the tasks' order within each batch, and leaves out those that it cannot describe."""


def task_batches(source: Traits, query: Query, tasks: Sequence[WantedTask]) -> Sequence[TaskBatch]:
    """Share tasks out as their source's harness needs them, or else by suite and environment."""
    if source.task_writer:
        writer: TaskWriter = resolve_name(source.task_writer)
        return writer(query, tasks)
    cells = defaultdict(list)
    for task in tasks:
        cells[task.suite, task.environment].append(task)
    labels = query("select suite_label from run_labels").column("suite_label")
    return [
        TaskBatch("-".join(filter(None, cell)), its, cell[0] if cell[0] in labels else None)
        for cell, its in cells.items()
    ]


def file_stem(text: str) -> str:
    """Return a short name that is safe for a file, and is not taken for an option."""
    return re.sub(r"[^A-Za-z0-9_.]+", "-", text)[:80].strip("-.") or "tasks"
