"""The names of new runs. The name of a stored run changes only through `label --name`."""

import os
from collections import defaultdict
from collections.abc import Collection

from warehouse.ingest.catalog import Catalog
from warehouse.ingest.places import own_name
from warehouse.sources.discovery import location_of
from warehouse.store.layout import RunRow


def name_new_runs(catalog: Catalog, new_ids: Collection[int], ingest_id: int) -> None:
    """Give each new run as much of its path as tells it from the other runs of its source."""
    taken = {
        (catalog.source_of(id).name, run.name)
        for id, run in catalog.runs.items()
        if id not in new_ids
    }
    namesakes: dict[tuple[str, str], list[RunRow]] = defaultdict(list)
    for id, run in catalog.runs.items():
        if not run.archived_from:
            namesakes[catalog.source_of(id).name, run.base_name].append(run)
    for (source_name, _), runs in namesakes.items():
        if new := [run for run in runs if run.run_id in new_ids]:
            paths = {run.run_id: _path_names(catalog, run) for run in runs}
            for depth in range(1, max(map(len, paths.values())) + 1):
                names = ["/".join(paths[run.run_id][-depth:]) for run in new]
                endings = {tuple(path[-depth:]) for path in paths.values()}
                is_telling = len(endings) == len(set(map(tuple, paths.values())))
                is_longer = depth > 1 or len(runs) == 1 or (len(new) == 1 and new[0].is_named)
                if (
                    is_telling
                    and is_longer
                    and len(set(names)) == len(names)
                    and not any((source_name, name) in taken for name in names)
                ):
                    break
            else:
                names = [f"{run.base_name}#{run.run_id}" for run in new]
            for run, name in zip(new, names, strict=True):
                run.name = name
                taken.add((source_name, name))
                _infer_model(catalog, run)
    for run in (catalog.runs[id] for id in new_ids if id in catalog.runs):
        if parent := catalog.runs.get(run.archived_from or 0):
            run.name = run.base_name = f"{parent.name}@{ingest_id}"


def _infer_model(catalog: Catalog, run: RunRow) -> None:
    """Set the model that a run has without a label."""
    sources = catalog.sources_of(run.run_id)
    location = location_of(sources[0].path, sources[0].member) if sources else ""
    run.inferred_model = (
        catalog.source_of(run.run_id).infer_model(run.base_name, location) or run.name
    )


def _path_names(catalog: Catalog, run: RunRow) -> list[str]:
    """Return the folders above a run, then its name. A file that names its runs counts as one."""
    for source in catalog.sources_of(run.run_id)[:1]:
        location = location_of(source.path, source.member)
        file_name = own_name(catalog.source_of(run.run_id), source.path, source.member)
        is_called_after_file = not source.part or run.base_name.split("/")[0] == file_name
        above = os.path.dirname(location) if is_called_after_file else location
        return [*filter(None, above.split("/")), run.base_name]
    return [run.base_name]
