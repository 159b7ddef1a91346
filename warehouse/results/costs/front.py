"""Which entries are shown to be both worse and dearer than another."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import comb

from warehouse.results.costs.spending import Ledger, Spending
from warehouse.results.leaderboard.ranks import rivals_among
from warehouse.stats.costs import domination
from warehouse.stats.findings import judge
from warehouse.stats.pair_tests import PairTest
from warehouse.trials.contrast import Contrast, contrast
from warehouse.trials.entries import BoardEntry, Slot

Rivals = dict[Slot, Spending]

_MOST_WINNERS = 50


def rival_groups(ledger: Ledger, slots: Sequence[Slot]) -> Iterator[Rivals]:
    """Yield the groups of these slots that are tested against each other, as on a leaderboard."""
    for cell in ledger.standings.cells:
        entries = [its.entry for its in slots if its.cell == cell and ledger.spending[its].has_rate]
        for _, rivals in rivals_among(entries):
            yield {Slot(entry, cell): ledger.spending[Slot(entry, cell)] for entry in rivals}


def dominators(rivals: Rivals, confidence: float) -> dict[Slot, list[BoardEntry]]:
    """Return, for each rival, those that are shown to be both better and cheaper.

    Holm's correction is over all pairs. A pair that cannot give a finding is not tested. Among
    very many rivals, only those on the observed front are tested as winners. An unknown amount may
    be of any size, so an entry that has one wins no test.
    """
    figures = _figures(rivals)
    winners = observed_front(rivals) if len(rivals) > _MOST_WINNERS else rivals
    tested: dict[tuple[Slot, Slot], tuple[Contrast, Contrast]] = {}
    for a, b in product(
        (slot for slot in rivals if slot in winners and not rivals[slot].unknown), rivals
    ):
        if figures[a][0] < figures[b][0] and figures[a][1] > figures[b][1]:
            success = contrast(rivals[a].success, rivals[b].success, confidence)
            if not success or success.test.p_value >= 1 - confidence:
                continue
            if cost := contrast(rivals[a].amount, rivals[b].amount, confidence):
                tested[a, b] = success, cost
    pairs = list(tested.values())

    def at_worst(number: int, for_a: bool) -> PairTest:
        return domination(*(its.test_at_worst(for_a, confidence) for its in pairs[number]))

    tests = [domination(success.pair_test, cost.pair_test) for success, cost in pairs]
    judgements = judge(tests, confidence, at_worst, untested=comb(len(rivals), 2) - len(tests))
    found: dict[Slot, list[BoardEntry]] = {slot: [] for slot in rivals}
    for (a, b), judgement in zip(tested, judgements, strict=True):
        found[b] += [a.entry] * (judgement.verdict == "a_better")
    return found


def observed_front(rivals: Rivals) -> set[Slot]:
    """Return the rivals that no other beats in its mean or its rate without losing in the other."""
    figures = _figures(rivals)
    return {
        slot
        for slot, (mean, rate) in figures.items()
        if not any(
            other != (mean, rate) and other[0] <= mean and other[1] >= rate
            for other in figures.values()
        )
    }


def _figures(rivals: Rivals) -> Mapping[Slot, tuple[float, float]]:
    """Return each rival's mean amount and its rate."""
    return {
        slot: (its.amount.rate().rate or 0, its.success.rate().rate or 0)
        for slot, its in rivals.items()
    }
