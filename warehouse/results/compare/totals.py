"""Each suite's total in a comparison. As on the leaderboard, its environments weigh equally."""

from collections import defaultdict
from collections.abc import Sequence
from math import fsum
from statistics import fmean

from warehouse.output.columns import Row
from warehouse.results.compare.matchup import Matchup
from warehouse.stats.findings import judge
from warehouse.stats.pair_tests import CellPair, PairTest, compare_cells
from warehouse.stats.paired import GapSums
from warehouse.trials.contrast import Contrast, summed_counts
from warehouse.trials.metrics import common_metric


def suite_totals(rows: Sequence[Row], matchup: Matchup) -> list[Row]:
    """Return a row for each suite and pair of entries, with Holm's correction over those rows.

    A row that is part of no total is returned as it is, and keeps its own verdict. If there is no
    total at all, the list is empty.
    """
    if len(groups := _grouped(rows, matchup)) == len(rows):
        return []
    cells = [[(row["contrast"], 1 / len(its)) for row in its] for its in groups]
    return [
        (_total(its, figures) if its[1:] else its[0]) | {"first_row": its[0]}
        for its, figures in zip(groups, tested_totals(cells, matchup), strict=True)
    ]


def tested_totals(
    totals: Sequence[Sequence[tuple[Contrast, float]]], matchup: Matchup
) -> list[Row]:
    """Return the figures of some totals, with Holm's correction over them.

    Each total is given as the contrast in each of its cells, with that cell's weight.
    """
    confidence = matchup.trials.selection.confidence
    metrics = [common_metric(found.metric for found, _ in its) for its in totals]
    cells = [
        [(found.on_scale(metric), weight) for found, weight in its]
        for its, metric in zip(totals, metrics, strict=True)
    ]

    def test(number: int, for_a: bool | None = None) -> PairTest:
        """With `for_a`, the unscored trials turn out worst for that side."""
        contrasts, weights = zip(*cells[number], strict=True)
        pairs = [c.pair if for_a is None else c.at_worst_for_verdict(for_a) for c in contrasts]
        joined = _joined(pairs) if len(set(weights)) == 1 else pairs
        return compare_cells(joined, weights if joined[1:] else [1.0], confidence)

    tests = [test(number) for number in range(len(cells))]
    gaps = [fsum(weight * found.rate_gap for found, weight in its) for its in cells]
    judgements = judge(
        tests, confidence, test, rate_gaps=gaps, sign=matchup.trials.metrics.usual.sign
    )
    return [
        {
            **judged._asdict(),
            **{
                name: fmean([getattr(c.test, name) for c, _ in its], [w for _, w in its])
                for name in ("rate_a", "rate_b", "difference")
            },
            "p_value": tested.p_value,
            "ci_low": tested.ci_low * metric.span,
            "ci_high": tested.ci_high * metric.span,
            "paired": all(found.paired for found, _ in its),
            "depends_on": "unscored" * judged.rests_on_unscored,
        }
        for its, metric, tested, judged in zip(cells, metrics, tests, judgements, strict=True)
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


def _total(rows: Sequence[Row], figures: Row) -> Row:
    total = {**rows[0], **figures, "needed": None, "detectable": None}
    total |= summed_counts(rows, "unscored_a", "unscored_b")
    total |= dict.fromkeys(("replicate_rates_a", "replicate_rates_b", "is_no_worse"))
    return total | {"environment": "total", "parts": rows}
