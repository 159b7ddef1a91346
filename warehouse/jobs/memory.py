"""What a job remembers from one report to the next. It is kept in the warehouse."""

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from warehouse.errors import WarehouseError
from warehouse.files.decoding import clean
from warehouse.files.names import REPORT_MARKER
from warehouse.jobs.config import Job
from warehouse.store.snapshot import Snapshot
from warehouse.store.writer import Writer

NightVerdict = Literal["passed", "raised", "failed", "accepted"]  # raised: passed, and better


class ReportedRun(msgspec.Struct):
    """A run as a report saw it, with the number of its selected trials that are scored."""

    source: str
    run: str
    model: str
    scored: int


class JobMemory(msgspec.Struct):
    """A night is known by its first arrival, which no label or filter changes."""

    started_at: datetime
    report: str = ""  # the name of the last report's folder
    last_arrival: int = 0  # the newest that a report has covered
    filters: list[str] = []
    runs: dict[int, ReportedRun] = {}
    problems: list[tuple[str | None, str, str]] = []
    verdicts: dict[str, dict[int, NightVerdict]] = {}  # by gate, and then by night
    empty_files: dict[str, int] = {}  # by key, the newest arrival when each was first found empty
    accepted_nights: set[int] = set()  # these count as whole, however few tasks they have
    ended_at_arrivals: set[int] = set()  # the user has accepted that nothing follows these


def recall(job: Job, snapshot: Snapshot, now: datetime) -> JobMemory:
    """Return what the job remembers. If it or the warehouse has moved, its file's name finds it."""
    stored = dict(snapshot.fetch("select job, memory from job_states order by job"))
    moved = (
        name
        for name in stored
        if os.path.basename(name) == clean(job.file.name)
        and not os.path.exists(os.path.join(_folder(job), name))
    )
    name = _name(job) if _name(job) in stored else next(moved, None)
    try:
        return msgspec.json.decode(stored[name], type=JobMemory) if name else JobMemory(now)
    except msgspec.DecodeError as error:
        raise WarehouseError(
            f"{job.warehouse}: the row of {name} in the table job_states is damaged: {error}. "
            "Delete that row to start the job's gates afresh."
        ) from None


def recall_from_report(report: Path | None, now: datetime) -> JobMemory:
    """Return the copy that a report holds, for a job that may not write to its warehouse."""
    with suppress(OSError, msgspec.DecodeError):
        if report:
            return msgspec.json.decode((report / REPORT_MARKER).read_bytes(), type=JobMemory)
    return JobMemory(now)


def leave_in_report(report: Path, memory: JobMemory) -> None:
    (report / REPORT_MARKER).write_bytes(msgspec.json.encode(memory))


def remember(job: Job, memory: JobMemory) -> None:
    with Writer(str(job.warehouse), job.wait) as writer:
        row = [_name(job), msgspec.json.encode(memory).decode()]
        writer.execute("insert or replace into job_states values ($1, $2)", row)
        writer.publish()


def _folder(job: Job) -> str:
    return os.path.dirname(os.path.realpath(job.warehouse))


def _name(job: Job) -> str:
    folder = os.path.realpath(job.file.parent)
    return clean(os.path.relpath(os.path.join(folder, job.file.name), _folder(job)))
