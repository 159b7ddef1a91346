"""What becomes of the items of a run. These functions are pure, and never plan to lose an item."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from enum import Enum
from typing import NamedTuple

from warehouse.ingest.catalog import ANY_FILE, Catalog, RunContents
from warehouse.ingest.identity import Pairing, are_equal, contradict, is_as_full
from warehouse.ingest.places import Place
from warehouse.sources.protocol import Item


class Fate(Enum):
    """What happens to an item that was found. The first word is what the summary counts it as."""

    ADD = "added", "there is no stored result for it"
    UPDATE = "updated", "it is a fuller version of the stored item, and takes its place"
    REPLACE = "updated", "it is a different finished item, so the stored one is archived"
    SAME = "unchanged", "it is already stored, or another place has since replaced it"
    KEEP_STORED = "unchanged", "it holds less than the stored item, or is not finished"
    UNSCORED = "unscored", "neither it nor anything stored in its place can be scored"


class ItemPlan(NamedTuple):
    fates: list[Fate]  # one for each entry of the place
    stored_ids: dict[int, int]  # the run's item that an entry stands for, by the entry's index
    restored: dict[int, tuple[int, int]]  # for an entry that was pruned, its archive and id there
    vanished: list[int]  # the ids of the entries that the place no longer has

    def counts(self) -> Counter[str]:
        """Count the entries that are added, updated and unchanged."""
        counts = Counter(added=len(self.restored))
        fates = [fate for index, fate in enumerate(self.fates) if index not in self.restored]
        for fate in Fate:
            counts[fate.value[0]] += fates.count(fate)
        return counts


class PrunePlan(NamedTuple):
    is_whole_run: bool
    entries: dict[int, list[int]]  # the ids of those to forget, by source
    item_ids: list[int]  # those that no place has any more, to be archived


def fate_of(found: Item, stored: Item | None) -> Fate:
    """A stored item gives way to a fuller version, another finished item or a later revision."""
    if stored is None or not stored.is_scored:
        return Fate.ADD if found.is_scored else Fate.UNSCORED
    if not found.is_scored or found.revision < stored.revision:
        return Fate.KEEP_STORED
    is_equal = are_equal(found, stored)
    if found.revision > stored.revision:
        loses_a_result = stored.is_finished and not (is_equal and is_as_full(found, stored))
        return Fate.REPLACE if loses_a_result else Fate.UPDATE
    if is_equal and is_as_full(found, stored):
        is_same = found.content == stored.content and (
            found.content or found.extent == stored.extent
        )
        return Fate.SAME if is_same else Fate.UPDATE
    is_another = found.is_finished and not (is_equal and stored.is_finished)
    return Fate.REPLACE if is_another else Fate.KEEP_STORED


def is_outdated(contents: RunContents, source_id: int, id: int, found: Item) -> bool:
    """Return whether a place holds what it held before, which another place has since replaced."""
    entry = contents.entries.get(source_id, {}).get(id)
    is_as_before = bool(found.content and entry and entry.content == found.content)
    return is_as_before and contradict(found, contents.items[id])


def plan_items(catalog: Catalog, place: Place, run_id: int, source_id: int) -> ItemPlan:
    contents = catalog.contents.get(run_id, RunContents())
    ids = pair_with_run(catalog, place, run_id, source_id)
    stored = {index: contents.items[id] for index, id in ids.items()}
    restored = {}
    for archive in catalog.archives_of(run_id):
        if archive.is_pruned and archive.run_id in catalog.contents:
            pruned = catalog.contents[archive.run_id].items
            pairing = Pairing(place.items, has_unique_keys=False)
            pairing.ids = {index: -1 for index, item in stored.items() if item.is_scored}
            pairing.pair_by(pruned, lambda item: (item.key, item.digest), are_equal)
            for index, id in pairing.ids.items():
                if id in pruned:
                    restored[index], stored[index] = (archive.run_id, id), pruned[id]
    fates = [fate_of(entry.item, stored.get(index)) for index, entry in enumerate(place.entries)]
    for index, id in ids.items():
        if is_outdated(contents, source_id, id, place.entries[index].item):
            fates[index] = Fate.SAME
    held = contents.present(source_id)
    vanished = held.keys() - ids.values() if place.missing is None else place.missing
    return ItemPlan(fates, ids, restored, sorted(vanished))


def pair_with_run(catalog: Catalog, place: Place, run_id: int, source_id: int) -> dict[int, int]:
    """Return the id of the run's item that each entry stands for, by the entry's index."""
    contents = catalog.contents.get(run_id)
    if not contents or not contents.items:
        return {}
    found = place.items
    if place.source.has_unique_keys:
        return pair_by_key(found, contents)
    # Entries that were appended to a file are compared together with those before them.
    earlier = contents.present(source_id) if place.missing is not None else {}
    pairing = Pairing([*earlier.values(), *found], has_unique_keys=False)
    pairing.ids = dict(enumerate(earlier))
    pair_with_files(catalog, pairing, run_id, source_id, file_name_of(place) or "")
    if place.missing is None:
        own = {id: contents.items[id] for id in contents.entries.get(source_id, ())}
        pairing.pair_by(own, lambda item: item.facts)
        pairing.pair_by(own, lambda item: item.digest, are_equal)
        pairing.pair_by(own, lambda item: item.task if item.key is None else item.key, _has_a_slot)
        pairing.pair_by(own, lambda item: (item.key, item.digest))
    return {index - len(earlier): id for index, id in pairing.ids.items() if index >= len(earlier)}


def _has_a_slot(found: Item, stored: Item) -> bool:
    """Nothing tells which result an unreadable payload without a session was meant to be."""
    return found.key is not None or found.is_scored


def pair_by_key(found: Sequence[Item], contents: RunContents) -> dict[int, int]:
    ids = {item.key: id for id, item in contents.items.items()}
    return {index: ids[item.key] for index, item in enumerate(found) if item.key in ids}


def pair_with_files(
    catalog: Catalog, pairing: Pairing, run_id: int, first: int | None, file_name: str
) -> None:
    """Pair items with those of each of the run's files of which they are a copy, or hold one."""
    keys = {key for key in catalog.holdings_like(pairing.found, file_name) if key[0] == run_id}
    for key in sorted(keys, key=lambda key: (key[1] != first, key[1] or 0)):
        for holding in catalog.holdings(key, file_name):
            # Of a file that was rotated unseen, only some payloads are still known to be missing.
            pairs = pairing.match(holding)
            if not pairs and holding.is_gone and key[1] != first and file_name != ANY_FILE:
                pairs = pairing.match_with_gaps(holding)
            if pairs:
                pairing.accept(pairs)
                unscored = {id: item for id, item in holding.items.items() if not item.is_scored}
                pairing.pair_by(unscored, lambda item: item.digest)


def plan_join(catalog: Catalog, run_id: int, into: int) -> dict[int, int]:
    """Return, for each item of a run that the run it joins has too, that run's id for it."""
    items = catalog.contents[run_id].items
    if catalog.source_of(run_id).has_unique_keys:
        pairs = pair_by_key(list(items.values()), catalog.contents[into])
    else:
        pairing = Pairing(list(items.values()), has_unique_keys=False)
        pair_with_files(catalog, pairing, into, None, "")
        pairs = pairing.ids
    ids = list(items)
    return {ids[index]: id for index, id in pairs.items()}


def plan_prune(contents: RunContents, gone: Collection[int], visited: Collection[int]) -> PrunePlan:
    """Plan to archive what lay only in sources that are gone, or has left those that were read."""
    lost: dict[int, list[int]] = {}
    kept: set[int] = set()
    for source_id, entries in contents.entries.items():
        for id, entry in entries.items():
            if source_id in gone or (source_id in visited and not entry.is_present):
                lost.setdefault(source_id, []).append(id)
            else:
                kept.add(id)
    orphans = {id for ids in lost.values() for id in ids} - kept
    return PrunePlan(bool(lost) and orphans == contents.items.keys(), lost, sorted(orphans))


def file_name_of(place: Place) -> str | None:
    if place.source.has_unique_keys:
        return None
    return ANY_FILE if place.merged else os.path.basename(place.location)
