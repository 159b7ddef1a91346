"""Intervals and tests for amounts, such as costs."""

import pytest

from warehouse.stats.amounts import amount_interval, compare_amounts

COSTS = [1, 2, 2, 3, 3, 4, 5, 8, 12, 20]
LOWER_COSTS = [1, 1, 2, 2, 2, 3, 3, 4, 6, 9]


@pytest.mark.parametrize("unit", [1, 1e-9, 1e9])
def test_reference_values_hold_in_any_unit(unit):
    a, b = ([cost * unit for cost in costs] for costs in (COSTS, LOWER_COSTS))
    assert [x / unit for x in amount_interval(a)] == pytest.approx([2.68591, 16.09781], abs=1e-5)
    *figures, p_value = compare_amounts(a, b)
    assert [x / unit for x in figures] == pytest.approx([2.7, -0.85864, 5.35864], abs=1e-5)
    assert p_value == pytest.approx(0.156, abs=1e-3)


def test_zeros_have_no_interval():
    assert amount_interval([0, 0]) is amount_interval([]) is None


@pytest.mark.parametrize("wrong", [-1, float("nan"), float("inf")])
def test_an_impossible_amount_is_refused(wrong):
    with pytest.raises(ValueError, match="at least 0"):
        amount_interval([1, wrong])


def test_a_rounding_error_is_no_difference():
    assert compare_amounts([0.1 + 0.2] * 50, [0.3] * 50) == (0, 0, 0, 1)
