"""The interval and the test of one side against another, in one cell or in a total of cells."""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import NamedTuple

from warehouse.stats.distributions import normal_critical, normal_p_value
from warehouse.stats.error_terms import (
    ClusterError,
    ErrorTerm,
    Limits,
    between_replicates,
    p_value_of,
    widened_total,
)
from warehouse.stats.paired import GapSums, bonett_price, bonett_price_statistic, paired_p_value
from warehouse.stats.rates import SampleSummary
from warehouse.stats.unpaired import fisher, newcombe


class CellPair(NamedTuple):
    """Two sides in one cell. `gaps` is None if they are unpaired, and `clusters` is of the gaps.

    Both take `scale` for 1. Between amounts, that is the largest absolute gap.
    """

    a: SampleSummary
    b: SampleSummary
    gaps: GapSums | None
    clusters: ClusterError | None = None
    scale: float = 1.0

    @property
    def is_amount(self) -> bool:
        return self.a.cap is not None

    @property
    def difference(self) -> float:
        return self.gaps.mean * self.scale if self.gaps else self.a.mean - self.b.mean

    @property
    def has_replicates(self) -> bool:
        return bool(self.a.replicates or self.b.replicates)

    @property
    def is_plain(self) -> bool:
        """Whether the textbook interval and test need no widening."""
        return not (self.a.replicates or self.b.replicates or self.clusters)

    @property
    def pooled(self) -> "CellPair":
        """The same pair, with its replicates taken for repeats."""
        return self._replace(a=self.a._replace(replicates=None), b=self.b._replace(replicates=None))


class PairTest(NamedTuple):
    """A minus B, with its interval and its two-sided p-value."""

    difference: float
    ci_low: float
    ci_high: float
    p_value: float


def compare_cells(
    cells: Sequence[CellPair], weights: Sequence[float] = (1.0,), confidence: float = 0.95
) -> PairTest:
    """Test A against B in one cell, or in a total whose weights sum to 1.

    With replicates or clusters, and for amounts that are unpaired or in a total, the p-value is the
    level at which the interval reaches 0.
    """
    if len(cells) > 1:
        compare = _compare_totals_of_amounts if cells[0].is_amount else _compare_totals
        return compare(cells, weights, confidence)
    [cell] = cells
    if not cell.is_plain or (cell.is_amount and not cell.gaps):
        p_value = p_value_of(lambda level: _interval(cell, level))
    elif cell.gaps:
        p_value = paired_p_value(cell.gaps)
    else:
        p_value = fisher(cell.a.proportion(confidence), cell.b.proportion(confidence))
    return PairTest(cell.difference, *_interval(cell, confidence), p_value)


def _plain_interval(cell: CellPair, confidence: float) -> Limits:
    if cell.gaps:
        low, high = bonett_price(cell.gaps, confidence)
        return low * cell.scale + 0.0, high * cell.scale
    if cell.is_amount:
        return _between_amounts(cell.a.plain, cell.b.plain, confidence)
    return newcombe(cell.a.proportion(confidence), cell.b.proportion(confidence), confidence)


def _between_amounts(a: SampleSummary, b: SampleSummary, confidence: float) -> Limits:
    """Combine the intervals of two unpaired means, as Newcombe does those of rates."""
    (low_a, high_a), (low_b, high_b) = a.interval(confidence), b.interval(confidence)
    below, above = hypot(a.mean - low_a, high_b - b.mean), hypot(high_a - a.mean, b.mean - low_b)
    return a.mean - b.mean - below, a.mean - b.mean + above


def _interval(cell: CellPair, confidence: float) -> Limits:
    if cell.is_plain:
        return _plain_interval(cell, confidence)
    if cell.is_amount and not cell.gaps:
        return _between_amounts(cell.a, cell.b, confidence)
    terms = (between_replicates(cell.a.spread, cell.b.spread), _of_tasks(cell, confidence))
    half_width = hypot(*(term.half_width(confidence) for term in terms))
    if cell.gaps and cell.has_replicates:
        _, error = bonett_price_statistic(cell.gaps._replace(shuffled=0))
        half_width = max(half_width, normal_critical(confidence) * error * cell.scale)
    low, high = cell.difference - half_width, cell.difference + half_width
    if cell.clusters:
        plain_low, plain_high = _plain_interval(cell, confidence)
        low, high = min(low, plain_low), max(high, plain_high)
    return (low, high) if cell.is_amount else (max(-1.0, low), min(1.0, high))


def _of_tasks(cell: CellPair, confidence: float) -> ErrorTerm:
    """Return the error that comes from which tasks were drawn."""
    sides = (cell.a, cell.b)
    if cell.clusters:
        variance, freedom = cell.clusters.term
        return ErrorTerm(variance * cell.scale**2, freedom)
    if gaps := cell.gaps:
        spread = (gaps.squared - gaps.total * gaps.mean) / max(1, gaps.n - 1) * cell.scale**2
        noise = sum(side.spread.noise for side in sides if side.spread)
        return ErrorTerm(max(0.0, spread / gaps.n - noise), gaps.n - 1)
    # This is Agresti and Caffo's variance. Some of it is also in the replicates' part, so the
    # interval is on the safe side.
    variance = sizes = 0.0
    for side in sides:
        n = side.proportion(confidence).size if side.clusters else side.sums.clusters
        adjusted = (side.sums.rate * n + 1) / (n + 2)
        variance += adjusted * (1 - adjusted) / (n + 2)
        sizes += n
    return ErrorTerm(variance, sizes - 2)


def _compare_totals(
    cells: Sequence[CellPair], weights: Sequence[float], confidence: float
) -> PairTest:
    difference = round(sum(w * cell.difference for w, cell in zip(weights, cells, strict=True)), 14)
    centre, error = _stratified(cells, weights, confidence)
    is_plain = all(cell.is_plain for cell in cells)

    def interval(level: float) -> Limits:
        margin = normal_critical(level) * error
        low, high = centre - margin, centre + margin
        if not is_plain:
            parts = [(c.difference, _plain_interval(c, level), _interval(c, level)) for c in cells]
            low, high = widened_total((difference, (low, high)), parts, weights)
        return max(-1.0, low), min(1.0, high)

    p_value = normal_p_value(centre, error) if is_plain else p_value_of(interval)
    return PairTest(difference, *interval(confidence), p_value)


def _compare_totals_of_amounts(
    cells: Sequence[CellPair], weights: Sequence[float], confidence: float
) -> PairTest:
    """Combine the cells' own limits, as in MOVER, since each cell has its own scale."""
    difference = sum(w * cell.difference for w, cell in zip(weights, cells, strict=True))

    def interval(level: float) -> Limits:
        parts = [(c.difference, _plain_interval(c, level), _interval(c, level)) for c in cells]
        below, above = (
            hypot(*(w * (its[end] - gap) for w, (gap, its, _) in zip(weights, parts, strict=True)))
            for end in (0, 1)
        )
        return widened_total((difference, (difference - below, difference + above)), parts, weights)

    return PairTest(difference, *interval(confidence), p_value_of(interval))


def _stratified(
    cells: Sequence[CellPair], weights: Sequence[float], confidence: float
) -> tuple[float, float]:
    """Return the centre and the standard error of Bonett-Price's method, adapted to strata.

    The two added tasks are shared out among the cells, most to the one that is least precise. A
    cell that is unpaired adds its share to each side's successes and failures instead, as Agresti
    and Caffo do.
    """
    unpaired = [
        () if cell.gaps else (cell.a.proportion(confidence), cell.b.proportion(confidence))
        for cell in cells
    ]
    shares = [
        (weight / (cell.gaps.n if cell.gaps else min(side.size for side in sides))) ** 2
        for cell, sides, weight in zip(cells, unpaired, weights, strict=True)
    ]
    centre = variance = 0.0
    for cell, sides, weight, share in zip(cells, unpaired, weights, shares, strict=True):
        added = share / sum(shares)
        if cell.gaps:
            mean, error = bonett_price_statistic(cell.gaps, added)
            centre += weight * mean
            variance += (weight * error) ** 2
        for sign, side in zip((1, -1), sides, strict=False):
            size = side.size + 2 * added
            rate = (side.successes + added) / size
            centre += weight * sign * rate
            variance += weight**2 * rate * (1 - rate) / size
    return centre, sqrt(variance)
