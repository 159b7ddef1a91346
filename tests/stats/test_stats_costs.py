"""The cost of a success, and the test for being both better and cheaper."""

import pytest

from warehouse.stats import clopper_pearson
from warehouse.stats.amounts import amount_interval
from warehouse.stats.costs import correlation, domination, per_success
from warehouse.stats.pair_tests import PairTest

COSTS = [1, 2, 2, 3, 3, 4, 5, 8, 12, 20]
SUCCESSES = [1, 1, 0, 1, 1, 0, 1, 0, 0, 0]


def of(costs, successes):
    limits = clopper_pearson(sum(successes), len(successes), 0.95)
    return per_success(costs, successes, amount_interval(costs), limits)


def test_the_reference_values():
    assert correlation(COSTS, SUCCESSES) == pytest.approx(-0.569254, abs=1e-6)
    assert of(COSTS, SUCCESSES) == pytest.approx((12, 3.79231, 68.70932), abs=1e-5)


def test_without_a_success_there_is_only_a_lower_limit():
    assert of(COSTS, [0] * 10) == (None, pytest.approx(2.68591 / (1 - 0.025**0.1), abs=1e-4), None)


def test_constant_values_have_no_correlation_and_free_trials_no_interval():
    assert correlation([0.1 + 0.2, 0.3], [0, 1]) == correlation([1, 2], [1, 1]) == 0
    assert (of([0, 0], [0, 1]), of([0, 0], [0, 0])) == ((0, None, None), (None, None, None))


def test_limits_that_reach_zero_leave_that_side_open():
    assert per_success(COSTS, SUCCESSES, (0, 20), (0, 1)) == (12, 0, None)


@pytest.mark.parametrize(("cost", "p_value"), [(-2, 0.03), (2, 1), (0, 1)])
def test_a_side_dominates_only_if_it_is_also_cheaper(cost, p_value):
    success = PairTest(0.2, 0.1, 0.3, 0.001)
    assert domination(success, PairTest(cost, cost - 1, cost + 1, 0.03)).p_value == p_value
