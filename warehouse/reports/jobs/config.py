"""The job file."""

import json
import os
import tomllib
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from warehouse.errors import InputError, UsageError, WarehouseError
from warehouse.files.decoding import decode_text
from warehouse.ingest.options import RelabelOptions
from warehouse.reports.jobs.keys import Keys
from warehouse.reports.jobs.outputs import Output, read_outputs
from warehouse.results.selection import FILTERS, Selection
from warehouse.sources.discovery import is_within
from warehouse.store import DEFAULT_WAIT_S


class LabelRule(NamedTuple):
    key: str
    runs: tuple[str, ...]
    labels: RelabelOptions


class Gate(NamedTuple):
    candidate: str
    baseline: str


@dataclass(frozen=True)
class Job:
    """A job file that has been checked. Paths are absolute."""

    file: Path
    text: str
    warehouse: Path
    logs: list[Path]
    reports: Path
    keep: int
    prune: bool
    wait: float
    labels: list[LabelRule]
    selection: Selection
    outputs: list[Output]
    gates: list[Gate]


def write_template(config: str | os.PathLike[str], warehouse: str | None) -> Path:
    path = Path(config).expanduser().absolute()
    text = resources.files(__package__).joinpath("template.toml").read_bytes()
    if warehouse:
        is_nearby = Path(warehouse).is_relative_to(path.parent)
        name = os.path.relpath(warehouse, path.parent) if is_nearby else warehouse
        text = text.replace(
            b'"flysearch.duckdb"', os.fsencode(json.dumps(name, ensure_ascii=False))
        )
    if os.path.lexists(path):
        raise WarehouseError(
            f"{config} exists, and is not overwritten. Name another with --config."
        )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "xb") as file:
            file.write(text)
    except OSError as error:
        raise WarehouseError(f"{config} cannot be written: {error.strerror}.") from None
    return path


def load_job(config: str | os.PathLike[str], default_warehouse: str | None = None) -> Job:
    """Read a job file, or raise one error that names every mistake in it."""
    file = Path(config).expanduser().absolute()
    text, values = _parse(file)
    keys = Keys(values)
    warehouse = _path(file, keys.get("warehouse", str) or default_warehouse or "flysearch.duckdb")
    job = Job(
        file=file,
        text=text,
        warehouse=warehouse,
        logs=[_path(file, name) for name in keys.texts("logs")],
        reports=_path(file, keys.get("reports", str) or "reports"),
        keep=keys.count("keep", 10),
        prune=keys.get("prune", bool, False),
        wait=keys.get("wait", float, DEFAULT_WAIT_S),
        labels=[_label_rule(each) for each in keys.tables("labels")],
        selection=_selection(keys.table("filters") or Keys({})),
        outputs=read_outputs(keys, lambda name: _path(file, name)),
        gates=[_gate(each) for each in keys.tables("gates")],
    )
    if not job.wait >= 0:
        keys.mistake("wait", f"expected seconds, from 0 up; found {job.wait}")
    _check_places(job, keys)
    if mistakes := keys.mistakes():
        raise mistaken(file, mistakes)
    return job


def require_warehouse(job: Job, wanted: str | None) -> None:
    """Refuse a job that is about another warehouse than the one that the caller chose."""
    if wanted and os.path.realpath(wanted) != os.path.realpath(job.warehouse):
        raise UsageError(
            f"{job.file} is a job for {job.warehouse}, but this handle is for {wanted}. Set "
            "`warehouse` in the job file, or call the method on the class Warehouse itself."
        )


def mistaken(file: Path, mistakes: list[str]) -> WarehouseError:
    return WarehouseError("\n  ".join([f"{file} needs mending, so nothing was done:", *mistakes]))


def _parse(file: Path) -> tuple[str, dict[str, Any]]:
    try:
        text = decode_text(file.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    except FileNotFoundError:
        raise WarehouseError(f"There is no job file {file}. `report --init` writes one.") from None
    except OSError as error:
        raise WarehouseError(f"{file}: {error.strerror}.") from None
    except InputError as error:
        raise WarehouseError(f"{file}: {error}.") from None
    try:
        return text, tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise WarehouseError(f"{file} is not valid TOML: {error}.{_line(text, error)}") from None


def _line(text: str, error: Exception) -> str:
    """The line that the parser stopped at, which shows the key, and the likely fix."""
    number = str(error).rpartition("at line ")[2].partition(",")[0]
    line = text.split("\n")[int(number) - 1 if number.isdigit() else -1].strip()
    hint = ""
    if "\\" in line:
        hint = "\nText with a backslash goes in 'single quotes'."
    elif not line.isascii():
        hint = "\nTOML takes only straight quotes and plain spaces."
    return f"\n  {line[:200]}{hint}" if line else ""


def _path(file: Path, name: str) -> Path:
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        raise WarehouseError(f"{file}: the path {name} needs a UTF-8 locale.") from None
    return file.parent / os.path.expanduser(name)


def _check_places(job: Job, keys: Keys) -> None:
    for root in job.logs:
        if not os.path.exists(root):
            keys.mistake("logs", f"there is nothing at {root}")
        elif os.path.realpath(root) == os.path.realpath(job.reports):
            keys.mistake("reports", f"{job.reports} is a log root; name a folder of its own")
    if os.path.isdir(job.warehouse):
        keys.mistake("warehouse", f"{job.warehouse} is a folder; name a file")
    elif not keys.values.get("logs") and not os.path.exists(job.warehouse):
        keys.mistake("logs", f"is required, since there is no warehouse at {job.warehouse} yet")
    for key, folder in (("reports", job.reports), ("warehouse", job.warehouse.parent)):
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not os.path.isdir(nearest):
            keys.mistake(key, f"{nearest} is not a folder")
        elif (key == "reports" or job.logs) and not os.access(nearest, os.W_OK):
            keys.mistake(key, f"{nearest} cannot be written to")
    if is_within(os.path.realpath(job.reports), os.path.realpath(job.warehouse)):
        keys.mistake("reports", "is the warehouse's path; name a folder of its own")


def _label_rule(keys: Keys) -> LabelRule:
    keys.require("runs")
    runs = keys.texts("runs")
    texts = {key: keys.get(key, str) for key in ("model", "agent", "benchmark_version", "suite")}
    ablation, tags = keys.get("ablation", bool), keys.pairs("tags")
    if tags.pop("", None) is not None:
        keys.mistake("tags", "a tag needs a name")
    if keys.values.keys() <= {"runs"}:
        keys.mistake("", f"sets no label; give {', '.join(texts)}, ablation or tags")
    given: Any = {**texts, "ablation": ablation, "tags": tags or None}
    labels: Any = {key: value for key, value in given.items() if value is not None}
    return LabelRule(keys.prefix + "runs", runs, labels)


def _selection(keys: Keys) -> Selection:
    given: dict[str, Any] = {name: keys.texts(name) for name in FILTERS}
    given["tags"] = keys.pairs("tags")
    for key, kind in (
        ("where", str),
        ("criterion", str),
        ("threshold", float),
        ("ci", str),
        ("confidence", float),
    ):
        if (value := keys.get(key, kind)) is not None:
            try:
                Selection(**{key: value})
                given[key] = value
            except UsageError as error:
                keys.mistake(key, str(error))
    return Selection(**given)


def _gate(keys: Keys) -> Gate:
    keys.require("candidate", "baseline")
    gate = Gate(keys.get("candidate", str), keys.get("baseline", str))
    if gate.candidate and gate.candidate == gate.baseline:
        keys.mistake("baseline", "is the same as the candidate")
    return gate
