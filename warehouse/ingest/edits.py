"""Changes that read no logs: labelling runs, removing them, and storing results directly."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from warehouse.errors import UsageError, WarehouseError
from warehouse.files.decoding import clean
from warehouse.ingest.apply import Applier
from warehouse.ingest.labels import labels_from
from warehouse.ingest.naming import new_run
from warehouse.ingest.options import RelabelOptions
from warehouse.ingest.places import Place
from warehouse.ingest.plan_items import plan_items
from warehouse.ingest.plan_runs import run_given_by_name
from warehouse.ingest.stored import StoredCatalog, writing
from warehouse.sources.automata.entries import result_entry
from warehouse.sources.automata.payloads import AgentEvalResult
from warehouse.sources.registry import AUTOMATA
from warehouse.store.layout import RunRow
from warehouse.store.snapshot import open_snapshot

_MOST_NAMES = 40


@contextmanager
def _editing(database: str, wait: float) -> Iterator[StoredCatalog]:
    open_snapshot(database, wait).close()  # an edit never creates a warehouse
    with writing(database, wait) as stored:
        yield stored
        stored.save()
        stored.writer.publish()


def _matching(stored: StoredCatalog, patterns: Sequence[str]) -> list[RunRow]:
    if not patterns:
        raise UsageError("Name at least one run, or a glob such as 'GPT4o-*'.")
    catalog, chosen = stored.catalog, dict[int, RunRow]()
    for pattern in map(clean, patterns):
        runs = catalog.runs_named(pattern) or [
            catalog.runs[id] for (id,) in stored.fetch("from runs_matching($1)", [pattern])
        ]
        if not runs:
            names = ", ".join(sorted(run.name for run in catalog.runs.values())[:_MOST_NAMES])
            raise WarehouseError(f"No run matches {pattern!r}. The runs are: {names or 'none'}.")
        chosen |= {run.run_id: run for run in sorted(runs, key=lambda run: run.name)}
    return list(chosen.values())


def label(
    database: str, wait: float, patterns: Sequence[str], options: RelabelOptions
) -> list[str]:
    """Label, rename, archive or bring back the runs that match, and return their names."""
    labels, name, archive = labels_from(options), options.get("name"), options.get("archive")
    if not labels and name is None and archive is None:
        raise UsageError(
            "Give a label: --model, --agent, --benchmark-version, --suite, --ablation, --tag, "
            "--name, --archive or --no-archive."
        )
    with _editing(database, wait) as stored:
        runs = _matching(stored, patterns)
        if name is not None:
            _rename(stored, runs, clean(name))
        for run in runs:
            stored.catalog.set_labels(run.run_id, labels)
            if archive is not None:
                run.is_archived, run.is_pruned = archive, False
            if archive is False:
                run.archived_from = None
    return [run.name for run in runs]


def _rename(stored: StoredCatalog, runs: list[RunRow], name: str) -> None:
    if not name.strip():
        raise UsageError("--name needs a name.")
    if runs[1:]:
        names = ", ".join(run.name for run in runs[:_MOST_NAMES])
        raise UsageError(f"--name renames one run at a time, and these match: {names}.")
    [run] = runs
    if any(other is not run for other in stored.catalog.runs_named(name)):
        raise WarehouseError(
            f"There is a run called {name!r} already. It may be archived: see `runs --archived`."
        )
    run.name, run.is_named = name, True


def remove(
    database: str, wait: float, patterns: Sequence[str], confirm: Callable[[list[str]], bool]
) -> list[tuple[str, int]]:
    """Delete the runs that match, and return each one's name and number of episodes or results."""
    with _editing(database, wait) as stored:
        chosen = _matching(stored, patterns)
    if not confirm([run.name for run in chosen]):  # a person may take long, so no lock is held
        return []
    with _editing(database, wait) as stored:
        catalog = stored.catalog
        runs = [run for run in chosen if run.run_id in catalog.runs]
        sizes: dict[int, int] = {}
        for source, changes in stored.changes.items():
            if ids := [run.run_id for run in runs if run.kind in source.run_kinds]:
                sizes |= stored.rows(source).run_sizes()
                changes.delete_runs(ids)
        paths = {each.path for run in runs for each in catalog.sources_of(run.run_id)}
        for run in runs:
            catalog.drop_run(run.run_id)
        for path in paths:  # so that the next ingest reads the file again
            catalog.files.pop(path, None)
        unused = [path for path in paths if not catalog.sources_at(path)]
        stored.writer.execute(
            "delete from problems where origin in (select unnest($1::text[]))", [unused]
        )
    return [(run.name, sizes.get(run.run_id, 0)) for run in runs]


def store_results(
    database: str, wait: float, results: Iterable[AgentEvalResult], run: str | None
) -> int:
    """Add results, each as a new one, and count them."""
    # The results may come from the user's own code, which must not run while the lock is held.
    listed = [results] if isinstance(results, AgentEvalResult) else list(results)
    with writing(database, wait) as stored:
        applier, places = Applier(stored), dict[str, Place]()
        for result in listed:
            run_id, entry = result_entry(result, stored.spool)
            if not (name := clean(run_id or run or "")):
                raise UsageError("A result without a run_id needs the argument run=.")
            place = Place(source=AUTOMATA, path="", given_name=name, missing=[])
            places.setdefault(name, place).entries.append(entry)
        for place in places.values():
            id = run_given_by_name(stored.catalog, place) or applier.add_run(new_run(place))
            applier.apply_items(place, id, 0, plan_items(stored.catalog, place, id, 0))
        stored.publish(Counter(added=len(listed)), is_complete=True)
    return len(listed)
