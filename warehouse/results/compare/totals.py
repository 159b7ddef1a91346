"""Each suite's total in a comparison. As on the leaderboard, its environments weigh equally."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from warehouse.output.columns import Row
from warehouse.results.compare.matchup import Matchup
from warehouse.stats.findings import Judgement, judge
from warehouse.stats.pair_tests import CellPair, PairTest, compare_cells
from warehouse.stats.paired import GapSums
from warehouse.trials.contrast import Contrast, summed_counts


def suite_totals(rows: Sequence[Row], matchup: Matchup) -> list[Row]:
    """Return a row for each suite and pair of entries, with Holm's correction over those rows.

    A row that is part of no total is returned as it is, and keeps its own verdict. If there is no
    total at all, the list is empty.
    """
    confidence = matchup.trials.selection.confidence
    if len(groups := _grouped(rows, matchup)) == len(rows):
        return []
    contrasts: list[list[Contrast]] = [[row["contrast"] for row in its] for its in groups]

    def test(pairs: Sequence[CellPair]) -> PairTest:
        pairs = _joined(pairs)
        return compare_cells(pairs, [1 / len(pairs)] * len(pairs), confidence)

    def at_worst(number: int, for_a: bool) -> PairTest:
        return test([its.at_worst_for_verdict(for_a) for its in contrasts[number]])

    tests = [test([each.pair for each in its]) for its in contrasts]
    gaps = [fmean(each.rate_gap for each in its) for its in contrasts]
    judgements = judge(
        tests, confidence, at_worst, rate_gaps=gaps, sign=matchup.trials.metrics.usual.sign
    )
    return [
        (_total(its, tested, judged) if its[1:] else its[0]) | {"first_row": its[0]}
        for its, tested, judged in zip(groups, tests, judgements, strict=True)
    ]


def _grouped(rows: Sequence[Row], matchup: Matchup) -> list[list[Row]]:
    """A total needs every named environment that either side has of its suite, and one metric."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["suite"], row["entry_a"], row["entry_b"], not row["environment"]].append(row)
    if len(grouped) == len(rows):
        return [[row] for row in rows]
    query = f"select suite, count(distinct environment) from {matchup.trials.copied} group by suite"
    sizes, groups = dict(matchup.trials.snapshot.fetch(query)), []
    for (suite, *_), its in grouped.items():
        is_whole = len(its) == sizes.get(suite) and len({r["contrast"].metric for r in its}) == 1
        groups += [its] if is_whole else [[row] for row in its]
    return groups


def _joined(pairs: Sequence[CellPair]) -> Sequence[CellPair]:
    """Join paired cells of equal size into one sample, so that the test is that of `--by suite`."""
    gaps = [pair.gaps for pair in pairs if pair.gaps and pair.is_plain and not pair.is_amount]
    if len(gaps) < len(pairs) or len({(each.n, each.is_graded) for each in gaps}) > 1:
        return pairs
    *sums, _ = map(sum, zip(*gaps, strict=True))
    return [pairs[0]._replace(gaps=GapSums._make([*sums, gaps[0].is_graded]))]


def _total(rows: Sequence[Row], test: PairTest, judged: Judgement) -> Row:
    span = rows[0]["contrast"].metric.span
    total = {**rows[0], "p_value": test.p_value, "needed": None, "detectable": None}
    total |= judged._asdict() | {"depends_on": "unscored" * judged.rests_on_unscored}
    total |= {"ci_low": test.ci_low * span, "ci_high": test.ci_high * span}
    total |= {name: fmean(row[name] for row in rows) for name in ("rate_a", "rate_b", "difference")}
    total |= summed_counts(rows, "unscored_a", "unscored_b")
    total |= dict.fromkeys(("replicate_rates_a", "replicate_rates_b", "is_no_worse"))
    total |= {"environment": "total", "parts": rows}
    return total | {"paired": all(row["paired"] for row in rows)}
