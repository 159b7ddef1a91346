"""Taking a batch of places through the plans, in the order that the identity rule needs."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from warehouse.ingest import notes
from warehouse.ingest.apply import Applier
from warehouse.ingest.places import STDIN, Place
from warehouse.ingest.plan_items import Fate, plan_items, plan_join, plan_prune
from warehouse.ingest.plan_runs import (
    can_join,
    is_known_by_any_name,
    lost_items,
    plan_departures,
    plan_membership,
    run_given_by_name,
)
from warehouse.sources.discovery import is_within
from warehouse.sources.protocol import ResultSource
from warehouse.store.layout import SourceRow


class Settler:
    """Asks the pure planning functions what each place means, and has that applied."""

    def __init__(self, applier: Applier, read_whole: Callable[[Place], Place]) -> None:
        self._applier = applier
        self._catalog = applier.catalog
        self._read_whole = read_whole
        self.notes = notes.IngestNotes(self._catalog)
        self.visited: dict[int, SourceRow] = {}
        self.grown_runs: set[int] = set()
        self._shrunk_runs: set[int] = set()
        self._returned_runs: set[int] = set()
        self._read_in_part: set[int] = set()

    def must_wait(self, places: Sequence[Place]) -> bool:
        """Return whether a known place has lost items, which may turn up in a later place."""
        self._load_for(places)
        sources = ((place, self._catalog.source_at(place.address)) for place in places)
        return any(source and lost_items(self._catalog, place, source) for place, source in sources)

    def settle(self, places: Sequence[Place], unmatched: Collection[str] = ()) -> None:
        catalog = self._catalog
        for source in catalog.sources_at(STDIN):  # what is piped in is never the same place again
            if any(place.path == STDIN for place in places):
                self._applier.vacate(source)
        self._load_for(places)
        departures = plan_departures(catalog, places)
        for departure in departures:
            self._applier.vacate(departure.source)
        left = {departure.place.address for departure in departures}
        staying = [place for place in places if place.address not in left]
        for place in sorted(staying, key=lambda place: catalog.source_at(place.address) is None):
            self._settle_place(place)
        arrivals = [self._read_whole(departure.place) for departure in departures]
        self._load_for(arrivals)
        for place, (_, old, lies_at) in zip(arrivals, departures, strict=True):
            run_id = self._settle_place(place) if place.entries else None
            if run_id not in (None, old.run_id) and old.run_id in catalog.runs:
                why = f"lie at {lies_at}" if lies_at else "have another name or label"
                template = "{path} is now the run {0}. It used to be {1}, whose results {why}."
                self.notes.add(template, run_id, old.run_id, path=place.location, why=why)
            if catalog.sources.get(old.source_id) is old:
                self._drop_if_held_elsewhere(old)
        for place in places if unmatched else ():
            if place.location in unmatched and (known := catalog.source_at(place.address)):
                self.notes.add_run(notes.UNMATCHED, known.run_id)

    def _load_for(self, places: Sequence[Place]) -> None:
        """Load the contents of every run that one of these places is, or could be."""
        catalog = self._catalog
        for place in places:
            if known := catalog.source_at(place.address):
                is_empty = not place.entries and place.missing is None
                self._applier.stored.set_gone(known, is_gone=is_empty)
        changed = [place for place in places if place.has_changed]
        owners = [
            source.run_id if source else None
            for source in map(catalog.source_at, (place.address for place in changed))
        ]
        self._applier.load(
            id
            for place, id in zip(changed, owners, strict=True)
            if id and not self._has_only_grown(place, id)
        )
        wanted: set[int | None] = set()
        for source in {place.source for place in changed}:
            others = self._runs_worth_comparing(source, changed, owners)
            nameless = {id for id in others if is_known_by_any_name(catalog, id)}
            for place, owner in zip(changed, owners, strict=True):
                if place.source is source:
                    namesakes = catalog.runs_called(place.name) | catalog.runs_called(
                        place.own_name
                    )
                    rivals = (others if place.member == "" else nameless | (others & namesakes)) - {
                        owner
                    }
                    wanted |= rivals | {owner} if rivals else set()
        self._applier.load(filter(None, wanted))
        catalog.mark_holdings()

    def _runs_worth_comparing(
        self, source: ResultSource, places: Sequence[Place], owners: Sequence[int | None]
    ) -> set[int]:
        """Return the source's runs. Where keys are unique, only those that share an item count."""
        catalog, stored = self._catalog, self._applier.stored
        runs = {
            id
            for id, run in catalog.runs.items()
            if run.kind in source.run_kinds and not run.archived_from
        }
        if source.has_unique_keys and runs - catalog.contents.keys():
            digests = {entry.item.digest for place in places for entry in place.entries}
            digests |= {
                item.digest
                for id in runs.intersection(owners)
                for item in catalog.contents[id].items.values()
            }
            runs &= stored.runs_sharing(source, digests)
        stored.look_for(each for id in runs for each in catalog.sources_of(id))
        return runs

    def _has_only_grown(self, place: Place, run_id: int) -> bool:
        """Return whether a run is just one file that was appended to, which needs no comparing."""
        is_alone = len(self._catalog.sources_of(run_id)) == 1 and not self._catalog.archives_of(
            run_id
        )
        return is_alone and place.missing == [] and not place.source.has_unique_keys

    def _settle_place(self, place: Place) -> int:
        applier, catalog = self._applier, self._catalog
        source = known = catalog.source_at(place.address)
        if source is None:
            source = self._place_anew(place)
        run_id = source.run_id
        counts = Counter(unchanged=place.unchanged)
        if place.has_changed:
            catalog.mark_holdings()
            plan = plan_items(catalog, place, run_id, source.source_id)
            counts = applier.apply_items(place, run_id, source.source_id, plan)
            if known and Fate.KEEP_STORED in plan.fates and place.source.has_unique_keys:
                self.notes.add_run(notes.KEPT_STORED, run_id)
            if any(catalog.contents[run_id].items[id].is_scored for id in plan.vanished):
                self._shrunk_runs.add(run_id)
            if counts["added"] or counts["updated"]:
                self.grown_runs.add(run_id)
                if known:
                    self._try_again(place, source)
        self.visited[source.source_id] = source
        if place.folder and place.folder.only:
            self._read_in_part.add(source.source_id)
        if source.source_id not in catalog.gone:
            self._take_name(place, source)
            self._take_labels(place, source.run_id)
            self._leave_archive(source.run_id, counts)
        applier.counts += counts
        return source.run_id

    def _place_anew(self, place: Place) -> SourceRow:
        catalog = self._catalog
        catalog.mark_holdings()
        found = plan_membership(catalog, place, [entry.item for entry in place.entries])
        if not found.run_ids:
            found.run_ids.append(
                self._applier.add_run(place.source, place.name, is_named=bool(place.given_name))
            )
        elif not place.given_name and found.run_ids[0] not in catalog.runs_called(place.name):
            template = (
                "{path} holds the run {0}, which keeps its name. `label RUN --name NEW` renames it."
            )
            self.notes.add(template, found.run_ids[0], path=place.location)
        elif not place.given_name and not found.moved_sources:
            self.notes.add_run(notes.COPIED, found.run_ids[0])
        if found.unjoinable:
            template = (
                "Warning: {path} holds results of the runs {runs}, which differ in a name, a label "
                "or a result. It is kept apart from them; `remove RUN` drops a duplicate."
            )
            self.notes.add(template, *found.unjoinable, path=place.location)
        self._join(place, found.run_ids)
        return self._applier.add_source(place, found.run_ids[0], found.moved_sources)

    def _try_again(self, place: Place, source: SourceRow) -> None:
        """Try rule 3 again for an unlabelled run that has changed. It may have been half a copy."""
        catalog, run_id = self._catalog, source.run_id
        is_labelled = catalog.runs[run_id].is_named or any(
            each is not None for each in catalog.labels_of(run_id).values()
        )
        if not is_labelled and run_id in catalog.contents and len(catalog.contents) > 1:
            catalog.mark_holdings()
            items = list(catalog.contents[run_id].present(source.source_id).values())
            others = plan_membership(catalog, place, items, besides=run_id).run_ids
            if others and can_join(catalog, [*others, run_id], place.labels):
                self._join(place, [*others, run_id])

    def _take_name(self, place: Place, source: SourceRow) -> None:
        run = self._catalog.runs[source.run_id]
        if place.given_name and not run.is_named:
            named = run_given_by_name(self._catalog, place)
            if named and named != run.run_id:
                self._applier.load([named, run.run_id])
                if can_join(self._catalog, [named, run.run_id], {}):
                    return self._join(place, [named, run.run_id])
            if run.name != place.given_name:
                self.notes.add(
                    "The results of {old} are now the run {0}, as you asked.",
                    run.run_id,
                    old=run.name,
                )
            self._applier.name_run(run.run_id, place.given_name)

    def _join(self, place: Place, run_ids: list[int]) -> None:
        if run_ids[1:]:
            self.notes.add(
                "{path} shows that these are one run, which is now {0}: {runs}.",
                *run_ids,
                path=place.location,
            )
        for run_id in run_ids[1:]:
            self._catalog.mark_holdings()
            self._applier.join(run_id, run_ids[0], plan_join(self._catalog, run_id, run_ids[0]))

    def _take_labels(self, place: Place, run_id: int) -> None:
        """Under a root, the labels that a run was given earlier stay."""
        earlier = self._catalog.labels_of(run_id)
        kept = {
            name
            for name, value in place.labels.items()
            if earlier.get(name) not in (None, value) and not place.is_named_alone
        }
        self._catalog.set_labels(
            run_id, {name: value for name, value in place.labels.items() if name not in kept}
        )
        if kept:
            self.notes.add_run(notes.KEPT_LABELS, run_id)

    def _leave_archive(self, run_id: int, counts: Counter[str]) -> None:
        run = self._catalog.runs[run_id]
        if run.is_pruned:
            run.is_archived = run.is_pruned = False
            self._returned_runs.add(run_id)
            self.notes.add_run(notes.RETURNED, run_id)
            counts["added"] += counts.pop("unchanged", 0)
        elif run.is_archived:
            self.notes.add_run(notes.STAYS_ARCHIVED, run_id)

    def _drop_if_held_elsewhere(self, source: SourceRow) -> None:
        plan = plan_prune(self._catalog.contents[source.run_id], [source.source_id], ())
        if not plan.item_ids:
            self._applier.prune(source.run_id, plan)

    def prune(self, roots: Collection[str]) -> None:
        """Archive what has vanished from under the roots, and what a returning run still lacks."""
        applier, catalog = self._applier, self._catalog
        applier.flush()
        returned = self._returned_runs & catalog.runs.keys()
        sources = [
            source
            for source in catalog.sources.values()
            if source.run_id in returned or any(is_within(source.path, root) for root in roots)
            if not catalog.runs[source.run_id].is_archived
        ]
        applier.stored.look_for(sources)
        gone = {source.source_id for source in sources} & catalog.gone
        shrunk = set()
        for kind in {catalog.source_of(source.run_id) for source in sources}:
            for source_id, counts in applier.stored.entry_counts(kind).items():
                # What is missing from a file with an unreadable payload may be that payload.
                if counts["vanished"] and (kind.has_unique_keys or not counts["unscored"]):
                    shrunk.add(source_id)
        shrunk &= {source.source_id for source in sources} - self._read_in_part
        run_ids = sorted({catalog.sources[source_id].run_id for source_id in gone | shrunk})
        applier.load(run_ids)
        for run_id in run_ids:
            plan = plan_prune(catalog.contents[run_id], gone, shrunk)
            count = applier.prune(run_id, plan)
            applier.counts["removed"] += 0 if run_id in returned else count
            self._shrunk_runs.discard(run_id)
            if plan.is_whole_run:
                self.notes.add_run(notes.PRUNED, run_id)
        for run_id in self._shrunk_runs & catalog.runs.keys():
            self.notes.add_run(notes.VANISHED, run_id)
