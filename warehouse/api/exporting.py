"""The calls that export data, and those that run jobs."""

from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.api.handle import Handle, PathLike
from warehouse.output.table import Table

if TYPE_CHECKING:
    from collections.abc import Callable

    from warehouse.reports.jobs.running import JobResult


class Exporting(Handle):
    def export(self, out: PathLike, *names: str, format: str = "parquet") -> Table:
        """Write the tables and views named, or all, as parquet, csv or jsonl, with a manifest.

        Gives one row per file. Files in `out` that no export wrote are left alone.
        """
        from warehouse.reports.export import export

        with self._snapshot() as snapshot:
            return export(snapshot, out, format, names)

    @staticmethod
    def init_job(config: PathLike = "job.toml") -> Path:
        """Write a commented job file. One that exists is never overwritten."""
        from warehouse.reports.jobs.config import write_template

        return write_template(config)

    @staticmethod
    def run_job(
        config: PathLike, *, on_note: "Callable[[str], object]" = lambda text: None
    ) -> "JobResult":
        """Ingest, and write a report if anything is new. The job file names the warehouse.

        A failed gate raises nothing: it is in the result's `failed_gates`.
        """
        from warehouse.reports.jobs.running import run_job

        return run_job(config, on_note)

    @staticmethod
    def schedule_job(config: PathLike, cron: str = "0 6 * * *", *, systemd: bool = False) -> str:
        """A crontab line that runs the job, or a systemd service and timer. Installs nothing."""
        from warehouse.reports.jobs.schedule import schedule

        return schedule(config, cron, systemd=systemd)
