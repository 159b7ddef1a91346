"""The runs and their sources, held in memory during a write and saved where they changed."""

import os
from collections import defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct, structs

from warehouse.errors import WarehouseError
from warehouse.files.decoding import clean
from warehouse.ingest.labels import Labels
from warehouse.sources.discovery import location_of
from warehouse.sources.flysearch.inference import infer_model
from warehouse.store.writer import Writer

EVALUATIONS = "evaluations"


class Run(Struct):
    run_id: int
    kind: str
    name: str
    base_name: str
    inferred_model: str
    inferred_agent: str | None = None
    inferred_version: str | None = None
    saw_cheats: bool = False
    is_synthetic: bool = False
    fingerprint: int | None = None
    model_label: str | None = None
    agent_label: str | None = None
    benchmark_version_label: str | None = None
    suite_label: str | None = None
    ablation_label: bool | None = None

    def is_labelled_otherwise(self, labels: Labels) -> bool:
        """Whether it has a label that these would change to another."""
        pairs = ((getattr(self, column), label) for column, label in labels.columns().items())
        return any(None not in pair and pair[0] != pair[1] for pair in pairs)


class Source(Struct):
    source_id: int
    run_id: int
    path: str
    member: str | None = None
    series: int | None = None
    is_default_run: bool = False

    @property
    def location(self) -> str:
        return location_of(self.path, self.member)

    @property
    def replaced_path(self) -> str:
        """A path that leads nowhere, for a source whose place another run has taken."""
        parent, name = os.path.split(self.path)
        return os.path.join(parent, f"replaced-{self.source_id}", name)


def names_matching(pattern: str, names: Collection[str]) -> list[str]:
    """The name that is `pattern`, or else those that match it as a glob."""
    if pattern in names:
        return [pattern]
    return sorted({name for name in names if fnmatchcase(name, pattern)})


_LOOKED_UP_BY = ("run_id", "path", "series")
_COLUMNS = {
    "runs": Run.__struct_fields__,
    "sources": Source.__struct_fields__,
    "run_tags": ("run_id", "key", "value"),
    "source_files": ("path", "stamp"),
}

_SUMMARY = """
with folders as (
    select run_id, count(*) filter (where state = 'template') > count(*) / 2 as is_mostly_templates
    from episode_folders where run_id in (select unnest($1)) group by run_id
), flights as (
    select
        run_id,
        -- 'detection_driven...' sorts after 'detection_cheater', as which an episode without
        -- detections looks.
        max(inferred_agent) as agent,
        if(count(distinct inferred_version) = 1, max(inferred_version), null) as version,
        bool_or(saw_cheats) as saw_cheats,
        bool_or(is_synthetic) as is_synthetic,
        if(count(*) > 1, sum(flight_digest) % 9223372036854775807, null) as fingerprint
    from episodes inner join scenario_parameters using (parameters_id)
    where run_id in (select unnest($1)) group by run_id
)
select
    run_id, if(is_mostly_templates and flights.run_id is null, 'scenario_set', 'flights'), agent,
    version, coalesce(saw_cheats, false), coalesce(is_synthetic, false), fingerprint
from folders full join flights using (run_id)
"""


class Catalog:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._saved = {
            table: set()
            if writer.is_new
            else set(writer.fetch(f"select {', '.join(columns)} from {table}"))
            for table, columns in _COLUMNS.items()
        }
        self.runs = {row[0]: Run(*row) for row in sorted(self._saved["runs"])}
        self.sources = {row[0]: Source(*row) for row in sorted(self._saved["sources"])}
        self.tags = {(run_id, key): value for run_id, key, value in self._saved["run_tags"]}
        self.stamps: dict[str, int | None] = {row[0]: row[1] for row in self._saved["source_files"]}
        self.changed_runs: set[int] = set()  # whose episodes changed since the last `save`
        self.highest_run_id = max(self.runs, default=0)
        if not writer.is_new:
            [(given_out,)] = writer.fetch("select coalesce(max(highest_run_id), 0) from ingests")
            self.highest_run_id = max(self.highest_run_id, given_out)
        self._highest_source_id = max(self.sources, default=0)
        self._highest_series = 0
        # Fine-tuning leaves runs by the ten thousand, so no look-up goes through all of them.
        self._run_ids: dict[str, set[int]] = defaultdict(set)
        self._source_ids: dict[tuple[str, object], set[int]] = defaultdict(set)
        for run in self.runs.values():
            self._run_ids[run.base_name].add(run.run_id)
        for source in self.sources.values():
            self._index(source)

    def add_run(self, name: str, kind: str, location: str = "") -> Run:
        self.highest_run_id += 1
        run = Run(self.highest_run_id, kind, name, name, infer_model(name, location))
        self.runs[run.run_id] = run
        self._run_ids[name].add(run.run_id)
        return run

    def add_source(
        self, run_id: int, path: str, member: str | None = None, series: int | None = None
    ) -> Source:
        self._highest_source_id += 1
        source = Source(self._highest_source_id, run_id, path, member, series)
        self.sources[source.source_id] = source
        self._index(source)
        return source

    def new_series(self) -> int:
        return self._highest_series + 1

    def change_source(self, source: Source, **fields: object) -> None:
        self._unindex(source)
        for name, value in fields.items():
            setattr(source, name, value)
        self._index(source)

    def drop_source(self, source: Source) -> None:
        del self.sources[source.source_id]
        self._unindex(source)
        self.stamps.pop(source.path, None)

    def drop_run(self, run_id: int) -> None:
        self._run_ids[self.runs.pop(run_id).base_name].remove(run_id)
        self.tags = {key: value for key, value in self.tags.items() if key[0] != run_id}
        for source in self.sources_of(run_id):
            self.drop_source(source)

    def sources_of(self, run_id: int) -> list[Source]:
        return self._sources_with("run_id", run_id)

    def sources_at(self, path: str) -> list[Source]:
        return self._sources_with("path", path)

    def sources_in(self, series: int | None) -> list[Source]:
        return self._sources_with("series", series)

    def runs_called(self, base_name: str) -> list[Run]:
        return [self.runs[run_id] for run_id in sorted(self._run_ids.get(base_name, ()))]

    def rename(self, run: Run, name: str, location: str = "") -> None:
        self._run_ids[run.base_name].remove(run.run_id)
        self._run_ids[name].add(run.run_id)
        run.name = run.base_name = name
        run.inferred_model = infer_model(name, location)

    def matching(self, pattern: str) -> list[Run]:
        runs = sorted(self.runs.values(), key=lambda run: run.name)
        if found := set(names_matching(pattern, [run.name for run in runs])):
            return [run for run in runs if run.name in found]
        names = ", ".join(run.name for run in runs[:40]) or "none"
        raise WarehouseError(f"No run matches {pattern!r}. The runs are: {names}.")

    def label(self, run: Run, labels: Labels) -> None:
        for column, label in labels.columns().items():
            setattr(run, column, label)
        for key, value in labels.tags.items():
            self.tags[run.run_id, clean(key)] = clean(str(value))
            if value == "":
                del self.tags[run.run_id, clean(key)]

    def save(self) -> None:
        """Write the rows that differ from those stored."""
        self._summarise()
        self._name_runs()
        current: dict[str, set[tuple[Any, ...]]] = {
            "runs": set(map(structs.astuple, self.runs.values())),
            "sources": set(map(structs.astuple, self.sources.values())),
            "run_tags": {(*key, value) for key, value in self.tags.items()},
            "source_files": set(self.stamps.items()),
        }
        for table, rows in current.items():
            columns, saved = _COLUMNS[table], self._saved[table]
            stale = {row[0] for row in saved - rows}
            if stale:
                self._writer.execute(
                    f"delete from {table} where {columns[0]} in (select unnest($1))", [list(stale)]
                )
            fresh = [row for row in rows if row[0] in stale or row not in saved]
            fresh.sort(key=lambda row: row[:2] if table == "run_tags" else row[:1])
            self._writer.insert(table, [dict(zip(columns, row, strict=True)) for row in fresh])
        self._saved = current

    def _sources_with(self, field: str, value: object) -> list[Source]:
        return [self.sources[key] for key in sorted(self._source_ids.get((field, value), ()))]

    def _index(self, source: Source) -> None:
        self._highest_series = max(self._highest_series, source.series or 0)
        for field in _LOOKED_UP_BY:
            self._source_ids[field, getattr(source, field)].add(source.source_id)

    def _unindex(self, source: Source) -> None:
        for field in _LOOKED_UP_BY:
            self._source_ids[field, getattr(source, field)].remove(source.source_id)

    def _summarise(self) -> None:
        changed, self.changed_runs = self.changed_runs & self.runs.keys(), set()
        for run_id, *summary in self._writer.fetch(_SUMMARY, [list(changed)]) if changed else ():
            run = self.runs[run_id]
            run.kind, run.inferred_agent, run.inferred_version = summary[:3]
            run.saw_cheats, run.is_synthetic, run.fingerprint = summary[3:]

    def _name_runs(self) -> None:
        """Runs that share a folder name get as much of their paths as tells them apart."""
        parents: dict[int, list[str]] = {}
        for source in self.sources.values():
            parents.setdefault(source.run_id, source.location.strip("/").split("/")[:-1])
        namesakes = defaultdict(list)
        for run in self.runs.values():
            if run.kind != EVALUATIONS:
                namesakes[run.base_name].append(run)
        for name, runs in namesakes.items():
            paths = [[*parents.get(run.run_id, ()), name] for run in runs]
            for depth in range(1, max(map(len, paths)) + 1):
                names = ["/".join(path[-depth:]) for path in paths]
                if len(set(names)) == len(names):
                    break
            else:
                names = [f"{name}#{run.run_id}" for run in runs]
            for run, telling_name in zip(runs, names, strict=True):
                run.name = telling_name
