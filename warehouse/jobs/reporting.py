"""Deciding whether a job has anything to report, and writing that report."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from warehouse.errors import WarehouseError
from warehouse.jobs.arrivals import can_record, record_arrivals
from warehouse.jobs.config import Job
from warehouse.jobs.differences import changes_of_runs
from warehouse.jobs.gates import judge_gates
from warehouse.jobs.history import ReportHistory, ReportRecord
from warehouse.jobs.inputs import digests
from warehouse.jobs.memory import leave_in_report, recall, recall_from_report, remember
from warehouse.jobs.nights import open_nights
from warehouse.jobs.outputs import OutputContext
from warehouse.jobs.what_changed import gate_sentence, what_changed
from warehouse.reports.changes import Changes
from warehouse.reports.sharing import SharedSnapshot, shareable
from warehouse.reports.sharing.copy import selected_copy
from warehouse.store.inputs import require_not_input
from warehouse.store.snapshot import open_snapshot

Notify = Callable[[str], object]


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


def report_if_new(
    job: Job, history: ReportHistory, empty_files: Sequence[str], notify: Notify, *, accept: bool
) -> JobResult:
    """Write a report if an input has changed, or if anything else has changed a gate's verdict."""
    now = datetime.now(UTC).replace(tzinfo=None)
    last, is_writable = history.last, can_record(job)
    follows_nights = any(gate.is_nightly or gate.max_silence for gate in job.gates)
    if is_writable:
        record_arrivals(job, now)
    elif follows_nights:
        raise WarehouseError(
            f"{job.warehouse} cannot be written to, and the gates of {job.file} keep their nights "
            "there. Run the job as a user who may write to it."
        )
    with ExitStack() as stack:
        snapshot = stack.enter_context(open_snapshot(str(job.warehouse), job.wait))
        require_not_input(snapshot.connection, job.reports)
        inputs = digests(job, snapshot)
        reasons = _reasons(job, last, inputs) if last else []
        if last and not (reasons or follows_nights):
            return _result(job, last)
        earlier = job.reports / last.folder if last else None
        memory = recall(job, snapshot, now) if is_writable else recall_from_report(earlier, now)
        shared = stack.enter_context(shareable(snapshot, job.selection, notify))
        with open_nights(shared, memory.accepted_nights, None if is_writable else now) as nights:
            gates = judge_gates(job.gates, shared, nights, memory, now, empty_files, accept=accept)
            keys = [key for gate in gates for key in gate.failure_keys]
            if last and not reasons and set(keys) == set(last.failure_keys):
                return _result(job, last)
            of_runs = changes_of_runs(shared, nights, memory, reasons)
            changes = shared.masker.changes(what_changed(of_runs, gates, nights, memory))
            memory.last_arrival = nights.last_arrival
        with history.adding() as (draft, record):
            failures = (gate_sentence(each) for gate in gates for each in gate.failures)
            record.failed_gates = list(map(shared.masker.text, failures))
            record.inputs, record.failure_keys, memory.report = inputs, keys, record.folder
            _write_outputs(job, shared, changes, draft, notify)
            (draft / "changes.md").write_text(
                changes.markdown(job.file.stem, record.folder), encoding="utf-8"
            )
            leave_in_report(draft, memory)
    if is_writable:
        remember(job, memory)
    return _result(job, record, changes)


def _reasons(job: Job, last: ReportRecord, inputs: dict[str, str]) -> Sequence[str]:
    """Name the inputs that have changed since the last report."""
    if changed := [name for name in inputs if last.inputs.get(name) != inputs[name]]:
        return changed
    is_whole = all(os.path.lexists(job.reports / last.folder / name) for name in last.files)
    return [] if is_whole else ["the last report, which has lost files"]


def _result(job: Job, record: ReportRecord, changes: Changes | None = None) -> JobResult:
    folder = job.reports / record.folder
    summary = (
        changes.text if changes else f"Nothing is new since {folder}, so no report was written."
    )
    failures, keys = tuple(record.failed_gates), tuple(record.failure_keys)
    return JobResult(folder, changes is not None, summary, failures, keys)


def _write_outputs(
    job: Job, shared: SharedSnapshot, changes: Changes, draft: Path, notify: Notify
) -> None:
    with ExitStack() as stack:
        rows = cache(lambda: stack.enter_context(selected_copy(shared, with_users_own=True)))
        home = job.file.parent
        context = OutputContext(
            shared, shared.selection, rows, home, job.sql_texts, changes, notify
        )
        for output in job.outputs:
            try:
                output.write(context, draft)
            except WarehouseError as error:
                raise WarehouseError(
                    f"{job.file}: [{output.key}] failed, so no report was written. {error}"
                ) from None
