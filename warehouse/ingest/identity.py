"""Which stored run a folder is, when it is met in a new place. `docs/ingest.md` has the rules."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache

from warehouse.ingest.catalog import EVALUATIONS, Catalog, Run, Source
from warehouse.ingest.flight_digests import is_same_flight
from warehouse.ingest.tasks import Opener, episode_id, read_folder
from warehouse.sources.decoding import clean
from warehouse.sources.discovery import RunFolder, has_vanished, survey
from warehouse.sources.flysearch.layout import episode_number
from warehouse.store.writer import Writer

_SAMPLE = 200


class Identities:
    def __init__(self, writer: Writer, catalog: Catalog, drain: Callable[[], None]) -> None:
        self._writer = writer
        self._catalog = catalog
        self._drain = drain  # waits until all that is under way is in the tables
        self._at = {
            (source.path, source.member): source
            for source in catalog.sources.values()
            if source.series is None
        }
        self._is_gone: dict[int, bool] = {}
        self.notes: list[str] = []

    def known(self, folder: RunFolder) -> Source | None:
        source = self._at.get((clean(folder.path), folder.member))
        if source:
            self._is_gone[source.source_id] = False
        return source

    def mark_gone(self, source: Source) -> None:
        self._is_gone[source.source_id] = True

    def is_gone(self, source: Source) -> bool:
        if source.source_id not in self._is_gone:
            is_gone = has_vanished(source.path)
            if not is_gone and source.member is None and "\\udc" not in source.path:
                found = survey(source.path)
                is_gone = found.is_readable and not found.episodes
            self._is_gone[source.source_id] = is_gone
        return self._is_gone[source.source_id]

    def adopt(self, folder: RunFolder, opener: Opener) -> Source:
        """The source for a folder in a new place: of the run that it is, or of a new run."""
        catalog, path = self._catalog, clean(folder.path)
        run = self._recognise(folder, opener) or catalog.add_run(folder.name, "flights")
        if run.base_name != folder.name and folder.member != "":
            self.notes.append(f"Run {run.name} was renamed {folder.name}; its labels stay.")
            catalog.rename(run, folder.name)
        source = next(filter(self.is_gone, catalog.sources_of(run.run_id)), None)
        if source is None:
            source = catalog.add_source(run.run_id, path, folder.member)
        else:
            self._writer.execute(
                "update problems set origin = $2, path = $2 || path[length(origin) + 1:] "
                "where source_id = $1",
                [source.source_id, folder.location],
            )
            del self._at[source.path, source.member]
            catalog.stamps.pop(source.path, None)
            source.path, source.member = path, folder.member
        self._at[path, folder.member] = source
        self._is_gone[source.source_id] = False
        return source

    def _recognise(self, folder: RunFolder, opener: Opener) -> Run | None:
        runs = self._catalog.runs
        namesakes = [
            run for run in runs.values() if run.base_name == folder.name and run.kind != EVALUATIONS
        ]
        # An archive without a top folder does not say what its run is called.
        renamable = {
            source.run_id
            for source in self._at.values()
            if (source.member == "") != (folder.member == "") or self.is_gone(source)
        }
        if not namesakes and not renamable:
            return None
        self._drain()
        names = {episode_id(0, *(episode_number(name) or (0, 0))): name for name in folder.episodes}

        @cache
        def flight(key: int) -> tuple[int, bool]:
            reading = read_folder(opener, names[key])
            assert reading is not None
            return reading.flight_digest, reading.is_whole

        def agreement(run: Run, most: int | None) -> tuple[Counter[str], int]:
            """How the episodes that both have compare, and how many whole ones are stored."""
            stored = self._stored_flights(run)
            shared = sorted(stored.keys() & names.keys())
            tally: Counter[str] = Counter()
            for key in _spread(shared, most) if most else shared:
                digest, is_whole = flight(key)
                if any(is_same_flight(digest, each) for each in stored[key]):
                    tally["equal" if is_whole else "equally broken"] += 1
                else:
                    tally["unequal" if is_whole and any(stored[key].values()) else "unsure"] += 1
                if tally["unequal"] and not most:
                    break
            return tally, sum(any(each.values()) for each in stored.values())

        scores = {}
        for run in namesakes:
            tally, _ = agreement(run, _SAMPLE)
            has_moved = any(map(self.is_gone, self._catalog.sources_of(run.run_id)))
            lead = tally["equal"] - tally["unequal"]
            if tally["equal"] or tally["unequal"]:
                is_same = lead > 0 or (lead == 0 and has_moved)
            else:
                is_same = bool(tally["equally broken"] or (tally["unsure"] and has_moved))
            if is_same:
                scores[run.run_id] = (lead, has_moved)
        if scores:
            return runs[max(scores, key=scores.__getitem__)]

        sample = [flight(key)[0] for key in {*sorted(names)[:4], *_spread(sorted(names), 12)}]
        alike = self._writer.fetch(
            "select distinct run_id from episode_folders "
            "where flight_digest in (select unnest($1)) order by run_id",
            [sample],
        )
        for (run_id,) in alike:
            if run_id in renamable:
                tally, whole = agreement(runs[run_id], None)
                is_alike = tally["equal"] or tally["equally broken"] == len(names)
                if is_alike and not tally["unequal"] and 2 * tally["equal"] >= whole:
                    return runs[run_id]
        return None

    def _stored_flights(self, run: Run) -> dict[int, dict[int, bool]]:
        """By episode: the digests of its copies, and whether each was whole."""
        flights: dict[int, dict[int, bool]] = defaultdict(dict)
        for key, digest, is_whole in self._writer.fetch(
            "select episode_id - $2, flight_digest, is_whole from episode_folders "
            "where run_id = $1 union "
            "select episode_id - $2, flight_digest, is_whole from episodes where run_id = $1",
            [run.run_id, episode_id(run.run_id, 0, 0)],
        ):
            flights[key][digest] = is_whole
        return flights


def _spread(keys: list[int], most: int) -> list[int]:
    return keys[:: len(keys) // most + 1]
