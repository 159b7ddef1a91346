"""Every entry's rate in every cell. Leaderboards, pairwise tests and plots of rates rest on it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from warehouse.output.notes import Note, listed
from warehouse.results.contrast import Contrast, contrast
from warehouse.results.entries import (
    SECTIONS,
    SLOT_SQL,
    SYNTHETIC_NOTE,
    UNKNOWN,
    BoardEntry,
    Cell,
    Slot,
    cell_order,
    entry_names,
    entry_order,
    join_unknown,
    slot_of,
)
from warehouse.results.grouping import Group, natural_sorted
from warehouse.results.selection import Selection
from warehouse.results.tallies import tally
from warehouse.results.trials import select_trials
from warehouse.store.snapshot import Snapshot


class Standings:
    """The selected trials by entry and cell, with the entries in the order of the leaderboard.

    Only the first section that has a scored trial is shown, unless `everything` is set. A slot
    whose trials are all unscored has a tally and a rate, but takes no part in rankings. `groups`
    holds the labels that each slot's trials have themselves.
    """

    def __init__(self, snapshot: Snapshot, selection: Selection, everything: bool = False) -> None:
        self.trials = select_trials(snapshot, selection)
        self.confidence = selection.confidence
        self._all_tallies = tally(snapshot, self.trials.relation, SLOT_SQL)
        if not (scored := self._all_tallies.scored):
            raise self.trials.nothing_matches()
        found = set(map(slot_of, self._all_tallies))
        first = min((slot_of(group).entry.section for group in scored), key=SECTIONS.index)
        shown = {slot for slot in found if everything or slot.entry.section == first}
        self._shown_as, joined_notes = join_unknown(shown)
        self.groups = {slot: g for g in self._all_tallies if (slot := self.slot(g))}

        self.names = entry_names(set(self._shown_as.values()))
        clustered = self._all_tallies
        if not self.trials.is_flights:  # for flights, the clusters are the tasks
            clustered = tally(snapshot, self.trials.relation, SLOT_SQL, task=self.trials.cluster)
        self.tallies = {slot: clustered[group] for slot, group in self.groups.items()}
        self.rates = {slot: its.rate(selection) for slot, its in self.tallies.items()}
        self._scored = {slot for slot, its in self.tallies.items() if its.tasks}
        self.cells = sorted({slot.cell for slot in self._scored}, key=cell_order)
        self.overall = self._overall()
        self.entries = sorted(self.names, key=self._rank)
        left_out = {slot.entry for slot in found - shown}
        self.notes = [*self.trials.notes, *joined_notes, *self._cautions(left_out)]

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

    def ranking(self, cell: Cell, section: str | None = None) -> list[BoardEntry]:
        """Return the entries that have a rate in a cell, section by section, the best first."""
        entries = [e for e in self.entries if self.has(e, cell) and section in (None, e.section)]
        return sorted(entries, key=lambda e: (SECTIONS.index(e.section), -self.rate(e, cell)))

    def contrasts(self, pairs: Sequence[tuple[Slot, Slot]]) -> list[Contrast]:
        """Test the first slot of each pair against the second."""
        paired = self._all_tallies.paired([(self.groups[a], self.groups[b]) for a, b in pairs])
        return [contrast(each, self.confidence) for each in paired]

    def _mean_of_suites(self, entry: BoardEntry) -> float:
        suites = defaultdict(list)
        for cell in self.cells:
            if self.has(entry, cell):
                suites[cell.suite].append(self.rate(entry, cell))
        return sum(sum(rates) / len(rates) for rates in suites.values()) / (len(suites) or 1)

    def _overall(self) -> dict[BoardEntry, float]:
        """Return the mean of the suite means, for the entries whose means can be compared.

        Those are the entries that have every cell of their own section and of the first section.
        """
        wanted = defaultdict(set)
        for entry, cell in self._scored:
            wanted[entry.section].add(cell)
        first = wanted[min(wanted, key=SECTIONS.index)]
        return {
            entry: self._mean_of_suites(entry)
            for entry in self.names
            if all(self.has(entry, cell) for cell in first | wanted[entry.section])
        }

    def _rank(self, entry: BoardEntry) -> tuple[object, ...]:
        is_partial = entry not in self.overall
        section = SECTIONS.index(entry.section)
        return section, is_partial, -self._mean_of_suites(entry), entry_order(entry)

    def _cautions(self, left_out: set[BoardEntry]) -> Iterator[Note]:
        for section in SECTIONS:
            if models := natural_sorted({e.model for e in left_out if e.section == section}):
                statement = f"Left out: the {section} runs of {listed(models)}."
                advice = "--all shows them apart."
                yield Note("section_left_out", statement, advice, sections=[section], models=models)
        if any(entry.section == "synthetic" for entry in self.entries):
            yield SYNTHETIC_NOTE
        versions = natural_sorted({entry.version for entry in self.entries} - {UNKNOWN}, "version")
        if len(versions) > 1:
            statement = f"Benchmark versions {listed(versions)} did not have the same rules."
            advice = "--benchmark-version picks one."
            yield Note("several_versions", statement, advice, versions=versions)
        lost = natural_sorted({self.names[e] for e, cell in self._scored if cell.suite == UNKNOWN})
        if lost and (self.trials.is_flights or len(self.cells) > 1):
            statement = f"Some {self.trials.trial_word}s of {listed(lost)} fit no suite."
            yield Note("unknown_suite", statement, "`label --suite` can set it.", entries=lost)
        if any(its.has_repeats for its in self.tallies.values()):
            yield self.trials.clustered_note()
        if unfinished := sum(its.unfinished for its in self.tallies.values()):
            yield self.trials.unfinished_note(unfinished)
        if unscored := sum(its.unscored for its in self.tallies.values()):
            owners = {self.names[slot.entry] for slot, its in self.tallies.items() if its.unscored}
            yield self.trials.unscored_note(unscored, natural_sorted(owners))
