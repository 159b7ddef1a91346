"""Totals, tests of all pairs, scores, margins, and the agreement of tests with intervals."""

from collections import Counter

import numpy as np
import pytest
from scipy import optimize

from warehouse.stats import clopper_pearson, compare_paired, compare_unpaired
from warehouse.stats.all_pairs import CellPairs, TaskResults, rank_ranges
from warehouse.stats.checkpoints import cross_fitted_rate
from warehouse.stats.margins import needed_for_margin, tango
from warehouse.stats.scores import estimate_mean, pass_scores
from warehouse.stats.totals import estimate_total


def results_of(successes, sizes):
    model, task = sizes.nonzero()
    return TaskResults(model, task, successes[model, task], sizes[model, task])


def test_thirty_repeats_against_one_give_a_test_that_agrees_with_its_interval():
    rng = np.random.default_rng(1)
    verdicts = set()
    for _ in range(200):
        many, single = rng.binomial(30, 0.08, 100).tolist(), rng.binomial(1, 0.03, 100).tolist()
        found = compare_paired(Counter((a, 30, b, 1) for a, b in zip(many, single, strict=True)))
        assert (found.p_value < 0.05) == (found.ci_low > 0 or found.ci_high < 0)
        verdicts.add(found.p_value < 0.05)
    assert verdicts == {True, False}


def test_all_pairs_at_once_equal_the_pairs_one_by_one():
    rng = np.random.default_rng(2)
    sizes = rng.integers(0, 4, (6, 80))
    sizes[0, :40] = sizes[1, 40:] = 0
    sizes[2:4] = 1
    successes = rng.binomial(sizes, np.linspace(0.2, 0.7, 6)[:, None])
    rows = [
        list(zip(*its, strict=True)) for its in zip(successes.tolist(), sizes.tolist(), strict=True)
    ]
    pairs = CellPairs(results_of(successes, sizes), 6, 0.95)
    expected = []
    for a, b in zip(pairs.a, pairs.b, strict=True):
        shared = Counter((*x, *y) for x, y in zip(rows[a], rows[b], strict=True) if x[1] and y[1])
        sides = (Counter(x for x in rows[side] if x[1]) for side in (a, b))
        expected.append(compare_paired(shared) if shared else compare_unpaired(*sides))
    assert pairs.p_values() == pytest.approx([found.p_value for found in expected])
    assert pairs.difference == pytest.approx([found.difference for found in expected])


def test_fewer_leaders_only_widen_the_ranks():
    successes = np.random.default_rng(3).binomial(1, np.linspace(0.9, 0.1, 30)[:, None], (30, 200))
    results = results_of(successes, np.ones_like(successes))
    (low, high, _), (wide_low, wide_high, _) = (
        rank_ranges(pairs, pairs.difference, pairs.p_values(), 0.95)
        for pairs in (CellPairs(results, leaders, 0.95) for leaders in (30, 5))
    )
    assert (wide_low <= low).all() and (wide_high >= high).all() and (wide_low < low).any()
    assert list(wide_low == 1) == list(low == 1)


def test_a_total_of_unequal_cells_has_the_size_of_its_weights():
    total = estimate_total([{(0, 1): 20}, {(0, 1): 200}], [0.5, 0.5])
    assert total.ci_high == pytest.approx(clopper_pearson(0, 1 / (0.25 / 20 + 0.25 / 200))[1])


@pytest.mark.parametrize("successes", [0, 1, 7, 20])
def test_whole_scores_give_clopper_pearson(successes):
    found = estimate_mean({1.0: successes, 0.0: 20 - successes})
    assert (found.ci_low, found.ci_high) == pytest.approx(clopper_pearson(successes, 20))


def test_pass_scores_count_the_draws():
    clusters = {(2, 4): 3, (1, 1): 9}
    assert pass_scores(clusters, 2, needs_all=False) == {5 / 6: 3}
    assert pass_scores(clusters, 2, needs_all=True) == {1 / 6: 3}


def test_tango_uses_the_likeliest_shares_that_differ_by_the_margin():
    wins, losses, n, margin = 20, 26, 200, 0.05

    def misfit(q):
        rest = (n - wins - losses) * np.log(1 - 2 * q + margin)
        return -(wins * np.log(q - margin) + losses * np.log(q) + rest)

    q = optimize.minimize_scalar(misfit, bounds=(0.051, 0.5), options={"xatol": 1e-10}).x
    z = (wins - losses + n * margin) / np.sqrt(n * (2 * q - margin - margin**2))
    assert tango(wins, losses, n, margin) == pytest.approx(z)
    assert needed_for_margin(0.28, 0.05, 0.95) == pytest.approx(880, abs=15)


def test_cross_fitting_takes_the_luck_out_of_the_best():
    draws = np.random.default_rng(4).binomial(1, 0.4, (200, 20, 100)).astype(float)
    assert draws.mean(axis=2).max(axis=1).mean() > 0.48
    fitted = [cross_fitted_rate(table, np.ones_like(table)) for table in draws]
    assert np.mean(fitted) == pytest.approx(0.4, abs=0.02)
