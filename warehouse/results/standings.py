"""Every entry's results in every cell: what leaderboards, pairwise tests and plots rest on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from warehouse.results.contrast import Contrast, contrast
from warehouse.results.entries import (
    ENTRY_SQL,
    SECTIONS,
    SYNTHETIC_NOTE,
    UNKNOWN,
    Cell,
    Entry,
    cell_order,
    entry_names,
    join_unknown,
    listed,
)
from warehouse.results.grouping import natural_order
from warehouse.results.scratch import numbers, scratch_table
from warehouse.results.selection import Selection
from warehouse.results.success import unscored_counts
from warehouse.stats import estimate_rate
from warehouse.store.snapshot import Snapshot

Slot = tuple[Entry, Cell]
SLOT_SQL = (*ENTRY_SQL, "suite", "environment")


@contextmanager
def open_standings(
    snapshot: Snapshot, selection: Selection, everything: bool = False
) -> Iterator["Standings"]:
    """Of real, synthetic and ablation runs the first kind selected, or with `everything` all."""
    keys = ", ".join(f"{expression} as key_{n}" for n, expression in enumerate(SLOT_SQL))
    with scratch_table(
        snapshot,
        f"select {keys}, (hash({', '.join(SLOT_SQL)}) >> 1)::bigint as slot, scenario_id, "
        "count(*) filter (success) as successes, count(*) as episodes, "
        f"count(*) filter (is_unfinished) as unfinished from {selection.episodes()} group by all",
    ) as table:
        yield Standings(snapshot, selection, table, everything)


class Standings:
    def __init__(
        self, snapshot: Snapshot, selection: Selection, table: str, everything: bool
    ) -> None:
        self._snapshot, self._table, self.confidence = snapshot, table, selection.confidence
        rows = snapshot.fetch(
            "select * exclude (scenario_id, unfinished), count(*), sum(unfinished) "
            f"from {table} group by all"
        )
        if not rows:
            raise selection.nothing_matches(snapshot)
        unscored = unscored_counts(snapshot, selection, SLOT_SQL)
        scored = {(Entry(*row[:4]), Cell(*row[4:6])) for row in rows}
        found = scored | {(Entry(*key[:4]), Cell(*key[4:])) for key in unscored}
        first = min((entry.section for entry, _ in scored), key=SECTIONS.index)
        shown = {slot for slot in found if everything or slot[0].section == first}
        self._homes, self.notes = join_unknown(shown)
        self.names = entry_names(set(self._homes.values()))

        self._ids: dict[Slot, int] = {}
        self._clusters: dict[Slot, Counter[tuple[int, int]]] = defaultdict(Counter)
        unfinished = 0
        for *key, slot_id, successes, episodes, scenarios, in_flight in rows:
            if slot := self.slot(key):
                self._ids[slot] = slot_id
                self._clusters[slot][successes, episodes] = scenarios
                unfinished += in_flight
        self.unscored = Counter({s: n for key, n in unscored.items() if (s := self.slot(key))})
        self.rates = {
            slot: estimate_rate(self._clusters[slot], selection.confidence, selection.ci)
            for slot in {*self._ids, *self.unscored}
        }
        self.cells = sorted({cell for _, cell in self._ids}, key=cell_order)
        self.overall = self._overall()
        self.entries = sorted(self.names, key=self._rank)
        self.notes += self._cautions({entry for entry, _ in found - shown}, unfinished)

    def slot(self, key: Sequence[str]) -> Slot | None:
        """Where episodes with these values of `SLOT_SQL` are shown, if they are."""
        entry = self._homes.get(Entry(*key[:4]))
        return (entry, Cell(*key[4:6])) if entry else None

    def rate(self, entry: Entry, cell: Cell) -> float:
        """For an entry in `ranking(cell)`."""
        rate = self.rates[entry, cell]
        return rate.successes / rate.n

    def has(self, entry: Entry, cell: Cell) -> bool:
        """Whether the entry has a scored episode in the cell."""
        return (entry, cell) in self._ids

    def ranking(self, cell: Cell, section: str | None = None) -> list[Entry]:
        """The entries that flew a cell, section by section, the best first."""
        entries = [e for e in self.entries if self.has(e, cell) and section in (None, e.section)]
        return sorted(entries, key=lambda e: (SECTIONS.index(e.section), -self.rate(e, cell)))

    def contrasts(self, pairs: Sequence[tuple[Slot, Slot]]) -> list[Contrast]:
        """The first slot of each pair minus the second."""
        if not pairs:
            return []
        ids = numbers(
            number=range(len(pairs)),
            slot_a=(self._ids[a] for a, _ in pairs),
            slot_b=(self._ids[b] for _, b in pairs),
        )
        shared: list[Counter[tuple[int, int, int, int]]] = [Counter() for _ in pairs]
        for number, *key, scenarios in self._snapshot.fetch(
            "select number, a.successes, a.episodes, b.successes, b.episodes, count(*) "
            f"from {ids} "
            f"inner join {self._table} as a on a.slot = slot_a inner join {self._table} as b "
            "on b.slot = slot_b and a.scenario_id = b.scenario_id group by all"
        ):
            shared[number][tuple(key)] = scenarios
        for (a, b), tally in zip(pairs, shared, strict=True):
            rest_a, rest_b = self._clusters[a].copy(), self._clusters[b].copy()
            for pair, scenarios in tally.items():
                rest_a[pair[:2]] -= scenarios
                rest_b[pair[2:]] -= scenarios
            tally.update({(*cluster, 0, 0): n for cluster, n in rest_a.items() if n})
            tally.update({(0, 0, *cluster): n for cluster, n in rest_b.items() if n})
        return [contrast(tally, self.confidence) for tally in shared]

    def _mean_of_suites(self, entry: Entry) -> float:
        suites = defaultdict(list)
        for cell in self.cells:
            if self.has(entry, cell):
                suites[cell.suite].append(self.rate(entry, cell))
        return sum(sum(rates) / len(rates) for rates in suites.values()) / (len(suites) or 1)

    def _overall(self) -> dict[Entry, float]:
        """The mean of the suite means, for entries with every cell of their own and the first
        section, so that no score stands below one that it cannot be compared with."""
        wanted = defaultdict(set)
        for entry, cell in self._ids:
            wanted[entry.section].add(cell)
        first = wanted[min(wanted, key=SECTIONS.index)]
        return {
            entry: self._mean_of_suites(entry)
            for entry in self.names
            if all(self.has(entry, cell) for cell in first | wanted[entry.section])
        }

    def _rank(self, entry: Entry) -> tuple[object, ...]:
        is_partial = entry not in self.overall
        section = SECTIONS.index(entry.section)
        return section, is_partial, -self._mean_of_suites(entry), natural_order(entry)

    def _cautions(self, left_out: set[Entry], unfinished: int) -> Iterator[str]:
        for section in SECTIONS:
            if models := sorted({entry.model for entry in left_out if entry.section == section}):
                yield f"Left out: the {section} runs of {listed(models)}. --all shows them apart."
        if any(entry.section == "synthetic" for entry in self.entries):
            yield SYNTHETIC_NOTE
        if len(versions := sorted({entry.version for entry in self.entries} - {UNKNOWN})) > 1:
            yield (
                f"Benchmark versions {listed(versions)} were not flown under the same rules; "
                "--benchmark-version picks one."
            )
        if lost := sorted({self.names[e] for e, cell in self._ids if cell.suite == UNKNOWN}):
            yield f"Some episodes of {listed(lost)} fit no suite. `label --suite` can set it."
        if any(size > 1 for clusters in self._clusters.values() for _, size in clusters):
            yield "Where a scenario was flown more than once, intervals are clustered by scenario."
        if unfinished:
            yield f"Unfinished episodes counted as they stand: {unfinished}. `check` names them."
        if self.unscored:
            names = sorted({self.names[entry] for entry, _ in self.unscored})
            yield (
                f"Unscored episodes, which are not in n: {self.unscored.total()}, "
                f"of {listed(names)}. `check` names them."
            )
