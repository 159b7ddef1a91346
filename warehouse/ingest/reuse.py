"""Noticing that another run lies where a stored one did.

A run that was flown again looks the same, so it takes a sign: the stored flights have turned up
elsewhere, or the labels differ.
"""

from collections.abc import Callable, Iterator

from warehouse.ingest.catalog import Run, Source
from warehouse.ingest.identity import Identities, would_be
from warehouse.ingest.newcomer import Agreement, Newcomer
from warehouse.ingest.reading import Opener, read_folder
from warehouse.ingest.session import Session
from warehouse.sources.discovery import RunFolder

_SAMPLE = 12
_TELLING = 3  # fewer episodes than this may just have been edited

_FIRST_FLIGHTS = """
select source_id, arg_min((folder, stamp, flight_digest), episode_id) from episode_folders
where is_whole and source_id in (select unnest($1)) group by source_id
"""


def release_reused(
    session: Session,
    identities: Identities,
    folders: list[RunFolder],
    opener_of: Callable[[RunFolder], Opener],
) -> None:
    """Part stored runs from those of these folders that now hold another run."""
    places = [(identities.source_at(each), each) for each in folders if each.only is None]
    known = [(source, folder) for source, folder in places if source]
    changed = list(_with_other_flights(session, known, opener_of))
    runs = {source.run_id for source, _ in changed}
    others = [
        (source and source.run_id, Newcomer(session.writer, folder, opener_of(folder)))
        for source, folder in (places if changed else ())
        if source is None or source.run_id in runs
    ]
    for source, found in changed:
        run, is_clear = session.catalog.runs[source.run_id], found.tally["unequal"] >= _TELLING
        has_turned_up = any(
            would_be(other, run)
            for run_id, other in others
            if other.folder.location != source.location and (is_clear or run_id != run.run_id)
        )
        if has_turned_up or (found.whole >= _TELLING and _is_relabelled(session, run)):
            session.notes.append(
                f"{source.location} holds another run now. The earlier one is treated as moved, "
                "or else as vanished."
            )
            identities.part(source)
        elif is_clear:
            session.notes.append(
                f"Warning: most flights in {source.location} are not those stored, and replace "
                "them. Its labels stay, and so do episodes that are not there any more, until "
                "--prune."
            )


def _with_other_flights(
    session: Session,
    known: list[tuple[Source, RunFolder]],
    opener_of: Callable[[RunFolder], Opener],
) -> Iterator[tuple[Source, Agreement]]:
    """This costs an unchanged run only the stamp of its first episode."""
    ids = [source.source_id for source, _ in known]
    firsts = dict(session.writer.fetch(_FIRST_FLIGHTS, [ids])) if ids else {}
    for source, folder in known:
        if source.source_id not in firsts:
            continue
        name, stamp, flight = firsts[source.source_id]
        reading = read_folder(opener := opener_of(folder), name, stamp)
        if reading and reading.flight_digest != flight:
            [found] = Newcomer(session.writer, folder, opener).agreements([source.run_id], _SAMPLE)
            # A run that has only begun has no finished flight that could differ.
            if found.lead < 0 or (not found.tally["equal"] and found.whole >= _TELLING):
                yield source, found


def _is_relabelled(session: Session, run: Run) -> bool:
    tags = session.catalog.tags
    return run.is_labelled_otherwise(session.labels) or any(
        value != "" and tags.get((run.run_id, key), str(value)) != str(value)
        for key, value in session.labels.tags.items()
    )
