"""The keys of a job file, with their types and defaults. `template.toml` explains each."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, get_origin, get_type_hints

import msgspec

from warehouse.ingest.options import IngestOptions
from warehouse.jobs import outputs
from warehouse.jobs.sections import (
    Count,
    Duration,
    Flag,
    JobSection,
    Number,
    Seconds,
    Tags,
    Text,
    Texts,
    TimeLimit,
    Words,
)
from warehouse.store import DEFAULT_WAIT_S

# How a job file writes each type that an option of `ingest` has.
_KEY_TYPES: dict[object, Any] = {
    str | None: Text,
    bool | None: Flag,
    bool: Flag,
    int | None: Count,
    Mapping[str, str]: Tags,
}


class _InputsBase(JobSection, frozen=True):
    paths: Texts
    strict: Flag = False


if TYPE_CHECKING:
    InputsSection = _InputsBase
else:  # it also has a key for every option of `ingest`, except for the callbacks
    InputsSection = msgspec.defstruct(
        "InputsSection",
        [
            (name, _KEY_TYPES[kind] | None, None)
            for name, kind in get_type_hints(IngestOptions).items()
            if get_origin(kind) is not Callable
        ],
        bases=(_InputsBase,),
        frozen=True,
    )


class LabelsSection(JobSection, frozen=True):
    runs: Texts
    model: Text | None = None
    agent: Text | None = None
    benchmark_version: Text | None = None
    suite: Text | None = None
    ablation: Flag | None = None
    tags: Tags | None = None


class FiltersSection(JobSection, frozen=True):
    """The fields of `Selection`, which has the defaults and checks the values."""

    source: Texts | None = None
    run: Texts | None = None
    model: Texts | None = None
    agent: Texts | None = None
    suite: Texts | None = None
    environment: Texts | None = None
    benchmark_version: Texts | None = None
    tags: Tags | None = None
    where: Text | None = None
    unscored: Text | None = None
    says: Text | None = None
    says_regex: Text | None = None
    criterion: Text | None = None
    threshold: Number | None = None
    scorer: Text | None = None
    metric: Text | None = None
    replicate: Text | None = None
    cluster: Text | None = None
    ci: Text | None = None
    confidence: Number | None = None
    prices: Text | None = None


class GatesSection(JobSection, frozen=True):
    candidate: Text = ""
    baseline: Text = ""
    margin: Number | None = None
    max_silence: Duration | None = None
    replicate: Text | None = None


class JobFile(JobSection, frozen=True):
    warehouse: Text = ""
    logs: Texts = ()
    reports: Text = ""
    keep: Count = 10
    prune: Flag = False
    tags_from: Text = ""
    task_key: Text = ""
    wait: Seconds = DEFAULT_WAIT_S
    on_failure: Words | None = None
    on_report: Words | None = None
    command_timeout: TimeLimit = 120.0
    inputs: list[InputsSection] | None = None
    labels: list[LabelsSection] | None = None
    filters: FiltersSection = FiltersSection()
    site: outputs.SiteOutput | None = None
    tables: outputs.TablesOutput | None = None
    plots: outputs.PlotsOutput | None = None
    paper: outputs.PaperOutput | None = None
    appendix: outputs.AppendixOutput | None = None
    data: outputs.DataOutput | None = None
    sql: outputs.SqlOutput | None = None
    gates: list[GatesSection] | None = None
