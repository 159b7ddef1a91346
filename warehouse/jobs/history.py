"""The dated folders of a job's reports, and the link `latest`."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path

import msgspec

from warehouse.errors import WarehouseError
from warehouse.output.files import named_as
from warehouse.reports.folder import PREFIX, delete_files, files_in, recorded_files
from warehouse.store import work_folders

_RECORD = f"{PREFIX}-report.json"
_DATED = re.compile(r"\d{4}-\d\d-\d\dT\d{6}Z(-\d+)?")


class ReportRecord(msgspec.Struct):
    """The hidden file in each report's folder, which says what the report was made from."""

    folder: str  # the folder's name; a copied or renamed report no longer matches, and is kept
    job: str  # a digest of the job file's path from the reports folder; formerly that path
    number: int  # counts the job's reports, so that their order does not depend on the clock
    inputs: dict[str, str] = {}
    failed_gates: list[str] = []
    failure_keys: list[str] = []
    files: list[str] = []


class ReportHistory:
    """The reports of one job. The caller holds the lock of the folder."""

    def __init__(self, folder: Path, job_file: Path) -> None:
        self.folder = folder
        self._job_path = os.path.relpath(os.path.realpath(job_file), os.path.realpath(folder))
        self._job = blake2b(os.fsencode(self._job_path), digest_size=16).hexdigest()
        self._latest = folder / "latest"
        self._work_stem = folder / f"{PREFIX}-report-draft"
        is_ours = self._latest.is_symlink() and _DATED.fullmatch(os.readlink(self._latest))
        if os.path.lexists(self._latest) and not is_ours:
            raise WarehouseError(
                f"{self._latest} is in the way, and no job made it. Move it, or set `reports` "
                "to another folder."
            )
        work_folders.delete_all(str(self._work_stem))  # jobs that were killed leave them
        found = filter(None, map(self._read, os.listdir(folder)))
        self._records = sorted(found, key=lambda record: record.number)

    @property
    def last(self) -> ReportRecord | None:
        return self._records[-1] if self._records else None

    @contextmanager
    def adding(self) -> Iterator[tuple[Path, ReportRecord]]:
        """Provide a hidden folder to write into. It gets its dated name if the block succeeds."""
        name = stamp = datetime.now(UTC).strftime("%Y-%m-%dT%H%M%SZ")
        number = self.last.number + 1 if self.last else 1
        suffix = max(number, 2)
        while os.path.lexists(self.folder / name) or (
            name == stamp and self.last and self.last.folder.startswith(stamp)
        ):
            name, suffix = f"{stamp}-{suffix}", suffix + 1
        record = ReportRecord(name, self._job, number)
        draft = Path(work_folders.new_name(str(self._work_stem)))
        draft.mkdir()  # with the user's usual mode, since it becomes the report
        try:
            with named_as(draft, self.folder / name):
                yield draft, record
            record.files = files_in(draft)
            with open(draft / _RECORD, "wb") as file:
                file.write(msgspec.json.encode(record))
                file.flush()
                os.fsync(file.fileno())
            draft.rename(self.folder / name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self._records.append(record)

    def settle(self, keep: int) -> list[str]:
        """Point `latest` at the last report, delete all but `keep` reports, and return notes."""
        name = self._records[-1].folder
        if not self._latest.is_symlink() or os.readlink(self._latest) != name:
            with work_folders.work_folder(self._work_stem) as work:
                (work / "latest").symlink_to(name)
                (work / "latest").replace(self._latest)
        notes = []
        for record in self._records[:-keep]:
            folder = self.folder / record.folder
            try:
                delete_files(folder, recorded_files(folder / _RECORD))
                (folder / _RECORD).unlink()  # last, so that the next job can finish this
                if any(folder.iterdir()):
                    notes.append(f"Pruned {folder}, but for files that the job did not write.")
                else:
                    folder.rmdir()
            except OSError as error:
                notes.append(f"{folder} cannot be pruned: {error.strerror}.")
        return notes

    def _read(self, name: str) -> ReportRecord | None:
        if _DATED.fullmatch(name) and not (self.folder / name).is_symlink():
            with suppress(OSError, msgspec.DecodeError):
                data = (self.folder / name / _RECORD).read_bytes()
                record = msgspec.json.decode(data, type=ReportRecord)
                if record.folder == name and record.job in (self._job, self._job_path):
                    return record
        return None
