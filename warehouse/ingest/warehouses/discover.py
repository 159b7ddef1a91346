"""Discovering the runs of another warehouse."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from warehouse.errors import InputError
from warehouse.files.decoding import clean
from warehouse.ingest.catalog import Catalog
from warehouse.ingest.places import MergedRun, Place, own_name
from warehouse.ingest.stored import read_catalog
from warehouse.ingest.warehouses.entries import read_entries
from warehouse.ingest.warehouses.opening import open_other
from warehouse.sources.protocol import RowSpool
from warehouse.store.layout import RunRow
from warehouse.store.snapshot import Snapshot

_TRIALS_AT_ONCE = 2500


def merged_places(path: str, own_path: str, wait: float, spool: RowSpool) -> Iterator[list[Place]]:
    """First yield all of a warehouse's runs without entries, and then a few at a time with them."""
    if os.path.exists(own_path) and os.path.samefile(path, own_path):
        raise InputError("is the warehouse that is being written")
    with open_other(path, wait) as other:
        theirs = read_catalog(other.fetch)
        places = _places_of(theirs, clean(path))
        yield list(places.values())
        for group in _in_groups(other, theirs):
            for run_id, entry in read_entries(other, theirs.source_of(group[0]), group, spool):
                places[run_id].entries.append(entry)
            yield [place for place in map(places.pop, group) if place.entries]


def _places_of(theirs: Catalog, path: str) -> dict[int, Place]:
    names = Counter(run.name for run in theirs.runs.values())
    fingerprints = Counter(run.fingerprint for run in theirs.runs.values() if not run.archived_from)
    places: dict[int, Place] = {}
    for run in sorted(theirs.runs.values(), key=_merging_order):
        source, parent = theirs.source_of(run.run_id), places.get(run.archived_from or 0)
        folders = (
            each.part or own_name(source, each.path, each.member)
            for each in theirs.sources_of(run.run_id)
        )
        merged = MergedRun(
            run=run,
            labels={
                name: value
                for name, value in theirs.labels_of(run.run_id).items()
                if value is not None
            },
            names=frozenset({run.name, run.base_name, *folders}),
            archived_from=parent.address if parent else None,
            has_twin=run.fingerprint is not None and fingerprints[run.fingerprint] > 1,
        )
        part = run.kind if names[run.name] > 1 else None  # runs of two sources can share a name
        places[run.run_id] = Place(
            source=source,
            path=path,
            member=run.name,
            part=part,
            preferred_name=run.base_name,
            merged=merged,
        )
    return places


def _merging_order(run: RunRow) -> tuple[bool, int]:
    """An archive comes after the run that it was made from."""
    return bool(run.archived_from), run.run_id


def _in_groups(other: Snapshot, theirs: Catalog) -> Iterator[Sequence[int]]:
    """Yield the runs in small groups of one source each, since a query for each would be slow."""
    sizes: dict[int, int] = defaultdict(int)
    for source in set(map(theirs.source_of, theirs.runs)):
        sizes |= dict(other.fetch(f"select run_id, count(*) from {source.item_table} group by all"))
    ids = [run.run_id for run in sorted(theirs.runs.values(), key=_merging_order)]
    for _, runs in groupby(ids, theirs.source_of):
        group, size = [], 0
        for run_id in runs:
            group.append(run_id)
            if (size := size + sizes[run_id]) >= _TRIALS_AT_ONCE:
                yield group
                group, size = [], 0
        if group:
            yield group
