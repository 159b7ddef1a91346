"""Writing a new job file, and reading and checking an existing one."""

import json
import os
import tomllib
from dataclasses import dataclass
from datetime import timedelta
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from warehouse.errors import InputError, UsageError, WarehouseError
from warehouse.files.decoding import decode_text
from warehouse.ingest.options import RelabelOptions
from warehouse.jobs.input_sections import JobInput, read_inputs
from warehouse.jobs.outputs import JobOutput, SiteOutput
from warehouse.jobs.paths import job_path
from warehouse.jobs.schema import FiltersSection, GatesSection, JobFile, LabelsSection
from warehouse.jobs.sections import JobSection, SectionReader
from warehouse.output.files import replacing
from warehouse.trials.selection import Selection

NEW, PREVIOUS = "@new", "@previous"
_TIME_UNITS = {"s": "second", "m": "minute", "h": "hour", "d": "day"}


class LabelRule(NamedTuple):
    key: str  # how messages name the rule, such as labels[2].runs
    runs: tuple[str, ...]
    labels: RelabelOptions


class Gate(NamedTuple):
    """One that only watches for silence has no baseline, and needs no candidate."""

    candidate: str
    baseline: str
    margin: float | None
    replicate: str | None
    max_silence: tuple[timedelta, str] | None  # the time, and the same in words

    @property
    def is_nightly(self) -> bool:
        return self.baseline == PREVIOUS or (self.candidate == NEW and bool(self.baseline))


@dataclass(frozen=True)
class Job:
    """A job file that has been checked. Paths are absolute."""

    file: Path
    text: str
    warehouse: Path
    inputs: list[JobInput]
    reports: Path
    keep: int
    wait: float
    labels: list[LabelRule]
    selection: Selection
    outputs: list[JobOutput]
    sql_texts: dict[str, str]  # the contents of its SQL files, by file name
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
    with replacing(path) as draft:
        draft.write_bytes(text)
    return path


def load_job(config: str | os.PathLike[str], default_warehouse: str | None = None) -> Job:
    """Read a job file, or raise one error that names every mistake in it."""
    file = Path(config).expanduser().absolute()
    text, values = _parse(file)
    reader = SectionReader(JobFile)
    given = reader.read(JobFile, values)
    warehouse = job_path(file, given.warehouse or default_warehouse or "flysearch.duckdb")
    reports = job_path(file, given.reports or "reports")
    outputs = [each for each in structs.astuple(given) if isinstance(each, JobOutput)]
    job = Job(
        file=file,
        text=text,
        warehouse=warehouse,
        inputs=read_inputs(file, given, (file, warehouse, reports), reader),
        reports=reports,
        keep=given.keep,
        wait=given.wait,
        labels=[_label_rule(each, n, reader) for n, each in enumerate(given.labels or (), 1)],
        selection=_selection(file, given.filters, reader),
        outputs=outputs or [SiteOutput()],
        sql_texts=_read_sql_files(file, given.sql.files, reader) if given.sql else {},
        gates=[_gate(each, n, reader) for n, each in enumerate(given.gates or (), 1)],
    )
    _check_places(job, reader)
    if not (values.get("logs") or values.get("inputs")) and not os.path.exists(job.warehouse):
        reader.mistake("logs", f"is required, since there is no warehouse at {job.warehouse} yet")
    if reader.mistakes:
        raise mistaken(file, reader.mistakes)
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
        text = _read_text(file)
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
    """Quote the line that the TOML parser stopped at, and add the likely fix."""
    number = str(error).rpartition("at line ")[2].partition(",")[0]
    line = text.split("\n")[int(number) - 1 if number.isdigit() else -1].strip()
    hint = ""
    if "\\" in line:
        hint = "\nText with a backslash goes in 'single quotes'."
    elif not line.isascii():
        hint = "\nTOML takes only straight quotes and plain spaces."
    return f"\n  {line[:200]}{hint}" if line else ""


def _check_places(job: Job, reader: SectionReader) -> None:
    for key, root in ((each.key, path) for each in job.inputs for path in each.paths):
        if not os.path.exists(root):
            reader.mistake(key, f"there is nothing at {root}")
        elif os.path.realpath(root) == os.path.realpath(job.reports):
            reader.mistake("reports", f"{job.reports} is a log root; name a folder of its own")
    if os.path.isdir(job.warehouse):
        reader.mistake("warehouse", f"{job.warehouse} is a folder; name a file")
    for key, folder in (("reports", job.reports), ("warehouse", job.warehouse.parent)):
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not os.path.isdir(nearest):
            reader.mistake(key, f"{nearest} is not a folder")
        elif (key == "reports" or job.inputs) and not os.access(nearest, os.W_OK):
            reader.mistake(key, f"{nearest} cannot be written to")
    if Path(os.path.realpath(job.reports)).is_relative_to(os.path.realpath(job.warehouse)):
        reader.mistake("reports", "is the warehouse's path; name a folder of its own")


def _given_keys(section: JobSection) -> Any:
    return {key: value for key, value in structs.asdict(section).items() if value is not None}


def _label_rule(section: LabelsSection, number: int, reader: SectionReader) -> LabelRule:
    key, labels = f"labels[{number}]", _given_keys(section)
    runs = labels.pop("runs")
    if "" in labels.get("tags", {}):
        reader.mistake(f"{key}.tags", "a tag needs a name")
    if not labels and not any(each.startswith(f"{key}.") for each in reader.mistakes):
        reader.mistake(
            key, f"sets no label; give one of {', '.join(section.__struct_fields__[1:])}"
        )
    return LabelRule(f"{key}.runs", runs, labels)


def _selection(file: Path, section: FiltersSection, reader: SectionReader) -> Selection:
    """Try each filter alone, so that every wrong one is named."""
    valid = {}
    given = _given_keys(section)
    if section.prices:
        given["prices"] = job_path(file, section.prices)
    for key, value in given.items():
        try:
            Selection.of(**{key: value})
            valid[key] = value
        except UsageError as error:
            reader.mistake(f"filters.{key}", str(error))
    return Selection.of(**valid)


def _gate(section: GatesSection, number: int, reader: SectionReader) -> Gate:
    key, candidate, baseline = f"gates[{number}]", section.candidate, section.baseline
    silence = _duration(section.max_silence) if section.max_silence else None
    gate = Gate(candidate, baseline, section.margin, section.replicate, silence)
    is_mistyped = any(each.startswith(f"{key}.") for each in reader.mistakes)
    if (baseline or section.margin is not None or not silence) and not is_mistyped:
        for side in ("candidate", "baseline"):
            if not getattr(section, side):
                reader.mistake(f"{key}.{side}", "is required")
    if candidate and candidate == baseline:
        reader.mistake(f"{key}.baseline", "is the same as the candidate")
    elif candidate == PREVIOUS or baseline == NEW:
        reader.mistake(key, f"{NEW} can only be the candidate, and {PREVIOUS} only the baseline")
    if section.margin is not None and not 0 < section.margin < 1:
        reader.mistake(f"{key}.margin", "must be a fraction, such as 0.05 for 5 points")
    if gate.is_nightly and section.replicate:
        reader.mistake(f"{key}.replicate", "is only for two named sides; set it under [filters]")
    return gate


def _duration(text: str) -> tuple[timedelta, str]:
    count, unit = float(text[:-1]), _TIME_UNITS[text[-1]]
    return timedelta(**{f"{unit}s": count}), f"{count:g} {unit}{'s' * (count != 1)}"


def _read_sql_files(file: Path, names: tuple[str, ...], reader: SectionReader) -> dict[str, str]:
    texts: dict[str, str] = {}
    for path in (job_path(file, name) for name in names):
        if any(Path(name).stem.casefold() == path.stem.casefold() for name in texts):
            reader.mistake("sql.files", f"two results would be named {path.stem}; rename {path}")
        try:
            texts[path.name] = _read_text(path)
        except OSError as error:
            reader.mistake("sql.files", f"{path}: {error.strerror}")
        except InputError as error:
            reader.mistake("sql.files", f"{path}: {error}")
    return texts


def _read_text(path: Path) -> str:
    return decode_text(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
