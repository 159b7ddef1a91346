"""Every entry's rate in every cell. Leaderboards, pairwise tests and plots of rates rest on it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from warehouse.output.notes import Note, listed
from warehouse.output.rounding import Quantity
from warehouse.output.table import Basis
from warehouse.results.leaderboard.columns import OVERALL, BoardColumn
from warehouse.stats import Rate
from warehouse.stats.totals import estimate_total
from warehouse.store.snapshot import Snapshot
from warehouse.trials.basis import basis_by_suite
from warehouse.trials.contrast import Contrast, contrast
from warehouse.trials.counting import count_trials
from warehouse.trials.entries import (
    SECTIONS,
    SLOT_SQL,
    SYNTHETIC_NOTE,
    UNKNOWN,
    BoardEntry,
    Cell,
    CellLabels,
    Slot,
    block_order,
    cell_order,
    entry_names,
    entry_order,
    join_unknown,
    left_out_section_note,
    slot_of,
)
from warehouse.trials.keys import Group, natural_order, natural_sorted
from warehouse.trials.metrics import common_metric
from warehouse.trials.notes import counting_notes, interval_notes
from warehouse.trials.selected import select_trials
from warehouse.trials.selection import Selection
from warehouse.trials.tallies import Tallies, Tally


def total_rate(cells: Mapping[Tally, float], confidence: float | None = None) -> Rate:
    """Return the rate of a total, given the tally of each of its cells and that cell's weight."""
    selection = next(iter(cells)).tallies.trials.selection
    metric = common_metric(its.metric for its in cells)
    total = estimate_total(
        [its.summary(metric) for its in cells],
        list(cells.values()),
        confidence or selection.confidence,
        selection.ci,
    )
    successes = None if metric.is_rating else sum(its.successes for its in cells)
    counts = sum(its.n for its in cells), successes
    rate, low, high = map(metric.unscaled, total[:3])
    if metric.is_amount and not rate:
        return Rate(*counts, rate, None, None, None)
    return Rate(*counts, rate, low, high, total.sem and total.sem * metric.span)


class Standings:
    """The counted trials by entry and cell, with the entries in the order of the leaderboard.

    Only the first section that has a scored trial is shown, unless `everything` is set. A slot
    whose trials are all unscored has a tally and a rate, but takes no part in rankings. `groups`
    holds the labels that each slot's trials have themselves. `weights` says what each cell weighs
    in each column, `metrics` what the column averages, and `results` has its rate for each entry
    that has all of its cells.
    """

    def __init__(self, snapshot: Snapshot, selection: Selection, everything: bool = False) -> None:
        self.trials = count_trials(select_trials(snapshot, selection))
        self.confidence, self.sign = selection.confidence, self.trials.metrics.usual.sign
        tallies = Tallies(self.trials, SLOT_SQL)
        if not (scored := tallies.scored):
            raise self.trials.nothing_matches()
        found = set(map(slot_of, tallies))
        first = min((slot_of(group).entry.section for group in scored), key=SECTIONS.index)
        shown = {slot for slot in found if everything or slot.entry.section == first}
        self._shown_as, joined_notes = join_unknown(shown)
        self.groups = {slot: group for group in tallies if (slot := self.slot(group))}
        self.names = entry_names(set(self._shown_as.values()), self.groups)
        self.tallies = {slot: tallies[group] for slot, group in self.groups.items()}
        self.rates = {slot: its.rate() for slot, its in self.tallies.items()}
        self._scored = {slot for slot, its in self.tallies.items() if its.n}
        self.cells = self._cells_in_order()
        self.labels = CellLabels(slot.cell for slot in self.tallies)
        self.suites = list(dict.fromkeys(cell.suite for cell in self.cells))
        self.weights = self._weights()
        self.metrics = {
            column: common_metric(map(self.trials.metrics.of, cells))
            for column, cells in self.weights.items()
        }
        self.results = {column: self._results(column) for column in self.weights}
        self.entries = self._in_order()
        left_out = {slot.entry for slot in found - shown}
        self.notes = [*self.trials.notes, *joined_notes, *self._cautions(left_out)]

    @cached_property
    def basis(self) -> Basis:
        """Its quantity knows each suite's unit, and under None that of Overall."""
        metrics = self.trials.metrics
        overall = [(None, metrics.of(cell)) for cell in self.weights[OVERALL]]
        own = [(cell.suite, metrics.of(cell)) for cell in self.cells]
        return basis_by_suite(self.trials, [*own, *overall])

    @property
    def totals(self) -> list[dict[Cell, float]]:
        """The weights of each suite's total."""
        return [self.weights[BoardColumn("total", suite)] for suite in self.suites]

    def quantity(self, column: BoardColumn) -> Quantity:
        """Return what one column measures, in the unit of its suite."""
        is_fraction = self.basis.quantity.in_suite(column.suite).is_fraction
        return self.metrics[column].quantity._replace(is_fraction=is_fraction)

    def slot(self, group: Group) -> Slot | None:
        """Return where a group that starts with the values of `SLOT_SQL` is shown, if it is."""
        entry, cell = slot_of(group)
        return Slot(self._shown_as[entry], cell) if entry in self._shown_as else None

    def has(self, entry: BoardEntry, cell: Cell) -> bool:
        """Whether the entry has a scored trial in the cell."""
        return (entry, cell) in self._scored

    def rate(self, entry: BoardEntry, cell: Cell) -> float:
        """Return the success rate of an entry that has a scored trial in the cell."""
        rate = self.rates[Slot(entry, cell)].rate
        assert rate is not None
        return rate

    def ranking(self, cell: Cell) -> list[BoardEntry]:
        """Return the entries that have a rate in a cell, section by section, the best first."""
        entries = [entry for entry in self.entries if self.has(entry, cell)]
        return sorted(
            entries, key=lambda entry: (*block_order(entry), -self.sign * self.rate(entry, cell))
        )

    def contrast(self, a: Slot, b: Slot) -> Contrast | None:
        """Test one slot against another, or return None if they share no named task."""
        return contrast(self.tallies[a], self.tallies[b], self.confidence)

    def mean_of_suites(self, entry: BoardEntry, suite: str | None = None) -> float:
        """Return the entry's mean over whichever cells it has, in one suite or in all.

        Such means cannot be compared fairly, so they serve only to put rows in order.
        """
        suites = defaultdict(list)
        for cell in self.cells:
            if self.has(entry, cell) and suite in (None, cell.suite):
                suites[cell.suite].append(self.rate(entry, cell))
        mean = sum(sum(rates) / len(rates) for rates in suites.values()) / (len(suites) or 1)
        return round(mean, 12)

    def _cells_in_order(self) -> list[Cell]:
        """Put the suites with the most trials first, unless the benchmark has its own order."""
        sizes: Counter[str] = Counter()
        for slot in () if self.trials.task_source.stated_suites else self._scored:
            sizes[slot.cell.suite] += self.tallies[slot].n
        cells = {slot.cell for slot in self._scored}
        return sorted(cells, key=lambda cell: (-sizes[cell.suite], cell_order(cell)))

    def _weights(self) -> dict[BoardColumn, dict[Cell, float]]:
        """Let the environments of a suite weigh equally in its total, and the suites in Overall.

        A cell that only people or a later section have would leave every model without a total,
        and so would a few trials of unknown environment. Those cells are in none.
        """
        precedence: dict[Cell, tuple[int, bool]] = {}
        for entry, cell in self._scored:
            precedence[cell] = min(precedence.get(cell, block_order(entry)), block_order(entry))
        weights: dict[BoardColumn, dict[Cell, float]] = {}
        totals = []
        for suite in self.suites:
            cells = {
                cell: (precedence[cell], cell.environment in (None, UNKNOWN))
                for cell in self.cells
                if cell.suite == suite
            }
            counted = [cell for cell in cells if cells[cell] == min(cells.values())]
            total = weights[BoardColumn("total", suite)] = dict.fromkeys(counted, 1 / len(counted))
            weights |= {BoardColumn("cell", *cell): {cell: 1.0} for cell in cells}
            if precedence[counted[0]] == min(precedence.values()):
                totals.append(total)
        weights[OVERALL] = {cell: w / len(totals) for its in totals for cell, w in its.items()}
        return weights

    def _results(self, column: BoardColumn) -> dict[BoardEntry, Rate]:
        weights, metric = self.weights[column], self.metrics[column]
        entries = [entry for entry in self.names if all(self.has(entry, c) for c in weights)]
        if len(weights) == 1:
            return {entry: self.rates[Slot(entry, *weights)] for entry in entries}
        if (
            not (metric.is_fraction or metric.is_amount)
            and len({cell.suite for cell in weights}) > 1
        ):
            return {}  # ratings of one suite cannot be averaged with the results of another
        return {
            entry: total_rate({self.tallies[Slot(entry, cell)]: w for cell, w in weights.items()})
            for entry in entries
        }

    def _in_order(self) -> list[BoardEntry]:
        """Sort the entries by the first suite's total, and by the later suites where that ties.

        Versions that meet in a cell are not ranked against each other, so they are kept apart.
        """
        versions = defaultdict(set)
        for entry, cell in self._scored:
            versions[cell].add(entry.version)
        do_versions_meet = any(len(its - {UNKNOWN}) > 1 for its in versions.values())

        def order(entry: BoardEntry) -> tuple[object, ...]:
            by_suite = []
            for suite in self.suites:
                total = self.results[BoardColumn("total", suite)].get(entry)
                has_some = any(self.has(entry, cell) for cell in self.cells if cell.suite == suite)
                rate = (total.rate or 0) if total else self.mean_of_suites(entry, suite)
                by_suite.append((total is None, not has_some, -self.sign * rate))
            version = natural_order([entry.version] * do_versions_meet, ["version"])
            return block_order(entry), version, by_suite, entry_order(entry)

        return sorted(self.names, key=order)

    def _cautions(self, left_out: set[BoardEntry]) -> Iterator[Note]:
        for section in SECTIONS:
            if models := {entry.model for entry in left_out if entry.section == section}:
                yield left_out_section_note(section, models)
        if any(entry.section == "synthetic" for entry in self.entries):
            yield SYNTHETIC_NOTE
        by_suite: dict[str, set[str]] = defaultdict(set)
        for entry, cell in self._scored:
            by_suite[cell.suite] |= {entry.version} - {UNKNOWN}
        differing = {version for its in by_suite.values() if len(its) > 1 for version in its}
        if versions := natural_sorted(differing, "version"):
            statement = f"Benchmark versions {listed(versions)} did not have the same rules."
            advice = "--benchmark-version picks one."
            yield Note("several_versions", statement, advice, versions=versions)
        lost = natural_sorted({self.names[e] for e, cell in self._scored if cell.suite == UNKNOWN})
        if lost and (self.trials.task_source.stated_suites or len(self.cells) > 1):
            statement = f"Some {self.trials.trial_word}s of {listed(lost)} fit no suite."
            yield Note("unknown_suite", statement, "`label --suite` can set it.", entries=lost)
        yield from interval_notes(self.trials, self.tallies.values())
        owners = {self.names[slot.entry] for slot, its in self.tallies.items() if its.unscored}
        yield from counting_notes(self.trials, self.tallies.values(), natural_sorted(owners))
