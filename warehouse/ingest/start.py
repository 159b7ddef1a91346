"""Starting an ingest. Workers come first, so that they start up while DuckDB is imported."""

import os
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from warehouse.errors import UsageError
from warehouse.ingest.executors.local import Executor, Workers, usual_jobs
from warehouse.ingest.options import IngestOptions
from warehouse.sources.inventory import holds_at_least, require

if TYPE_CHECKING:
    from warehouse.ingest.summary import IngestSummary

_FEWEST_FOLDERS_FOR_WORKERS = 500


def ingest(
    database: str,
    wait: float,
    paths: Sequence[str],
    options: IngestOptions,
    *,
    allow_empty: bool = False,
    is_watching: bool = False,
) -> "IngestSummary":
    """Ingest the paths. Finding no results at all is an error, unless `allow_empty` is set.

    With `is_watching`, a file whose last line is being written is left for a later pass.
    """
    if not paths:
        raise UsageError("Name at least one log root, run, episode, archive or payload file.")
    on_disk = [path for path in paths if path != "-"]
    require(on_disk)
    folders = [path for path in on_disk if os.path.isdir(path)]
    with closing(_executor(folders, options, wait)) as executor:
        from warehouse.ingest.pipeline import run_ingest
        from warehouse.ingest.restore import restore_first

        run = partial(run_ingest, database, wait, is_watching=is_watching)
        if not (restored := restore_first(database, wait, paths, options)):
            return run(paths, options, executor, allow_empty=allow_empty)
        if not restored.paths_left:
            return restored.summary
        rest = run(restored.paths_left, options, executor, allow_empty=True)
        return restored.followed_by(rest)


def _executor(folders: list[str], options: IngestOptions, wait: float) -> Executor:
    if scheduler := options.get("scheduler"):
        from warehouse.ingest.executors.cluster import Cluster

        return Cluster(scheduler, list(map(os.path.realpath, folders)), wait)
    jobs = options.get("jobs") or usual_jobs()
    is_worth_it = jobs > 1 and holds_at_least(folders, _FEWEST_FOLDERS_FOR_WORKERS)
    return Workers(jobs) if is_worth_it else Executor()
