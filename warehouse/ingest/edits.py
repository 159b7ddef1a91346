"""Changes that read no logs: labelling runs, removing them, storing results directly."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from warehouse.errors import UsageError
from warehouse.files.decoding import clean
from warehouse.ingest.catalog import Catalog, Run
from warehouse.ingest.eval_rows import EvalStore, Incoming
from warehouse.ingest.labels import Labels
from warehouse.ingest.options import RelabelOptions
from warehouse.ingest.removal import Remover
from warehouse.ingest.session import Session
from warehouse.sources.automata.payloads import AgentEvalResult
from warehouse.store.snapshot import open_snapshot
from warehouse.store.writer import Writer


@contextmanager
def _editing(database: str, wait: float) -> Iterator[tuple[Writer, Catalog]]:
    open_snapshot(database, wait).close()  # an edit never creates a warehouse
    with Writer(database, wait) as writer:
        catalog = Catalog(writer)
        yield writer, catalog
        catalog.save()
        writer.publish()


def _matching(catalog: Catalog, patterns: Sequence[str]) -> list[Run]:
    if not patterns:
        raise UsageError("Name at least one run, or a glob such as 'GPT4o-*'.")
    runs = {run.run_id: run for pattern in patterns for run in catalog.matching(pattern)}
    return list(runs.values())


def label(
    database: str, wait: float, patterns: Sequence[str], options: RelabelOptions
) -> list[str]:
    """Label the runs that match, and give their names."""
    labels = Labels(**options)  # type: ignore[misc]
    if labels == Labels():
        raise UsageError(
            "Give a label: --model, --agent, --benchmark-version, --suite, --ablation or --tag."
        )
    with _editing(database, wait) as (_, catalog):
        runs = _matching(catalog, patterns)
        for run in runs:
            catalog.label(run, labels)
    return [run.name for run in runs]


def remove(
    database: str, wait: float, patterns: Sequence[str], confirm: Callable[[list[str]], bool]
) -> list[tuple[str, int]]:
    """Remove the runs that match, and give each one's name and number of episodes or results."""
    with _editing(database, wait) as (_, catalog):
        chosen = _matching(catalog, patterns)
    if not confirm([run.name for run in chosen]):  # a person may take long, so no lock is held
        return []
    with _editing(database, wait) as (writer, catalog):
        remover = Remover(writer, catalog)
        runs = [run for run in chosen if run.run_id in catalog.runs]
        files = {each.path for run in runs for each in catalog.sources_of(run.run_id)}
        removed = [(run.name, remover.run(run.run_id)) for run in runs]
        files -= {source.path for source in catalog.sources.values()}
        writer.execute("delete from problems where origin in (select unnest($1))", [list(files)])
        remover.orphans()
    return removed


def store_results(
    database: str, wait: float, results: Iterable[AgentEvalResult], run: str | None
) -> int:
    """Add results, each as a new one, and count them."""
    by_run: dict[str, list[Incoming]] = {}
    for result in [results] if isinstance(results, AgentEvalResult) else results:
        checked = AgentEvalResult.from_payload(result.to_payload())
        if not (name := checked.run_id or run):
            raise UsageError("A result without a run_id needs the argument run=.")
        by_run.setdefault(clean(name), []).append(Incoming(checked))
    with Writer(database, wait) as writer:
        session = Session(writer, [], Labels())
        store = EvalStore(session)
        for name, items in by_run.items():
            store.add(store.run_for(name).run_id, None, items)
            session.counts["added"] += len(items)
        session.publish(is_complete=True)
    return session.counts["added"]
