"""The evidence, intervals and p-values that hold at every look."""

import pytest

from warehouse.stats.anytime import (
    GAPS,
    RATES,
    evidence_above,
    evidence_below,
    live_interval,
    live_test,
)


def gaps(wins, losses, ties=0):
    return {1: wins, -1: losses, 0: ties}


@pytest.mark.parametrize(
    ("counts", "above_0", "within_margin", "interval"),
    [
        ((12, 2, 36), 20.2647, 108.377, (-0.02131, 0.43201)),
        ((65, 55, 280), 0.594906, 9.81692, (-0.06577, 0.11597)),
    ],
)
def test_reference_gaps(counts, above_0, within_margin, interval):
    assert evidence_above(gaps(*counts), 0, GAPS) == pytest.approx(above_0, rel=1e-5)
    assert evidence_above(gaps(*counts), -0.05, GAPS) == pytest.approx(within_margin, rel=1e-5)
    assert live_interval(gaps(*counts), GAPS, 0.95) == pytest.approx(interval, abs=1e-5)


@pytest.mark.parametrize(
    ("values", "interval"),
    [
        ({1: 158, 0: 242}, (0.31774, 0.47515)),
        ({0: 50}, (0, 0.11906)),
        # The means of four trials of each of the 50 tasks of tau-bench's airline domain.
        ({0: 14, 0.25: 12, 0.5: 10, 0.75: 4, 1: 10}, (0.26871, 0.58836)),
        ({}, (0, 1)),
    ],
)
def test_reference_rates(values, interval):
    assert live_interval(values, RATES, 0.95) == pytest.approx(interval, abs=1e-5)


def test_reference_stops():
    assert evidence_above(gaps(14, 2, 22), 0, GAPS) == pytest.approx(53.050, abs=1e-3)
    assert evidence_below(gaps(2, 14), 0, GAPS) == pytest.approx(53.050, abs=1e-3)
    assert evidence_above(gaps(21, 4), 0, GAPS) < 200 <= evidence_above(gaps(22, 4), 0, GAPS)


def test_the_interval_excludes_0_just_when_the_p_value_is_small():
    for wins in range(20):
        test = live_test(gaps(wins, 2, 9), 0.95)
        assert (test.ci_low >= 0) == (test.p_value <= 0.05) == (wins >= 14)


def test_overwhelming_evidence_does_not_overflow():
    test = live_test(gaps(10**6, 0), 0.95)
    assert 0.999 < test.ci_low < test.ci_high == 1
    assert 0 < test.p_value < 1e-300
