"""What a table file means for the stored runs. These functions are pure.

`docs/tables.md` states the rules.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from msgspec.structs import replace

from warehouse.ingest.labels import conflicts, tags_of, values_of
from warehouse.ingest.places import STDIN, Place
from warehouse.ingest.plan.new_places import common_ending
from warehouse.ingest.snapshots.match import (
    Change,
    FileMatch,
    Match,
    RowDigests,
    compare,
    count_shared,
    is_in_shared_file,
    match_file,
)
from warehouse.sources.protocol import STATED_COLUMNS
from warehouse.store.layout import RunRow, SourceRow
from warehouse.store.run_catalog import Labels, RunCatalog

_UNCLEAR = (
    "holds rows that came with different labels, and has changed so that nothing tells which are "
    "which. Undo the change, or read all of it as a new run with --run NAME"
)
_REVISED = (
    "has trials of the run {0}, but each also has trials of its own. That happens when a job "
    "is resumed after it was copied. If this is the newer state, `remove` that run, and then "
    "ingest this path before the other one"
)


class Action(Enum):
    """What becomes of the rows of one run in a file."""

    KEEP = auto()  # the stored rows stay, and any that were appended are added
    SHARE = auto()  # the same, and this is one more place that holds them
    REPLACE = auto()  # the stored rows go to the archive, and these take their place
    FOLLOW = auto()  # the stored rows stay, and those that were appended make another run
    ADD = auto()  # they are not stored yet


class Step(NamedTuple):
    action: Action
    match: Match
    named_run: int | None = None  # the stored run that the rows join, since they got its name


class FilePlan(NamedTuple):
    steps: list[Step]
    archived: Sequence[SourceRow] = ()  # places that the file has lost
    left: Sequence[SourceRow] = ()  # places that the file has lost, but whose rows still count
    refusal: str = ""  # why nothing is taken from the file
    labels: Labels | None = None  # those that all of the file's runs have, which a new one gets too


class Evidence(NamedTuple):
    """What planning needs to know besides the catalogue."""

    sources: Sequence[SourceRow]  # the stored places that the file may be
    digests: RowDigests
    vacant: Collection[str]  # the stored files that are gone, or that no longer hold their rows
    read_from_same_bytes: Collection[int] = ()  # runs


def plan_file(catalog: RunCatalog, places: Sequence[Place], evidence: Evidence) -> FilePlan:
    """Plan for the runs of one file."""
    if held := held_at(places[0].path, evidence.sources):
        return _plan_known(catalog, match_file(places, held, evidence.digests), held, evidence)
    for sources in _stored_files(evidence.sources, places[0].path):
        found = match_file(places, sources, evidence.digests)
        if not all(_may_be(catalog, each.place, each.source) for each in found.matches):
            continue
        if plan := _plan_for_harness(catalog, found, sources, evidence):
            return plan
        is_whole = found.holds_every_row or _has_same_bytes(sources, evidence)
        if is_whole and sources[0].path in evidence.vacant:
            return _plan_known(catalog, found, sources, evidence)
        if _is_copy(catalog, found):
            return FilePlan([Step(Action.SHARE, each) for each in found.matches])
    return FilePlan([_plan_new(catalog, place, evidence) for place in places])


def _plan_for_harness(
    catalog: RunCatalog, found: FileMatch, sources: Sequence[SourceRow], evidence: Evidence
) -> FilePlan | None:
    """Plan for a harness's results that are those of a stored file, whatever their name is."""
    first, is_gone = found.matches[0].place, sources[0].path in evidence.vacant
    if not (first.rows and first.rows.is_from_harness):
        return None
    if any(_shared_rows(match, evidence) for match in found.matches):
        if is_gone:
            return _plan_known(catalog, found, sources, evidence)
        steps = [_step_for_copy(match, evidence) for match in found.matches]
        if None in steps:
            return FilePlan([], refusal=_REVISED.format(catalog.runs[sources[0].run_id].name))
        return FilePlan(list(filter(None, steps)))
    # Without the files around it, a harness's main file may give other labels than it did.
    [source, *others] = sources
    if (
        not (others or found.matches[1:])
        and _has_same_bytes(sources, evidence)
        and os.path.basename(first.path) == os.path.basename(source.path)
        and first.rows.count == len(evidence.digests.stored[source.snapshot_id or 0])
        and _may_be(catalog, first, source)
    ):
        match = Match(replace(first, rows=None), source, Change.NONE)
        return FilePlan([Step(Action.KEEP if is_gone else Action.SHARE, match)])
    return None


def _shared_rows(match: Match, evidence: Evidence) -> int:
    """Count the stored rows that were found again, if no other run can have those."""
    if not (match.source and match.place.rows and match.place.rows.is_unique):
        return 0
    stored = evidence.digests.stored[match.source.snapshot_id or 0]
    return count_shared(stored, evidence.digests.found[match.place.address])


def _step_for_copy(match: Match, evidence: Evidence) -> Step | None:
    """The fuller of two copies stands. There is no step if each has trials of its own."""
    if not (match.source and match.place.rows):
        return Step(Action.ADD, match)
    if match.change is not Change.OTHER:
        return Step(Action.SHARE, match)
    shared = _shared_rows(match, evidence)
    if shared == match.place.rows.count:
        return Step(Action.SHARE, match._replace(place=replace(match.place, rows=None)))
    is_fuller = shared == len(evidence.digests.stored[match.source.snapshot_id or 0])
    return Step(Action.REPLACE, match) if is_fuller else None


def held_at(path: str, sources: Iterable[SourceRow]) -> list[SourceRow]:
    """Return the stored places of a file."""
    return [source for source in sources if source.path == path != STDIN]


def _plan_known(
    catalog: RunCatalog, found: FileMatch, held: Sequence[SourceRow], evidence: Evidence
) -> FilePlan:
    """Plan for a file that is the stored one of the places `held`."""
    place = found.matches[0].place
    labels = [catalog.labels_of(source.run_id) for source in held]
    if any(map(is_in_shared_file, found.unmatched)):
        is_renamed = all(_has_other_name(place, catalog.runs[each.run_id]) for each in held)
        if not (is_renamed or all(conflicts(place.labels, each) for each in labels)):
            return FilePlan([], refusal=_UNCLEAR)
        return FilePlan([Step(Action.ADD, Match(each.place)) for each in found.matches], left=held)
    copied = {
        source.snapshot_id
        for source in evidence.sources
        if source.path != held[0].path and source.path not in evidence.vacant
        if not source.merged_as
    }
    has_same_bytes = _has_same_bytes(held, evidence)
    is_other_run = not has_same_bytes and any(
        conflicts(match.place.labels, each) for match in found.matches for each in labels
    )
    left = [each for each in found.unmatched if is_other_run or each.snapshot_id in copied]
    archived, steps = [each for each in found.unmatched if each not in left], []
    for match in found.matches:
        # A job that was resumed stays the same run, even if a copy has its earlier state.
        copies = () if match.change is Change.OTHER and _shared_rows(match, evidence) else copied
        action = _action(catalog, match, found, copies, has_same_bytes=has_same_bytes)
        if action is Action.ADD and match.source:
            left.append(match.source)
            match = match._replace(source=None)
        named_run = _named_run(catalog, match) if _is_joining(catalog, match) else None
        steps.append(Step(action, match, named_run))
    return FilePlan(steps, archived, left, labels=None if is_other_run else _common(labels))


def _has_same_bytes(sources: Sequence[SourceRow], evidence: Evidence) -> bool:
    return all(each.run_id in evidence.read_from_same_bytes for each in sources)


def _action(
    catalog: RunCatalog,
    match: Match,
    file: FileMatch,
    copied: Collection[int | None],
    *,
    has_same_bytes: bool,
) -> Action:
    """`copied` are the snapshots that a copy of the file still holds.

    A file with the same bytes is untouched, even if other options make other rows of it.
    """
    if match.source is None:
        return Action.ADD
    run, is_copied = catalog.runs[match.source.run_id], match.source.snapshot_id in copied
    is_rewritten = not (file.holds_every_row or has_same_bytes)
    if _has_other_name(match.place, run) and (run.is_named or is_rewritten):
        return Action.ADD
    if conflicts(match.place.labels, catalog.labels_of(run.run_id)) and not has_same_bytes:
        if is_rewritten:
            return Action.ADD
        return Action.FOLLOW if match.change is Change.GROWN else Action.KEEP
    if match.change is Change.OTHER:
        return Action.ADD if is_copied and not has_same_bytes else Action.REPLACE
    return Action.REPLACE if match.change is Change.SHORTER and not is_copied else Action.KEEP


def _is_joining(catalog: RunCatalog, match: Match) -> bool:
    return match.source is None or _has_other_name(match.place, catalog.runs[match.source.run_id])


def _has_other_name(place: Place, run: RunRow) -> bool:
    return place.given_name not in (None, run.name, run.base_name)


def _may_be(catalog: RunCatalog, place: Place, source: SourceRow | None) -> bool:
    """Return whether the names and labels let a new place be a stored one."""
    if source is None:
        return True
    run, labels = catalog.runs[source.run_id], catalog.labels_of(source.run_id)
    if run.is_named and _has_other_name(place, run):
        return False
    if place.path == STDIN and not place.given_name:  # a batch takes no label from another
        return labels == values_of(place.labels)
    return not conflicts(place.labels, labels)


def _is_copy(catalog: RunCatalog, found: FileMatch) -> bool:
    """A copy has the name and all the rows of its original. Equal outcomes alone show nothing."""
    pairs = [(each.place, each.source) for each in found.matches if each.source]
    return (
        found.is_untouched
        and all(os.path.basename(new.path) == os.path.basename(old.path) for new, old in pairs)
        and any(catalog.runs[old.run_id].fingerprint is not None for _, old in pairs)
    )


def _plan_new(catalog: RunCatalog, place: Place, evidence: Evidence) -> Step:
    """A run may still be stored under its name, if it came from another warehouse."""
    namesakes = catalog.runs_called(place.name) | catalog.runs_called(place.own_name)
    taken = {source.snapshot_id for source in catalog.sources_at(place.path)}
    for source in (each for each in evidence.sources if each.merged_as):
        if (
            source.run_id in namesakes
            and not (source.snapshot_id in taken or catalog.runs[source.run_id].archived_from)
            and _may_be(catalog, place, source)
            and (change := compare(place, source, evidence.digests).change) is not Change.OTHER
        ):
            return Step(Action.SHARE, Match(place, source, change))
    return Step(Action.ADD, Match(place), _named_run(catalog, Match(place)))


def _named_run(catalog: RunCatalog, match: Match) -> int | None:
    """Return the run that --run names, unless that would give its rows or these another label."""
    place, own = match.place, catalog.runs[match.source.run_id] if match.source else None
    labels = {**(catalog.labels_of(own.run_id) if own else {}), **place.labels}
    given = values_of(labels)
    stated = place.rows.stated if place.rows else {c: getattr(own, c) for c in STATED_COLUMNS}
    tags = place.rows.tags if place.rows else tags_of(own)
    for run_id in sorted(catalog.runs_called(place.given_name or "") & catalog.runs.keys()):
        run = catalog.runs[run_id]
        if (
            run.kind in place.source.run_kinds
            and not (run is own or run.archived_from or _has_other_name(place, run))
            and given.items() <= catalog.labels_of(run_id).items()
            and all(getattr(run, column) == value for column, value in stated.items())
            and not conflicts(tags, tags_of(run))
        ):
            return run_id
    return None


def _stored_files(sources: Iterable[SourceRow], path: str) -> Iterator[list[SourceRow]]:
    """Yield the places of each stored file. Those whose paths end most like this one come first."""
    by_path = defaultdict(list)
    for source in (each for each in sources if not each.merged_as):
        by_path[source.path].append(source)
    for other in sorted(by_path, key=lambda each: -common_ending(each, path)):
        yield by_path[other]


def _common(labels: Sequence[Labels]) -> Labels:
    first, *others = labels
    return {name: its for name, its in first.items() if all(o.get(name) == its for o in others)}
