"""Loading the stored runs that planning will compare some places with, and no others."""

from collections.abc import Mapping, Sequence

from warehouse.ingest.apply import Applier
from warehouse.ingest.catalog import Catalog
from warehouse.ingest.places import Place
from warehouse.ingest.plan_runs import is_known_by_any_name, namesakes_of
from warehouse.sources.protocol import ResultSource


def load_candidates(applier: Applier, places: Sequence[Place]) -> None:
    """Load the contents of every run that one of these places is, or could be."""
    catalog = applier.catalog
    for place in places:
        if known := catalog.source_at(place.address):
            applier.stored.set_gone(known, is_gone=not place.has_entries)
    for source in {place.source for place in places}:
        changed = [place for place in places if place.source is source and place.has_changed]
        if changed:
            _load_for(applier, source, changed)


def _load_for(applier: Applier, source: ResultSource, places: Sequence[Place]) -> None:
    catalog = applier.catalog
    owners = {
        index: known.run_id
        for index, place in enumerate(places)
        if (known := catalog.source_at(place.address))
    }
    applier.load(
        id for index, id in owners.items() if not _has_only_grown(catalog, places[index], id)
    )
    others = _runs_worth_comparing(applier, source, places, owners)
    needing_no_name = {id for id in others if is_known_by_any_name(catalog, id)}
    wanted: set[int] = set()
    for index, place in enumerate(places):
        fitting = others & namesakes_of(catalog, place) | needing_no_name
        rivals = (others if place.member == "" else fitting) - {owners.get(index)}
        wanted |= rivals
        if rivals and index in owners:
            wanted.add(owners[index])
    applier.load(wanted)


def _runs_worth_comparing(
    applier: Applier, source: ResultSource, places: Sequence[Place], owners: Mapping[int, int]
) -> set[int]:
    """Return the source's runs. Of folders, only those that share an item count."""
    catalog = applier.catalog
    wants_archives = any(place.merged and place.merged.run.archived_from for place in places)
    runs = {
        id
        for id, run in catalog.runs.items()
        if run.kind in source.run_kinds and (wants_archives or not run.archived_from)
    }
    names = {id for place in places for id in namesakes_of(catalog, place)}
    if all(place.member != "" for place in places):
        runs = {
            id
            for id in runs
            if id in names
            or is_known_by_any_name(catalog, id)
            or any(each.source_id not in applier.stored._checked for each in catalog.sources_of(id))
        }
    if source.has_run_folders and runs - catalog.contents.keys():
        items = [item for place in places for item in place.items]
        items += (item for id in owners.values() for item in catalog.contents[id].items.values())
        runs &= applier.stored.runs_sharing(source, {item.digest for item in items})
    applier.stored.look_for(each for id in runs for each in catalog.sources_of(id))
    return runs


def _has_only_grown(catalog: Catalog, place: Place, run_id: int) -> bool:
    """Return whether a run is just one file that was appended to, which needs no comparing."""
    is_alone = len(catalog.sources_of(run_id)) == 1 and not catalog.archives_of(run_id)
    return is_alone and place.missing == [] and not place.source.has_unique_keys
