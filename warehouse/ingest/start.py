"""Starting an ingest. Workers come first, so that they start up while DuckDB is imported."""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from warehouse.errors import UsageError
from warehouse.ingest.labels import Labels
from warehouse.ingest.options import IngestOptions, LabelOptions
from warehouse.ingest.runners import Inline, Runner, Workers, usual_jobs
from warehouse.ingest.scan import holds_at_least, require
from warehouse.ingest.settings import IngestSettings

if TYPE_CHECKING:
    from warehouse.ingest.summary import IngestSummary

_FEWEST_FOLDERS_FOR_WORKERS = 500


def ingest(
    database: str,
    wait: float,
    paths: Sequence[str],
    given: IngestOptions,
    *,
    allow_empty: bool = False,
) -> "IngestSummary":
    rest = dict(given)
    labels = Labels(**{k: rest.pop(k) for k in LabelOptions.__optional_keys__ & rest.keys()})  # type: ignore[arg-type]
    options = IngestSettings(labels, allow_empty=allow_empty, wait=wait, **rest)  # type: ignore[arg-type]
    if not paths:
        raise UsageError("Name at least one log root, run, episode, archive or payload file.")
    places = [path for path in paths if path != "-"]
    require(places)
    with closing(_runner([path for path in places if os.path.isdir(path)], options)) as runner:
        from warehouse.ingest import pipeline

        return pipeline.run(database, paths, options, runner)


def _runner(folders: list[str], options: IngestSettings) -> Runner:
    if options.scheduler:
        from warehouse.ingest.cluster import Cluster

        return Cluster(options.scheduler, list(map(os.path.realpath, folders)), options.wait)
    jobs = usual_jobs() if options.jobs is None else options.jobs
    is_worth_it = jobs > 1 and holds_at_least(folders, _FEWEST_FOLDERS_FOR_WORKERS)
    return Workers(jobs) if is_worth_it else Inline()
