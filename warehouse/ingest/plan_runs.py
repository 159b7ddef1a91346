"""Which run a place is. These functions are pure, and follow the four rules in `docs/ingest.md`."""

import os
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from warehouse.ingest.catalog import Catalog, HoldingKey
from warehouse.ingest.identity import Holding, Pairing, contradict, is_shared
from warehouse.ingest.labels import Labels, conflicts
from warehouse.ingest.places import MergedRun, Place
from warehouse.ingest.plan_items import file_name_of, pair_with_run
from warehouse.sources.found import location_of
from warehouse.sources.protocol import Item
from warehouse.store.layout import RunRow, SourceRow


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


def lost_items(catalog: Catalog, place: Place) -> set[int]:
    """Return the run's finished items that a known place no longer has, or contradicts."""
    source = catalog.source_at(place.address)
    if not source or source.run_id not in catalog.contents or not place.has_changed:
        return set()
    contents = catalog.contents[source.run_id]
    held = contents.present(source.source_id)
    lost = set(held if place.missing is None else place.missing)
    for index, id in pair_with_run(catalog, place, source.run_id, source.source_id).items():
        found, stored = place.entries[index].item, contents.items[id]
        if is_shared(found, stored):
            lost.discard(id)
        elif id in held or contradict(found, stored):
            lost.add(id)
    return {id for id in lost if contents.items[id].is_finished}


def plan_departures(catalog: Catalog, places: Sequence[Place]) -> list[Departure]:
    """Apply rules 1 and 2 to the places that were ingested before."""
    known = [(place, source) for place in places if (source := catalog.source_at(place.address))]
    losses = {source.source_id: lost_items(catalog, place) for place, source in known}
    holders: dict[HoldingKey, list[Place]] = {}
    for place in places if any(losses.values()) else ():
        for key in catalog.holdings_like(place.items, file_name_of(place)):
            holders.setdefault(key, []).append(place)
    departures = []
    for place, source in known:
        lost = losses[source.source_id]
        if _is_told_apart(catalog, place, source, lost):
            departures.append(Departure(place, source, None))
        elif lost and (
            other := _known_copy(catalog, source, losses) or _new_copy(catalog, source, holders)
        ):
            departures.append(Departure(place, source, other))
    return departures


def _is_told_apart(catalog: Catalog, place: Place, source: SourceRow, lost: set[int]) -> bool:
    """Return whether a known place has another name now, or other items and another label."""
    run = catalog.runs[source.run_id]
    has_other_name = place.given_name not in (None, run.name, run.base_name, source.part)
    if has_other_name and run.is_named and place.is_named_alone:
        return True
    if not lost or not (has_other_name or conflicts(place.labels, catalog.labels_of(run.run_id))):
        return False
    contents = catalog.contents[run.run_id]
    held = {id for id, item in contents.present(source.source_id).items() if item.is_finished}
    pairs = pair_with_run(catalog, place, run.run_id, source.source_id)
    return held <= lost or any(
        contradict(place.entries[index].item, contents.items[id]) for index, id in pairs.items()
    )


def _known_copy(catalog: Catalog, source: SourceRow, losses: dict[int, set[int]]) -> str | None:
    """Return another place of the run that still has an item that this one has lost."""
    contents = catalog.contents[source.run_id]
    for other in catalog.sources_of(source.run_id):
        if other.source_id not in catalog.gone and not other.merged_as:
            entries = contents.entries.get(other.source_id, {})
            still_there = losses[source.source_id] - losses.get(other.source_id, set())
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
        if catalog.source_at(other.address) is not source and _may_be(catalog, other, run_id):
            pairing = Pairing(other.items, has_unique_keys=has_unique_keys)
            if finished <= set(pairing.match(Holding(held, True)).values()):
                return other.location
    return None


def namesakes_of(catalog: Catalog, place: Place) -> set[int]:
    names = place.merged.names if place.merged else (place.name, place.own_name)
    return {run_id for name in names for run_id in catalog.runs_called(name)}


def is_known_by_any_name(catalog: Catalog, run_id: int) -> bool:
    """Return whether a run has moved, or lies at the top of an archive, which gives it no name."""
    return catalog.has_moved(run_id) or any(
        each.member == "" for each in catalog.sources_of(run_id)
    )


def _may_be(catalog: Catalog, place: Place, run_id: int) -> bool:
    """Return whether rule 1 lets a place be this run."""
    run = catalog.runs[run_id]
    if place.merged:
        return run.kind in place.source.run_kinds and _may_merge(catalog, place, place.merged, run)
    return (
        run.kind in place.source.run_kinds
        and not run.archived_from
        and not (
            run.is_named
            and place.given_name
            and run_id not in catalog.runs_called(place.given_name)
        )
        and not conflicts(place.labels, catalog.labels_of(run_id))
    )


def _may_merge(catalog: Catalog, place: Place, merged: MergedRun, run: RunRow) -> bool:
    """Two people may label one run differently. But runs that the other keeps apart stay apart."""
    sources = (
        each for each in catalog.sources_of(run.run_id) if each.source_id not in catalog.gone
    )
    return (
        bool(run.archived_from) == bool(merged.run.archived_from)
        and all(each.path != place.path for each in sources)
        and not (merged.has_twin and conflicts(merged.labels, catalog.labels_of(run.run_id)))
    )


def run_given_by_name(catalog: Catalog, place: Place) -> int | None:
    """Return the run to which a place adds its items because it was given that run's name."""
    name = place.given_name
    runs = [catalog.runs[id] for id in catalog.runs_called(name or "") & catalog.runs.keys()]
    fitting = [
        (run.name == name, run.run_id)
        for run in runs
        if (run.name == name or (run.is_named and run.base_name == name))
        and _may_be(catalog, place, run.run_id)
    ]
    return max(fitting)[1] if fitting else None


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
    return Membership(in_joining_order(catalog, run_ids, named), list(moved))


def in_joining_order(
    catalog: Catalog, run_ids: Iterable[int], named: int | None = None
) -> list[int]:
    """Sort runs so that the one whose name stays comes first: a chosen name, or else the oldest."""
    return sorted(run_ids, key=lambda id: (id != named, not catalog.runs[id].is_named, id))


def _holdings_to_try(
    catalog: Catalog, place: Place, pairing: Pairing, named: int | None, besides: int | None
) -> list[tuple[HoldingKey, Holding]]:
    """Return the holdings that a place may match, the likeliest first."""
    file_name, namesakes = file_name_of(place), namesakes_of(catalog, place)
    found = [
        (key, holding)
        for key in catalog.holdings_like(pairing.found, file_name)
        if key[0] != besides and (file_name or _has_fitting_name(catalog, place, key[0], namesakes))
        if not _differ(catalog, place, pairing.found, key[0]) and _may_be(catalog, place, key[0])
        for holding in catalog.holdings(key, file_name)
        if _has_fitting_name(catalog, place, key[0], namesakes)
        or (holding.is_gone and not place.merged)
    ]
    return sorted(found, key=lambda each: _preference(catalog, place, named, each[0]))


def _has_fitting_name(catalog: Catalog, place: Place, run_id: int, namesakes: set[int]) -> bool:
    return run_id in namesakes or place.member == "" or is_known_by_any_name(catalog, run_id)


def _differ(catalog: Catalog, place: Place, items: Sequence[Item], run_id: int) -> bool:
    """Rule out a run quickly, where an item's key tells its id. A sweep has thousands to try."""
    stored = catalog.contents[run_id].items
    for item in items if place.source.has_unique_keys else ():
        other = stored.get(place.source.item_id(run_id, item.key) or 0)
        if other and contradict(item, other):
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
    likeness = max(
        (_common_ending(place.location, location_of(each.path, each.member)) for each in sources),
        default=0,
    )
    if place.merged:
        likeness = 2 * (not conflicts(place.merged.labels, catalog.labels_of(run_id)))
        likeness += catalog.runs[run_id].name == place.member
    return run_id != named, -likeness, not catalog.has_moved(run_id), run_id, source_id or 0


def _common_ending(one: str, other: str) -> int:
    names = zip(reversed(one.split(os.sep)), reversed(other.split(os.sep)), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], names)))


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
            finished = (
                item for item in catalog.contents[run.run_id].items.values() if item.is_finished
            )
            if any(contradict(item, by_key.setdefault(item.key, item)) for item in finished):
                return False
    return True
