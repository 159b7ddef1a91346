"""The ranks in a column of the leaderboard, from tests of all pairs of its entries."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from warehouse.results.leaderboard.columns import OVERALL, BoardColumn
from warehouse.results.leaderboard.rates import Standings
from warehouse.stats.findings import judge
from warehouse.stats.pair_tests import CellPair, PairTest, compare_cells
from warehouse.trials.coverage import Standing, could_overtake, highest_whole, standings_of
from warehouse.trials.entries import UNKNOWN, BoardEntry, Slot
from warehouse.trials.tallies import Tally

if TYPE_CHECKING:
    from warehouse.stats.all_pairs import PairTable
    from warehouse.stats.task_results import TaskResults

# In a column with more entries than this, only the pairs with one of these leaders are tested.
MOST_LEADERS = 200


class Placing(NamedTuple):
    """An entry's place in a column. `p_adjusted` is that of its test against the best rate."""

    rank_low: int | None = None
    rank_high: int | None = None
    is_best: bool = False
    is_tied_with_best: bool = False
    p_adjusted: float | None = None
    is_partial: bool = False


class Contest:
    """The entries that are ranked against each other in one column, the best rate first.

    `tests` and `judgements` are by the places of a pair's entries, the better rate first. A test
    takes the metric's range for 0 to 1. `version` is None unless the column has several.
    """

    def __init__(
        self,
        standings: Standings,
        column: BoardColumn,
        entries: list[BoardEntry],
        version: str | None,
        leaders: int,
    ) -> None:
        self.standings, self.column, self.version = standings, column, version
        self.rates = {entry: standings.results[column][entry].rate or 0.0 for entry in entries}
        self.entries = sorted(entries, key=lambda entry: -standings.sign * self.rates[entry])
        self.is_limited = len(entries) > leaders + 1
        self.metric, self._leaders = standings.metrics[column], leaders
        self._weights = list(standings.weights[column].values())
        self._cells = [
            [standings.tallies[Slot(entry, cell)] for entry in self.entries]
            for cell in standings.weights[column]
        ]
        self._compare: Callable[..., PairTest] = partial(
            compare_cells, weights=self._weights, confidence=standings.confidence
        )
        if len(entries) > leaders:  # among so many entries, the same counts recur
            self._compare = cache(self._compare)
        results = [
            [its.for_pairing.by_task.results(self.metric) for its in cell] for cell in self._cells
        ]
        self._tables = self._pair_tables(results, results)
        count = len(entries)
        wanted = [(a, b) for a in range(min(leaders, count)) for b in range(a + 1, count)]
        self.tests = {pair: test for pair in wanted if (test := self._test(self._tables, *pair))}
        self.incomparable_pairs = len(wanted) - len(self.tests)
        pairs = list(self.tests)
        has_doubts = any(its.has_doubts for cell in self._cells for its in cell)

        def at_worst(number: int, for_a: bool) -> PairTest:
            tables = self._tables_at_extremes[for_a]
            return self._test(tables, *pairs[number]) or self.tests[pairs[number]]

        untested = count * (count - 1) // 2 - len(pairs)
        rates = [self.rates[entry] for entry in self.entries]
        gaps = (
            [rates[a] - rates[b] for a, b in pairs] if standings.trials.has_guessed_repeats else []
        )
        tests, confidence = list(self.tests.values()), standings.confidence
        found = judge(
            tests, confidence, at_worst if has_doubts else None, untested, gaps, standings.sign
        )
        self.judgements = dict(zip(pairs, found, strict=True))

    def _pair_tables(
        self, first: Sequence[list["TaskResults"]], second: Sequence[list["TaskResults"]]
    ) -> list["PairTable"]:
        """Set the leaders' results against those of all entries, in each cell."""
        # NumPy is slow to import. By now it has loaded alongside the first queries.
        from warehouse.stats.all_pairs import PairTable

        return [
            PairTable(
                of_a[: self._leaders] if len(of_a) > self._leaders else of_a,
                of_b,
                are_tasks_named=any(its.are_tasks_named for its in cell),
            )
            for cell, of_a, of_b in zip(self._cells, first, second, strict=True)
        ]

    @cached_property
    def _tables_at_extremes(self) -> dict[bool, list["PairTable"]]:
        """The pairs if one side's unscored trials fail and the other's succeed, by whether it is
        the first side's that fail."""

        def extreme(cell: Sequence[Tally], wins: bool) -> list["TaskResults"]:
            rivals = [its.for_pairing.by_task for its in cell]
            wins &= not self.standings.trials.selection.are_unscored_zero
            return [its.at_extreme(self.metric, rivals, wins=wins) for its in rivals]

        least, most = ([extreme(cell, wins) for cell in self._cells] for wins in (False, True))
        return {True: self._pair_tables(least, most), False: self._pair_tables(most, least)}

    def _test(self, tables: Sequence["PairTable"], a: int, b: int) -> PairTest | None:
        cells: tuple[CellPair | None, ...] = tuple(table.pair(a, b) for table in tables)
        return self._compare(cells) if all(cells) else None

    @property
    def has_unshared_tasks(self) -> bool:
        return any(table.has_unshared_tasks for table in self._tables)

    @cached_property
    def _standings(self) -> list[Standing]:
        return standings_of([self.rates[e] for e in self.entries], self._cells, self._weights)

    @cached_property
    def beaten_by(self) -> dict[int, list[int]]:
        """The places of the entries that are significantly better than each."""
        winners = defaultdict(list)
        for (a, b), judged in self.judgements.items():
            if judged.verdict != "inconclusive":
                winner, loser = (a, b) if judged.verdict == "a_better" else (b, a)
                winners[loser].append(winner)
        return dict(winners)

    @cached_property
    def front_runners(self) -> dict[int, list[int]]:
        """The places of the best rates that are not partial, each with those that could overtake
        it through unscored trials."""
        return {n: could_overtake(self._standings, n) for n in highest_whole(self._standings)}

    @cached_property
    def left_out(self) -> list[BoardEntry]:
        """The entries that would be ranked in Overall if they had all of its cells."""
        standings = self.standings
        if self.column != OVERALL:
            return []
        return [
            entry
            for entry in standings.entries
            if entry not in standings.results[OVERALL]
            and not entry.is_reference
            and entry.section == self.entries[0].section
            and self.version in (None, entry.version)
            and any(standings.has(entry, cell) for cell in standings.weights[OVERALL])
        ]

    def left_out_ahead_of(self, place: int) -> list[BoardEntry]:
        """Return those of `left_out` that are ahead of this entry on the cells that they have."""
        standings, rival = self.standings, self.entries[place]

        def lead(entry: BoardEntry) -> float:
            return sum(
                weight * (standings.rate(entry, cell) - standings.rate(rival, cell))
                for cell, weight in standings.weights[self.column].items()
                if standings.has(entry, cell)
            )

        return [entry for entry in self.left_out if standings.sign * round(lead(entry), 12) > 0]

    @cached_property
    def placings(self) -> dict[BoardEntry, Placing]:
        """Each entry's ranks and marks. Nothing is marked in a column of one, or if all fail.

        A rank runs from 1 plus the entries that are significantly better, to the last less those
        that are worse. A lead on the shared tasks goes against the order of the rates only to put
        a partial entry lower.
        """
        rates = [self.standings.sign * self.rates[entry] for entry in self.entries]
        have_failed = [self.metric.is_failure(rate) for rate in rates]
        above, below = [0] * len(rates), [0] * len(rates)
        for loser, winners in self.beaten_by.items():
            for winner in winners:
                if rates[winner] > rates[loser] or self._standings[loser].is_partial:
                    above[loser] += 1
                    below[winner] += 1
        has_marks = len(rates) > 1 and not all(have_failed)
        placings = {}
        for n, entry in enumerate(self.entries):
            may_be_best = has_marks and n not in self.beaten_by
            against_first = self.judgements.get((0, n))
            is_best = may_be_best and not have_failed[n] and self.front_runners.get(n) == []
            placings[entry] = Placing(
                1 + above[n],
                len(rates) - below[n],
                is_best and not self.left_out_ahead_of(n),
                may_be_best,
                against_first.p_adjusted if against_first else None,
                self._standings[n].is_partial,
            )
        return placings


def contests(
    standings: Standings, column: BoardColumn, leaders: int = MOST_LEADERS
) -> Iterator[Contest]:
    """Yield a contest for each group of rivals in a column."""
    entries = [entry for entry in standings.entries if entry in standings.results[column]]
    for version, rivals in rivals_among(entries):
        yield Contest(standings, column, rivals, version, leaders)


def rivals_among(entries: list[BoardEntry]) -> Iterator[tuple[str | None, list[BoardEntry]]]:
    """Yield the entries of each section, and of each version if it has several, with that version.

    Entries of unknown version meet those of the only known one. People have no rivals.
    """
    sections = defaultdict(list)
    for entry in entries:
        if not entry.is_reference:
            sections[entry.section].append(entry)
    for its in sections.values():
        versions = list(dict.fromkeys(entry.version for entry in its))
        if len(set(versions) - {UNKNOWN}) < 2:
            yield None, its
            continue
        for version in versions:
            yield version, [entry for entry in its if entry.version == version]
