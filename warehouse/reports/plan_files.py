"""Writing a plan's tasks for their harness, with the commands that run and ingest them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from warehouse.errors import WarehouseError
from warehouse.files.digest import digest
from warehouse.output.escape import one_line, shell
from warehouse.output.notes import Note, listed
from warehouse.reports.folder import output_folder
from warehouse.results.plan.labels import labels_of
from warehouse.results.plan.pending import PendingTasks, TaskPlan
from warehouse.sources.task_files import TaskBatch, file_stem, task_batches
from warehouse.store.inputs import require_not_input
from warehouse.store.snapshot import Snapshot
from warehouse.trials.entries import UNKNOWN, Cell


def write_plan(snapshot: Snapshot, pending: PendingTasks, out: str | os.PathLike[str]) -> TaskPlan:
    """Write the tasks into a folder, in place of any earlier plan, and add the commands."""
    batches = task_batches(pending.source, snapshot.table, pending.tasks) if pending.tasks else []
    notes = list(_unwritten_notes(snapshot, pending, batches))
    target = Path(out).expanduser().absolute()
    commands, stems, sizes = [], set[str](), {}
    with output_folder(out, "plan") as draft:
        for batch in batches:
            stem = file_stem(batch.name)
            while stem.lower() in stems:
                stem += "_"
            stems.add(stem.lower())
            written = batch.write(draft, stem)
            require_not_input(snapshot.connection, path := target / written.name)
            commands += _commands(snapshot, pending, batch, path)
            if written.is_dir():
                sizes[path] = len(os.listdir(written))
    if crowded := [path for path, size in sizes.items() if len(os.listdir(path)) > size]:
        statement = f"other files lie beside the tasks in {listed(crowded)}."
        advice = "Move them, or the harness will take them for tasks."
        notes.append(Note("foreign_files", statement, advice, "warning"))
    plan = pending.plan
    return replace(plan, notes=(*plan.notes, *notes), commands=tuple(commands))


def _commands(snapshot: Snapshot, pending: PendingTasks, batch: TaskBatch, path: Path) -> list[str]:
    """Return a comment on a batch, the command that runs it if that is known, and the ingest."""
    counted, cells = pending.counted, {Cell(*task[:2]) for task in batch.tasks}
    runs = counted.runs if counted else {}
    own = {id for cell in cells & runs.keys() or runs for id in runs[cell]}
    labels = labels_of(snapshot, pending.side, own)
    # A harness skips what a run's folder already has, so another plan needs another run.
    contents = str((batch.tasks, sorted(pending.side.runs), labels))
    run_name = f"{file_stem(labels.model)}-{path.stem}-{digest(contents) % 16**6:06x}"
    count = len(batch.tasks)
    comment = f"# {path.name}: {count:,} {pending.source.task_noun}{'s' * (count != 1)}."
    if counted and counted.entry.version != UNKNOWN and not labels.version:
        comment += f" Results join the side only on version {one_line(counted.entry.version)}."
    run, results = batch.command(path, run_name, labels.agent) or ("", "")
    options = [*labels.options(), *(["--suite", batch.suite_label] if batch.suite_label else [])]
    place = shell(results) if results else '"$RESULTS"'
    ingest = f"flysearch-wh ingest {place} {shell(*options, '--db', snapshot.path)}"
    return [line for line in (comment, run, ingest) if line]


def _unwritten_notes(
    snapshot: Snapshot, pending: PendingTasks, batches: Sequence[TaskBatch]
) -> Iterator[Note]:
    """Warn of the tasks that the source could not describe. It is an error if that is all."""
    if lost := set(pending.tasks).difference(*(batch.tasks for batch in batches)):
        names = dict(snapshot.fetch("select run_id, run from run_labels"))
        statement = (
            f"{len(lost):,} of the {pending.source.task_noun}s cannot be written, since their "
            f"parameters in {listed(sorted({names[task.run_id] for task in lost}))} are gone or "
            "incomplete."
        )
        advice = "Ingest a folder that has them."
        if not batches:
            raise WarehouseError(f"{statement} {advice}")
        yield Note("unwritten_tasks", statement, advice, "warning", count=len(lost))
