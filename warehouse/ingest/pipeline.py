"""One ingest, from paths to a published warehouse."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence

from warehouse.errors import WarehouseError
from warehouse.files.decoding import clean
from warehouse.files.names import archive_stem
from warehouse.ingest.eval_identity import STDIN
from warehouse.ingest.evaluations import EvalLoader
from warehouse.ingest.flights import FlightLoader
from warehouse.ingest.runners import Inline, Runner, run_all
from warehouse.ingest.scan import Scan, scan
from warehouse.ingest.session import COUNTS, Session
from warehouse.ingest.settings import IngestSettings
from warehouse.ingest.summary import IngestSummary, Problem
from warehouse.sources.discovery import has_vanished, is_within, survey
from warehouse.store.writer import Writer


def run(
    database: str, paths: Sequence[str], options: IngestSettings, runner: Runner
) -> IngestSummary:
    with Writer(database, options.wait, options.on_note) as writer:
        surveyor = runner if options.scheduler else Inline()
        places = [path for path in paths if path != "-"]
        found = scan(places, lambda level: run_all(surveyor, survey, level))
        session = Session(
            writer, [p if p == "-" else os.path.abspath(p) for p in paths], options.labels
        )
        flights = FlightLoader(session, runner, options.on_progress)
        evaluations = EvalLoader(session, options.run, prune=options.prune)

        flights.load_folders(list(found.runs.values()))
        ours = set(found.runs)
        ours.update(p for p in found.archives if flights.load_archive(p, must_read=options.prune))
        for path, was_named in found.payload_files.items():
            if evaluations.load_file(path, was_named=was_named):
                ours.add(path)
            session.publish_if_due()
        if "-" in paths and evaluations.load_stdin():
            ours.add(STDIN)
        for path, message in found.problems.items():
            session.report(path, path, message)
        if not ours and not options.allow_empty:
            raise _nothing_found(session, paths)

        roots = [clean(root) for root in found.roots]
        filled = [
            clean(root) for root, inside in found.roots.items() if not ours.isdisjoint(inside)
        ]
        session.notes += flights.identities.notes
        session.notes += [f"No logs in {root}." for root in roots if root not in filled]
        if options.run and ours.isdisjoint([*found.payload_files, STDIN]):
            session.notes.append(
                "--run names an evaluation run, and there are no payloads here. "
                "A FlySearch run is named by its folder."
            )
        if options.prune:
            _prune(session, flights, evaluations, filled)
            evaluations.recover(ours.intersection(found.payload_files))
        looked_at = {*map(clean, ours), *map(clean, found.archives), *session.problems}

        def was_looked_at(origin: str) -> bool:
            return origin in looked_at or any(is_within(origin, root) for root in roots)

        session.save_problems(was_looked_at)
        session.catalog.save()
        summary = _summary(session, found, flights.grown_runs, was_looked_at)
        session.publish(is_complete=True)
        return summary


def _nothing_found(session: Session, paths: Sequence[str]) -> WarehouseError:
    problems = sorted(each for found in session.problems.values() for each in found)
    lines = [f"{path}: {message}" for path, _, message in problems[:20]]
    what = (
        "Could take no episodes and no payloads from"
        if lines
        else "Found no episodes and no payloads in"
    )
    return WarehouseError("\n".join([f"{what} {', '.join(paths)}.", *lines]))


def _prune(
    session: Session, flights: FlightLoader, evaluations: EvalLoader, roots: Collection[str]
) -> None:
    """Remove what has vanished from under roots that still hold logs."""
    catalog, remover = session.catalog, session.remover
    unread = [(archive_stem(path) or path, path) for path in flights.unreadable_archives]
    shrunk = set()
    for source_id, episodes in flights.vanished.items():
        if episodes:
            remover.folders(source_id, episodes)
            shrunk.add(catalog.sources[source_id].run_id)
    for source in list(catalog.sources.values()):
        if source.source_id in session.visited:
            continue
        if source.series is None:
            is_gone = flights.identities.is_gone(source)
        else:
            is_gone = source in evaluations.emptied or has_vanished(source.path)
        if not is_gone or not any(is_within(source.path, root) for root in roots):
            continue
        if holders := [path for stem, path in unread if is_within(source.path, stem)]:
            session.notes.append(
                f"{source.path} is not pruned, since it may be in {holders[0]}, which cannot be "
                "read."
            )
        else:
            remover.source(source)
            shrunk.add(source.run_id)
    if shrunk:
        session.counts["removed"] += remover.what_no_source_holds(shrunk)


def _summary(
    session: Session, found: Scan, grown: set[int], was_looked_at: Callable[[str], bool]
) -> IngestSummary:
    runs, writer = session.catalog.runs, session.writer
    origins = {source.location for source in session.visited.values()}
    asked = {
        run.location: [f"{run.location}/{name}" for name in run.only]
        for run in found.runs.values()
        if run.only is not None
    }
    stored = "select origin, path, message, severity from ingest_problems"
    problems = tuple(
        Problem(path, message, severity)
        for origin, path, message, severity in ([] if writer.is_new else writer.fetch(stored))
        if origin in origins or was_looked_at(origin)
        if origin not in asked or any(is_within(path, folder) for folder in asked[origin])
    )
    visited = [runs[run_id] for run_id in {source.run_id for source in session.visited.values()}]
    notes = list(session.notes)
    if sets := sorted(run.name for run in visited if run.kind == "scenario_set"):
        notes.append(f"Scenario sets, which `check` compares runs with: {', '.join(sets)}.")
    notes += _copy_warnings(writer, {runs[run_id].name for run_id in grown & runs.keys()})
    added, updated, unchanged, removed = (session.counts[name] for name in COUNTS)
    names_visited = tuple(sorted(run.name for run in visited))
    return IngestSummary(
        added, updated, unchanged, removed, len(problems), problems, tuple(notes), names_visited
    )


def _copy_warnings(writer: Writer, grown: set[str]) -> Iterator[str]:
    query = (
        "select original_run, is_identical, list(run order by run_id) from run_copies "
        "group by all order by all"
    )
    for original, is_identical, copies in writer.fetch(query) if grown else ():
        if not grown.isdisjoint([original, *copies]):
            looks = "look like copies" if copies[1:] else "looks like a copy"
            every = "every" if is_identical else "nearly every"
            yield (
                f"Warning: {', '.join(copies)} {looks} of {original}: {every} episode is the "
                "same. All are kept; `remove RUN` drops one."
            )
