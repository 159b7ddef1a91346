"""Margins, and the rule by which a comparison passes or fails as a gate."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from warehouse.errors import UsageError
from warehouse.output.notes import listed
from warehouse.output.rounding import Quantity
from warehouse.results.compare.matchup import Matchup
from warehouse.results.compare.rows import ComparedRows, counterparts
from warehouse.stats.distributions import normal_critical
from warehouse.stats.findings import judge
from warehouse.stats.margins import needed_for_margin, tango, wins_and_losses
from warehouse.stats.pair_tests import CellPair, compare_cells
from warehouse.trials.contrast import Contrast
from warehouse.trials.coverage import Coverage, coverages
from warehouse.trials.entries import ENTRY_SQL, UNKNOWN, BoardEntry, Cell, cell_order
from warehouse.trials.entry_rows import entry_key, names_of
from warehouse.trials.keys import natural_sorted
from warehouse.trials.tallies import Tallies, Tally

MARGIN_COLUMNS = ("margin", "is_no_worse", "is_equivalent", "margin_needed")


def require_margin(margin: float | None) -> None:
    if margin is not None and not 0 < margin < 1:
        raise UsageError(f"The margin is a fraction such as 0.05 for 5 points, not {margin:g}.")


def margin_columns(found: Contrast, margin: float, confidence: float) -> dict[str, Any]:
    """Test whether A is no worse than B, and whether B is also no worse than A.

    Each must hold even if that side's unscored trials failed and the other's succeeded.
    `margin_needed` is set if A does not pass and equal sides would often not pass either.
    """
    if found.metric.is_amount:
        return _amount_margin_columns(found, margin, confidence)
    pair = found.pair
    passes, is_no_better = _are_no_worse(pair, margin, confidence)
    is_no_worse = passes and _are_no_worse(found.at_worst(for_a=True), margin, confidence)[0]
    is_no_better = (
        is_no_better and _are_no_worse(found.at_worst(for_a=False), margin, confidence)[1]
    )
    if pair.gaps:
        discordance, tasks = pair.gaps.absolute / found.n, found.n
    else:
        rate = (pair.a.sums.rate + pair.b.sums.rate) / 2
        discordance, tasks = 2 * rate * (1 - rate), found.n // 2
    needed = needed_for_margin(discordance, margin, confidence)
    # More tasks do not help where the doubt lies elsewhere, or where A is clearly worse.
    is_short = not passes and pair.is_plain and needed > tasks and found.test.ci_high >= 0
    values = (margin, is_no_worse, is_no_worse and is_no_better, needed if is_short else None)
    return dict(zip(MARGIN_COLUMNS, values, strict=True)) | {"passes_as_scored": passes}


def _amount_margin_columns(found: Contrast, margin: float, confidence: float) -> dict[str, Any]:
    """A side is no worse if its amount is shown to exceed the other's by at most that share."""

    def is_within(for_a: bool, at_worst: bool) -> bool:
        pair = found.with_allowance(for_a, margin, at_worst=at_worst)
        test = compare_cells([pair], confidence=confidence)
        return test.ci_high <= 0 if for_a else test.ci_low >= 0

    passes = is_within(for_a=True, at_worst=False)
    is_no_worse = passes and is_within(for_a=True, at_worst=True)
    is_equivalent = is_no_worse and is_within(False, False) and is_within(False, True)
    values = (margin, is_no_worse, is_equivalent, None)
    return dict(zip(MARGIN_COLUMNS, values, strict=True)) | {"passes_as_scored": passes}


def _are_no_worse(pair: CellPair, margin: float, confidence: float) -> tuple[bool, bool]:
    """Return whether A is shown to be no worse than B, and whether B is no worse than A."""
    if pair.gaps and pair.is_plain:
        (wins, losses), n = wins_and_losses(pair.gaps), pair.gaps.n
        critical = normal_critical(confidence)
        return tango(wins, losses, n, margin) > critical, tango(losses, wins, n, margin) > critical
    test = compare_cells([pair], confidence=confidence)
    return test.ci_low > -margin, test.ci_high < margin


def gate_failure(
    matchup: Matchup,
    compared: ComparedRows,
    rows: Sequence[dict[str, Any]],
    margin: float | None,
    quantity: Quantity,
) -> str | None:
    """Return why the candidate A does not pass against the baseline B, or None if it does.

    It must not be partial. With a margin it must be shown to be no worse in every row. Without one,
    it must only not be significantly worse in any. Unscored trials count against it.
    """
    trials = matchup.trials

    def may_be_worse() -> bool:
        return is_worse_at_worst([row["contrast"] for row in rows], trials.selection.confidence)

    reasons = [shortfall(matchup, rows, margin, quantity, may_be_worse)]
    if lacks := list(_lacks(matchup, compared)):
        missing = listed(natural_sorted({lack.text(trials.task_word, quantity) for lack in lacks}))
        reasons.append(
            f"Too little can be compared: {missing}. {_narrowing(matchup, lacks)}".strip()
        )
    return " ".join(filter(None, reasons)) or None


def shortfall(
    matchup: Matchup,
    rows: Sequence[dict[str, Any]],
    margin: float | None,
    quantity: Quantity,
    is_worse_at_worst: Callable[[], bool],
) -> str | None:
    """Return what the rows' tests hold against the candidate A, if anything."""
    a, b, trials = matchup.a.name, matchup.b.name, matchup.trials
    at_worst = f"if its unscored {trials.trial_word}s failed and those of {b} succeeded"
    if quantity.is_amount:
        at_worst = f"if its unknown amounts are as large as its largest, and those of {b} are 0"
    if margin is not None:
        if all(row["is_no_worse"] for row in rows):
            return None
        proviso = f", {at_worst}" * all(row["passes_as_scored"] for row in rows)
        within = f"within {quantity.margin(margin)}{proviso}"
        return f"{a} is not shown to be no worse than {b}, {within}."
    if any(row["verdict"] == "b_better" for row in rows):
        return f"{a} is significantly worse than {b}."
    return f"{a} is significantly worse than {b} {at_worst}." if is_worse_at_worst() else None


def is_worse_at_worst(contrasts: Sequence[Contrast], confidence: float) -> bool:
    if not any(side.unscored for found in contrasts for side in found.sides):
        return False
    tests = [compare_cells([its.at_worst(for_a=True)], confidence=confidence) for its in contrasts]
    judgements = judge(tests, confidence, sign=contrasts[0].metric.sign)
    return any(judged.verdict == "b_better" for judged in judgements)


class Lack(NamedTuple):
    """A cell in which a side, called `name`, has too few scores.

    `entries` are the candidate's that are compared there, in all their cells.
    """

    name: str
    entries: set[BoardEntry]
    cell: Cell
    coverage: Coverage

    def text(self, task_word: str, quantity: Quantity) -> str:
        counted, _, expected = self.coverage
        place = "" if self.cell == Cell(UNKNOWN, None) else f" in {self.cell}"
        tasks = f"{counted or 'none'} of {expected} {task_word}s"
        if self.coverage.stopped_short:
            return f"{self.name} has {tasks}{place}"
        if quantity.is_amount:
            return f"the amounts of {self.name} are known for {tasks}{place}"
        return f"{self.name} is largely unscored{place} (it has scores for {tasks})"


def _lacks(matchup: Matchup, compared: ComparedRows) -> Iterator[Lack]:
    """Yield each cell of the baseline in which the candidate is partial, or the baseline is largely
    unscored."""
    trials, tallies = matchup.trials, compared.tallies
    if not compared.is_by_cell:
        tallies = Tallies(trials, ["is_a", entry_key(trials, (), "is_a"), *Cell._fields])
    of_a, of_b = (_cells_by_entry(tallies, is_a) for is_a in (True, False))
    names = names_of([*of_a, *of_b])
    for side, entries in ((matchup.a, of_a), (matchup.b, of_b)):
        if len(entries) == 1:
            names |= dict.fromkeys(entries, side.name)
    for a, b in counterparts(list(of_a), list(of_b)):
        its_entries = {
            slot.entry for its in of_a[a].values() for slot in its.slots | its.unscored_slots
        }
        for cell, theirs in of_b[b].items():
            both = [of_a[a].get(cell, Tally(tallies)), theirs]
            candidate, baseline = coverages(both, scored_only=True)
            if candidate.is_partial:
                yield Lack(names[a], its_entries, cell, candidate)
            if candidate.attempted and baseline.is_partial and not baseline.stopped_short:
                yield Lack(names[b], its_entries, cell, baseline)


def _cells_by_entry(tallies: Tallies, is_a: bool) -> dict[Tally, dict[Cell, Tally]]:
    """Return the tallies of a side's entries by cell. An entry is known by its first tally."""
    entries: dict[int | None, dict[Cell, Tally]] = defaultdict(dict)
    for group in sorted(tallies, key=lambda group: cell_order(Cell(*group[2:]))):
        if group[0] == is_a:
            entries[group[1]][Cell(*group[2:])] = tallies[group]
    return {next(iter(cells.values())): cells for cells in entries.values()}


def _narrowing(matchup: Matchup, lacks: Sequence[Lack]) -> str:
    """Name the filters that would limit the gate to what the candidate has attempted."""
    words = []
    absent = {lack.cell for lack in lacks if not lack.coverage.attempted}
    for key in reversed(Cell._fields) if absent else ():
        present = {getattr(batch, key) for batch in matchup.batches_of_a}
        if None not in present and present.isdisjoint(getattr(cell, key) for cell in absent):
            words += [word for value in natural_sorted(present) for word in (f"--{key}", value)]
            absent = set()
            break
    advice = [f"{shlex.join(words)} narrows the gate to where it has results."] if words else []
    short = [lack for lack in lacks if lack.coverage.attempted and lack.coverage.stopped_short]
    if entries := {entry for lack in short or (lacks if absent else ()) for entry in lack.entries}:
        rows = matchup.trials.snapshot.fetch(
            f"select distinct run_id, {', '.join(ENTRY_SQL)} "
            f"from {matchup.trials.copied} where is_a"
        )
        runs = ", ".join(
            map(str, sorted({run for run, *its in rows if BoardEntry(*its) in entries}))
        )
        option = f"--where 'task_id in (select task_id from trials where run_id in ({runs}))'"
        advice.append(
            f"{option} narrows the gate to the {matchup.trials.task_word}s that it attempted."
        )
    return " ".join(advice)
