"""Running a job once: ingest, apply the label rules, and write a report if anything is new."""

import os
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from warehouse import manage
from warehouse.errors import WarehouseError
from warehouse.ingest.options import RelabelOptions
from warehouse.jobs.config import Job, load_job, mistaken, require_warehouse
from warehouse.jobs.differences import changes_since
from warehouse.jobs.gates import with_gates
from warehouse.jobs.history import ReportHistory
from warehouse.jobs.ingesting import ingest_inputs
from warehouse.jobs.inputs import digests
from warehouse.jobs.outputs import OutputContext
from warehouse.reports.folder import PREFIX
from warehouse.reports.sharing import shareable
from warehouse.reports.sharing.copy import selected_copy
from warehouse.store.inputs import require_not_input
from warehouse.store.locks import exclusive
from warehouse.store.opening import is_absent
from warehouse.store.snapshot import Snapshot, open_snapshot
from warehouse.store.sql import first_line
from warehouse.store.writer import Writer

Notify = Callable[[str], object]

_MATCHING_NAMES = (
    "select run from all_run_labels semi join runs_matching($1) using (run_id) "
    "where run = $1 or not is_archived order by run"
)


@dataclass(frozen=True)
class JobResult:
    """`report` is the folder of the newest report; `is_new` says whether this call wrote it.

    `failure_keys` has a key for each failure of a gate, which stays the same while that goes on.
    """

    report: Path
    is_new: bool
    summary: str
    failed_gates: tuple[str, ...]
    failure_keys: tuple[str, ...] = ()
    failed_commands: tuple[str, ...] = ()  # a sentence if on_report failed, and one for on_failure
    unread_tables: tuple[str, ...] = ()  # the paths of those that lie under a log root

    @property
    def changes_file(self) -> Path:
        """The report's `changes.md`."""
        return self.report / "changes.md"


def run_job(config: str | os.PathLike[str], warehouse: str | None, notify: Notify) -> JobResult:
    job = load_job(config, warehouse)
    require_warehouse(job, warehouse)
    _check_sql(job)
    waiting = f"Waiting for another job that writes to {job.reports}."
    try:
        job.reports.mkdir(parents=True, exist_ok=True)
        with exclusive(str(job.reports / f"{PREFIX}-job.lock"), lambda: notify(waiting)):
            history = ReportHistory(job.reports, job.file)
            unread = ingest_inputs(job, notify)
            _label(job, notify)
            with open_snapshot(str(job.warehouse), job.wait) as snapshot:
                require_not_input(snapshot.connection, job.reports)
                result = _report(job, snapshot, history, notify)
            for note in history.settle(job.keep):
                notify(note)
            if unread:
                summary, tables = f"{result.summary} {unread}", tuple(unread.values["paths"])
                return replace(result, summary=summary, unread_tables=tables)
            return result
    except OSError as error:
        place = error.filename or job.reports
        raise WarehouseError(f"{place}: {error.strerror or error}.") from None


def _check_sql(job: Job) -> None:
    """Try the job's SQL and names on its warehouse, or on an empty one if there is none yet."""
    if not job.selection.where and not any(output.needs_check for output in job.outputs):
        return
    with tempfile.TemporaryDirectory() as scratch:
        path = str(job.warehouse)
        if is_absent(path):
            path = os.path.join(scratch, job.warehouse.name)
            with Writer(path) as writer:
                writer.begin()
                writer.publish()
        with open_snapshot(path, job.wait) as snapshot:
            mistakes = [
                each
                for output in job.outputs
                for each in output.check(snapshot, job.file.parent, job.sql_texts)
            ]
            try:
                snapshot.fetch(f"describe from {job.selection.episodes()}")
            except WarehouseError as error:
                mistakes.insert(0, f"filters.where: {first_line(error)}.")
    if mistakes:
        raise mistaken(job.file, mistakes)


def _label(job: Job, notify: Notify) -> None:
    """Apply the label rules. They are merged first, because two rules that disagree would
    otherwise change the warehouse, and so cause a new report, at every start."""
    if not job.labels:
        return
    labels_by_run: dict[str, RelabelOptions] = {}
    with open_snapshot(str(job.warehouse), job.wait) as snapshot:
        for rule in job.labels:
            for pattern in rule.runs:
                names = snapshot.fetch(_MATCHING_NAMES, [pattern])
                if not names:
                    notify(f"{rule.key}: no run matches {pattern!r} yet.")
                for (name,) in names:
                    labels = labels_by_run.get(name, {})
                    tags = {**labels.get("tags", {}), **rule.labels.get("tags", {})}
                    labels_by_run[name] = {**labels, **rule.labels, "tags": tags}
    for labels in {repr(each): each for each in labels_by_run.values()}.values():
        if labels != {"tags": {}}:
            runs = [name for name, each in labels_by_run.items() if each == labels]
            manage.label(str(job.warehouse), job.wait, runs, labels)


def _report(job: Job, snapshot: Snapshot, history: ReportHistory, notify: Notify) -> JobResult:
    inputs, last = digests(job, snapshot), history.last
    folder = job.reports / last.folder if last else None
    reasons = [name for name in inputs if last and last.inputs.get(name) != inputs[name]]
    if last and folder and not reasons:
        if all(os.path.lexists(os.path.join(folder, name)) for name in last.files):
            summary = f"Nothing is new since {folder}, so no report was written."
            failures = tuple(last.failed_gates)
            return JobResult(folder, False, summary, failures, failures)
        reasons = ["the last report, which has lost files"]
    with (
        shareable(snapshot, job.selection, notify) as shared,
        history.adding() as (draft, record),
        ExitStack() as stack,
    ):
        changes = changes_since(shared, folder, draft, reasons)
        changes, record.failed_gates = with_gates(changes, shared, job)
        changes, record.inputs = shared.masker.changes(changes), inputs
        rows = cache(lambda: stack.enter_context(selected_copy(shared, with_users_own=True)))
        home = job.file.parent
        context = OutputContext(
            shared, shared.selection, rows, home, job.sql_texts, changes, notify
        )
        _write_outputs(job, context, draft)
        text = changes.markdown(f"{job.file.stem}: report of {record.folder}")
        (draft / "changes.md").write_text(text, encoding="utf-8")
    failures = tuple(record.failed_gates)
    return JobResult(job.reports / record.folder, True, changes.summary, failures, failures)


def _write_outputs(job: Job, context: OutputContext, draft: Path) -> None:
    for output in job.outputs:
        try:
            output.write(context, draft)
        except WarehouseError as error:
            raise WarehouseError(
                f"{job.file}: [{output.key}] failed, so no report was written. {error}"
            ) from None
