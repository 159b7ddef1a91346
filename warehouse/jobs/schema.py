"""The keys of a job file, with their types and defaults. `template.toml` explains each."""

from warehouse.jobs import outputs
from warehouse.jobs.sections import (
    Count,
    Flag,
    JobSection,
    Number,
    Seconds,
    Tags,
    Text,
    Texts,
)
from warehouse.store import DEFAULT_WAIT_S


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
    candidate: Text
    baseline: Text
    margin: Number | None = None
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
