"""Running a job once: ingest, apply the label rules, and write a report if anything is new."""

import os
import tempfile
from dataclasses import replace

from warehouse import manage
from warehouse.errors import WarehouseError
from warehouse.ingest.options import RelabelOptions
from warehouse.jobs.config import Job, load_job, mistaken, require_warehouse
from warehouse.jobs.history import ReportHistory
from warehouse.jobs.ingesting import ingest_inputs
from warehouse.jobs.reporting import JobResult, Notify, report_if_new
from warehouse.reports.folder import PREFIX
from warehouse.store.locks import exclusive
from warehouse.store.opening import is_absent
from warehouse.store.snapshot import open_snapshot
from warehouse.store.sql import first_line
from warehouse.store.writer import Writer

_MATCHING_NAMES = (
    "select run from all_run_labels semi join runs_matching($1) using (run_id) "
    "where run = $1 or not is_archived order by run"
)


def run_job(
    config: str | os.PathLike[str], warehouse: str | None, notify: Notify, *, accept: bool = False
) -> JobResult:
    job = load_job(config, warehouse)
    require_warehouse(job, warehouse)
    _check_sql(job)
    waiting = f"Waiting for another job that writes to {job.reports}."
    try:
        job.reports.mkdir(parents=True, exist_ok=True)
        with exclusive(str(job.reports / f"{PREFIX}-job.lock"), lambda: notify(waiting)):
            history = ReportHistory(job.reports, job.file)
            unread, empty_files = ingest_inputs(job, notify)
            _label(job, notify)
            result = report_if_new(job, history, empty_files, notify, accept=accept)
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
