"""Loading the stored runs that planning will compare some places with, and no others."""

from collections.abc import Sequence

from warehouse.ingest.catalog import Catalog
from warehouse.ingest.places import Place
from warehouse.ingest.plan_runs import is_known_by_any_name, namesakes_of
from warehouse.ingest.stored import StoredCatalog


def load_candidates(stored: StoredCatalog, places: Sequence[Place]) -> None:
    """Load the contents of every run that one of these places is, or could be."""
    for place in places:
        if known := stored.catalog.source_at(place.address):
            stored.catalog.set_gone(known, is_gone=not place.has_entries)
    for source in {place.source for place in places if place.has_changed}:
        _load_for(stored, [each for each in places if each.source is source and each.has_changed])


def _load_for(stored: StoredCatalog, places: Sequence[Place]) -> None:
    catalog, source = stored.catalog, places[0].source
    owners = [(place, catalog.run_at(place.address)) for place in places]
    stored.load(id for place, id in owners if id and not _has_only_grown(catalog, place, id))
    wants_archives = any(place.merged and place.merged.run.archived_from for place in places)
    namesakes = {id for place, owner in owners for id in namesakes_of(catalog, place) - {owner}}
    has_no_name = any(place.member == "" for place in places)

    def may_fit(run_id: int) -> bool:
        return has_no_name or run_id in namesakes or is_known_by_any_name(catalog, run_id)

    rivals = {
        id
        for id, run in catalog.runs.items()
        if run.kind in source.run_kinds and (wants_archives or not run.archived_from)
        if may_fit(id)
        or any(each.source_id not in catalog.looked_for for each in catalog.sources_of(id))
    }
    if source.has_run_folders and rivals - catalog.contents.keys():
        items = [item for place in places for item in place.items]
        items += (item for _, id in owners if id for item in catalog.contents[id].items.values())
        rivals &= stored.rows(source).runs_sharing({item.digest for item in items})
    stored.look_for(each for id in rivals for each in catalog.sources_of(id))
    rivals = set(filter(may_fit, rivals))
    stored.load(rivals | {owner for _, owner in owners if owner and rivals - {owner}})


def _has_only_grown(catalog: Catalog, place: Place, run_id: int) -> bool:
    """Return whether a run is just one file that was appended to, which needs no comparing."""
    is_alone = len(catalog.sources_of(run_id)) == 1 and not catalog.archives_of(run_id)
    return is_alone and place.missing == [] and not place.source.has_unique_keys
