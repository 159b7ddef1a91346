"""A run folder that may be new, and how its episodes compare with those of stored runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from warehouse.ingest.flight_digests import DIALOGUE_BITS, is_same_flight
from warehouse.ingest.reading import Opener, read_folder
from warehouse.ingest.tasks import episode_id
from warehouse.sources.discovery import RunFolder
from warehouse.sources.flysearch.layout import episode_number
from warehouse.store.writer import Writer

# A copy's episode can differ from the stored one. `key` is an episode's id less its run's part.
_FLIGHTS = " union ".join(
    f"select run_id, episode_id % {episode_id(1, 0, 0)} as key, flight_digest, is_whole "
    f"from {table} where {{0}}"
    for table in ("episode_folders", "episodes")
)
_Flights = dict[int, dict[int, bool]]  # by key: its copies' digests, and whether each is whole


class Agreement(NamedTuple):
    run_id: int
    tally: Counter[str]  # episodes that are equal, unequal, equally broken or unsure
    whole: int  # how many whole episodes the stored run has

    @property
    def lead(self) -> int:
        return self.tally["equal"] - self.tally["unequal"]


class Newcomer:
    """Its episodes are read only when asked for, and once."""

    def __init__(self, writer: Writer, folder: RunFolder, opener: Opener) -> None:
        self._writer = writer
        self._opener = opener
        self._names = {
            episode_id(0, *(episode_number(name) or (0, 0))): name for name in folder.episodes
        }
        self._flights: dict[int, tuple[int, bool]] = {}
        self.size = len(self._names)
        self.folder = folder

    def runs_sharing_a_flight(self) -> set[int]:
        """The runs in which some episode is the same flight as here, under the same number."""
        routes = {self._flight(key)[0] >> DIALOGUE_BITS for key in self._names}
        query = _FLIGHTS.format(f"flight_digest >> {DIALOGUE_BITS} in (select unnest($1))")
        return {
            run_id
            for run_id, key, digest, _ in self._writer.fetch(query, [list(routes)])
            if key in self._names and is_same_flight(self._flight(key)[0], digest)
        }

    def runs_sharing_a_sample(self) -> list[int]:
        """Oldest first, the runs that have one of a few of these flights."""
        keys = sorted(self._names)
        rows = self._writer.fetch(
            "select distinct run_id from episode_folders "
            "where flight_digest in (select unnest($1)) order by run_id",
            [[self._flight(key)[0] for key in {*keys[:4], *_spread(keys, 12)}]],
        )
        return [run_id for (run_id,) in rows]

    def agreements(self, run_ids: list[int], most: int | None) -> Iterator[Agreement]:
        """For each run in turn, `most` of the episodes that both have, or all until one differs."""
        stored: dict[int, _Flights] = {run_id: defaultdict(dict) for run_id in run_ids}
        query = _FLIGHTS.format("run_id in (select unnest($1))")
        for run_id, key, digest, is_whole in self._writer.fetch(query, [run_ids]) if stored else ():
            stored[run_id][key][digest] = is_whole
        for run_id, flights in stored.items():
            whole = sum(any(each.values()) for each in flights.values())
            yield Agreement(run_id, self._tally(flights, most), whole)

    def _tally(self, stored: _Flights, most: int | None) -> Counter[str]:
        shared = sorted(stored.keys() & self._names.keys())
        tally: Counter[str] = Counter()
        for key in _spread(shared, most) if most else shared:
            digest, is_whole = self._flight(key)
            if any(is_same_flight(digest, each) for each in stored[key]):
                tally["equal" if is_whole else "equally broken"] += 1
            else:
                tally["unequal" if is_whole and any(stored[key].values()) else "unsure"] += 1
            if tally["unequal"] and not most:
                break
        return tally

    def _flight(self, key: int) -> tuple[int, bool]:
        """An episode's flight digest, and whether it is whole."""
        if key not in self._flights:
            reading = read_folder(self._opener, self._names[key])
            assert reading is not None
            self._flights[key] = reading.flight_digest, reading.is_whole
        return self._flights[key]


def _spread(keys: list[int], most: int) -> list[int]:
    return keys[:: len(keys) // most + 1]
