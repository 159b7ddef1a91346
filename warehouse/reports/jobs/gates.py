"""A job's gates, which fail when a candidate is significantly worse than its baseline."""

from warehouse.errors import WarehouseError
from warehouse.output.table import Table
from warehouse.reports.changes import Changes
from warehouse.reports.jobs.config import Job
from warehouse.results.compare import compare, is_regression
from warehouse.store.snapshot import Snapshot


def with_gates(changes: Changes, snapshot: Snapshot, job: Job) -> tuple[Changes, list[str]]:
    """Return the changes with each gate's comparison added, and a sentence for each failure.

    A gate that cannot be judged fails, so that a misspelt name does not pass for ever.
    """
    failures: list[str] = []
    failed: list[tuple[str, Table]] = []
    passed: list[tuple[str, Table]] = []
    for candidate, baseline in job.gates:
        name = f"{candidate} against {baseline}"
        try:
            table = compare(snapshot, job.selection, candidate, baseline)
        except WarehouseError as error:
            failures.append(f"Gate failed: {name} cannot be judged. {' '.join(str(error).split())}")
            continue
        if is_regression(table):
            failures.append(f"Gate failed: {candidate} is significantly worse than {baseline}.")
            failed.append((f"Gate failed: {name}", table))
        else:
            passed.append((f"Gate passed: {name}", table))
    verdict = ["Every gate passed."] if job.gates and not failures else failures
    summary = " ".join([changes.summary, *verdict])
    return Changes(summary, [*failed, *changes.sections, *passed]), failures
