"""SWE-bench: the summary `MODEL.RUN_ID.json`, and the `report.json` of each task that was tested.

The published rate is over all of the dataset's tasks, so errors, empty patches and tasks that were
not submitted are failures.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from warehouse.errors import InputError
from warehouse.files import limits
from warehouse.files.names import split_ending
from warehouse.sources.harnesses.files import has_keys, read_json
from warehouse.sources.harnesses.protocol import HarnessRow, HarnessRun

_LOGS = "logs/run_evaluation"
# The summary's lists, each with the reason for a failure. A task goes by the first that has it.
_LISTS = {
    "resolved": None,
    "empty_patch": "The patch is empty.",
    "error": "The evaluation ended with an error.",
    "unresolved": "The patch does not resolve the issue.",
    "incomplete": "No patch was submitted.",
}


class SweBenchCounts(Struct):
    total_instances: Annotated[int, Meta(ge=0, le=limits.TABLE_ROWS)]
    resolved_instances: int


def locate(path: Path) -> Path | None:
    if has_keys(path, "total_instances", "resolved_instances"):
        return path
    report = path if path.name == "report.json" else path / "report.json"
    if not has_keys(report, "patch_exists", "resolved"):
        return None
    task, model, run, top = (*report.parents, *[report.parent] * 3)[:4]
    if top.name == "run_evaluation":
        name = f"{model.name}.{run.name}.json"
        places = [folder / name for folder in task.parents[:6]]
        return next(filter(Path.exists, places), top.parent.parent / name)
    nearby = (file for folder in task.parents[:2] for file in sorted(folder.glob("*.json")))
    summaries = (file for file in nearby if has_keys(file, "total_instances", "resolved_ids"))
    return next(summaries, model / "MODEL.RUN_ID.json")


def read(path: Path) -> Iterator[HarnessRun]:
    summary, counts = read_json(path, dict[str, Any]), read_json(path, SweBenchCounts)
    total, (model, run, logs) = counts.total_instances, _names(path)
    if "resolved_ids" not in summary:
        raise InputError("has only totals, and not the list resolved_ids that the harness writes")
    kinds: dict[str, str] = {}
    for kind in _LISTS:
        kinds = dict.fromkeys(summary.get(f"{kind}_ids") or (), kind) | kinds
    for number in range(total - len(kinds)):  # an old summary does not name what it lacks
        kinds[f"unnamed task {number + 1}"] = "incomplete"
    rows = []
    for task, kind in sorted(kinds.items()):
        row = HarnessRow(task, float(kind == "resolved"), _LISTS[kind])
        row.parameters = {"status": kind, "run_id": run}
        if cause := (summary.get("failure_reasons") or {}).get(task):
            row.reason = f"{row.reason} The harness puts it down to {cause}."
        if logs and (path.parent / logs / task / "report.json").is_file():
            row.file = f"{logs}/{task}/report.json"
            row.reason = row.reason and row.reason + _failed_tests(path.parent / row.file, task)
        rows.append(row)
    yield HarnessRun(
        model.replace("__", "/"),
        (logs and _dataset(path.parent / logs)) or f"SWE-bench ({total} tasks)",
        rows,
        stated_rate=counts.resolved_instances / total if total else None,
        is_unfinished=bool(summary.get("pending_ids")),
        guessed=("model", "suite"),
    )


def _names(path: Path) -> tuple[str, str, str]:
    """Return the model, the run, and the folder of its logs if that is near.

    Both names may have dots. Without the logs, we split at the last dot outside a version number.
    """
    stem = split_ending(path.name)[0]
    splits = [(stem[: dot.start()], stem[dot.end() :]) for dot in re.finditer(r"\.", stem)]
    for model, run in splits:
        for logs in (f"{above}{_LOGS}/{run}/{model}" for above in ("", "../")):
            if (path.parent / logs).is_dir():
                return model, run, logs
    dot = re.fullmatch(r"(.+)\.(?!\d\d?(?:\D|$))(.+)", stem) or re.fullmatch(r"(.*\D)\.(.+)", stem)
    return (dot[1], dot[2], "") if dot else (stem, "", "")


def _dataset(logs: Path) -> str | None:
    """Return the dataset's name, which only newer releases write beside the logs."""
    if not has_keys(file := logs.with_name("run.json"), "dataset"):
        return None
    run = read_json(file, dict[str, Any])
    name, split = str(run["dataset"]).rpartition("/")[2], run.get("split") or "test"
    return name if split == "test" else f"{name} ({split})"


def _failed_tests(report: Path, task: str) -> str:
    try:
        status = read_json(report)[task]["tests_status"]
        unmended, broken = (len(status[key]["failure"]) for key in ("FAIL_TO_PASS", "PASS_TO_PASS"))
    except (InputError, KeyError, TypeError):  # the summary has the verdict in any case
        return ""
    return f" Tests that still fail: {unmended}. Tests that it breaks: {broken}."
