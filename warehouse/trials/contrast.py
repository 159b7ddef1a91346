"""The test of one tally against another, and what a family of such tests shows."""

from collections.abc import Sequence
from math import inf
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from warehouse.stats import Difference
from warehouse.stats.findings import Judgement, judge
from warehouse.stats.pair_tests import CellPair, PairTest, compare_cells
from warehouse.stats.paired import GradedPairs, paired_difference
from warehouse.stats.unpaired import unpaired_difference
from warehouse.trials.metrics import Metric, common_metric
from warehouse.trials.tallies import Tally

if TYPE_CHECKING:
    from warehouse.stats.task_results import TaskResults


class Contrast(NamedTuple):
    """A minus B. If paired, only the `n` shared tasks are used; otherwise `n` counts all tasks.

    `test` is in the units of the metric, whereas `pair` takes its range for 0 to 1.
    """

    paired: bool
    n: int
    only_a: int | None
    only_b: int | None
    unshared_a: int
    unshared_b: int
    episodes_a: int
    episodes_b: int
    test: Difference
    pair: CellPair
    metric: Metric
    sides: tuple[Tally, Tally]

    def columns(self) -> dict[str, Any]:
        """Return its figures and those of its test, by the names of their columns."""
        return {**self._asdict(), **self.test._asdict(), "metric": self.metric.name}

    @property
    def rate_gap(self) -> float:
        """A minus B by the sides' own rates if those part the sessions of inferred tasks, which the
        test cannot do. Otherwise it is the test's difference."""
        if not self.sides[0].tallies.trials.has_guessed_repeats:
            return self.test.difference
        rate_a, rate_b = (side.summary(self.metric).mean for side in self.sides)
        return rate_a - rate_b

    @property
    def pair_test(self) -> PairTest:
        return PairTest(
            self.test.difference, self.test.ci_low, self.test.ci_high, self.test.p_value
        )

    def on_scale(self, metric: Metric) -> "Contrast":
        """Return it with a `pair` that takes the range of another metric for 0 to 1."""
        if (metric.low, metric.high) == (self.metric.low, self.metric.high):
            return self
        results = (side.for_pairing.by_task.results(metric) for side in self.sides)
        return self._replace(metric=metric, pair=self._pair_of(*results))

    def at_worst(self, for_a: bool, *, can_succeed: bool = True) -> CellPair:
        """Return the pair if one side's unscored trials fail, and the other's succeed.

        Without `can_succeed`, those of both sides fail.
        """
        if not any(side.for_pairing.by_task.is_in_doubt for side in self.sides):
            return self.pair
        return self._pair_of(*self._at_extremes(for_a, can_succeed))

    def with_allowance(self, for_a: bool, margin: float, *, at_worst: bool) -> CellPair:
        """Return the pair of amounts, with those of one side's rival raised by a share."""
        a, b = (side.for_pairing.by_task.results(self.metric) for side in self.sides)
        if at_worst:
            a, b = self._at_extremes(for_a, can_succeed=True)
        return self._pair_of(*((a, b.times(1 + margin)) if for_a else (a.times(1 + margin), b)))

    def _at_extremes(self, for_a: bool, can_succeed: bool) -> tuple["TaskResults", "TaskResults"]:
        a, b = (side.for_pairing.by_task for side in self.sides)
        return (
            a.at_extreme(self.metric, [b], wins=can_succeed and not for_a),
            b.at_extreme(self.metric, [a], wins=can_succeed and for_a),
        )

    def _pair_of(self, a: "TaskResults", b: "TaskResults") -> CellPair:
        from warehouse.stats.task_results import line_up

        found = line_up(a, b, are_tasks_named=any(side.are_tasks_named for side in self.sides))
        return found[0] if found else self.pair

    def at_worst_for_verdict(self, for_a: bool) -> CellPair:
        """With --unscored fail, the user has said that no unscored trial succeeds."""
        can_succeed = not self.sides[0].tallies.trials.selection.are_unscored_zero
        return self.at_worst(for_a, can_succeed=can_succeed)

    def test_at_worst(self, for_a: bool, confidence: float) -> PairTest:
        """Return the test that a verdict for one side must also pass."""
        if not any(side.has_doubts for side in self.sides):
            return self.pair_test
        return compare_cells([self.at_worst_for_verdict(for_a)], confidence=confidence)


def summed_counts(rows: Sequence[dict[str, Any]], *more: str) -> dict[str, int | None]:
    """Add up the counts in the `columns` of some contrasts. One unknown count leaves no sum."""
    names = ("n", "only_a", "only_b", "unshared_a", "unshared_b", *more)
    counts = {name: [row[name] for row in rows] for name in names}
    return {name: None if None in its else sum(its) for name, its in counts.items()}


def contrast(a: Tally, b: Tally, confidence: float) -> Contrast | None:
    """Test A against B, or return None if they share no named task. Each must have a rate."""
    from warehouse.stats.task_results import line_up  # NumPy is slow to import

    sides, a, b = (a, b), a.for_pairing, b.for_pairing
    metric = common_metric([a.metric, b.metric])
    results = a.by_task.results(metric), b.by_task.results(metric)
    if not (found := line_up(*results, are_tasks_named=a.are_tasks_named or b.are_tasks_named)):
        return None
    pair, shared = found
    count = sum(shared.values())
    only_a = only_b = None
    episodes = a.n, b.n
    if pair.gaps:
        factor = metric.sign / (pair.scale or inf)
        leads = [((x * n_y - y * n_x) * factor, n) for (x, n_x, y, n_y), n in shared.items()]
        only_a = sum(tasks for lead, tasks in leads if lead > 1e-9)
        only_b = sum(tasks for lead, tasks in leads if lead < -1e-9)
        episodes = results[0].trials_on(results[1]), results[1].trials_on(results[0])
    if metric.is_amount:
        test = _of_amounts(pair, shared, confidence)
    elif pair.gaps:
        test = paired_difference(shared, pair.gaps, confidence, a.tallies.trials.task_word)
    else:
        test = unpaired_difference(pair.a, pair.b, confidence)
    if not pair.is_plain and (pair.gaps or not metric.is_amount):
        test = _widened(test, pair, confidence)
    return Contrast(
        bool(pair.gaps),
        count if pair.gaps else a.tasks + b.tasks - count,
        only_a,
        only_b,
        a.tasks - count,
        b.tasks - count,
        *episodes,
        _unscaled(test, metric),
        pair,
        metric,
        sides,
    )


def _of_amounts(pair: CellPair, shared: GradedPairs, confidence: float) -> Difference:
    """The power is not estimated, since more tasks would bring gaps larger than any seen."""
    a, b, method = pair.a.mean, pair.b.mean, "unpaired: the sides' Beta intervals combined"
    if pair.gaps:
        a, b = (fmean([its[n] for its in shared], list(shared.values())) for n in (0, 2))
        method = "paired: Bonett-Price interval and test, scaled by the largest gap"
    return Difference(a, b, *compare_cells([pair], confidence=confidence), method, None, None)


def _widened(plain: Difference, pair: CellPair, confidence: float) -> Difference:
    units = ["replicates"] * pair.has_replicates + ["clusters"] * bool(pair.clusters)
    return plain._replace(
        **compare_cells([pair], confidence=confidence)._asdict(),
        method=f"{'paired' if pair.gaps else 'unpaired'}: t interval and test over "
        + " and ".join(units),
        detectable=None,
        needed=None,
    )


def _unscaled(test: Difference, metric: Metric) -> Difference:
    if metric.is_fraction:
        return test
    return test._replace(
        rate_a=metric.unscaled(test.rate_a),
        rate_b=metric.unscaled(test.rate_b),
        difference=metric.unscaled_gap(test.difference),
        ci_low=test.ci_low * metric.span,
        ci_high=test.ci_high * metric.span,
        detectable=test.detectable and test.detectable * metric.span,
    )


def judge_contrasts(
    contrasts: Sequence[Contrast], confidence: float, untested: int = 0
) -> list[Judgement]:
    """Judge a family of contrasts, of which `untested` more were not made."""

    def at_worst(number: int, for_a: bool) -> PairTest:
        return contrasts[number].test_at_worst(for_a, confidence)

    tests, gaps = [its.pair_test for its in contrasts], [its.rate_gap for its in contrasts]
    sign = contrasts[0].metric.sign if contrasts else 1
    return judge(tests, confidence, at_worst, untested, gaps, sign)
