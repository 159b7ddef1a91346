"""What is averaged in each cell: success, the score, SPL or an amount."""

from collections.abc import Iterable
from typing import NamedTuple

from warehouse.output.rounding import Quantity
from warehouse.store.snapshot import Snapshot
from warehouse.trials.amounts import AMOUNTS
from warehouse.trials.entries import Cell
from warehouse.trials.options import MetricName
from warehouse.trials.outcomes import IS_RATING
from warehouse.trials.temporary_tables import statement

CELL_ID = "(hash(suite, environment) >> 1)::bigint"


class Metric(NamedTuple):
    """A metric, and the range of its values. The statistics take that range for 0 to 1.

    `is_graded` says that some value is neither 0 nor 1, and `is_rating` that there is no success.
    An amount has no range, and keeps its own units.
    """

    name: MetricName = "success"
    is_graded: bool = False
    low: float = 0.0
    high: float = 1.0
    is_rating: bool = False

    @classmethod
    def named(cls, name: MetricName) -> "Metric":
        """Return a metric as it is before any look at the scores."""
        return cls(name, is_graded=name not in ("success", "score"))

    @property
    def is_amount(self) -> bool:
        return self.name in AMOUNTS

    @property
    def quantity(self) -> Quantity:
        words = {"success": "success rate", "score": "mean score", "spl": "mean SPL"}
        name = words.get(self.name) or f"mean {AMOUNTS[self.name].words}"
        return Quantity(name, self.is_fraction, self.is_amount)

    @property
    def sign(self) -> int:
        """It is -1 if less is better. Verdicts, ranks and orders go by the sign times the value."""
        return Quantity(is_amount=self.is_amount).sign

    def is_failure(self, mean: float | None) -> bool:
        """Whether a mean says that nothing succeeded. Such an entry is never the best."""
        return not (mean or self.is_amount)

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def is_fraction(self) -> bool:
        """Whether people read it in percent, which they do not with ratings or amounts."""
        return (self.low, self.high) == (0, 1) and not (self.is_rating or self.is_amount)

    def unscaled(self, share: float) -> float:
        """Return the value that lies at this share of the range."""
        if self.is_amount:
            return float(f"{share:.13g}")  # so that equal means are equal in their last digits
        return share if self.is_fraction else round(self.low + share * self.span, 10)

    def unscaled_gap(self, share: float) -> float:
        """Return the difference that is this share of the range."""
        return self.unscaled(share) if self.is_amount else round(share * self.span, 10)


def common_metric(metrics: Iterable[Metric]) -> Metric:
    """Return the metric of a figure that rests on several cells."""
    if len(different := set(metrics)) < 2:
        return different.pop() if different else Metric()
    _, are_graded, lows, highs, are_ratings = zip(*different, strict=True)
    return Metric("score", any(are_graded), min(lows), max(highs), any(are_ratings))


class CellMetrics(NamedTuple):
    """The cells that do not have the `usual` metric, and the SQL for a trial's value."""

    usual: Metric
    others: dict[Cell, Metric]
    outcome: str

    def of(self, cell: Cell) -> Metric:
        return self.others.get(cell, self.usual)


def choose_metrics(snapshot: Snapshot, asked: MetricName | None, attempts: str) -> CellMetrics:
    """Use the metric that was asked for. Otherwise a cell has the score if its trials have no
    verdict apart from their scores, and some of those are partial credit. Ratings always have."""
    usual, of_verdicts = Metric(asked or "success"), "success::double"
    if asked == "success" and not snapshot.fetch(f"from {attempts} where {IS_RATING} limit 1"):
        return CellMetrics(usual, {}, of_verdicts)
    rows = [
        row
        for row in snapshot.table(statement("cell_scores", attempts=attempts))
        if asked == "score"
        or row["is_rating"]
        or (not asked and row["is_judged_by_score"] and row["is_graded"])
    ]
    scored = {
        Cell(row["suite"], row["environment"]): Metric(
            "score", row["is_graded"] or row["is_rating"], row["low"], row["high"], row["is_rating"]
        )
        for row in rows
    }
    if not rows or asked == "success":
        return CellMetrics(
            usual, scored, f"coalesce({of_verdicts}, score)" if rows else of_verdicts
        )
    cells = ", ".join(str(row["cell_id"]) for row in rows)
    outcome = f"case when {CELL_ID} in ({cells}) then score else {of_verdicts} end"
    return CellMetrics(usual, scored, outcome)
