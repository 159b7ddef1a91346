"""Which run a place is. These functions are pure, and follow the four rules in `docs/ingest.md`."""

import os
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from warehouse.ingest.catalog import Catalog, HoldingKey
from warehouse.ingest.identity import Holding, Pairing, contradict, is_shared
from warehouse.ingest.labels import conflicts
from warehouse.ingest.places import Place
from warehouse.ingest.plan_items import file_name_of, is_outdated, pair_with_run, plan_join
from warehouse.sources.discovery import is_within
from warehouse.sources.found import location_of
from warehouse.sources.protocol import Item
from warehouse.store.layout import SourceRow
from warehouse.store.run_catalog import Labels


class Departure(NamedTuple):
    """A place that was ingested before, and can no longer be assumed to be the same run."""

    place: Place
    source: SourceRow
    lies_at: str | None  # where the run's items are now, or None if a label tells the runs apart


class Membership(NamedTuple):
    """The stored runs that a place belongs to. The first stays, and the others join it."""

    run_ids: list[int]
    moved_sources: list[int]  # the places, now gone, whose items lie here
    unjoinable: tuple[int, ...] = ()  # set if it holds the items of runs that must stay apart


class Loss(NamedTuple):
    ids: set[int]  # the run's finished items that a known place no longer has, or contradicts
    has_contradiction: bool = False


def loss_at(catalog: Catalog, place: Place) -> Loss:
    """Return what a place has lost since it was last read. A new place has lost nothing."""
    source = catalog.source_at(place.address)
    if not source or source.run_id not in catalog.contents or not place.has_changed:
        return Loss(set())
    contents = catalog.contents[source.run_id]
    items, held = contents.items, contents.present(source.source_id)
    ids = pair_with_run(catalog, place, source.run_id, source.source_id)
    pairs = [(id, place.entries[index].item) for index, id in ids.items()]
    kept = {
        id
        for id, found in pairs
        if is_shared(found, items[id]) or is_outdated(contents, source.source_id, id, found)
    }
    contradicted = {id for id, found in pairs if contradict(found, items[id])} - kept
    in_doubt = held if place.missing is None else (*place.missing, *ids.values())
    lost = {id for id in in_doubt if id in held and held[id].is_finished} - kept
    return Loss(lost | contradicted, bool(contradicted))


def plan_departures(catalog: Catalog, places: Sequence[Place]) -> list[Departure]:
    """Apply rules 1 and 2 to the places that were ingested before."""
    known = [(place, source) for place in places if (source := catalog.source_at(place.address))]
    losses = {source.source_id: loss_at(catalog, place) for place, source in known}
    holders: dict[HoldingKey, list[Place]] = {}
    for place in places if any(loss.ids for loss in losses.values()) else ():
        for key in catalog.holdings_like(place.items, file_name_of(place)):
            holders.setdefault(key, []).append(place)
    departures = []
    for place, source in known:
        if _is_told_apart(catalog, place, source, loss := losses[source.source_id]):
            departures.append(Departure(place, source, None))
        elif loss.ids and (
            other := _known_copy(catalog, source, losses) or _new_copy(catalog, source, holders)
        ):
            departures.append(Departure(place, source, other))
    return departures


def _is_told_apart(catalog: Catalog, place: Place, source: SourceRow, loss: Loss) -> bool:
    """Return whether a known place has another name now, or other items and another label."""
    run = catalog.runs[source.run_id]
    has_other_name = place.given_name not in (None, run.name, run.base_name, source.part)
    if has_other_name and run.is_named and place.is_named_alone:
        return True
    labels = place.merged.labels if place.merged else place.labels
    if not (loss.ids and (has_other_name or conflicts(labels, catalog.labels_of(run.run_id)))):
        return False
    held = catalog.contents[run.run_id].present(source.source_id)
    has_lost_all = all(id in loss.ids for id in held if held[id].is_finished)
    # Two people may label one run differently, so a merged run is new only if all its items are.
    return has_lost_all or (loss.has_contradiction and not place.merged)


def _known_copy(catalog: Catalog, source: SourceRow, losses: dict[int, Loss]) -> str | None:
    """Return another place of the run that still has an item that this one has lost."""
    contents = catalog.contents[source.run_id]
    for other in catalog.sources_of(source.run_id):
        if other.source_id not in catalog.gone and not other.merged_as:
            entries = contents.entries.get(other.source_id, {})
            lost_there = losses[other.source_id].ids if other.source_id in losses else set()
            still_there = losses[source.source_id].ids - lost_there
            if any(id in entries and entries[id].is_present for id in still_there):
                return location_of(other.path, other.member)
    return None


def _new_copy(
    catalog: Catalog, source: SourceRow, holders: dict[HoldingKey, list[Place]]
) -> str | None:
    """Return a place in this ingest to which all that this one held has moved."""
    run_id, has_unique_keys = source.run_id, catalog.source_of(source.run_id).has_unique_keys
    held = catalog.contents[run_id].present(source.source_id)
    finished = {id for id, item in held.items() if item.is_finished}
    for other in holders.get((run_id, None if has_unique_keys else source.source_id), ()):
        is_elsewhere = catalog.source_at(other.address) is not source
        if is_elsewhere and _may_be(catalog, other, run_id, other.labels):
            pairing = Pairing(other.items, has_unique_keys=has_unique_keys)
            if finished <= set(pairing.match(Holding(held, True)).values()):
                return other.location
    return None


def namesakes_of(catalog: Catalog, place: Place) -> set[int]:
    names = place.merged.names if place.merged else (place.name, place.own_name)
    return {run_id for name in names for run_id in catalog.runs_called(name)}


def is_known_by_any_name(catalog: Catalog, run_id: int) -> bool:
    """Return whether a run has moved, or lies at the top of an archive, which gives it no name."""
    members = (each.member for each in catalog.sources_of(run_id))
    return catalog.has_moved(run_id) or "" in members


def _may_be(catalog: Catalog, place: Place, run_id: int, labels: Labels) -> bool:
    """Return whether rule 1 lets a place with these labels be this run."""
    run = catalog.runs[run_id]
    if run.kind not in place.source.run_kinds:
        return False
    if merged := place.merged:
        # Two people may label one run differently. But runs that the other keeps apart stay apart.
        sources = (each for each in catalog.sources_of(run_id) if each.path == place.path)
        return (
            bool(run.archived_from) == bool(merged.run.archived_from)
            and all(each.source_id in catalog.gone for each in sources)
            and not (merged.has_twin and conflicts(merged.labels, catalog.labels_of(run_id)))
        )
    name = place.given_name
    if run.archived_from or (run.is_named and name and run_id not in catalog.runs_called(name)):
        return False
    return not conflicts(labels, catalog.labels_of(run_id))


def _labels_against(catalog: Catalog, place: Place, run_id: int) -> Labels:
    """Return the labels that can tell a place from a run.

    Labels given for a whole root do not count against a run that has only moved within that root.
    """
    gone = (each for each in catalog.sources_of(run_id) if each.source_id in catalog.gone)
    has_moved_within = place.root and any(is_within(each.path, place.root) for each in gone)
    return (place.path_labels or {}) if has_moved_within else place.labels


def run_given_by_name(catalog: Catalog, place: Place) -> int | None:
    """Return the run to which a place adds its items because it was given that run's name."""
    name = place.given_name or ""
    ids = sorted(catalog.runs_called(name) & catalog.runs.keys(), reverse=True)
    renamed = (id for id in ids if catalog.runs[id].is_named and catalog.runs[id].base_name == name)
    fitting = (*(id for id in ids if catalog.runs[id].name == name), *renamed)
    return next((id for id in fitting if _may_be(catalog, place, id, place.labels)), None)


def plan_membership(
    catalog: Catalog, place: Place, items: list[Item], besides: int | None = None
) -> Membership:
    """Apply rule 3 to a place with these items. No run at all means a new run, by rule 4.

    A second run joins the first only if it has items of the place that the first does not have.
    """
    named = None if besides else run_given_by_name(catalog, place)
    pairing = Pairing(items, has_unique_keys=place.source.has_unique_keys)
    run_ids = dict.fromkeys([named] if named else [])
    moved: dict[int, None] = {}
    for (run_id, source_id), holding in _holdings_to_try(catalog, place, pairing, named, besides):
        pairs = pairing.match(holding)
        if pairing.accept(pairs) or (
            not moved and _is_same_unfinished(catalog, place, items, run_id, holding)
        ):
            run_ids[run_id] = None
            ids = set(pairs.values()) or holding.items.keys()
            entries = catalog.contents[run_id].entries
            for each in catalog.gone.intersection([source_id] if source_id else entries):
                is_alike = bool(catalog.sources[each].merged_as) == bool(place.merged)
                if is_alike and not entries[each].keys().isdisjoint(ids):
                    moved[each] = None
    if not can_join(catalog, run_ids, place.labels):
        return Membership([named] if named else [], [], tuple(run_ids))
    return Membership(_in_joining_order(catalog, run_ids, named), list(moved))


def plan_second_try(catalog: Catalog, place: Place, source: SourceRow) -> list[int]:
    """Try rule 3 again for a run that has changed, and return the runs that are to be joined.

    No result may go to another model. So an unnamed run with labels joins runs with the same
    labels, and any run joins one whose items have all moved into it and that has no other labels.
    """
    run, labels = catalog.runs[source.run_id], catalog.labels_of(source.run_id)

    def fits(id: int) -> bool:
        if not catalog.sources_of(id):  # a restored archive never had a place to be copied from
            return False
        if not run.is_named and (not labels or labels == catalog.labels_of(id)):
            return True
        is_whole = len(plan_join(catalog, id, run.run_id)) == len(catalog.contents[id].items)
        is_plainer = catalog.labels_of(id).items() <= labels.items()
        return is_whole and is_plainer and catalog.has_moved(id)

    items = list(catalog.contents[run.run_id].present(source.source_id).values())
    others = plan_membership(catalog, place, items, besides=run.run_id).run_ids
    ids = [*filter(fits, others), run.run_id]
    return _in_joining_order(catalog, ids, None) if can_join(catalog, ids, place.labels) else []


def _in_joining_order(catalog: Catalog, run_ids: Iterable[int], named: int | None) -> list[int]:
    """Sort runs so that the one whose name stays comes first: a chosen name, or else the oldest."""
    return sorted(run_ids, key=lambda id: (id != named, not catalog.runs[id].is_named, id))


def _holdings_to_try(
    catalog: Catalog, place: Place, pairing: Pairing, named: int | None, besides: int | None
) -> list[tuple[HoldingKey, Holding]]:
    """Return the holdings that a place may match, the likeliest first."""
    file_name, namesakes = file_name_of(place), namesakes_of(catalog, place)
    keyed = [] if file_name else list(pairing.found)

    def has_fitting_name(run_id: int) -> bool:
        return run_id in namesakes or place.member == "" or is_known_by_any_name(catalog, run_id)

    found = [
        (key, holding)
        for key in catalog.holdings_like(pairing.found, file_name)
        if key[0] != besides and not _differ(catalog, place, keyed, key[0])
        if _may_be(catalog, place, key[0], _labels_against(catalog, place, key[0]))
        for holding in catalog.holdings(key, file_name)
        if has_fitting_name(key[0]) or (holding.is_gone and not place.merged)
    ]
    return sorted(found, key=lambda each: _preference(catalog, place, named, each[0]))


def _differ(catalog: Catalog, place: Place, items: list[Item], run_id: int) -> bool:
    """Rule out a run quickly, where an item's key tells its id. A sweep has thousands to try."""
    stored = catalog.contents[run_id].items
    for index, item in enumerate(items):
        other = stored.get(place.source.item_id(run_id, item.key) or 0)
        if other and contradict(item, other):
            items[0], items[index] = item, items[0]  # it will probably rule out the next run too
            return True
    return False


def _is_same_unfinished(
    catalog: Catalog, place: Place, items: list[Item], run_id: int, holding: Holding
) -> bool:
    """A run that has no finished item is known again only if it has moved, whole and by name."""
    return (
        not any(item.is_finished for item in holding.items.values())
        and run_id in catalog.runs_called(place.name)
        and catalog.has_moved(run_id)
        and [(item.key, item.digest) for item in items]
        == [(item.key, item.digest) for item in holding.items.values()]
    )


def _preference(
    catalog: Catalog, place: Place, named: int | None, key: HoldingKey
) -> tuple[int, ...]:
    """Of several runs with equal items, a place is the one whose path ended most like its own."""
    run_id, source_id = key
    sources = [catalog.sources[source_id]] if source_id else catalog.sources_of(run_id)
    locations = (location_of(each.path, each.member) for each in sources)
    likeness = max((_common_ending(place.location, each) for each in locations), default=0)
    if place.merged:
        likeness = 2 * (not conflicts(place.merged.labels, catalog.labels_of(run_id)))
        likeness += catalog.runs[run_id].name == place.member
    return run_id != named, -likeness, not catalog.has_moved(run_id), run_id, source_id or 0


def _common_ending(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(eq, one.split(os.sep)[::-1], other.split(os.sep)[::-1]))))


def can_join(catalog: Catalog, run_ids: Iterable[int], labels: Labels) -> bool:
    """Return whether runs differ in no name, label or finished item that would keep them apart."""
    runs = [catalog.runs[run_id] for run_id in run_ids]
    if len(runs) < 2:
        return True
    if sum(bool(run.is_named) for run in runs) > 1:
        return False
    if len({bool(run.is_archived and not run.is_pruned) for run in runs}) > 1:
        return False
    by_key: dict[int | None, Item] = {}
    for run in runs:
        own = catalog.labels_of(run.run_id)
        if conflicts(own, labels):
            return False
        labels = {**labels, **own}
        if catalog.source_of(run.run_id).has_unique_keys:
            items = catalog.contents[run.run_id].items.values()
            finished = (item for item in items if item.is_finished)
            if any(contradict(item, by_key.setdefault(item.key, item)) for item in finished):
                return False
    return True
